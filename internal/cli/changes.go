package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

const noSkillsYet = "There is no skill in %s yet. Add one with `skillctl install ADDRESS`."

// verb is one changing call on a workspace.
type verb func(ctx context.Context, ws *workspace.Workspace, args []string) (workspace.Report, error)

// runVerb makes a command of a verb on the current workspace.
func (in *invocation) runVerb(do verb) func(*cobra.Command, []string) error {
	return in.run(func(ctx context.Context, a *app.App, args []string) error {
		ws, err := a.Workspace(ctx)
		if err != nil {
			return err
		}
		if args, err = change.InstalledNames(ctx, a, ws, args); err != nil {
			return err
		}
		return in.change(a, ws, func() (workspace.Report, error) { return do(ctx, ws, args) })
	})
}

// change prints what a verb did, and where.
func (in *invocation) change(a *app.App, ws *workspace.Workspace, do func() (workspace.Report, error)) error {
	started := time.Now()
	report, err := do()
	return in.printReport(ws, report, err, in.summary(report, a.Short(ws.Root()), time.Since(started)))
}

func (in *invocation) printReport(ws *workspace.Workspace, report workspace.Report, err error, summary string) error {
	if in.out.Warn(report.Warnings...); err != nil && len(report.Changes) == 0 {
		return err
	}
	var failure *fault.Error
	if err != nil {
		failure = fault.From(err)
	}
	if in.out.JSON {
		if err := term.PrintJSON(in.out, struct {
			workspace.Report
			Scope     workspace.Scope `json:"scope"`
			Workspace string          `json:"workspace"`
			DryRun    bool            `json:"dry_run,omitempty"`
			Error     *fault.Error    `json:"error,omitempty"`
		}{report, ws.Scope(), ws.Root(), in.dryRun, failure}); err != nil {
			return err
		}
	} else {
		in.printChanges(report.Changes)
	}
	in.printSkips(report.Changes)
	if failure != nil && !slices.ContainsFunc(report.Changes, func(c workspace.Change) bool { return c.Action == workspace.ActionSkip }) {
		in.out.Fail(failure) // it belongs to no one skill
	}
	if !in.out.JSON && !in.out.Quiet && (err == nil || report.Wrote) {
		in.out.Print(term.Wrap(term.Text(summary), "", in.out.Width))
	}
	if failure != nil {
		return exitStatus(failure.Code.ExitStatus())
	}
	return nil
}

func (in *invocation) printChanges(changes []workspace.Change) {
	style := in.out.Style
	marks := map[workspace.Action]string{
		workspace.ActionInstall: style.Good("+"), workspace.ActionEnable: style.Good("+"),
		workspace.ActionRemove: style.Bad("-"), workspace.ActionDisable: style.Bad("-"),
		workspace.ActionUpdate: style.Accent("~"), workspace.ActionRepair: style.Accent("~"),
	}
	changes = slices.DeleteFunc(slices.Clone(changes), func(c workspace.Change) bool { return c.Action == workspace.ActionSkip })
	var rows [][]string
	for _, c := range changes {
		what, count := describeChange(c)
		rows = append(rows, []string{marks[c.Action] + " " + style.Bold(term.Line(c.Skill)), term.Line(what), style.Faint(count), term.Line(c.Message)})
	}
	for i, line := range term.Align(rows, 0) {
		in.out.Print(line)
		if in.dryRun || in.out.Verbose {
			for _, path := range changes[i].Paths {
				in.out.Print("    " + style.Faint(term.Line(path)))
			}
		}
	}
}

// printSkips gives the advice once for a run of skills that need the same.
func (in *invocation) printSkips(changes []workspace.Change) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c workspace.Change) bool { return c.Action != workspace.ActionSkip })
	for i, c := range changes {
		if i+1 < len(changes) && changes[i+1].Hint == c.Hint {
			c.Hint = ""
		}
		in.out.Skip(c.Skill, c.Message, c.Hint)
	}
}

func describeChange(c workspace.Change) (what, count string) {
	if c.Files > 0 {
		count = english.Plural(c.Files, "file", "")
	}
	switch c.Action {
	case workspace.ActionInstall:
		if what = repository(c.Source); c.Resolved != "" {
			what += " @ " + shortVersion(c.Resolved)
		}
		return what, count
	case workspace.ActionUpdate:
		if what = shortVersion(c.Resolved); c.Previous != "" && c.Previous != c.Resolved {
			what = shortVersion(c.Previous) + " → " + what
		}
		if count != "" {
			count += " changed"
		} else if what == "" && c.Message == "" {
			what = "updated"
		}
		return what, count
	}
	return pastTense[c.Action], ""
}

var pastTense = map[workspace.Action]string{
	workspace.ActionInstall: "installed", workspace.ActionUpdate: "updated", workspace.ActionRemove: "removed",
	workspace.ActionEnable: "enabled", workspace.ActionDisable: "disabled", workspace.ActionRepair: "repaired",
}

// repository is a source without the skill's folder in it.
func repository(source string) string {
	if i := strings.LastIndex(source, "//"); i > 0 && source[i-1] != ':' && source[i-1] != '/' {
		return source[:i]
	}
	return source
}

// shortVersion abbreviates a commit or a digest, and leaves a version number whole.
func shortVersion(resolved string) string {
	if len(resolved) >= 40 {
		return strings.TrimPrefix(resolved, "sha256:")[:7]
	}
	return resolved
}

func (in *invocation) summary(report workspace.Report, where string, took time.Duration) string {
	switch {
	case !report.Wrote && len(report.Unchanged) == 1:
		return fmt.Sprintf("Nothing to change for %s in %s", report.Unchanged[0], where)
	case !report.Wrote && len(report.Unchanged) > 1:
		return fmt.Sprintf("Nothing to change for %d skills in %s", len(report.Unchanged), where)
	case !report.Wrote:
		return fmt.Sprintf(cmp.Or(in.whenEmpty, "Nothing to change in %s"), where)
	case in.dryRun:
		return "Dry run: nothing was changed in " + where
	}
	var actions, agents []string
	for _, c := range report.Changes {
		if c.Action != workspace.ActionSkip {
			actions, agents = append(actions, pastTense[c.Action]), append(agents, c.Agents...)
		}
	}
	slices.Sort(agents)
	actions, agents = slices.Compact(actions), slices.Compact(agents)
	done := "Done"
	switch {
	case len(actions) != 1:
	case len(agents) > 0 && (actions[0] == "installed" || actions[0] == "enabled"):
		done = "Enabled for " + agentList(agents)
	default:
		done = strings.ToUpper(actions[0][:1]) + actions[0][1:]
	}
	return fmt.Sprintf("%s in %s (%.2f s)", done, where, took.Seconds())
}

func agentList(ids []string) string {
	if len(ids) > 4 {
		return english.Plural(len(ids), "agent", "")
	}
	return english.WordSeries(ids, "and")
}
