package cli

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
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
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			table, err := inspect.Agents(ctx, a)
			if err != nil {
				return err
			}
			if in.out.JSON {
				return term.PrintJSON(in.out, map[string][]inspect.Agent{"agents": table})
			}
			in.printAgents(a, table, all)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "also give the folders of agents that were not found")
	return cmd
}

func (in *invocation) printAgents(a *app.App, table []inspect.Agent, all bool) {
	var rows [][]string
	var others, notes []string
	anyFound := false
	for _, agent := range table {
		state := ""
		how := "links"
		dir := a.Short(agent.Dir)
		if agent.Present {
			anyFound = true
			state = in.out.Style.Good("found")
			notes = append(notes, agentNotes(a, agent)...)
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
	for _, note := range notes {
		in.say(term.Line(note))
	}
	if !anyFound {
		in.out.Note("No agent was found, so skills go to .agents/skills, which many agents read.")
	}
	if len(others) > 0 {
		in.out.Print(term.Wrap("Also known, for -a: "+strings.Join(others, ", "), "", in.out.Width))
	}
}

func agentNotes(a *app.App, agent inspect.Agent) (notes []string) {
	if agent.CopiesFor != "" {
		notes = append(notes, agent.ID+" gets copies because "+agent.CopiesFor+" shares its folder, and does not follow links.")
	}
	var others []string
	for _, dir := range agent.AlsoReads {
		if app.IsFolder(dir) {
			others = append(others, a.Short(dir))
		}
	}
	if others != nil {
		notes = append(notes, agent.ID+" also reads "+english.WordSeries(others, "and")+".")
	}
	if agent.NeedsTrust {
		notes = append(notes, agents.TrustAdvice(agent.ID)+".")
	}
	return notes
}
