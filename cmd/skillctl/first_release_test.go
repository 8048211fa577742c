package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// firstRelease is the commit whose binary a team may still have beside this one.
const firstRelease = "0da48aa"

// TestFirstRelease runs the scripts in testdata/first-release, in which $OLD is that binary.
func TestFirstRelease(t *testing.T) {
	t.Parallel()
	params := scriptParams(t)
	testdata := filepath.Dir(params.Dir)
	old := buildFirstRelease(t, filepath.Dir(testdata))
	setUp := params.Setup
	params.Dir = filepath.Join(testdata, "first-release")
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("OLD", old)
		return setUp(env)
	}
	testscript.Run(t, params)
}

func buildFirstRelease(t *testing.T, repository string) string {
	if exec.Command("git", "-C", repository, "cat-file", "-e", firstRelease+"^{commit}").Run() != nil {
		t.Skipf("the commit %s is not in this checkout's history, as in a shallow clone", firstRelease)
	}
	source := t.TempDir()
	old := filepath.Join(t.TempDir(), filepath.Base(binary))
	for _, words := range [][]string{
		{"git", "clone", "--quiet", "--shared", "--no-checkout", repository, "."},
		{"git", "checkout", "--quiet", firstRelease},
		// With -trimpath, Go's build cache serves whatever the temporary folder is called.
		{"go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", old, "./cmd/skillctl"},
	} {
		command := exec.Command(words[0], words[1:]...)
		command.Dir = source
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", words, err, out)
		}
	}
	return old
}
