package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newContextCommand(in *invocation) *cobra.Command {
	var budget uint32
	cmd := &cobra.Command{
		Use:     "context",
		GroupID: groupCheck,
		Short:   "Show how many tokens the enabled skills cost each agent",
		Long: `Show what the enabled skills cost each agent: their names and descriptions on
every turn, and each body when it is read. Tokens are estimated from counts of
words, numbers, marks and Chinese characters, with weights fitted to OpenAI's
o200k_base tokenizer. Other models count differently.`,
		Example: `  skillctl context
  skillctl context --budget 4000`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = in.run(func(ctx context.Context, a *app.App, _ []string) error {
		limit := -1
		if cmd.Flags().Changed("budget") {
			limit = int(budget)
		}
		cost, err := inspect.Context(ctx, a, limit)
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
	if len(cost.Skills) == 0 {
		in.out.Print(term.Wrap("No skill is enabled, so none costs anything. Switch one on with `skillctl enable NAME`.", "", in.out.Width))
		return
	}
	const nameWidth = 26
	barWidth := 12
	if in.out.Width > 0 { // on a narrow terminal the bars give way to the numbers
		barWidth = max(1, min(barWidth, in.out.Width-64))
	}
	style := in.out.Style
	number := func(n int) string { return fmt.Sprintf("%9s", humanize.Comma(int64(n))) }
	row := func(name string, c inspect.Cost, largest int, remark string) []string {
		name = term.Line(name)
		if in.out.Width > 0 {
			name = ansi.Truncate(name, max(min(nameWidth, in.out.Width-28), in.out.Width-60, 8), "…")
		}
		bar := strings.Repeat("█", max(1, c.Listing*barWidth/max(largest, 1)))
		return []string{name, number(c.Listing), style.Accent(bar), number(c.Body), remark}
	}
	heading := func(first string) []string {
		return []string{style.Bold(first), style.Bold("Each turn"), "", style.Bold("When read"), ""}
	}
	rows := [][]string{heading("Skill")}
	for _, s := range cost.Skills {
		remark := ""
		if s.SimilarTo != "" {
			remark = style.Caution("≈ " + term.Line(s.SimilarTo))
		}
		if s.Scope == workspace.ScopeProject {
			remark = strings.TrimSpace(style.Faint("project") + " " + remark)
		}
		rows = append(rows, row(s.Name, s.Cost, cost.Skills[0].Listing, remark))
	}
	rows = append(rows, nil, heading("Agent"))
	for _, sum := range cost.Agents {
		rows = append(rows, row(sum.Agent, sum.Cost, cost.Agents[0].Listing, english.Plural(sum.Skills, "skill", "")))
	}
	in.out.Table(rows)
	in.out.Print("\nFigures are estimated tokens.")
	if slices.ContainsFunc(cost.Skills, func(s inspect.SkillCost) bool { return s.SimilarTo != "" }) {
		in.out.Print("≈ marks a near-duplicate: you may need only one of the two.")
	}
	for _, f := range cost.Findings {
		if f.Severity == finding.Error {
			in.out.Fail(&fault.Error{Message: f.Message, Hint: f.Fix})
		}
	}
}
