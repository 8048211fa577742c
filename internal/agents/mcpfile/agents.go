// Package mcpfile reads and writes the files in which agents keep their MCP servers.
package mcpfile

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/fault"
)

// Agent is one program's place and format for MCP servers.
type Agent struct {
	ID string
	// aliases are other names, beside those that agents.Typed knows.
	aliases []string
	// ProjectVariable stands for the project, in an editor that may start servers elsewhere.
	ProjectVariable string
	// project and user list the names that the file may have; a new file gets the first.
	project []string
	user    func(Machine) []string
	// section is the top-level key that holds the servers.
	section string
	// reference spells a variable, with %s for its name; "" if the agent has no such syntax.
	reference string
	// defaults is set if ${VAR:-default} is understood, and cwd if that field is.
	defaults, cwd bool
	shape         shape
}

var supported = []Agent{
	{
		ID: "claude-code", project: []string{".mcp.json"},
		user:    func(m Machine) []string { return in(m.dir("CLAUDE_CONFIG_DIR", ""), ".claude.json") },
		section: "mcpServers", reference: "${%s}", defaults: true, shape: common{remoteType: true, url: "url"},
	},
	{
		ID:      "claude-desktop",
		user:    claudeDesktopFiles,
		section: "mcpServers", shape: common{},
	},
	{
		ID: "codex", project: []string{".codex/config.toml"},
		user:    func(m Machine) []string { return in(m.dir("CODEX_HOME", ".codex"), "config.toml") },
		section: "mcp_servers", cwd: true, shape: codex{},
	},
	{
		ID: "cursor", ProjectVariable: "${workspaceFolder}", project: []string{".cursor/mcp.json"},
		user:    func(m Machine) []string { return in(m.Home, ".cursor/mcp.json") },
		section: "mcpServers", reference: "${env:%s}", shape: common{url: "url"},
	},
	{
		ID: "gemini-cli", project: []string{".gemini/settings.json"},
		user:    func(m Machine) []string { return in(m.dir("GEMINI_CLI_HOME", ""), ".gemini/settings.json") },
		section: "mcpServers", reference: "${%s}", defaults: true, cwd: true, shape: common{remoteType: true, url: "url"},
	},
	{
		ID: "github-copilot", project: []string{".mcp.json"},
		user:    func(m Machine) []string { return in(m.dir("COPILOT_HOME", ".copilot"), "mcp-config.json") },
		section: "mcpServers", reference: "${%s}", defaults: true, shape: common{remoteType: true, url: "url"},
	},
	{
		ID: "opencode", project: []string{"opencode.json", "opencode.jsonc"},
		user: func(m Machine) []string {
			return in(m.dir("XDG_CONFIG_HOME", ".config"), "opencode/opencode.json", "opencode/opencode.jsonc")
		},
		section: "mcp", reference: "{env:%s}", shape: opencode{},
	},
	{
		ID: "vscode", ProjectVariable: "${workspaceFolder}", aliases: []string{"vs-code"}, project: []string{".vscode/mcp.json"},
		user:    func(m Machine) []string { return in(m.settings(), "Code/User/mcp.json") },
		section: "servers", reference: "${env:%s}", cwd: true, shape: common{stdioType: true, remoteType: true, url: "url"},
	},
	{
		ID:      "windsurf",
		user:    func(m Machine) []string { return in(m.Home, ".codeium/windsurf/mcp_config.json") },
		section: "mcpServers", reference: "${env:%s}", shape: common{url: "serverUrl"},
	},
}

// All returns the agents in order of id.
func All() []Agent { return slices.Clone(supported) }

// IDs lists the agents' ids.
func IDs() (ids []string) {
	for _, agent := range supported {
		ids = append(ids, agent.ID)
	}
	return ids
}

// Find looks an agent up by its id.
func Find(id string) (Agent, error) {
	typed := agents.Typed(id)
	for _, agent := range supported {
		if agent.ID == typed || slices.Contains(agent.aliases, typed) {
			return agent, nil
		}
	}
	return Agent{}, fault.New(fault.Usage, "skillctl does not know where %s keeps its MCP servers", id).
		WithHint("%s", fault.DidYouMean(id, IDs(), "It knows "+strings.Join(IDs(), ", ")+"."))
}

// Machine is what the place of a user's files depends on.
type Machine struct {
	Home   string
	Getenv func(string) string
}

// dir is the folder that a variable names, or else that folder of the home.
func (m Machine) dir(variable, fallback string) string {
	if dir := m.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(m.Home, fallback)
}

// settings is where desktop programs keep their settings.
func (m Machine) settings() string {
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(m.Home, "Library", "Application Support")
	case "windows":
		return m.dir("APPDATA", "AppData/Roaming")
	}
	return m.dir("XDG_CONFIG_HOME", ".config")
}

func claudeDesktopFiles(m Machine) []string {
	const name = "Claude/claude_desktop_config.json"
	// The Microsoft Store build sees a folder of its own in the place of %APPDATA%.
	packaged := filepath.Join(m.dir("LOCALAPPDATA", "AppData/Local"), "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming")
	if exists(packaged) {
		return in(packaged, name)
	}
	return in(m.settings(), name)
}

func in(dir string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// UserFile is the agent's file for all projects; "" on a machine with no home.
func (a Agent) UserFile(m Machine) string {
	if path := choose(a.user(m)); filepath.IsAbs(path) {
		return path
	}
	return ""
}

// ProjectFile is the agent's file in the project at root; "" if it has none.
func (a Agent) ProjectFile(root string) string { return choose(in(root, a.project...)) }

func choose(paths []string) string {
	if at := slices.IndexFunc(paths, exists); at >= 0 {
		return paths[at]
	}
	return cmp.Or(paths...)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
