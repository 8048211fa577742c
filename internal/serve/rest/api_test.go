package rest

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/internal/serve/gateway"
	"github.com/skillctl/skillctl/internal/testkit/mcptest"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func TestMain(m *testing.M) {
	mcptest.ServeIfAsked()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// api checks each exchange against the OpenAPI file.
type api struct {
	t       *testing.T
	handler http.Handler
	app     *app.App
	// repos is served as GitHub.
	repos       string
	description *description
	// unused holds the routes that have not succeeded yet.
	unused []string
}

// newAPI fails the test unless it succeeds with every route whose path has one of the prefixes.
func newAPI(t *testing.T, prefixes ...string) *api {
	a := &api{t: t, repos: t.TempDir(), description: readDescription()}
	hubs := httptest.NewServer(&standin.Git{Root: a.repos})
	t.Cleanup(hubs.Close)
	env := map[string]string{}
	for _, name := range []string{"SKILLCTL_GITHUB_URL", "SKILLCTL_LOBEHUB_URL", "SKILLCTL_MODELSCOPE_URL", "CLAWHUB_REGISTRY", "SKILLS_API_URL", "SKILLSMP_API_URL"} {
		env[name] = hubs.URL
	}
	options := app.Options{Getenv: func(name string) string { return env[name] }, WorkDir: t.TempDir(), UserHome: t.TempDir()}
	a.app = must(app.New(options))
	running := gateway.Attach(mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), servers.NewList(a.app).File(), servers.NewList(a.app).ConnectOptions(slog.New(slog.DiscardHandler)))
	t.Cleanup(running.Close)
	a.handler = New(Options{App: options, Access: access.Rules{Token: "sesame"}, Gateway: running, Log: slog.New(slog.DiscardHandler)})
	for _, route := range routes {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.Contains(route.pattern, " "+prefix) }) {
			a.unused = append(a.unused, route.pattern)
		}
	}
	t.Cleanup(func() {
		if len(a.unused) > 0 && !t.Failed() {
			t.Errorf("never compared with openapi.yaml: %q", a.unused)
		}
	})
	return a
}

// do sends a line such as "GET /api/skills", and returns the answer without
// its layout. The answer must have the status, and hold each of the parts.
func (a *api) do(line, body string, status int, parts ...string) string {
	a.t.Helper()
	method, target, _ := strings.Cut(line, " ")
	request, answer := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer sesame")
	a.handler.ServeHTTP(answer, request)
	got := string(must(json.Marshal(json.RawMessage(answer.Body.Bytes()))))
	if answer.Code != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got, part) }) {
		a.t.Fatalf("%s: %d %s\nwant %d with %s", line, answer.Code, got, status, parts)
	}
	if request.Pattern != "" {
		a.compare(request, body, status, got)
	}
	return got
}

func (a *api) compare(request *http.Request, sent string, status int, got string) {
	a.t.Helper()
	d := a.description
	op := d.operations()[request.Pattern]
	response, succeeded := op.Responses[strconv.Itoa(status)]
	if !succeeded {
		response = op.Responses["default"]
	}
	if err := d.validate(d.Components.Responses, response, got); err != nil {
		a.t.Errorf("%s: the answer is not as openapi.yaml has it: %v", request.Pattern, err)
	}
	if !succeeded {
		return
	}
	a.unused = slices.DeleteFunc(a.unused, func(pattern string) bool { return pattern == request.Pattern })
	if sent != "" {
		if err := d.validate(d.Components.RequestBodies, op.RequestBody, sent); err != nil {
			a.t.Errorf("%s: the body is not as openapi.yaml has it: %v", request.Pattern, err)
		}
	}
	for name := range request.URL.Query() {
		if !slices.ContainsFunc(op.Parameters, func(p parameter) bool { return p.Name == name && p.In == "query" }) {
			a.t.Errorf("%s: openapi.yaml lacks the parameter %s", request.Pattern, name)
		}
	}
}
