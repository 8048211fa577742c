package ignore

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
		t.Fatalf("cannot write %s", path)
	}
}

func TestRandomRulesAgreeWithGit(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "skills", "tide")
	git := func(args ...string) string {
		command := exec.Command("git", args...)
		command.Dir, command.Env = dir, []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := command.Output()
		if err != nil {
			t.Fatalf("git %v: %v", args, err)
		}
		return string(out)
	}
	files := []string{".env", "a.log", "keep.log", "{a,b}", "#x", "a b", "docs/.env", "docs/a.log", "docs/keep.log", "docs/deep/a.txt", "out/docs/b.txt", "lib/out"}
	for _, file := range files {
		write(t, filepath.Join(dir, file), "")
	}
	git("init", "-q", root)
	lines := []string{
		".env", "*.log", "!keep.log", "docs", "docs/", "/docs", "!docs/", "!/docs", "docs/*", "docs/**", "!docs/keep.log", "**/deep", "docs/**/*.txt", "out/", "/out", "!*/",
		"{a,b}", `\#x`, "#x", "a b  ", "[ab].*", "[!a].txt", "?.txt", "skills/*/docs", "tide/a.log", "", "/a.log", "[", "**/docs/*.txt",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		var written []string
		for _, folder := range []string{root, filepath.Dir(dir), dir, filepath.Join(dir, "docs")} {
			text := ""
			for range random.IntN(4) {
				text += lines[random.IntN(len(lines))] + "\n"
			}
			write(t, filepath.Join(folder, ".gitignore"), text)
			written = append(written, text)
		}
		ignored, err := Paths(dir)
		if err != nil {
			t.Fatal(err)
		}
		kept := strings.Split(git("ls-files", "-z", "--others", "--exclude-standard"), "\x00")
		for _, file := range files {
			isIgnored := slices.ContainsFunc(ignored, func(path string) bool { return strings.HasPrefix(file+"/", path+"/") })
			if isIgnored == slices.Contains(kept, file) {
				t.Fatalf("%s: ignored is %t, unlike in git, under %q", file, isIgnored, written)
			}
		}
	}
}

func TestRulesThatHideTheWholeSkillDoNotEmptyIt(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "tide")
	for path, text := range map[string]string{
		".git/HEAD": "", ".gitignore": "*\n!*/\n", "tide/SKILL.md": "", "tide/a.txt": "", "tide/b.txt": "", "tide/notes.md": "",
		"tide/.gitignore": "\ufeff*.txt\r\n*.md\r\n", "tide/.clawhubignore": "!b.txt",
	} {
		write(t, filepath.Join(root, path), text)
	}
	if ignored, err := Paths(dir); !slices.Equal(ignored, []string{"a.txt", "notes.md"}) {
		t.Errorf("ignored %q, %v", ignored, err)
	}
	if hidden, err := Hides(dir); !hidden {
		t.Errorf("the skill is not hidden: %v", err)
	}
}

func TestOtherRulesStillCountInAnIgnoredSkill(t *testing.T) {
	root := t.TempDir()
	for path, text := range map[string]string{
		".git/HEAD": "", ".gitignore": "dist/**\nlogin.json\n", "dist/tide/SKILL.md": "", "dist/tide/a.txt": "", "dist/tide/login.json": "",
	} {
		write(t, filepath.Join(root, path), text)
	}
	if ignored, err := Paths(filepath.Join(root, "dist", "tide")); !slices.Equal(ignored, []string{"login.json"}) {
		t.Errorf("ignored %q, %v", ignored, err)
	}
}
