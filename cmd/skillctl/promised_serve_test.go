package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skillctl/skillctl/internal/testkit/promise"
)

// userWithSkills has two enabled skills that are related, one of them with a second file.
func userWithSkills(t *testing.T) *mcpUser {
	u := newMCPUser(t)
	u.write("tide/SKILL.md", "---\nname: tide\ndescription: Tide tables for harbours\ncategory: sea\ntags: [sea]\nrisk: safe\nlicense: MIT\nauthor: Ana\n---\nHigh at six.\n")
	u.write("tide/references/guide.md", "Wear boots.\n")
	u.writeSkill("swell", "Swell near harbours", "Long waves.")
	u.run("install", "./tide", "./swell", "--agent", "claude-code")
	return u
}

func TestPromisedMCPTools(t *testing.T) {
	t.Parallel()
	u := userWithSkills(t)
	session := u.connect(u.command(binary, "serve"))
	var facts []string
	for tool, err := range session.Tools(t.Context(), nil) {
		u.check(err)
		encoded, err := json.Marshal(tool.InputSchema)
		u.check(err)
		var schema jsonschema.Schema
		u.check(json.Unmarshal(encoded, &schema))
		facts = append(facts, tool.Name)
		for name, argument := range schema.Properties {
			subject := tool.Name + ": argument " + name
			facts = append(facts, subject+" "+argument.Type)
			if !slices.Contains(schema.Required, name) {
				facts = append(facts, subject+" is optional")
			}
			for _, choice := range argument.Enum {
				facts = append(facts, fmt.Sprint(subject, " may be ", choice))
			}
		}
	}
	for template, err := range session.ResourceTemplates(t.Context(), nil) {
		u.check(err)
		facts = append(facts, "resource "+template.URITemplate)
	}
	// These calls also fail if a tool gains a required argument.
	for _, call := range []string{
		`skills_search {"query":"harbours"}`, `skills_browse_categories {"offset":0}`, `skills_list_by_category {"category":"sea"}`,
		`skills_read {"slug":"tide"}`, `skills_read {"slug":"tide","section":"full"}`, `skills_read {"slug":"tide","file":"references/guide.md"}`,
		`skills_read {"slug":"tide","file":"."}`, `skills_search {"query":"harbours","limit":1}`,
		`skills_inspect {"slugs":["tide"]}`, `skills_refresh_index {"response_format":"json"}`, `Skill {"name":"tide"}`,
	} {
		tool, arguments, _ := strings.Cut(call, " ")
		text, failed := u.reply(session, tool, strings.Replace(arguments, "{", `{"response_format":"json",`, 1))
		if failed {
			t.Errorf("%s: %s", call, text)
		}
		keys, err := keyFacts(tool, []byte(text))
		u.check(err)
		facts = append(facts, keys...)
	}
	promise.Check(t, record("mcp.txt"), facts)
}

func TestPromisedRoutes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the record was taken where agents get links")
	}
	t.Parallel()
	u := userWithSkills(t)
	u.env = append(u.env, "SKILLCTL_API_TOKEN=sesame")
	_, base := u.serveHTTP("--addr", "127.0.0.1:0")
	var facts []string
	for _, call := range []struct{ route, body string }{
		{"GET /health", ""},
		{"POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`},
		{"GET /sse", ""},
		{"GET /api/openapi.yaml", ""},
		{"POST /api/mcp/clients", `{"key":"sea","name":"Sea","description":"Tides","command":"sea-mcp","args":["-m"],"env":{"UNITS":"m"},"cwd":"."}`},
		{"GET /api/mcp/clients", ""},
		{"GET /api/mcp/clients/sea", ""},
		{"PUT /api/mcp/clients/sea", `{"args":["-f"]}`},
		{"POST /api/mcp/clients/sea/toggle", ""},
		{"DELETE /api/mcp/clients/sea", ""},
		{"POST /api/skills", `{"name":"moon","content":"---\nname: moon\ndescription: Phases\n---\nFull.\n","files":{"a.md":"A"},"agents":["claude-code"],"copy":false,"no_enable":false,"force":false,"allow_risky":false}`},
		{"POST /api/skills/install", `{"address":"` + serveSkill(t, "star") + `","all":true,"as":"star"}`},
		{"GET /api/skills?active=true", ""},
		{"GET /api/skills/tide?section=full", ""},
		{"GET /api/skills/nowhere", ""},
		{"GET /api/skills/tide/files/references/guide.md", ""},
		{"POST /api/skills/tide/disable", ""},
		{"POST /api/skills/tide/enable?agent=claude-code", ""},
		{"GET /api/search?q=harbours&local=true&category=sea&limit=1&offset=0", ""},
		{"DELETE /api/skills/moon?force=true", ""},
	} {
		facts = append(facts, u.routeFacts(base, call.route, call.body)...)
	}
	promise.Check(t, record("routes.txt"), facts)
}

// serveSkill returns the address of a SKILL.md on loopback.
func serveSkill(t *testing.T, name string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "---\nname: %s\ndescription: A test\n---\n", name)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/" + name
}

func (u *mcpUser) routeFacts(base, route, body string) []string {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(u.Context(), method, base+path, strings.NewReader(body))
	u.check(err)
	request.Header.Set("Authorization", "Bearer sesame")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := http.DefaultClient.Do(request)
	u.check(err)
	defer response.Body.Close()
	kind, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	facts := []string{fmt.Sprintf("%s: status %d, %s", route, response.StatusCode, kind)}
	if kind != "application/json" {
		return facts
	}
	answer, err := io.ReadAll(response.Body)
	u.check(err)
	keys, err := keyFacts(route, answer)
	u.check(err)
	return append(facts, keys...)
}
