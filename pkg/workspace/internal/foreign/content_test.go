package foreign

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/pkg/skill"
)

var sample = skill.Files{
	{Path: "LICENSE", Mode: 0o644, Data: []byte("c\n")},
	{Path: "SKILL.md", Mode: 0o644, Data: []byte("a\n")},
	{Path: "scripts/run.sh", Mode: 0o755, Data: []byte("b\n")},
}

func TestHashesOfTheOtherTools(t *testing.T) {
	for _, r := range []Record{
		{Tool: "skills", Hash: "0909bb0a67a6e67b5528646bfc3a1a8040b42026b52d09cd7da9347433b18f50"},
		{Tool: "clawhub", Hash: "f7390991acdd3e0688f227e3a215e8a2051f5faa12e38c4c88ad127758e31c8d"},
	} {
		if !r.Matches(sample) || r.Matches(sample[1:]) {
			t.Errorf("%s: the hash does not tell the files apart", r.Tool)
		}
	}
}

func TestLocaleOrderIsJavaScripts(t *testing.T) {
	want := strings.Fields("_a -a .a 1 a a_b a-b a.b a/b a1 ab B b2")
	var files skill.Files
	for i := range want {
		files = append(files, skill.File{Path: want[len(want)-1-i]})
	}
	for i, file := range inLocaleOrder(files) {
		if file.Path != want[i] {
			t.Fatalf("%s is at %d", file.Path, i)
		}
	}
}

func TestTreeIDIsGits(t *testing.T) {
	dir, files := t.TempDir(), append(skill.Files{{Path: "scripts.md", Mode: 0o644}}, sample...)
	for _, file := range files {
		path := filepath.Join(dir, file.Path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Data, file.Mode)); err != nil {
			t.Fatal(err)
		}
	}
	git := exec.Command("sh", "-c", "git init -q && git add -A && git write-tree")
	git.Dir, git.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := git.Output()
	if err != nil || !(Record{Hash: strings.TrimSpace(string(out))}).Matches(files) {
		t.Fatalf("git says %s, %v; we say %s", out, err, gitTree(files))
	}
}
