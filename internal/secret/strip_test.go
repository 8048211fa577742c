package secret

import "testing"

func TestStripLeavesAnAddressThatCanBeStored(t *testing.T) {
	for address, want := range map[string]string{
		"https://tok@example.com/o/r.git//a#v1":                   "https://example.com/o/r.git//a#v1",
		"https://ana:p@ss@example.com:8443/o/r.git@v1":            "https://example.com:8443/o/r.git@v1",
		"https://ana:pa/ss@example.com/o/r.git":                   "https://example.com/o/r.git",
		"ssh://git:pw@example.com/o/r.git":                        "ssh://git@example.com/o/r.git",
		"https://ana:p#w@10.0.0.1":                                "https://10.0.0.1",
		"https://ana:pw@example.com#tide@1.2":                     "https://example.com#tide@1.2",
		"ana:pw@example.com/o/r":                                  "example.com/o/r",
		"https://example.com/a.zip?v=2&private_token=tok#pdf":     "https://example.com/a.zip?v=2#pdf",
		"https://example.com/a.zip?X-Amz-Date=1&X-Amz-Signature=": "https://example.com/a.zip",
	} {
		if got := Strip(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
		if got := StripText("  a: {source: '" + address + "'} # ?\n"); got != "  a: {source: '"+want+"'} # ?\n" {
			t.Errorf("%s in a text: got %s", address, got)
		}
	}
	for _, address := range []string{
		"git@example.com:o/r.git", "ssh://git@example.com:22/o/r.git", "clawhub:ana/tide@^1.2", "clawhub:tide@a/b", "@ana/tide", "o/r@v1",
		"https://example.com:8443/o/r.git@v1", "https://[::1]:80/o/r.git@v1", "https://example.com/r.git?ref=v1", "file:///a/@b", `C:\a@b`, "./a@b/c?",
		"https://example.com#tide@^1.2", "http://localhost:8000#tide@1.2.0",
	} {
		if got := Strip(address); got != address {
			t.Errorf("%s became %s", address, got)
		}
	}
}
