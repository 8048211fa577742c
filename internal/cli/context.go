package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/serve/mcpserver"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newContextCommand(in *invocation) *cobra.Command {
	var budget uint32
	cmd := &cobra.Command{
		Use:     "context",
		GroupID: groupCheck,
		Short:   "Show what each agent's list of skills costs, and how to save",
		Long: `Show what each agent's list of skills costs: their names and descriptions on
every turn, and each body when it is read. That counts the agent's other
folders, its enabled plugins and skillctl's server. It says when a list is too
long for the agent, and ends with the command that would save most.

Tokens are estimated from counts of words, numbers, marks and Chinese
characters, with weights fitted to OpenAI's o200k_base tokenizer. Other models
count differently.`,
		Example: `  skillctl context
  skillctl context --budget 4000`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = in.run(func(ctx context.Context, a *app.App, _ []string) error {
		limit := -1
		if cmd.Flags().Changed("budget") {
			limit = int(budget)
		}
		cost, err := inspect.Context(ctx, a, inspect.ContextOptions{Budget: limit, ServerTokens: mcpserver.Tokens()})
		if err != nil {
			return err
		}
		in.out.Warn(cost.Warnings...)
		if in.out.JSON {
			err = term.PrintJSON(in.out, cost)
		} else {
			in.printContext(cost)
		}
		return cmp.Or(err, findingsStatus(cost.Findings, false))
	})
	cmd.Flags().Uint32Var(&budget, "budget", 0, "exit with 5 if an agent pays more than `N` tokens a turn")
	return cmd
}

func (in *invocation) printContext(cost inspect.ContextCost) {
	if len(cost.Skills)+len(cost.Agents) == 0 {
		in.say("No skill is enabled, so none costs anything. Switch one on with `skillctl enable NAME`.")
		return
	}
	style := in.out.Style
	row := func(name string, c inspect.Cost, largest int, remarks []string) []string {
		return []string{in.shortName(name), count(c.Listing, 9), in.bar(c.Listing, largest), count(c.Body, 9), strings.Join(remarks, ", ")}
	}
	heading := func(first string) []string {
		return []string{style.Bold(first), style.Bold("Each turn"), "", style.Bold("When read"), ""}
	}
	rows := [][]string{heading("Skill")}
	for _, s := range cost.Skills {
		rows = append(rows, row(s.Name, s.Cost, cost.Skills[0].Listing, in.skillRemarks(s)))
	}
	rows = append(rows, nil, heading("Agent"))
	// A narrow terminal would cut off the share of the budget, so there it goes below the table.
	isNarrow := in.out.Width > 0 && in.out.Width < 100
	var below []string
	for _, sum := range cost.Agents {
		remarks := in.agentRemarks(sum)
		if isNarrow {
			below = append(below, term.Line(sum.Agent)+": "+strings.Join(remarks, ", "))
			remarks = nil
		}
		rows = append(rows, row(sum.Agent, sum.Cost, cost.Agents[0].Listing, remarks))
	}
	in.out.Table(rows)
	if isNarrow {
		in.out.Print("\n" + strings.Join(below, "\n"))
	}
	in.out.Print("\nFigures are estimated tokens.")
	if slices.ContainsFunc(cost.Agents, func(sum inspect.AgentCost) bool { return sum.Room > 0 }) {
		in.out.Print("The share of a budget includes any skills that come with the agent.")
	}
	if slices.ContainsFunc(cost.Skills, func(s inspect.SkillCost) bool { return s.SimilarTo != "" }) {
		in.out.Print("≈ marks a near-duplicate: you may need only one of the two.")
	}
	for _, sum := range cost.Agents {
		if sum.NamesOnly {
			in.say("The current release of " + sum.Agent + " lists names without descriptions, and so pays less than this.")
		}
	}
	for _, f := range cost.Findings {
		if f.Severity == finding.Error {
			in.out.Fail(&fault.Error{Message: f.Message, Hint: f.Fix})
		} else if f.Skill == "" {
			in.say(string(f.Severity) + ": " + f.Message + ".")
		}
	}
	if cost.Advice != nil {
		in.printAdvice(*cost.Advice)
	}
}

func (in *invocation) printAdvice(advice inspect.Advice) {
	saving := fmt.Sprintf("This saves %s most, about %s tokens a turn", term.Line(advice.Agent), count(advice.Saves, 0))
	if advice.AddServer == "" {
		in.say(saving + ":")
	} else {
		in.say(saving + " after the cost of skillctl's MCP server, which skills on demand need:")
		in.out.Print("  " + in.out.Style.Bold(term.Line(advice.AddServer)))
	}
	in.out.Print("  " + in.out.Style.Bold(term.Line(advice.Command)))
}

func (in *invocation) skillRemarks(s inspect.SkillCost) (remarks []string) {
	faint := in.out.Style.Faint
	if s.Scope == workspace.ScopeProject {
		remarks = append(remarks, faint("project"))
	}
	switch {
	case s.Plugin != "":
		remarks = append(remarks, faint("plugin "+term.Line(s.Plugin)))
	case s.Command:
		remarks = append(remarks, faint("command"))
	case s.Untracked:
		remarks = append(remarks, faint("untracked"))
	}
	if len(s.Agents) == 0 {
		remarks = append(remarks, faint("not listed"))
	}
	if s.SimilarTo != "" {
		remarks = append(remarks, in.out.Style.Caution("≈ "+term.Line(s.SimilarTo)))
	}
	return remarks
}

func (in *invocation) agentRemarks(sum inspect.AgentCost) []string {
	remarks := []string{english.Plural(sum.Skills, "skill", "")}
	if sum.Server > 0 {
		remarks[0] += " + server"
	}
	if sum.Room > 0 {
		share := fmt.Sprintf("%d%% of budget", sum.Characters*100/sum.Room)
		if sum.Dropping {
			share = in.out.Style.Caution(share)
		}
		remarks = append(remarks, share)
	}
	return remarks
}
