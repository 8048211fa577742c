package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func init() { scriptCommands["hubs"] = scriptHubs }

// runningHubs holds each script's stand-ins, by name.
var runningHubs sync.Map

// hubs starts stand-ins for clawhub, skills.sh and skillsmp (whose key is
// sk_live_test) and sets their variables. A fourth, site, serves $WORK/hubs/site
// at $SITE, and uploads is ClawHub's other host. They read these files for every request:
//
//	hubs/clawhub/OWNER/SLUG/VERSION/…   a version's files
//	hubs/clawhub/OWNER/SLUG/about.json  optional, as in {"downloads":41,"meaning":"ocean"}; see standin.About
//	hubs/accounts.txt, hubs/browser.txt who can log in to ClawHub; see standin.Hubs
//	hubs/listed.txt                     lines such as `skills.sh ana/kit skills/tide 120`, for skills.sh,
//	                                    skillsmp or clawhub; the skill itself is in github/ana/kit/skills/tide
//
// hubs fail HUB FAULT [URL-PART] sets a fault: 503, quota, hang, 500ms, none…; see standin.Flaky.
// hubs log HUB prints the requests since the last time, for `stdout` to match.
func scriptHubs(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) == 0 {
		startHubs(ts)
		return
	}
	running, ok := runningHubs.Load(ts)
	if !ok || len(args) < 2 || running.(map[string]*standin.Flaky)[args[1]] == nil {
		ts.Fatalf("usage: hubs, then hubs fail|log clawhub|uploads|skills.sh|skillsmp|site …")
	}
	switch hub := running.(map[string]*standin.Flaky)[args[1]]; args[0] {
	case "fail":
		hub.Fail(args[2], append(args, "")[3])
	case "log":
		out := ts.Stdout()
		for _, request := range hub.Log() {
			fmt.Fprintln(out, request)
		}
	default:
		ts.Fatalf("unknown: hubs %s", args[0])
	}
}

func startHubs(ts *testscript.TestScript) {
	hubs := &standin.Hubs{Root: ts.Getenv("WORK"), SkillsMPKey: "sk_live_test"}
	running := map[string]*standin.Flaky{}
	start := func(name, variable string, handler http.Handler) {
		running[name] = &standin.Flaky{Handler: handler}
		server := httptest.NewServer(running[name])
		ts.Defer(server.Close)
		ts.Setenv(variable, server.URL)
	}
	start("clawhub", "CLAWHUB_REGISTRY", hubs.ClawHub())
	start("uploads", "UPLOADS", hubs.ClawHub())
	hubs.UploadURL = ts.Getenv("UPLOADS")
	start("skills.sh", "SKILLS_API_URL", hubs.SkillsSh())
	start("skillsmp", "SKILLSMP_API_URL", hubs.SkillsMP())
	start("site", "SITE", http.FileServer(http.Dir(filepath.Join(hubs.Root, "hubs", "site"))))
	ts.Setenv("SKILLCTL_LOBEHUB_URL", ts.Getenv("SITE"))
	ts.Setenv("SKILLCTL_MODELSCOPE_URL", ts.Getenv("SITE"))
	runningHubs.Store(ts, running)
	ts.Defer(func() { runningHubs.Delete(ts) })
}

// The server answers no address until it has been asked for all three.
func TestAddressesAreFetchedInParallel(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	all := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 3 {
			close(all)
		}
		select {
		case <-all:
			fmt.Fprintf(w, "---\nname: %s\ndescription: A test\n---\n", path.Base(r.URL.Path))
		case <-r.Context().Done():
		}
	}))
	defer server.Close()
	install := exec.Command(binary, "install", server.URL+"/tide", server.URL+"/moon", server.URL+"/star")
	install.Dir = t.TempDir()
	install.Env = append(environment(install.Dir), "SKILLCTL_TIMEOUT=10s")
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
