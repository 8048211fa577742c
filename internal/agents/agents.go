// Package agents knows where each agent keeps skills, and whether it is on this machine.
package agents

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/internal/agents/qwenpaw"
	"github.com/skillctl/skillctl/internal/fault"
)

const (
	// Universal stands for any agent that reads .agents/skills.
	Universal = "universal"
	// QwenPaw keeps its own list of enabled skills beside its folder.
	QwenPaw = "qwenpaw"
	// DirPrefix makes an agent of any folder, as in dir:data/skills.
	DirPrefix = "dir:"
	// Every stands for all agents.
	Every = "*"
)

// Machine is what the table's paths depend on.
type Machine struct {
	Home   string
	Getenv func(string) string
	// Project is the root of a project, or "" for the user's own skills.
	Project string
}

// Agent is one row of the table, for one workspace.
type Agent struct {
	ID string `json:"id"`
	// Dir is the absolute skills folder, or "" if the agent has none in this scope.
	Dir     string `json:"path"`
	Present bool   `json:"present"`
	// Copies is set for an agent that does not follow links.
	Copies bool `json:"copies"`
}

// IDs lists every agent.
var IDs = sync.OnceValue(func() (ids []string) {
	for _, r := range table() {
		ids = append(ids, r.id)
	}
	return ids
})

// Check refuses an id that is not in the table.
func Check(id string) error {
	if path, isDir := strings.CutPrefix(id, DirPrefix); isDir && path != "" || id == Every || slices.Contains(IDs(), id) {
		return nil
	}
	return fault.New(fault.Usage, "there is no agent %q", id).
		WithHint("%s", fault.DidYouMean(id, IDs(), "`skillctl agents --all` lists them."))
}

// On resolves the table for a machine.
func On(m Machine) []Agent {
	var agents []Agent
	for _, r := range table() {
		if r.id == QwenPaw {
			agents = append(agents, m.qwenPawAgent())
			continue
		}
		m := m.asSeenBy(r)
		home, found := m.homeOf(r)
		agent := Agent{ID: r.id, Copies: r.copies.user, Dir: m.expand(r.user, home)}
		if m.Project != "" {
			agent.Copies = r.copies.project
			agent.Dir = filepath.Join(m.Project, r.project)
		}
		signed := slices.ContainsFunc(r.signs, func(sign string) bool { return exists(m.expand(sign, home)) })
		agent.Present = (found || signed) && (r.dependency == "" || m.dependsOn(r.dependency))
		agents = append(agents, agent)
	}
	return agents
}

// QwenPaw is the root of QwenPaw's files.
func (m Machine) QwenPaw() string { return qwenpaw.Root(m.Home, m.variable) }

func (m Machine) qwenPawAgent() Agent {
	agent := Agent{ID: QwenPaw, Copies: true}
	if root := m.QwenPaw(); root != "" && m.Project == "" {
		agent.Dir = qwenpaw.Find(root).Loaded[0]
		agent.Present = exists(root)
	}
	return agent
}

// HomeOf is the agent's own folder, which holds its settings; "" if it has none here.
func (m Machine) HomeOf(id string) string {
	r := rowOf(id)
	home, _ := m.asSeenBy(r).homeOf(r)
	return home
}

// Path resolves a path that starts with ~, or with a variable as in $XDG_DATA_HOME/opencode.
// It is "" if that is not set.
func (m Machine) Path(path string) string { return m.expand(path, "") }

func rowOf(id string) row {
	for _, r := range table() {
		if r.id == id {
			return r
		}
	}
	return row{}
}

func (m Machine) asSeenBy(r row) Machine {
	if r.userHome != "" {
		m.Home = cmp.Or(m.variable(r.userHome), m.Home)
	}
	return m
}

func (m Machine) homeOf(r row) (home string, found bool) {
	if r.variable != "" {
		if set := m.variable(r.variable); set != "" {
			return set, exists(set)
		}
	}
	for _, candidate := range r.home {
		candidate = m.expand(candidate, "")
		if exists(candidate) {
			return candidate, true
		}
		home = cmp.Or(home, candidate)
	}
	return home, false
}

// expand gives "" for a path whose start is not known here.
func (m Machine) expand(path, agentHome string) string {
	start, rest, _ := strings.Cut(path, "/")
	switch start {
	case "":
		return path
	case "~":
		start = m.Home
	case ".":
		start = m.Project
	case "HOME":
		start = agentHome
	case "CFG":
		start = cmp.Or(m.variable("XDG_CONFIG_HOME"), m.expand("~/.config", ""))
	default:
		start = m.variable(start[1:])
	}
	if start == "" {
		return ""
	}
	return filepath.Join(start, rest)
}

func (m Machine) variable(name string) string {
	value := strings.TrimSpace(m.Getenv(name))
	if value == "" {
		return ""
	}
	if strings.HasPrefix(value, "~/") {
		return m.expand(value, "")
	}
	path, _ := filepath.Abs(value) // "" on failure, which reads as unset
	return path
}

func (m Machine) dependsOn(name string) bool {
	root, err := os.OpenRoot(m.Project)
	if err != nil {
		return false
	}
	defer root.Close()
	var npm struct{ Dependencies, DevDependencies map[string]string }
	data, err := root.ReadFile("package.json")
	return err == nil && json.Unmarshal(data, &npm) == nil && npm.Dependencies[name]+npm.DevDependencies[name] != ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return path != "" && err == nil
}

// Normalize spells an id as the table does.
func Normalize(id string) string {
	if strings.HasPrefix(id, DirPrefix) {
		return id
	}
	return strings.ToLower(id)
}

// aliases are the names of programs that differ from their agents' ids.
var aliases = map[string]string{"claude": "claude-code", "copilot": "github-copilot", "gemini": "gemini-cli"}

// Typed is the id that a word on the command line stands for. Files hold only ids, which every release knows.
func Typed(word string) string {
	id := Normalize(word)
	return cmp.Or(aliases[id], id)
}
