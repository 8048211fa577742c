package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newUsageCommand(in *invocation) *cobra.Command {
	var days dayCount
	cmd := &cobra.Command{
		Use:     "usage",
		GroupID: groupCheck,
		Short:   "Show which skills your agents really use",
		Long: `Count the uses of each skill in the records that Claude Code, Codex, Gemini CLI
and Copilot keep on this machine, and the reads through skillctl's server.
OpenCode is counted if sqlite3 is installed. Nothing is sent anywhere, and none
of the records' text is kept.`,
		Example: `  skillctl usage
  skillctl usage --days 7`,
		Args: cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			report, err := inspect.Usage(ctx, a, int(days))
			if err != nil {
				return err
			}
			in.out.Warn(report.Warnings...)
			if in.out.JSON {
				return term.PrintJSON(in.out, report)
			}
			in.printUsage(a, report)
			return nil
		}),
	}
	cmd.Flags().Var(&days, "days", "count only the last `N` days")
	return cmd
}

func (in *invocation) printUsage(a *app.App, report inspect.UsageReport) {
	if len(report.Skills) == 0 {
		in.say("No skill is enabled, and none was used. Switch one on with `skillctl enable NAME`.")
		return
	}
	style := in.out.Style
	rows := [][]string{{style.Bold("Skill"), style.Bold(figure("Uses", 5)), "", style.Bold("Last used"), style.Bold("Each turn"), ""}}
	idle, idleTokens, waiting := 0, 0, 0
	for _, s := range report.Skills {
		if s.OnDemand && s.LastUsed == nil && !in.out.Verbose {
			waiting++
			continue
		}
		if s.Uses == 0 && s.Tokens > 0 {
			idle++
			idleTokens += s.Tokens
		}
		rows = append(rows, in.usageRow(s, report.Skills[0].Uses))
	}
	in.out.Table(rows)
	if waiting > 0 {
		in.out.Print(style.Faint(fmt.Sprintf("and %s on demand with no use, which -v lists", english.Plural(waiting, "skill", ""))))
	}
	in.out.Print("")
	in.printSources(a, report.Sources)
	in.out.Print("")
	if report.Since == nil {
		in.say("No agent's records were found, so nothing can be said of use.")
		return
	}
	var reach []string
	for _, agent := range slices.Sorted(maps.Keys(report.Records)) {
		reach = append(reach, day(report.Records[agent])+" for "+agent)
	}
	in.say("Uses are counted from " + day(*report.Since) + ". The records reach back to " + english.OxfordWordSeries(reach, "and") + ".")
	if idle > 0 {
		in.say(fmt.Sprintf("%s had no use, at %s tokens a turn. `skillctl context` says how to save them.", english.Plural(idle, "listed skill", ""), humanize.Comma(int64(idleTokens))))
	}
}

func (in *invocation) usageRow(s inspect.SkillUsage, mostUses int) []string {
	last := in.out.Style.Faint("never")
	if s.LastUsed != nil {
		last = humanize.Time(*s.LastUsed)
	}
	cost := count(s.Tokens, 9)
	if s.OnDemand {
		cost = "on demand"
	} else if !s.Enabled {
		cost = figure("disabled", 9)
	}
	var by []string
	for _, agent := range slices.Sorted(maps.Keys(s.Agents)) {
		by = append(by, fmt.Sprint(term.Line(agent), " ", s.Agents[agent]))
	}
	return []string{in.shortName(s.Name), count(s.Uses, 5), in.bar(s.Uses, mostUses), last, cost, in.out.Style.Faint(strings.Join(by, ", "))}
}

func (in *invocation) printSources(a *app.App, sources []inspect.SourceUsage) {
	bold := in.out.Style.Bold
	rows := [][]string{{bold("Source"), bold(figure("Uses", 5)), bold("Each turn"), ""}}
	for _, s := range sources {
		rows = append(rows, []string{term.Line(shortSource(a, s.Source)), count(s.Uses, 5), count(s.Tokens, 9), fmt.Sprintf("%d of %s used", s.Used, english.Plural(s.Skills, "skill", ""))})
	}
	in.out.Table(rows)
}

func day(t time.Time) string { return t.Local().Format(time.DateOnly) }
