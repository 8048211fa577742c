package mcpfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/secret"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// Entry is a server in one agent's terms.
type Entry struct {
	fields []field
	stdio  bool
	// Warnings say what the agent's format could not hold.
	Warnings []string
}

type field struct {
	name  string
	value json.RawMessage
}

// fields leaves out those that are empty.
func fields(all ...field) []field {
	return slices.DeleteFunc(all, func(f field) bool { return slices.Contains([]string{`""`, "[]", "{}", "null"}, string(f.value)) })
}

func encode[T string | []string | map[string]string](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings always encode
	return bytes.TrimSpace(out.Bytes())
}

// shape lays a server out as fields. respell rewrites the references that are left in it.
type shape interface {
	layOut(c mcpclient.Config, respell func(mcpclient.Config) mcpclient.Config) (_ []field, obstacle string)
}

// Export puts a server in the agent's terms. It never fills in a reference.
func (a Agent) Export(c mcpclient.Config) (Entry, error) {
	entry := Entry{stdio: c.Transport == mcpclient.Stdio}
	if entry.stdio && c.Cwd != "" && !a.cwd {
		entry.Warnings = append(entry.Warnings, a.ID+" has no cwd setting, and starts the server in a folder of its own choice")
		c.Cwd = ""
	}
	c = c.Map(func(value string) string {
		return secret.ReplaceRefs(value, func(ref secret.Ref) string {
			if ref.HasDefault && !a.defaults {
				entry.Warnings = append(entry.Warnings, a.ID+" has no default values, so "+ref.Name+" must be set")
				ref.HasDefault = false
			}
			return ref.String()
		})
	})
	var obstacle, inexpressible string
	entry.fields, obstacle = a.shape.layOut(c, func(c mcpclient.Config) mcpclient.Config {
		return c.Map(func(value string) string {
			return secret.ReplaceRefs(value, func(ref secret.Ref) string {
				if a.reference == "" {
					inexpressible = "cannot refer to the variable " + ref.Name + " there"
				} else if !ref.HasDefault && ref.String() != a.ProjectVariable {
					return fmt.Sprintf(a.reference, ref.Name)
				}
				return ref.String()
			})
		})
	})
	if obstacle = cmp.Or(obstacle, inexpressible); obstacle != "" {
		return Entry{}, fault.New(fault.Invalid, "%s %s", a.ID, obstacle).
			WithHint("Let it reach the server through the gateway: `skillctl mcp export --self -a %s`.", a.ID)
	}
	return entry, nil
}

// TakesReferences reports whether the agent can pass a variable on to a server that it starts.
func (a Agent) TakesReferences() bool { return a.reference != "" || a.shape == codex{} }

// common is the shape that most agents took over from Claude Desktop.
type common struct {
	stdioType, remoteType bool
	// url is the name of the address's field; "" if the file holds only local servers.
	url string
}

func (s common) layOut(c mcpclient.Config, respell func(mcpclient.Config) mcpclient.Config) ([]field, string) {
	c = respell(c)
	kind := ""
	if c.Transport == mcpclient.Stdio {
		if s.stdioType {
			kind = "stdio"
		}
		return fields(field{"type", encode(kind)}, field{"command", encode(c.Command)}, field{"args", encode(c.Args)},
			field{"env", encode(c.Env)}, field{"cwd", encode(c.Cwd)}), ""
	}
	if s.url == "" {
		return nil, "keeps no remote servers in its file"
	}
	if s.remoteType {
		kind = strings.TrimPrefix(string(c.Transport), "streamable_")
	}
	return fields(field{"type", encode(kind)}, field{s.url, encode(c.URL)}, field{"headers", encode(c.Headers)}), ""
}

type opencode struct{}

func (opencode) layOut(c mcpclient.Config, respell func(mcpclient.Config) mcpclient.Config) ([]field, string) {
	if c = respell(c); c.Transport == mcpclient.Stdio {
		return fields(field{"type", encode("local")}, field{"command", encode(append([]string{c.Command}, c.Args...))},
			field{"environment", encode(c.Env)}), ""
	}
	return fields(field{"type", encode("remote")}, field{"url", encode(c.URL)}, field{"headers", encode(c.Headers)}), ""
}

// codex expands nothing, but has fields that name variables.
type codex struct{}

func (codex) layOut(c mcpclient.Config, respell func(mcpclient.Config) mcpclient.Config) ([]field, string) {
	if c.Transport == mcpclient.SSE {
		return nil, "does not speak SSE"
	}
	var passed []string
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if soleReference(c.Env[name]) == name {
			passed = append(passed, name)
			delete(c.Env, name)
		}
	}
	bearer := ""
	named := map[string]string{}
	for name, value := range c.Headers {
		if token, ok := strings.CutPrefix(value, "Bearer "); ok && strings.EqualFold(name, "Authorization") && soleReference(token) != "" {
			bearer = soleReference(token)
			delete(c.Headers, name)
		} else if variable := soleReference(value); variable != "" {
			named[name] = variable
			delete(c.Headers, name)
		}
	}
	if c = respell(c); c.Transport == mcpclient.Stdio {
		return fields(field{"command", encode(c.Command)}, field{"args", encode(c.Args)}, field{"env", encode(c.Env)},
			field{"env_vars", encode(passed)}, field{"cwd", encode(c.Cwd)}), ""
	}
	return fields(field{"url", encode(c.URL)}, field{"bearer_token_env_var", encode(bearer)},
		field{"http_headers", encode(c.Headers)}, field{"env_http_headers", encode(named)}), ""
}

// soleReference is the name of the variable if value is one reference and no more.
func soleReference(value string) string {
	if refs := secret.FindRefs(value); len(refs) == 1 && refs[0].String() == value {
		return refs[0].Name
	}
	return ""
}
