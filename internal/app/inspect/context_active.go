package inspect

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// agentsIn is the agent table for the user's skills, or for the current project's.
func agentsIn(a *app.App, scope workspace.Scope) []agents.Agent {
	if scope == workspace.ScopeProject {
		return a.Agents()
	}
	return agents.On(agents.Machine{Home: a.UserHome, Getenv: a.Getenv})
}

// activeSkills are those that agents see. Each lists every agent on this machine
// that reads a folder it is in, whether or not it was put there for that agent.
func activeSkills(a *app.App, all []app.Skill) (active []app.Skill) {
	tables := map[workspace.Scope][]agents.Agent{}
	for _, s := range all {
		if !s.Enabled || s.FS == nil {
			continue
		}
		if tables[s.Scope] == nil {
			tables[s.Scope] = agentsIn(a, s.Scope)
		}
		var folders, readers []string
		for _, agent := range tables[s.Scope] {
			// Many projects have a plain skills/ folder. It counts as an agent's only if that agent is installed.
			ordinary := s.Untracked && s.Scope == workspace.ScopeProject && !agent.Present && !strings.HasPrefix(filepath.Base(filepath.Dir(agent.Dir)), ".")
			if slices.Contains(s.Agents, agent.ID) && !ordinary {
				folders = append(folders, agent.Dir)
			}
		}
		for _, agent := range tables[s.Scope] {
			if slices.Contains(folders, agent.Dir) && (agent.Present || slices.Contains(s.Agents, agent.ID)) {
				readers = append(readers, agent.ID)
			}
		}
		for _, id := range s.Agents {
			if strings.HasPrefix(id, agents.DirPrefix) { // a folder of the user's choice is in no table
				readers = append(readers, id)
			}
		}
		if readers != nil || len(s.Agents) == 0 {
			slices.Sort(readers)
			s.Agents = readers
			active = append(active, s)
		}
	}
	return active
}

// twin is the skill of the same name in the other scope, if there is one. The skills are sorted by name.
func twin(skills []app.Skill, i int) *app.Skill {
	for _, j := range []int{i - 1, i + 1} {
		if j >= 0 && j < len(skills) && skills[j].Name == skills[i].Name && skills[j].Scope != skills[i].Scope {
			return &skills[j]
		}
	}
	return nil
}
