package change

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Hiding adds to a request that takes skills from agents, or from all with none named,
// a warning for each that still finds them in another of its folders.
func Hiding(a *app.App, from []string, request Request) Request {
	verb := request.Verb
	request.Verb = func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		report, err := verb(ctx, ws)
		hidden := slices.Clone(report.Unchanged)
		for _, c := range report.Changes {
			if c.Action != workspace.ActionSkip {
				hidden = append(hidden, c.Skill)
			}
		}
		report.Warnings = append(report.Warnings, stillSeen(a, a.Machine(ws.Scope()), from, hidden)...)
		return report, err
	}
	return request
}

func stillSeen(a *app.App, machine agents.Machine, from, names []string) (warnings []string) {
	everyone := len(from) == 0 || slices.Contains(from, agents.Every)
	var meant []string
	cleared := map[string]bool{} // in a dry run, these folders still have the skills
	for _, agent := range agents.On(machine) {
		named := slices.ContainsFunc(from, func(id string) bool { return agents.Normalize(id) == agent.ID })
		cleared[agent.Dir] = cleared[agent.Dir] || named || everyone
		if named || everyone && agent.Present {
			meant = append(meant, agent.ID)
		}
	}
	for _, id := range meant {
		for _, folder := range machine.AlsoReads(id) {
			there := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return cleared[folder] || !app.HasSkill(folder, name) })
			if len(there) > 0 {
				warnings = append(warnings, fmt.Sprintf("%s still sees %s, since it also reads %s", id, english.WordSeries(there, "and"), a.Short(folder)))
			}
		}
	}
	return warnings
}
