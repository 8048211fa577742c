package names

import (
	"strings"
	"testing"
)

func TestFolder(t *testing.T) {
	for name, want := range map[string]string{
		"Convex Best Practices": "convex-best-practices", "make_plan": "make_plan", "react:components": "react-components",
		"../../etc": "etc", "报表 助手": "报表-助手", "CON": "skill-con", "!!": "", strings.Repeat("a", 99): strings.Repeat("a", 64),
	} {
		if got := Folder(name); got != want || got != "" && !Safe(got) {
			t.Errorf("Folder(%q) = %q, want the safe name %q", name, got, want)
		}
	}
}

func TestUnsafeNames(t *testing.T) {
	for _, name := range []string{"", ".", "..", "a/b", `a\b`, "C:x", ".hidden", "-rf", "nul.txt", "a\x1b[2J", "end.", "node_modules"} {
		if Safe(name) {
			t.Errorf("%q passes as safe", name)
		}
	}
}
