package inspect

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// deepestGroup is how many folders may stand between an agent's folder and a skill.
const deepestGroup = 5

// survey looks into the agents' folders of one scope.
type survey struct {
	scope   workspace.Scope
	machine agents.Machine
	table   []agents.Agent
	// project is the real path of the project, which no link may leave.
	project string
	// skills are the workspace's, and then the others that turn up. Their Agents are being filled in.
	skills []app.Skill
	byName map[string]int
	byDir  map[string]int
	// contents remembers each folder, since many agents share one.
	contents map[string][]folderSkill
}

// activeSkills are those in the agents' folders, sorted by name, with the ones that no
// workspace knows. Each lists the agents that read a folder it is in, whether or not it was
// put there for them: those on this machine, those that a skill is for, and the asked ones.
func activeSkills(a *app.App, all []app.Skill, asked ...string) (active []app.Skill) {
	for _, scope := range []workspace.Scope{workspace.ScopeProject, workspace.ScopeUser} {
		machine := a.Machine(scope)
		if scope == workspace.ScopeProject && machine.Project == "" {
			continue
		}
		s := survey{
			scope: scope, machine: machine, table: agents.On(machine),
			byName: map[string]int{}, byDir: map[string]int{}, contents: map[string][]folderSkill{},
		}
		if machine.Project != "" {
			s.project = realFolder(machine.Project)
		}
		active = append(active, s.run(all, asked)...)
	}
	slices.SortStableFunc(active, func(a, b app.Skill) int { return strings.Compare(a.Name, b.Name) })
	return active
}

func (s *survey) run(all []app.Skill, asked []string) []app.Skill {
	counts := s.start(all)
	for _, agent := range s.table {
		counted := agent.Present || counts[agent.ID] || slices.Contains(asked, agent.ID)
		for _, folder := range append([]string{agent.Dir}, s.machine.AlsoReads(agent.ID)...) {
			// A folder of an agent's own speaks for that agent, even where it is not installed.
			if folder != "" && (counted || !s.isInTable(folder)) {
				s.credit(agent.ID, folder)
			}
		}
	}
	return slices.DeleteFunc(s.skills, func(skill app.Skill) bool { return len(skill.Agents) == 0 })
}

// start takes the workspace's skills, and returns the agents that they are for.
func (s *survey) start(all []app.Skill) map[string]bool {
	counts := map[string]bool{}
	for _, skill := range all {
		if skill.Scope != s.scope || skill.FS == nil {
			continue
		}
		for _, id := range skill.Agents {
			counts[id] = counts[id] || !skill.Untracked || !s.hasOrdinaryFolder(id)
		}
		// A folder of the user's choice is in no table, and is taken on trust.
		skill.Agents = slices.DeleteFunc(slices.Clone(skill.Agents), func(id string) bool { return !strings.HasPrefix(id, agents.DirPrefix) })
		if skill.Enabled {
			s.byName[skill.Name] = len(s.skills)
		}
		s.byDir[realFolder(skill.Dir)] = len(s.skills)
		s.skills = append(s.skills, skill)
	}
	return counts
}

// hasOrdinaryFolder reports whether an agent reads a plain skills/ folder, which many projects have for other reasons.
func (s *survey) hasOrdinaryFolder(id string) bool {
	return s.scope == workspace.ScopeProject && slices.ContainsFunc(s.table, func(agent agents.Agent) bool {
		return agent.ID == id && !strings.HasPrefix(filepath.Base(filepath.Dir(agent.Dir)), ".")
	})
}

func (s *survey) isInTable(folder string) bool {
	return slices.ContainsFunc(s.table, func(agent agents.Agent) bool { return agent.Dir == folder })
}

func (s *survey) credit(agent, folder string) {
	found, known := s.contents[folder]
	if !known && !s.leavesProject(realFolder(folder)) {
		found = skillsIn(folder, deepestGroup)
		s.contents[folder] = found
	}
	groups := agents.HabitsOf(agent).Groups
	ours := s.isInTable(folder)
	for _, f := range found {
		if f.grouped && !groups {
			continue
		}
		at, ok := s.byName[filepath.Base(f.dir)]
		if !ok || !ours || f.grouped {
			at, ok = s.stranger(f.dir)
		}
		if ok && !slices.Contains(s.skills[at].Agents, agent) {
			s.skills[at].Agents = append(s.skills[at].Agents, agent)
		}
	}
}

// stranger finds or adds the skill that a folder leads to, unless that is outside the project.
func (s *survey) stranger(dir string) (at int, ok bool) {
	target := realFolder(dir)
	if at, ok = s.byDir[target]; ok {
		return at, true
	}
	if s.leavesProject(target) {
		return 0, false
	}
	s.byDir[target] = len(s.skills)
	s.skills = append(s.skills, untrackedAt(dir, s.scope))
	return len(s.skills) - 1, true
}

func (s *survey) leavesProject(target string) bool {
	return s.project != "" && !isInside(s.project, target)
}

func isInside(root, path string) bool {
	below, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(below)
}

func untrackedAt(dir string, scope workspace.Scope) app.Skill {
	var s app.Skill
	s.Location = workspace.Location{
		Name: filepath.Base(dir), Tier: workspace.TierCustomized, Scope: scope, Enabled: true, Untracked: true,
		Dir: dir, FS: disk.Disk{}.FS(realFolder(dir)),
	}
	return s
}

// folderSkill is a skill in an agent's folder; grouped, if it is in a subfolder of that.
type folderSkill struct {
	dir     string
	grouped bool
}

// skillsIn goes up to depth subfolders down. It follows a link only straight to a skill.
func skillsIn(folder string, depth int) (found []folderSkill) {
	entries, _ := os.ReadDir(folder) // most folders are not there
	for _, entry := range entries {
		dir := filepath.Join(folder, entry.Name())
		switch {
		case !entry.IsDir() && entry.Type() != fs.ModeSymlink:
		case app.HasSkill(folder, entry.Name()):
			found = append(found, folderSkill{dir: dir})
		case entry.IsDir() && depth > 0 && !strings.HasPrefix(entry.Name(), "."):
			for _, inner := range skillsIn(dir, depth-1) {
				found = append(found, folderSkill{dir: inner.dir, grouped: true})
			}
		}
	}
	return found
}

// twin is a skill of the same name in the other scope, if there is one. The skills are sorted by name.
func twin(skills []app.Skill, i int) *app.Skill {
	for _, j := range []int{i - 1, i + 1} {
		if j >= 0 && j < len(skills) && skills[j].Name == skills[i].Name && skills[j].Scope != skills[i].Scope {
			return &skills[j]
		}
	}
	return nil
}
