package marketplace

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
)

const (
	codexManifest       = ".codex-plugin/plugin.json"
	agentPluginManifest = "plugin.json"
	agentPluginSchemas  = "https://agent-plugins.org/schemas/"
)

// ManifestFiles are where a plugin describes itself, below its folder. The first that it has counts.
var ManifestFiles = []string{".claude-plugin/plugin.json", codexManifest, ".cursor-plugin/plugin.json", agentPluginManifest}

// Definition is what an entry and a manifest can both say of a plugin.
type Definition struct {
	Name, Description, Version, Category string
	Tags, Keywords                       oneOrMany[string]

	// Skills are paths or patterns, from the plugin's folder.
	Skills       oneOrMany[string]
	Dependencies []Dependency
	// MCPServers are each the path of a file, or what such a file holds.
	MCPServers oneOrMany[json.RawMessage]
	// Of these it matters only whether they are there.
	Commands, Agents, Hooks, Rules, LSPServers json.RawMessage

	// Nested is set where skills may lie at any depth below their folder, as Codex has it.
	Nested bool `json:"-"`
}

// oneOrMany is a list that may also be written as its only item.
type oneOrMany[T any] []T

func (list *oneOrMany[T]) UnmarshalJSON(data []byte) error {
	if data[0] != '[' && string(data) != "null" {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]T)(list))
}

// Dependency is a plugin that another needs. Version is a range, and Marketplace is set for another marketplace's.
type Dependency struct{ Name, Version, Marketplace string }

// UnmarshalJSON also takes NAME and NAME@MARKETPLACE.
func (d *Dependency) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		d.Name, d.Marketplace, _ = strings.Cut(text, "@")
		return nil
	}
	type fields Dependency
	return json.Unmarshal(data, (*fields)(d))
}

// ReadManifest reads the first of the ManifestFiles among files. With none, the Definition is empty.
func ReadManifest(files []File) (Definition, error) {
	for _, file := range files {
		if file.Path == agentPluginManifest {
			return readAgentPlugin(file)
		}
		if slices.Contains(ManifestFiles, file.Path) {
			manifest := Definition{Nested: file.Path == codexManifest}
			if err := decode(file, &manifest); err != nil {
				return Definition{}, err
			}
			return manifest, nil
		}
	}
	return Definition{}, nil
}

// readAgentPlugin takes no paths from the file, since that format fixes where each part is.
func readAgentPlugin(file File) (Definition, error) {
	var manifest struct {
		Schema                     string `json:"$schema"`
		Name, Description, Version string
		Keywords                   []string
	}
	err := decode(file, &manifest)
	switch {
	case !strings.HasPrefix(manifest.Schema, agentPluginSchemas):
		return Definition{}, nil // many programs have a plugin.json
	case err != nil:
		return Definition{}, err
	case !strings.HasPrefix(manifest.Schema, agentPluginSchemas+"1."):
		return Definition{}, fault.New(fault.Invalid, "%s follows an unknown schema, %q", file.Label, manifest.Schema).WithHint("A newer skillctl may read it.")
	}
	return Definition{Name: manifest.Name, Description: manifest.Description, Version: manifest.Version, Keywords: manifest.Keywords}, nil
}

// UsesManifest reports whether the plugin's own manifest counts.
func (e Entry) UsesManifest() bool { return e.Strict == nil || *e.Strict }

// With adds the plugin's manifest to its entry.
func (e Entry) With(manifest Definition) Definition {
	d := e.Definition
	d.Version, d.Nested = cmp.Or(manifest.Version, d.Version), manifest.Nested
	d.Skills = slices.Concat(manifest.Skills, d.Skills)
	d.MCPServers = slices.Concat(manifest.MCPServers, d.MCPServers)
	d.Dependencies = slices.Clone(d.Dependencies)
	for _, dependency := range manifest.Dependencies {
		if !slices.ContainsFunc(e.Dependencies, func(listed Dependency) bool { return key(listed.Name) == key(dependency.Name) }) {
			d.Dependencies = append(d.Dependencies, dependency)
		}
	}
	d.Commands, d.Agents = slices.Concat(d.Commands, manifest.Commands), slices.Concat(d.Agents, manifest.Agents)
	d.Hooks, d.Rules = slices.Concat(d.Hooks, manifest.Hooks), slices.Concat(d.Rules, manifest.Rules)
	d.LSPServers = slices.Concat(d.LSPServers, manifest.LSPServers)
	return d
}

// OtherParts names what a plugin has besides skills and MCP servers. has tells whether a path is in its folder.
func (d Definition) OtherParts(has func(path string) bool) (parts []string) {
	for _, part := range []struct {
		name, usualPath string
		declared        json.RawMessage
	}{
		{"hooks", "hooks/hooks.json", d.Hooks},
		{"commands", "commands", d.Commands},
		{"subagents", "agents", d.Agents},
		{"rules", "rules", d.Rules},
		{"language servers", ".lsp.json", d.LSPServers},
	} {
		isDeclared := strings.Trim(strings.ReplaceAll(string(part.declared), "null", ""), "{}[]\" \t\r\n") != ""
		if isDeclared || has(part.usualPath) {
			parts = append(parts, part.name)
		}
	}
	return parts
}
