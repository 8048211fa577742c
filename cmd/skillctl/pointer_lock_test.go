package main

import (
	"bytes"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Release 1 installed a Git LFS pointer in place of its file, and locked the digest of that.
func TestALockThatHoldsAPointerRestores(t *testing.T) {
	t.Parallel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	git := &standin.Git{Root: t.TempDir()}
	server := httptest.NewServer(git)
	defer server.Close()
	main, pointer := []byte("---\nname: tide\ndescription: Tide tables\n---\n"), git.Large("weights")
	repo := filepath.Join(git.Root, "ana", "tide")
	check(os.MkdirAll(repo, 0o755))
	check(os.WriteFile(filepath.Join(repo, "SKILL.md"), main, 0o644))
	check(os.WriteFile(filepath.Join(repo, "model.bin"), []byte(pointer), 0o644))
	_, err := standin.Commit(repo)
	check(err)

	installs := func(project, want string, args ...string) {
		t.Helper()
		install := exec.Command(binary, append([]string{"install"}, args...)...)
		install.Dir, install.Env = project, append(environment(t.TempDir()), "SKILLCTL_GITHUB_URL="+server.URL)
		out, err := install.CombinedOutput()
		got, _ := os.ReadFile(filepath.Join(project, ".claude", "skills", "tide", "model.bin"))
		if err != nil || string(got) != want {
			t.Fatalf("model.bin is %q, want %q; %v\n%s", got, want, err, out)
		}
	}
	today, earlier := t.TempDir(), t.TempDir()
	installs(today, "weights", "--project", "ana/tide", "-a", "claude-code")
	digest := func(model string) []byte {
		return []byte(skill.Files{{Path: "SKILL.md", Data: main}, {Path: "model.bin", Data: []byte(model)}}.Digest())
	}
	for _, name := range []string{"skillctl.yaml", "skillctl.lock"} {
		data, err := os.ReadFile(filepath.Join(today, name))
		check(err)
		check(os.WriteFile(filepath.Join(earlier, name), bytes.ReplaceAll(data, digest("weights"), digest(pointer)), 0o644))
	}
	installs(earlier, pointer, "--frozen")
}
