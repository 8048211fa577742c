package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

const noSkillsYet = "There is no skill in %s yet. Add one with `skillctl install ADDRESS`."

const aboutUniversal = "\"universal\" is any agent that reads .agents/skills. If yours does not, name it with -a; `skillctl agents` lists them."

// apply runs a change, and prints what it did, and where.
func (in *invocation) apply(ctx context.Context, a *app.App, request change.Request) error {
	outcome := change.Run(ctx, a, request)
	return in.printOutcome(outcome, in.summary(a, outcome))
}

// printOutcome ends with summary, unless the change failed and wrote nothing.
func (in *invocation) printOutcome(outcome change.Outcome, summary string) error {
	return printOutcomeAs(in, outcome, outcome, func() { in.printHeldBack(outcome.HeldBack) }, summary)
}

// printOutcomeAs is for a verb with more to tell: in JSON that is all of whole, and in text printRest follows the changes.
func printOutcomeAs[Whole any](in *invocation, outcome change.Outcome, whole Whole, printRest func(), summary string) error {
	in.out.Warn(outcome.Warnings...)
	if outcome.OnlyFailed() {
		return outcome.Error
	}
	if in.out.JSON {
		if err := term.PrintJSON(in.out, whole); err != nil {
			return err
		}
	} else {
		in.printChanges(outcome.Changes)
		printRest()
	}
	return in.finishOutcome(outcome, summary)
}

// finishOutcome prints what failed and the summary, and gives the exit status.
func (in *invocation) finishOutcome(outcome change.Outcome, summary string) error {
	in.printSkips(outcome.Changes)
	failure := outcome.Error
	if failure != nil && !slices.ContainsFunc(outcome.Changes, isSkip) {
		in.out.Fail(failure) // it belongs to no one skill
	}
	if !in.out.JSON && !in.out.Quiet && (failure == nil || outcome.Wrote) {
		in.out.Print(term.Wrap(term.Text(summary), "", in.out.Width))
	}
	if failure != nil {
		return exitStatus(failure.Code.ExitStatus())
	}
	return nil
}

// shortenPaths names the changed files from ~, except in JSON.
func (in *invocation) shortenPaths(a *app.App, changes []workspace.Change) {
	if in.out.JSON {
		return
	}
	for i, c := range changes {
		changes[i].Skill = a.Short(c.Skill)
	}
}

func isSkip(c workspace.Change) bool { return c.Action == workspace.ActionSkip }

func (in *invocation) markOf(c workspace.Change) string {
	if c.Enabled {
		return in.out.Style.Good("+")
	}
	switch c.Action {
	case workspace.ActionInstall, workspace.ActionEnable:
		return in.out.Style.Good("+")
	case workspace.ActionRemove, workspace.ActionDisable:
		return in.out.Style.Bad("-")
	case workspace.ActionSkip:
		return in.out.Style.Bad("!")
	}
	return in.out.Style.Accent("~")
}

func (in *invocation) printChanges(changes []workspace.Change) {
	style := in.out.Style
	changes = slices.DeleteFunc(slices.Clone(changes), isSkip)
	var rows [][]string
	for _, c := range changes {
		what, count := describeChange(c)
		rows = append(rows, []string{in.markOf(c) + " " + style.Bold(term.Line(c.Skill)), term.Line(what), style.Faint(count), term.Line(c.Message)})
	}
	for i, line := range term.Align(rows, 0) {
		in.out.Print(line)
		in.printNewAbilities("    ", changes[i].NewAbilities)
		if in.dryRun || in.out.Verbose {
			for _, path := range changes[i].Paths {
				in.out.Print("    " + style.Faint(term.Line(path)))
			}
		}
	}
}

func (in *invocation) printHeldBack(held []workspace.HeldBack) {
	var rows [][]string
	for _, h := range held {
		rows = append(rows, []string{"= " + in.out.Style.Bold(term.Line(h.Name)), term.Line(h.Newest + " is out, but " + h.Source + " holds it back")})
	}
	for i, line := range term.Align(rows, 0) {
		in.out.Print(line)
		in.out.Print("  " + term.Line(held[i].Hint))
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
		if c.Resolved == "" {
			return repository(c.Source), count
		}
		return repository(withoutVersion(c.Source)) + " @ " + cmp.Or(c.Tag, shortVersion(c.Resolved)), count
	case workspace.ActionUpdate:
		what = cmp.Or(c.Tag, shortVersion(c.Resolved))
		if c.Previous != "" && c.Previous != c.Resolved {
			what = cmp.Or(c.PreviousTag, shortVersion(c.Previous)) + " → " + what
		}
		if count != "" {
			count += " changed"
		} else if what == "" && c.Message == "" {
			what = "updated"
		}
		return what, count
	}
	return whatHappened(c), ""
}

func whatHappened(c workspace.Change) string {
	if c.Enabled {
		return pastTense[workspace.ActionEnable]
	}
	return pastTense[c.Action]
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

// withoutVersion drops the version or range that ends a source, for a line that gives the version itself.
func withoutVersion(source string) string {
	version := address.Stored(source).Version
	return strings.TrimSuffix(strings.TrimSuffix(source, "#"+version), "@"+version)
}

// shortVersion abbreviates a commit or a digest, and leaves a version number whole.
func shortVersion(resolved string) string {
	if len(resolved) >= 40 {
		return strings.TrimPrefix(resolved, "sha256:")[:7]
	}
	return resolved
}

func (in *invocation) summary(a *app.App, outcome change.Outcome) string {
	report := outcome.Report
	where := a.Short(outcome.Root)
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
	var actions, ids, failed []string
	for _, c := range report.Changes {
		if isSkip(c) {
			failed = append(failed, term.Line(c.Skill))
			continue
		}
		actions = append(actions, whatHappened(c))
		ids = append(ids, c.Agents...)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	var done, footnote string
	switch {
	case len(ids) > 0 && allAmong(actions, "installed", "enabled"):
		done = "Enabled for " + agentList(ids)
		if slices.Equal(ids, []string{agents.Universal}) {
			footnote = "\n" + aboutUniversal
		}
	case len(actions) > 0 && allAmong(actions, actions[0]):
		done = strings.ToUpper(actions[0][:1]) + actions[0][1:]
	default:
		done = "Done"
	}
	return fmt.Sprintf("%s in %s%s (%.2f s)%s", done, where, exceptFor(failed), outcome.Took.Seconds(), footnote)
}

func allAmong(words []string, allowed ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(allowed, word) })
}

// exceptFor keeps the last line of a change that partly failed from reading as a success.
func exceptFor(failed []string) string {
	switch {
	case len(failed) == 0:
		return ""
	case len(failed) > 3:
		return fmt.Sprintf(", except the %d marked with !", len(failed))
	}
	return ", except " + english.WordSeries(failed, "and")
}

func agentList(ids []string) string {
	if len(ids) > 4 {
		return english.Plural(len(ids), "agent", "")
	}
	return english.WordSeries(ids, "and")
}
