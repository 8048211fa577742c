package rest

import (
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// everythingBut reads the files and links below root, leaving out one folder.
func everythingBut(root, skipped string) map[string]string {
	found := map[string]string{}
	must(0, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == skipped:
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			found[path] = must(os.Readlink(path))
		case !entry.IsDir():
			found[path] = string(must(os.ReadFile(path)))
		}
		return nil
	}))
	return found
}

// Each route gets a request that works for the owner, so a refusal is never for a mistake in it.
func TestNoRouteChangesAnythingForAReader(t *testing.T) {
	bodies := map[string]string{
		"POST /api/mcp/clients":      `{"key":"other","command":"no-such-program"}`,
		"PUT /api/mcp/clients/{key}": `{"description":"Changed"}`,
		"POST /api/skills":           `{"content":"---\nname: neap\ndescription: Low water\n---\n"}`,
		"POST /api/skills/install":   `{"address":"github.com/ana/skills","all":true}`,
	}
	readers := map[string]access.Rules{
		"the read token":         {Token: "sesame", ReadToken: "sent"},
		"the read token alone":   {ReadToken: "sent"},
		"the owner, --read-only": {Token: "sent", ReadOnly: true},
	}
	for _, route := range routes {
		t.Run(route.pattern, func(t *testing.T) {
			a := newAPI(t)
			repo := filepath.Join(a.repos, "ana", "skills")
			must(0, os.MkdirAll(repo, 0o755))
			must(0, os.WriteFile(filepath.Join(repo, "SKILL.md"), []byte("---\nname: reef\ndescription: Maps reefs\n---\n"), 0o644))
			must(standin.Commit(repo))
			a.do("POST /api/skills", `{"content":"---\nname: tide\ndescription: Reads tides\n---\n"}`, 201)
			a.do("POST /api/mcp/clients", `{"key":"sea","command":"no-such-program","enabled":false}`, 201)
			line := strings.NewReplacer("{key}", "sea", "{name}", "tide", "{path...}", "SKILL.md", "/search", "/search?q=tides").Replace(route.pattern)
			method, target, _ := strings.Cut(line, " ")
			want := http.StatusForbidden
			if route.needs == access.Read {
				want = route.success
			}
			before := everythingBut(a.app.UserHome, a.app.Home.Cache())
			for who, rules := range readers {
				request := httptest.NewRequest(method, target, strings.NewReader(bodies[route.pattern]))
				request.Header.Set("Authorization", "Bearer sent")
				answer := httptest.NewRecorder()
				New(Options{App: a.app.Options, Access: rules, Log: slog.New(slog.DiscardHandler)}).ServeHTTP(answer, request)
				if answer.Code != want {
					t.Errorf("%s got %d, not %d: %s", who, answer.Code, want, answer.Body)
				}
				if !maps.Equal(before, everythingBut(a.app.UserHome, a.app.Home.Cache())) {
					t.Fatalf("%s changed a file", who)
				}
			}
			if route.needs == access.Read && (method != http.MethodGet || strings.Contains(target, "/mcp/")) {
				t.Error("it is marked as reading, but is no GET, or reaches the gateway")
			}
			a.do(line, bodies[route.pattern], route.success)
		})
	}
}
