package agents

import "path/filepath"

// PrivateDirs are the existing folders of their own that the agents which share
// .agents/skills have. People and other tools put skills there; skillctl does not.
func PrivateDirs(m Machine) (dirs []string) {
	add := func(dir string) {
		if exists(dir) {
			dirs = append(dirs, dir)
		}
	}
	if m.Project != "" {
		for _, h := range habitsTable() {
			for _, dir := range h.alsoInProject {
				if dir != claudeInProject {
					add(filepath.Join(m.Project, dir))
				}
			}
		}
		return dirs
	}
	for _, r := range table() {
		if r.project == sharedProject && r.user != "" {
			home, _ := m.asSeenBy(r).homeOf(r)
			add(m.expand("HOME/skills", home))
		}
	}
	add(m.expand("CFG/agents/skills", ""))
	add(m.expand("~/.deepagents/agent/skills", ""))
	return dirs
}
