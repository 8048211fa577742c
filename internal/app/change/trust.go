package change

import (
	"slices"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/settings"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// tellOfTrust names the agents that were just given skills in a project which they do not trust yet.
func tellOfTrust(a *app.App, outcome Outcome) {
	if outcome.Scope != workspace.ScopeProject {
		return
	}
	var given []string
	for _, c := range outcome.Changes {
		if c.Action == workspace.ActionInstall || c.Action == workspace.ActionEnable {
			given = append(given, c.Agents...)
		}
	}
	slices.Sort(given)
	machine := a.Machine(workspace.ScopeUser)
	machine.Project = outcome.Root // it may be new, or inside another
	for _, id := range slices.Compact(given) {
		if agents.HabitsOf(id).TrustsForSkills && settings.Read(machine, id).Distrusts {
			a.Tell(app.Notice{Text: agents.TrustAdvice(id) + "."})
		}
	}
}
