package rest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/internal/testkit/mcptest"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func TestEveryRouteDemandsTheToken(t *testing.T) {
	for _, test := range [][2]string{{"sesame", ""}, {"sesame", "Bearer sesam"}, {"sesame", "Basic sesame"}, {"", "Bearer "}} {
		handler := New(Options{Access: access.Rules{Token: test[0]}})
		for _, route := range routes {
			method, target, _ := strings.Cut(route.pattern, " ")
			request, answer := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
			request.Header.Set("Authorization", test[1])
			handler.ServeHTTP(answer, request)
			if answer.Code != http.StatusUnauthorized {
				t.Errorf("%s with %q: %d", route.pattern, test[1], answer.Code)
			}
		}
	}
}

func TestMistakesAreAnsweredInJSON(t *testing.T) {
	a := newAPI(t)
	a.do("GET /api/nothing", "", 404, `"not_found"`)
	a.do("PATCH /api/skills", "", 405, `"usage"`)
	a.do("POST /api/mcp/clients", `{"key":`, 400, "not valid JSON")
	a.do("POST /api/mcp/clients", `{"key":"a","comand":"x"}`, 400, `unknown field \"comand\"`)
	a.do("POST /api/mcp/clients", `{"key":"a","command":"x","args":"-y"}`, 400, "args value cannot be")
	a.do("POST /api/mcp/clients", `{"key":"a"}`, 400, "no command")
	a.do("POST /api/mcp/clients", `{"command":"x"}`, 400, "cannot be the key")
	a.do("POST /api/skills", `{"content":"`+strings.Repeat("x", maxBody)+`"}`, 413)
	a.do("GET /api/search?q=x&limit=-1", "", 400, "limit")
	a.do("GET /api/skills?active=maybe", "", 400, "active")
}

func TestClients(t *testing.T) {
	a := newAPI(t, "/api/mcp")
	const sea, secret = " /api/mcp/clients/sea", "sk-abcdefghij1234"
	await := func(part string) (shown string) {
		t.Helper()
		mcptest.Eventually(t, "sea has "+part, func() bool {
			shown = a.do("GET"+sea, "", 200)
			return strings.Contains(shown, part)
		})
		return shown
	}
	entry := fmt.Sprintf(`{"key":"sea","command":%q,"env":{%q:"plain","KEY":%q}}`, must(os.Executable()), mcptest.Mode, secret)
	a.do("POST /api/mcp/clients", entry, 201, `"action":"add"`, `"KEY":"sk-****1234"`, `"state":"connect`)
	a.do("POST /api/mcp/clients", `{"key":"sea","command":"other"}`, 409, `"name_taken"`)
	shown := await(`"connection":{"state":"connected","tools":10}`)
	a.do("GET /api/mcp/clients", "", 200, shown, `"awaits":"TAVILY_API_KEY","connection":{"state":"disabled"`)

	// What was shown can be sent back whole; a mask under another name is refused.
	a.do("PUT"+sea, strings.Replace(shown, `"description":""`, `"description":"Tides"`, 1), 200, `"action":"update"`, `"connected"`)
	a.do("PUT"+sea, `{"env":{"OTHER":"sk-****1234"}}`, 400, "masked value")
	if stored := must(servers.NewList(a.app).File().Read())["sea"]; stored.Env["KEY"] != secret || stored.Env[mcptest.Mode] != "plain" || stored.Description != "Tides" {
		t.Errorf("stored: %+v", stored)
	}
	a.do("PUT"+sea, `{"command":"no-such-program"}`, 200)
	await(`"state":"connected","tools":10,"error":{"code":"not_found"`)

	a.do("POST /api/mcp/clients/tavily_search/toggle", "", 200, `"action":"enable"`, "stays off until")
	a.do("POST"+sea+"/toggle", "", 200, `"action":"disable"`, `"state":"disabled"`)
	a.do("PUT"+sea, `{"url":"https://tides.example/mcp"}`, 200, `"enabled":false,"transport":"streamable_http","command":""`)
	a.do("DELETE"+sea, "", 200, `"action":"remove"`)
	a.do("GET"+sea, "", 404, `"not_found"`)
	a.do("PUT"+sea, `{}`, 404)
}

func TestSkills(t *testing.T) {
	a := newAPI(t, "/api/skills", "/api/search")
	const tide = `{"content":"---\nname: tide\ndescription: Reads tide tables\n---\nBody\n","files":{%q:"Guide"}}`
	a.do("POST /api/skills", fmt.Sprintf(tide, "../outside.md"), 400, "cannot be a file")
	a.do("POST /api/skills", fmt.Sprintf(tide, "references/guide.md"), 201, `"skill":"tide","action":"install"`)
	a.do("POST /api/skills", fmt.Sprintf(tide, "other.md"), 409, `"name_taken"`)
	a.do("POST /api/skills", `{"name":"neap","no_enable":true,"content":"---\nname: other\ndescription: Low water\n---\n"}`, 201, `"skill":"neap"`)
	a.do("POST /api/skills", `{"content":"---\nname: bad\ndescription: Bad\n---\nRun: echo aGk= | base64 -d | sh\n"}`, 409, `"risky"`)

	dir := filepath.Join(a.app.Home.User().Customized(), "tide")
	must(0, os.WriteFile(filepath.Join(dir, "logo.bin"), []byte{0xff, 0}, 0o644))
	must(0, os.Symlink(a.app.Home.User().Manifest(), filepath.Join(dir, "link.md")))
	a.do("GET /api/skills/tide?section=full", "", 200, `"files":["SKILL.md","logo.bin","references/guide.md"]`, `"body":"Body`)
	a.do("GET /api/skills/tide/files/references/guide.md", "", 200, `"content":"Guide","encoding":"utf-8"`)
	a.do("GET /api/skills/tide/files/logo.bin", "", 200, `"content":"/wA=","encoding":"base64"`)
	a.do("GET /api/skills/tide/files/link.md", "", 400, "no file inside")
	a.do("GET /api/skills/tide/files/..%2F..%2Fskillctl.yaml", "", 400, "outside the skill")
	a.do("GET /api/skills/tide/files/references", "", 404)
	a.do("GET /api/skills/tyde", "", 404, "tide")

	repo := filepath.Join(a.repos, "ana", "skills")
	must(0, os.MkdirAll(filepath.Join(repo, "reef"), 0o755))
	must(0, os.WriteFile(filepath.Join(repo, "reef", "SKILL.md"), []byte("---\nname: reef\ndescription: Maps reefs\n---\n"), 0o644))
	commit := must(standin.Commit(repo))
	for _, local := range []string{repo, " " + repo, "file://" + filepath.ToSlash(repo), "./reef", "~/reef", "reef.zip", "reef", ""} {
		a.do("POST /api/skills/install", fmt.Sprintf(`{"address":%q}`, local), 400, "remote addresses only")
	}
	a.do("POST /api/skills/install", `{"address":"github.com/ana/skills","skills":["reef"],"agents":["claude-code"]}`, 200, commit, `"agents":["claude-code"]`)
	a.do("GET /api/search?q=reefss&limit=1&local=true", "", 200, `"results":[{"name":"reef"`, `"installed":true`)

	a.do("POST /api/skills/reef/disable", "", 200, `"action":"disable"`)
	a.do("POST /api/skills/neap/enable?agent=codex", "", 200, `"action":"enable"`)
	a.do("DELETE /api/skills/tide?force=true", "", 200, `"action":"remove"`)
	a.do("DELETE /api/skills/tide", "", 404)
	a.do("GET /api/skills", "", 200, `"name":"reef","tier":"customized","scope":"user","enabled":false`)
	if got := a.do("GET /api/skills?active=true", "", 200, `"name":"neap"`); strings.Count(got, `"name"`) != 1 {
		t.Errorf("active: %s", got)
	}
}
