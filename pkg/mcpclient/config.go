// Package mcpclient keeps connections to a list of MCP servers.
//
// A [File] is the list, [Connect] opens one of its entries, and a [Manager] keeps
// all the enabled ones open while a [Watcher] feeds it the changes.
package mcpclient

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/secret"
)

// Transport is the way that a server is reached.
type Transport string

// The transports, as the list spells them.
const (
	Stdio          Transport = "stdio"
	StreamableHTTP Transport = "streamable_http"
	SSE            Transport = "sse"
)

// Config is one entry of the list. Command, Args, Env, Cwd, URL and Headers may
// refer to the environment as ${VAR} or ${VAR:-default}.
type Config struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Enabled     bool              `json:"enabled"`
	Transport   Transport         `json:"transport"`
	Command     string            `json:"command"`
	Args        []string          `json:"args"`
	Env         map[string]string `json:"env"`
	Cwd         string            `json:"cwd"`
	URL         string            `json:"url"`
	Headers     map[string]string `json:"headers"`

	// unreadable says why the entry could not be decoded, so that it fails alone.
	unreadable string
	awaits     string
}

// normal settles the transport, and returns a copy that shares nothing with c.
func (c Config) normal() Config {
	switch c.Transport = Transport(strings.ToLower(strings.TrimSpace(string(c.Transport)))); c.Transport {
	case "http", "streamable-http", "streamablehttp":
		c.Transport = StreamableHTTP
	case "":
		c.Transport = Stdio
		if c.URL != "" && c.Command == "" {
			c.Transport = StreamableHTTP
		}
	}
	c.Args = append([]string{}, c.Args...)
	c.Env, c.Headers = copied(c.Env), copied(c.Headers)
	return c
}

func copied(values map[string]string) map[string]string {
	out := make(map[string]string, len(values))
	maps.Copy(out, values)
	return out
}

// Active reports whether the server should be running.
func (c Config) Active() bool { return c.Enabled && c.awaits == "" }

// Awaits names the unset variable that keeps a default entry off, if there is one.
func (c Config) Awaits() string { return c.awaits }

// Validate finds what can be known to be wrong without connecting.
func (c Config) Validate() error {
	if problem := c.normal().problem(); problem != "" {
		return fault.New(fault.Invalid, "%s", problem).WithHint("Correct that. A server needs either a command (stdio), or an http(s) url (streamable_http or sse).")
	}
	return nil
}

func (c Config) problem() string {
	if c.unreadable != "" {
		return c.unreadable
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return "env has a name that is empty or holds ="
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(c.Headers[name]) {
			return "a header has a character that HTTP does not allow"
		}
	}
	switch c.Transport {
	case Stdio:
		if strings.TrimSpace(c.Command) == "" {
			return "there is no command"
		}
	case StreamableHTTP, SSE:
		if len(secret.FindRefs(c.URL)) > 0 {
			return "" // checked once the references are filled in
		}
		if u, err := url.Parse(c.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return "the url does not start with http:// or https:// and a host"
		}
	default:
		return "the transport " + string(c.Transport) + " is none of stdio, streamable_http and sse"
	}
	return ""
}

// SameServer reports whether both entries start or reach a server in the same
// way, whatever they are called and whether or not they are enabled.
func (c Config) SameServer(other Config) bool {
	c, other = c.normal(), other.normal()
	return c.Transport == other.Transport && c.Command == other.Command && slices.Equal(c.Args, other.Args) &&
		maps.Equal(c.Env, other.Env) && c.Cwd == other.Cwd && c.URL == other.URL &&
		maps.Equal(c.Headers, other.Headers) && c.unreadable == other.unreadable
}

// Map returns a copy with change applied to each value that may hold references.
func (c Config) Map(change func(string) string) Config {
	c = c.normal()
	c.Command, c.Cwd, c.URL = change(c.Command), change(c.Cwd), change(c.URL)
	for i, arg := range c.Args {
		c.Args[i] = change(arg)
	}
	for _, values := range []map[string]string{c.Env, c.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] = change(values[name])
		}
	}
	return c
}

// resolve fills in the references, and returns the values that no message may show.
func (c Config) resolve(getenv func(string) string) (resolved Config, secrets []string, err error) {
	var unset []string
	resolved = c.Map(func(value string) string {
		return secret.ReplaceRefs(value, func(ref secret.Ref) string {
			if value := getenv(ref.Name); value != "" {
				if !slices.Contains(inherited, ref.Name) { // a path under ${HOME} stays readable
					secrets = append(secrets, value)
				}
				return value
			}
			if !ref.HasDefault {
				unset = append(unset, ref.Name)
			}
			return ref.Default
		})
	})
	if len(unset) > 0 {
		return c, nil, fault.New(fault.Invalid, "the variable %s is not set", unset[0]).
			WithHint("Set it where skillctl runs, or give it a default as ${%s:-value}.", unset[0])
	}
	return resolved, append(secrets, resolved.secrets()...), resolved.Validate()
}
