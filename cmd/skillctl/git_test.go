package main

import (
	"flag"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"strconv"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func init() {
	scriptCommands["github"] = scriptGitHub
	scriptCommands["commit"] = scriptCommit
	scriptCommands["noise"] = scriptNoise
}

type gitHub struct {
	*standin.Git
	server *httptest.Server
}

// gitHubs holds the running server of each script.
var gitHubs sync.Map

// github [-nofilter] [-v0] [-token T [-challenge]] serves the work trees
// $WORK/github/OWNER/REPO and sets SKILLCTL_GITHUB_URL.
// github stop makes it unreachable, until the next `github`.
// github requests N checks how many requests came since the last check.
// github sent N checks that fewer than N bytes were sent since the last check.
func scriptGitHub(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) > 0 && args[0][0] != '-' {
		running, ok := gitHubs.Load(ts)
		if !ok {
			ts.Fatalf("github is not running")
		}
		running.(gitHub).control(ts, args)
		return
	}
	git := &standin.Git{Root: ts.Getenv("WORK") + "/github"}
	flags := flag.NewFlagSet("github", flag.ContinueOnError)
	flags.BoolVar(&git.NoFilter, "nofilter", false, "")
	flags.BoolVar(&git.Version0, "v0", false, "")
	flags.BoolVar(&git.Challenge, "challenge", false, "")
	flags.StringVar(&git.Token, "token", "", "")
	ts.Check(flags.Parse(args))
	server := httptest.NewServer(git)
	gitHubs.Store(ts, gitHub{git, server})
	ts.Defer(func() {
		server.Close()
		gitHubs.Delete(ts)
	})
	ts.Setenv("SKILLCTL_GITHUB_URL", server.URL)
}

func (g gitHub) control(ts *testscript.TestScript, args []string) {
	want, _ := strconv.ParseInt(args[len(args)-1], 10, 64)
	switch args[0] {
	case "stop":
		g.server.Close()
		// Another script's server may get the freed port; nothing gets port 0.
		ts.Setenv("SKILLCTL_GITHUB_URL", "http://127.0.0.1:0")
	case "requests":
		if got := g.Requests.Swap(0); got != want {
			ts.Fatalf("%d requests, want %d", got, want)
		}
	case "sent":
		if got := g.BytesSent.Swap(0); got >= want {
			ts.Fatalf("%d bytes were sent, want fewer than %d", got, want)
		}
	default:
		ts.Fatalf("unknown: github %s", args[0])
	}
}

// commit DIR commits everything in a folder, on the branch main if it is a new
// repository, and sets $COMMIT and $SHORT, its first seven digits.
func scriptCommit(ts *testscript.TestScript, _ bool, args []string) {
	commit, err := standin.Commit(ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Setenv("COMMIT", commit)
	ts.Setenv("SHORT", commit[:7])
}

// noise FILE BYTES writes a file that does not compress.
func scriptNoise(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.Atoi(args[1])
	ts.Check(err)
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o644))
}
