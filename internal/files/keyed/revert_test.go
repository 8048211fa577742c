package keyed

import "testing"

func TestRevertTakesBackOnlyItsOwnKeys(t *testing.T) {
	const conflict = "a conflict"
	for name, test := range map[string]struct{ path, before, after, now, want, insisted string }{
		"another key changed": {
			path: "a.json", before: `{"n": 1}`, after: `{"n": 1, "servers": {"a": {"command": "x"}}}`,
			now: `{"n": 2, "servers": {"a": {"command": "x"}}}`, want: `{"n": 2}`,
		},
		"another entry joined a new list": {
			path: "a.json", after: `{"servers": {"a": {"command": "x"}}}`,
			now: `{"servers": {"b": {"command": "y"}, "a": {"command": "x"}}}`, want: `{"servers": {"b": {"command": "y"}}}`,
		},
		"another field of an entry that was edited": {
			path: "a.json", before: `{"a": {"command": "old"}}`, after: `{"a": {"command": "new"}}`,
			now: `{"a": {"command": "new", /* mine */ "timeout": 5}}`, want: `{"a": {"command": "old", /* mine */ "timeout": 5}}`,
		},
		"the same key changed again": {
			path: "a.json", before: `{"a": "old"}`, after: `{"a": "new"}`, now: `{"a": "newer", "b": 1}`,
			want: conflict, insisted: `{"a": "old", "b": 1}`,
		},
		"a new entry was edited": {
			path: "a.json", before: `{"s": {}}`, after: `{"s": {"a": {"command": "x"}}}`, now: `{"s": {"a": {"command": "x", "timeout": 5}}}`,
			want: conflict, insisted: `{"s": {}}`,
		},
		"a table was appended right below": {
			path: "a.toml", before: "# mine\nmodel = \"m\"\n", after: "# mine\nmodel = \"m\"\n\n[servers.a]\ncommand = \"x\"\n",
			now:  "# mine\nmodel = \"m\"\n\n[servers.a]\ncommand = \"x\"\n[projects.p]\ntrust = true\n",
			want: "# mine\nmodel = \"m\"\n\n[projects.p]\ntrust = true\n",
		},
		"a field of a table, with CRLF": {
			path: "a.toml", before: "[servers.a]\r\ncommand = \"old\"\r\n", after: "[servers.a]\r\ncommand = \"new\"\r\n",
			now: "[servers.a]\r\ncommand = \"new\"\r\ntimeout = 5\r\n", want: "[servers.a]\r\ncommand = \"old\"\r\ntimeout = 5\r\n",
		},
	} {
		for insist, want := range map[bool]string{false: test.want, true: test.insisted} {
			if want == "" {
				want = test.want
			}
			data, err := Revert(test.path, []byte(test.before), []byte(test.after), []byte(test.now), insist)
			got := string(data)
			if err != nil {
				got = conflict
			}
			if got != want {
				t.Errorf("%s (insist %v): got %q, want %q (%v)", name, insist, got, want, err)
			}
		}
	}
}
