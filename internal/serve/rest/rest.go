// Package rest is the HTTP API under /api. Its routes call what the commands
// call, and answer with the JSON that they print. openapi.yaml describes them.
package rest

import (
	"cmp"
	_ "embed" // the OpenAPI file
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/internal/serve/gateway"
)

//go:embed openapi.yaml
var openAPI []byte

const maxBody = 4 << 20

// Options are what the API serves.
type Options struct {
	App app.Options
	// Access says which token may do what. With no token in it, every request is refused.
	Access access.Rules
	// Gateway runs the MCP servers; with nil, none is running.
	Gateway *gateway.Gateway
	// Dir, if set, is the only tree that is searched and read.
	Dir string
	// Log hears of each skill that is read.
	Log *slog.Logger
}

// call is one request, with the settings as they are now.
type call struct {
	*http.Request
	app     *app.App
	gateway *gateway.Gateway
	dir     string
	level   access.Level
	log     *slog.Logger
}

// route answers with a value to encode. Beside an error, that value is what was done before it.
type route struct {
	pattern string
	success int
	handle  func(*call) (any, error)
	// needs is access.Read for a route that changes no more than the cache, and starts nothing.
	// With any other value, readers are refused.
	needs access.Level
}

// Even the list of MCP servers is for owners: asking for it starts those that are due.
var routes = []route{
	{"GET /api/mcp/clients", http.StatusOK, (*call).listClients, access.Full},
	{"POST /api/mcp/clients", http.StatusCreated, (*call).createClient, access.Full},
	{"GET /api/mcp/clients/{key}", http.StatusOK, (*call).getClient, access.Full},
	{"PUT /api/mcp/clients/{key}", http.StatusOK, (*call).updateClient, access.Full},
	{"DELETE /api/mcp/clients/{key}", http.StatusOK, (*call).deleteClient, access.Full},
	{"POST /api/mcp/clients/{key}/toggle", http.StatusOK, (*call).toggleClient, access.Full},

	{"GET /api/skills", http.StatusOK, (*call).listSkills, access.Read},
	{"POST /api/skills", http.StatusCreated, (*call).createSkill, access.Full},
	{"POST /api/skills/install", http.StatusOK, (*call).installSkills, access.Full},
	{"GET /api/skills/{name}", http.StatusOK, (*call).showSkill, access.Read},
	{"DELETE /api/skills/{name}", http.StatusOK, (*call).deleteSkill, access.Full},
	{"POST /api/skills/{name}/enable", http.StatusOK, (*call).enableSkill, access.Full},
	{"POST /api/skills/{name}/disable", http.StatusOK, (*call).disableSkill, access.Full},
	{"GET /api/skills/{name}/files/{path...}", http.StatusOK, (*call).readFile, access.Read},

	{"GET /api/search", http.StatusOK, (*call).search, access.Read},
}

// New returns the handler for /api/.
func New(options Options) http.Handler {
	options.App.Progress = nil
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			level := options.Access.Of(r)
			if level != access.Full && route.needs != access.Read {
				reply(w, http.StatusForbidden, nil, onlyReading(route.pattern))
				return
			}
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			var body any
			a, err := app.New(options.App)
			if err == nil {
				body, err = route.handle(&call{access.Admitted(r, level), a, options.Gateway, options.Dir, level, options.Log})
			}
			if err != nil {
				reply(w, statusOf(err), body, err)
			} else {
				reply(w, route.success, body, nil)
			}
		})
	}
	mux.HandleFunc("GET /api/openapi.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI) // the caller has gone
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if !options.Access.HasToken() || options.Access.Of(r) == access.None {
			w.Header().Set("WWW-Authenticate", "Bearer")
			reply(w, http.StatusUnauthorized, nil, access.MissingToken())
		} else if _, pattern := mux.Handler(r); pattern == "" {
			refuseRoute(w, r, mux)
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}

func onlyReading(what string) error {
	return fault.New(fault.Auth, "%s is not open to a caller who may only read", what).
		WithHint("It takes SKILLCTL_API_TOKEN, and a server without --read-only.")
}

// refuseRoute is the mux's own 404 or 405, in JSON.
func refuseRoute(w http.ResponseWriter, r *http.Request, mux *http.ServeMux) {
	status, code := http.StatusNotFound, fault.NotFound
	other := r.Clone(r.Context())
	for _, other.Method = range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		if _, pattern := mux.Handler(other); pattern != "" {
			status, code = http.StatusMethodNotAllowed, fault.Usage
			w.Header().Add("Allow", other.Method)
		}
	}
	reply(w, status, nil, fault.New(code, "there is no %s %s", r.Method, r.URL.Path).WithHint("See /api/openapi.yaml."))
}

func statusOf(err error) int {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge
	}
	switch fault.From(err).Code {
	case fault.Usage, fault.Invalid:
		return http.StatusBadRequest
	case fault.Policy:
		return http.StatusForbidden
	case fault.NotFound:
		return http.StatusNotFound
	case fault.Edited, fault.Conflict, fault.NameTaken, fault.Risky, fault.ChoiceNeeded, fault.StaleLock:
		return http.StatusConflict
	case fault.Network, fault.Auth, fault.RateLimited, fault.Integrity:
		return http.StatusBadGateway // it is a hub that failed or refused, not this API
	}
	return http.StatusInternalServerError
}

func reply(w http.ResponseWriter, status int, body any, failure error) {
	data, err := textfile.EncodeJSON(body)
	if failure = cmp.Or(failure, err); failure != nil {
		members := map[string]json.RawMessage{}
		if body != nil {
			_ = json.Unmarshal(data, &members) // the error is sent in any case
		}
		members["error"], _ = json.Marshal(fault.From(failure))
		data, _ = textfile.EncodeJSON(members)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(data) // the caller has gone
}

// decode reads the body into target, and refuses a field that target does not have.
func decode[T any](c *call, target *T) error {
	data, err := io.ReadAll(c.Body)
	if err != nil {
		return fault.New(fault.Invalid, "cannot read the body: %w", err).WithHint("Send at most 4 MiB.")
	}
	text, err := textfile.Decode("the body", data)
	if err != nil {
		return err
	}
	if err := textfile.DecodeJSON("the body", text, target); err != nil {
		return fault.From(err).WithHint("Send one JSON object, as /api/openapi.yaml describes.")
	}
	strict := json.NewDecoder(strings.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(T)); err != nil {
		return fault.New(fault.Invalid, "the body has an %s", strings.TrimPrefix(err.Error(), "json: ")).WithHint("See /api/openapi.yaml.")
	}
	return nil
}
