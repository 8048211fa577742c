package app

import (
	"os"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Machine is what the agent table needs, for the user's skills or for the current project's.
// Unlike ProjectRoot, it tells nothing.
func (a *App) Machine(scope workspace.Scope) agents.Machine {
	m := agents.Machine{Home: a.UserHome, Getenv: a.Getenv}
	if scope == workspace.ScopeProject {
		m.Project = a.quiet().ProjectRoot()
	}
	return m
}

// HasSkill reports whether an agent's folder holds a skill of that name.
func HasSkill(folder, name string) bool {
	return folder != "" && disk.MainFile(os.DirFS(filepath.Join(folder, name))) != ""
}
