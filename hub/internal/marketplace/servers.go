package marketplace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/format/shell"
)

// server is an MCP server as a plugin configures it.
type server struct {
	Type, Command, Cwd, URL string
	Args                    []string
	Env, Headers            map[string]string
}

// ServerFiles are the paths, from the plugin's folder, of the files that may configure its MCP servers.
func (d Definition) ServerFiles() []string {
	paths := []string{".mcp.json", "mcp.json"}
	for _, declared := range d.MCPServers {
		var written string
		if json.Unmarshal(declared, &written) != nil {
			continue
		}
		if clean, err := Inside(written, "the plugin"); err == nil && !slices.Contains(paths, clean) {
			paths = append(paths, clean)
		}
	}
	return paths
}

// ServerAdvice has a line for each of the plugin's MCP servers, which says how to add it.
// files are those of ServerFiles that the plugin has.
func (d Definition) ServerAdvice(files []File) (lines []string) {
	for _, declared := range d.MCPServers {
		if declared[0] == '{' {
			files = append(files, File{Label: "the mcpServers of the plugin " + d.Name, Data: declared})
		}
	}
	servers := map[string]server{}
	for _, file := range files {
		if err := addServers(servers, file); err != nil {
			lines = append(lines, fmt.Sprintf("the MCP servers of the plugin %s cannot be read: %s", d.Name, err))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		lines = append(lines, fmt.Sprintf("the plugin %s has the MCP server %s, which is not added%s", d.Name, serverKey(name), servers[name].advice(name)))
	}
	return lines
}

// addServers takes both shapes in use: servers below "mcpServers", and servers at the top. The first of a name counts.
func addServers(servers map[string]server, file File) error {
	var members map[string]json.RawMessage
	if err := decode(file, &members); err != nil {
		return err
	}
	if nested, isNested := members["mcpServers"]; isNested {
		return addServers(servers, File{Label: file.Label, Data: nested})
	}
	for name, member := range members {
		if _, taken := servers[name]; taken || member[0] != '{' {
			continue
		}
		var s server
		if json.Unmarshal(member, &s) != nil {
			s = server{}
		}
		servers[name] = s
	}
	return nil
}

// advice ends the line about a server.
func (s server) advice(name string) string {
	words := s.addCommand(name)
	text := strings.Join(words, " ")
	switch {
	case s.URL == "" && s.Command == "", strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return ": its settings cannot be written as a command"
	case s.usesOwnFiles(text):
		return ": it runs from the plugin's own files, and only skills are installed"
	}
	return ". To add it, disabled, run:\n    " + shell.Command(words...)
}

func (s server) usesOwnFiles(text string) bool {
	isRelative := func(word string) bool { return strings.HasPrefix(word, "./") }
	return strings.Contains(text, "PLUGIN_ROOT") || strings.Contains(text, "PLUGIN_DATA") ||
		strings.HasPrefix(s.Cwd, ".") || isRelative(s.Command) || slices.ContainsFunc(s.Args, isRelative)
}

func (s server) addCommand(name string) []string {
	words := []string{"skillctl", "mcp", "add", serverKey(name), "--disabled"}
	if s.URL != "" {
		if s.Type == "sse" {
			words = append(words, "--transport", "sse")
		}
		words = append(words, "--url", s.URL)
		for _, header := range slices.Sorted(maps.Keys(s.Headers)) {
			words = append(words, "--header", header+": "+s.Headers[header])
		}
		return words
	}
	for _, variable := range slices.Sorted(maps.Keys(s.Env)) {
		words = append(words, "--env", variable+"="+s.Env[variable])
	}
	if s.Cwd != "" {
		words = append(words, "--cwd", s.Cwd)
	}
	return slices.Concat(words, []string{"--", s.Command}, s.Args)
}

// serverKey is a name as `mcp add` takes it: in ASCII, and never like a flag.
func serverKey(name string) string {
	ascii := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '-'
		}
		return r
	}, name)
	return cmp.Or(names.Folder(ascii), "server")
}
