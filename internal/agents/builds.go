package agents

import (
	"path"
	"slices"
	"strings"
)

// SharedFolder is the folder in a repository that most agents read skills from.
const SharedFolder = ".agents"

// BuildFolders says where a repository that has one build of a skill for each agent
// keeps this agent's: in one of own, the likeliest first, or else in SharedFolder if shares is set.
func BuildFolders(id string) (own []string, shares bool) {
	rows := table()
	i := slices.IndexFunc(rows, func(r row) bool { return r.id == id })
	if i < 0 {
		return nil, false
	}
	own = []string{"." + id}
	switch id {
	case "antigravity", "antigravity-cli":
		own = append(own, ".agent")
	case "github-copilot":
		own = append(own, ".github")
	}
	for _, home := range rows[i].home {
		if path.Dir(home) == "~" {
			own = append(own, path.Base(home))
		}
	}
	project, _, _ := strings.Cut(rows[i].project, "/")
	if project != SharedFolder && strings.HasPrefix(project, ".") {
		own = append(own, project)
	}
	return own, project == SharedFolder
}
