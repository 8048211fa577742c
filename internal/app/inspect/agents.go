package inspect

import (
	"context"
	"slices"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/settings"
	"github.com/skillctl/skillctl/internal/app"
)

// Agent is a row of `agents`, for the current workspace.
type Agent struct {
	agents.Agent
	// CopiesFor names the agent that makes this one get copies, by sharing its folder.
	CopiesFor string   `json:"copies_for,omitempty"`
	AlsoReads []string `json:"also_reads"`
	// NeedsTrust is set if it will load the project's skills only once the user has trusted the folder.
	NeedsTrust bool `json:"needs_trust"`
}

// Agents says what each agent would get from an install that names none.
func Agents(ctx context.Context, a *app.App) (rows []Agent, err error) {
	ws, err := a.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	machine := a.Machine(ws.Scope())
	table := agents.On(machine)
	audience, unreadable := ws.DefaultAgents(ctx)
	copiers := map[string]string{}
	for _, agent := range table {
		// The table is still of use beside a broken manifest.
		if agent.Copies && (slices.Contains(audience, agent.ID) || unreadable != nil && agent.Present) {
			copiers[agent.Dir] = agent.ID
		}
	}
	for _, agent := range table {
		row := Agent{Agent: agent, AlsoReads: append([]string{}, machine.AlsoReads(agent.ID)...)}
		row.NeedsTrust = agents.HabitsOf(agent.ID).TrustsForSkills && settings.Read(machine, agent.ID).Distrusts
		if copier := copiers[agent.Dir]; copier != "" && !agent.Copies {
			row.Copies = true
			row.CopiesFor = copier
		}
		rows = append(rows, row)
	}
	return rows, nil
}
