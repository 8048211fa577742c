package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var (
	// binary is the real program, built once for all tests.
	binary string
	// noHub answers 404 to everything. Every hub address points at it until a
	// test starts a stand-in, so that no test can reach a real service.
	noHub string
	// coverDir, if set, is where each run of the program leaves its coverage counters.
	coverDir = os.Getenv("SKILLCTL_TEST_COVERDIR")
	// scriptCommands is filled by the *_test.go file of each subject.
	scriptCommands = map[string]func(*testscript.TestScript, bool, []string){}
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "skillctl-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "skillctl")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary)
	if coverDir != "" {
		build.Args = append(build.Args, "-cover", "-covermode=atomic")
	}
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, out))
	}
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	noHub = server.URL
	m.Run()
}

// environment is all that the program sees: a throwaway home, and no real hub.
func environment(home string) []string {
	env := []string{
		"HOME=" + home, "USERPROFILE=" + home,
		"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	for _, hub := range []string{"SKILLCTL_GITHUB_URL", "SKILLCTL_LOBEHUB_URL", "SKILLCTL_MODELSCOPE_URL", "CLAWHUB_REGISTRY", "SKILLS_API_URL", "SKILLSMP_API_URL"} {
		env = append(env, hub+"="+noHub)
	}
	if coverDir != "" {
		env = append(env, "GOCOVERDIR="+coverDir)
	}
	return env
}

func TestScripts(t *testing.T) { testscript.Run(t, scriptParams(t)) }

func scriptParams(t *testing.T) testscript.Params {
	testdata, err := filepath.Abs(filepath.Join("..", "..", "testdata"))
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir:                 filepath.Join(testdata, "script"),
		Cmds:                scriptCommands,
		RequireExplicitExec: true,
		Condition: func(name string) (bool, error) {
			if name != "npm" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Getenv("SKILLCTL_TEST_NODE") != "", nil
		},
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(env.Vars, environment(home)...)
			env.Setenv("TESTDATA", testdata)
			return os.MkdirAll(home, 0o755)
		},
	}
}
