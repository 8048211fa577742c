package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newAgentsCommand(in *invocation) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "agents",
		GroupID: groupCheck,
		Short:   "List the agents on this machine, and where their skills go",
		Example: `  skillctl agents
  skillctl agents --all`,
		Args: cobra.NoArgs,
		RunE: in.run(func(_ context.Context, a *app.App, _ []string) error {
			if in.out.JSON {
				return term.PrintJSON(in.out, map[string][]agents.Agent{"agents": a.Agents()})
			}
			in.printAgents(a, all)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "also give the folders of agents that were not found")
	return cmd
}

func (in *invocation) printAgents(a *app.App, all bool) {
	var rows [][]string
	var others []string
	anyFound := false
	for _, agent := range a.Agents() {
		state := ""
		how := "links"
		dir := a.Short(agent.Dir)
		if agent.Present {
			anyFound = true
			state = in.out.Style.Good("found")
		} else if !all {
			others = append(others, agent.ID)
			continue
		}
		if agent.Copies {
			how = "copies"
		}
		if agent.Dir == "" {
			dir = "none in this workspace"
		}
		rows = append(rows, []string{in.out.Style.Bold(agent.ID), state, how, term.Line(dir)})
	}
	in.out.Table(rows)
	if !anyFound {
		in.out.Note("No agent was found, so skills go to .agents/skills, which many agents read.")
	}
	if len(others) > 0 {
		in.out.Print(term.Wrap("Also known, for -a: "+strings.Join(others, ", "), "", in.out.Width))
	}
}
