package validate

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

func TestCheck(t *testing.T) {
	const head = "---\nname: tide\ndescription: Reads tides.\n"
	named := func(name string) string { return "---\nname: " + name + "\ndescription: d\n---\nBody.\n" }
	described := func(text string) string { return "---\nname: tide\ndescription: " + text + "\n---\nBody.\n" }
	for _, c := range []struct{ folder, file, text, want string }{
		{text: named("tide")},
		{text: "\ufeff" + strings.ReplaceAll(named("tide"), "\n", "\r\n"), want: "note byte-order-mark 1"},
		{folder: "报表", text: named("报表")},
		{folder: "cafe\u0301", text: named("café")},
		{text: described(strings.Repeat("潮", 1024))},
		{text: described(strings.Repeat("a", 1025)), want: "error description-length 3"},
		{text: described(`"C# and issue #12"`)},
		{text: described("Issue #12"), want: "error description-cut 3"},
		{text: described("Use for: charts"), want: "error unquoted-colon 3"},
		{text: described(`" "`), want: "error missing-description 3"},
		{text: described("[a"), want: "error front-matter 3"},
		{text: head + "license: MIT\nargument-hint: [a] [b]\n---\nBody.", want: "note extra-key 5, error front-matter 5"},
		{text: "---\ndescription: Tides\n---\nBody.", want: "error missing-name 1"},
		{text: "---\nlicense: MIT\n---\nBody.", want: "error missing-description 1, error missing-name 1"},
		{text: "# Tide\n", want: "error no-front-matter 1"},
		{text: "", want: "warning empty-body 1, error no-front-matter 1"},
		{text: head, want: "error front-matter 1"},
		{text: "\n" + named("tide"), want: "warning front-matter-start 1"},
		{text: described("caf\xe9"), want: "error encoding 3"},
		{file: "skill.md", text: named("tide"), want: "error file-name 1"},
		{file: "README.md", text: named("tide"), want: "error no-skill-file 0"},
		{text: named("ebb"), want: "error name-mismatch 2"},
		{folder: "Tide", text: named("Tide"), want: "error name-format 2"},
		{folder: "a_b", text: named("a_b"), want: "error name-format 2"},
		{folder: "a--b", text: named("a--b"), want: "error name-format 2"},
		{folder: strings.Repeat("a", 64), text: named(strings.Repeat("a", 64))},
		{folder: strings.Repeat("a", 65), text: named(strings.Repeat("a", 65)), want: "error name-format 2"},
		{text: head + "compatibility: " + strings.Repeat("a", 501) + "\n---\nBody.", want: "error compatibility-length 4"},
		{text: head + "version: 1\nlicence: MIT\nallowed-tools: [Read]\nmetadata: {a: [b]}\n---\nBody.", want: "note extra-key 4, warning unknown-key 5, note field-type 6, note field-type 7"},
		{text: head + "---\n" + strings.Repeat("Line.\n", 500)},
		{text: head + "---\n" + strings.Repeat("Line.\n", 501), want: "warning body-length 5"},
		{text: head + "---\n" + strings.Repeat("word ", 6000), want: "warning body-length 5"},
		{text: head + "---\n[a](refs/a%20b.md#top) [b](<./refs/a b.md> \"title\") [c](refs/) [d](https://example.com/x.md) [e](#top) [f](url) `[g](no.md)`\n````\n```\n[h](no.md)\n````\n"},
		{text: head + "---\n```\ncode\n```\n![a](no.png)\n[b](Refs/a%20b.md)\n[c]: no.md\n[d](../other/SKILL.md)", want: "error broken-link 8, error broken-link 9, error broken-link 10, warning outside-link 11"},
	} {
		if c.folder == "" {
			c.folder = "tide"
		}
		if c.file == "" {
			c.file = "SKILL.md"
		}
		var got []string
		for _, f := range Check(fstest.MapFS{c.file: {Data: []byte(c.text)}, "refs/a b.md": {}}, c.folder, Options{}) {
			got = append(got, fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Line))
			if f.Fix == "" {
				t.Errorf("%v has no fix", f)
			}
		}
		if all := strings.Join(got, ", "); all != c.want {
			t.Errorf("%.90q gives %q, want %q", c.text, all, c.want)
		}
	}
}
