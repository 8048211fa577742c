package frontmatter

import "testing"

func TestRenameChangesOnlyTheName(t *testing.T) {
	for before, want := range map[string]string{
		"---\nname: old\ndescription: d\n---\nname: body\n":      "---\nname: new\ndescription: d\n---\nname: body\n",
		"\ufeff---\r\nm:\r\n  name: a\r\nname: 'old'\r\n---\r\n": "\ufeff---\r\nm:\r\n  name: a\r\nname: new\r\n---\r\n",
		"---\nname: >\n  long\n  name\nx: y\n---\n":              "---\nname: new\nx: y\n---\n",
		"# no front matter\nname: x\n":                           "# no front matter\nname: x\n",
	} {
		if got, err := Rename("SKILL.md", []byte(before), "new"); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", before, got, err)
		}
	}
	for _, before := range []string{"---\n{name: old}\n---\nname: body\n", "---\ndescription: 'a\nname: b'\nname: old'\n---\n"} {
		if _, err := Rename("SKILL.md", []byte(before), "new"); err == nil {
			t.Errorf("%q: a name that cannot be rewritten was not refused", before)
		}
	}
}
