package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// catalogUser has a git catalog of 30 skills, and hubs that answer.
func catalogUser(t *testing.T) *mcpUser {
	u := newMCPUser(t)
	for i := range 30 {
		u.writeSkill(fmt.Sprintf("github/ana/kit/skills/tide-%d", i), "Tide tables", "High at six.")
		u.write(fmt.Sprintf("github/ana/kit/skills/tide-%d/guide.md", i), "Wear boots.")
	}
	for _, args := range []string{"init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm First"} {
		u.check(u.command(strings.Fields("git -C github/ana/kit " + args)...).Run())
	}
	github := httptest.NewServer(&standin.Git{Root: filepath.Join(u.home, "github")})
	t.Cleanup(github.Close)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"skills":[]}`) }))
	t.Cleanup(hub.Close)
	u.env = append(u.env, "SKILLCTL_GITHUB_URL="+github.URL, "SKILLS_API_URL="+hub.URL)
	u.run("catalog", "add", "ana/kit")
	return u
}

func TestCacheCleanBesideOtherCommandsFailsNeither(t *testing.T) {
	u := catalogUser(t)
	aboutCache := regexp.MustCompile(`warning: .*(cache|catalog|hub)`)
	expect := func(command, want string) {
		out, err := u.command(append([]string{binary}, strings.Fields(command)...)...).CombinedOutput()
		if err != nil || !strings.Contains(string(out), want) || aboutCache.Match(out) {
			t.Errorf("skillctl %s: %v, want %q in\n%s", command, err, want, out)
		}
	}
	var working, cleaning sync.WaitGroup
	for _, commands := range [][][2]string{
		{{"search tide --hub skills.sh --limit 0", "skills/tide-29"}, {"catalog list", "30 skills"}, {"catalog update", "30 skills"}},
		{{"show tide-1", "High at six."}, {"show tide-2 --file guide.md", "Wear boots."}},
		{{"install tide-3", "tide-3"}, {"list", "tide-3"}, {"sync", ""}, {"remove tide-3", "removed"}},
	} {
		working.Go(func() {
			for range rounds("SKILLCTL_TEST_CLEANS", 5) {
				for _, command := range commands {
					expect(command[0], command[1])
				}
			}
		})
	}
	var done atomic.Bool
	cleaning.Go(func() {
		for !done.Load() {
			expect("cache clean", "Deleted")
		}
	})
	working.Wait()
	done.Store(true)
	cleaning.Wait()
}

func TestAServerOutlivesCacheClean(t *testing.T) {
	u := catalogUser(t)
	session := u.connect(u.command(binary, "serve"))
	for _, call := range [][3]string{
		{"skills_search", `{"query":"tide"}`, "slug: tide-"},
		{"skills_read", `{"slug":"tide-1"}`, "High at six."},
		{"skills_read", `{"slug":"tide-1","file":"guide.md"}`, "Wear boots."},
	} {
		u.run("cache", "clean")
		u.run("mcp", "add", "tides", "--force", "--", "tide-mcp", call[2]) // a change of the settings makes the server look again
		if text, failed := u.reply(session, call[0], call[1]); failed || !strings.Contains(text, call[2]) {
			t.Errorf("%s %s: %s", call[0], call[1], text)
		}
	}
}
