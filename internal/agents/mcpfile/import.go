package mcpfile

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/secret"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// Server reads the entry with that key in skillctl's terms; Validate reports a
// mistake in it. root is what ${workspaceFolder} stands for. The warnings say
// what could not be carried over.
func (d *Document) Server(key, root string) (_ mcpclient.Config, warnings []string) {
	var written members
	var extra struct {
		EnvFile     string
		EnvVars     []string          `json:"env_vars"`
		BearerToken string            `json:"bearer_token_env_var"`
		EnvHeaders  map[string]string `json:"env_http_headers"`
	}
	if json.Unmarshal(d.entries[key], &written) != nil || written == nil {
		return mcpclient.ParseConfig(d.entries[key]), nil
	}
	if json.Unmarshal(d.entries[key], &extra) != nil {
		warnings = append(warnings, "one of its fields has a form that skillctl cannot read, and is left out")
	}
	if extra.EnvFile != "" {
		warnings = append(warnings, "envFile is not carried over; add its variables to env")
	}
	for _, name := range toolFilters {
		var tools []string
		if json.Unmarshal(written[name], &tools) == nil && len(tools) > 0 && tools[0] != "*" {
			warnings = append(warnings, name+" is not carried over; the gateway offers all of its tools")
		}
	}
	if dropped := droppedFields(written); len(dropped) > 0 {
		warnings = append(warnings, "skillctl has no place for "+english.WordSeries(dropped, "and")+", which only the agent's own entry keeps")
	}
	c := mcpclient.ParseConfig(inOurSpelling(written))
	c = c.Map(func(value string) string {
		return d.agent.readReferences(value, root, func(warning string) { warnings = append(warnings, warning) })
	})
	c.Name = cmp.Or(c.Name, key)
	for _, name := range extra.EnvVars {
		if name != "" {
			c.Env[name] = secret.Ref{Name: name}.String()
		}
	}
	for name, variable := range extra.EnvHeaders {
		c.Headers[name] = secret.Ref{Name: variable}.String()
	}
	if extra.BearerToken != "" {
		c.Headers["Authorization"] = "Bearer " + secret.Ref{Name: extra.BearerToken}.String()
	}
	return c, warnings
}

var toolFilters = []string{"disabledTools", "disabled_tools", "enabled_tools", "excludeTools", "includeTools", "tools"}

// droppedFields are those that are neither carried over nor warned of one by one, such as oauth.
func droppedFields(written members) (dropped []string) {
	known := slices.Concat(connectionFields, toolFilters, []string{"name", "description", "enabled", "disabled", "transport", "envFile"})
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if !slices.Contains(known, name) && !slices.Contains([]string{"null", "[]", "{}"}, string(written[name])) {
			dropped = append(dropped, name)
		}
	}
	return dropped
}

func inOurSpelling(written members) []byte {
	var words []string
	if json.Unmarshal(written["command"], &words) == nil && len(words) > 0 {
		written["command"] = encode(words[0])
		written["args"] = encode(words[1:])
	}
	var kind, url string
	_ = json.Unmarshal(written["type"], &kind) // ParseConfig reports another type
	if kind == "local" || kind == "remote" {
		delete(written, "type")
	}
	for theirs, ours := range map[string]string{"environment": "env", "http_headers": "headers", "serverUrl": "url", "httpUrl": "url"} {
		if value, present := written[theirs]; present {
			written[ours] = value
		}
	}
	// Agents that name no transport try both. The path is the only sign of which one works.
	_ = json.Unmarshal(written["url"], &url)
	if path, _, _ := strings.Cut(url, "?"); written["type"] == nil && written["httpUrl"] == nil && strings.HasSuffix(strings.TrimSuffix(path, "/"), "/sse") {
		written["type"] = encode("sse")
	}
	data, _ := json.Marshal(written) // its members were decoded from JSON
	return data
}

var foreignReference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$?\{(env|input|file):([^}]+)\}|\$\{(?:workspaceFolder|userHome)\}|\$([A-Za-z_]\w*)`)
})

func (a Agent) readReferences(value, root string, warn func(string)) string {
	if a.reference == "" {
		return value
	}
	return foreignReference().ReplaceAllStringFunc(value, func(written string) string {
		parts := foreignReference().FindStringSubmatch(written)
		kind, name, bare := parts[1], parts[2], parts[3]
		switch {
		case kind == "env":
			return secret.Ref{Name: name}.String()
		case kind != "":
			warn(written + " became the variable " + variableName(name) + ", which you need to set")
			return secret.Ref{Name: variableName(name)}.String()
		case written == "${workspaceFolder}":
			warn(written + " became " + root)
			return root
		case written == "${userHome}":
			return "${HOME}"
		case a.ID == "gemini-cli":
			return secret.Ref{Name: bare}.String()
		}
		return written
	})
}
