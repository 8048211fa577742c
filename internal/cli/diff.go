package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newDiffCommand(in *invocation) *cobra.Command {
	var local bool
	var format, since string
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:     "diff [NAME…]",
		GroupID: groupCheck,
		Short:   "Show your edits to a skill, and what changed upstream",
		Long: `Show your edits to skills, and what changed upstream. With no name, or with one
that stands for several skills, it shows those that differ.

--since compares the lockfile at a commit with the present one: loosened policies,
versions, members, new abilities, findings, and then the diffs.`,
		Example: `  skillctl diff pdf
  skillctl diff superpowers
  skillctl diff pdf --local
  skillctl diff pdf --format patch > fix.patch
  skillctl diff --since origin/main --format markdown`,
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			switch {
			case cmd.Flags().Changed("since"), strings.EqualFold(format, "markdown"):
				return in.diffSince(ctx, a, since, format, args)
			case strings.EqualFold(format, "patch"):
				return in.printPatch(ctx, a, args)
			case format != "":
				return fault.New(fault.Usage, "diff has no format %q", format).WithHint("Use --format markdown or --format patch.")
			}
			ws, err := a.Workspace(ctx)
			if len(args) > 0 {
				ws, err = a.WorkspaceOf(ctx, args[0])
			}
			if err != nil {
				return err
			}
			diffs, err := ws.Diffs(ctx, !local, args...)
			isCompared := len(diffs) > 0 && !slices.ContainsFunc(diffs, func(d workspace.Diff) bool { return !d.Compared })
			if a.Offline && fault.Is(err, fault.Network) && isCompared {
				in.out.Warn("upstream is not shown, since skillctl is offline")
				local = true
				err = nil
			}
			if local {
				in.warnOfUnpinned(diffs)
			}
			switch {
			case err != nil && !isCompared:
				return err
			case len(args) == 1 && len(diffs) == 1 && diffs[0].Skill == args[0]:
				return in.printDiff(diffs[0], !local && err == nil, err)
			}
			return in.printDiffs(diffs, err)
		}),
	}
	cmd.Flags().BoolVar(&local, "local", false, "only your edits; do not ask the source")
	cmd.Flags().StringVar(&since, "since", "", "review what changed in the lockfile since `GITREF`")
	cmd.Flags().StringVar(&format, "format", "", "print as a `FORMAT`: markdown, a pull request's body for --since; or patch, your edits for git apply at the source")
	cmd.PreRunE = notTogether([2]string{"since", "local"})
	return cmd
}

func (in *invocation) warnOfUnpinned(diffs []workspace.Diff) {
	for _, diff := range diffs {
		if diff.Unpinned {
			in.out.Warn(diff.Skill + " is unpinned, so it may hold edits that show only beside its source; run `skillctl diff " + diff.Skill + "` online, without --local")
		}
	}
}

func (in *invocation) printDiff(diff workspace.Diff, withUpstream bool, err error) error {
	if in.out.JSON {
		return printWithFailure(in, err, func(failure *fault.Error) oneDiff { return oneDiff{diff, failure} })
	}
	in.printFileDiffs("Your edits", diff.Local, nil)
	if withUpstream {
		in.printFileDiffs("Upstream"+versionChange(diff), diff.Upstream, diff.NewAbilities)
	}
	return err
}

// printDiffs leaves out the skills in which nothing differs.
func (in *invocation) printDiffs(diffs []workspace.Diff, err error) error {
	diffs = slices.DeleteFunc(diffs, func(d workspace.Diff) bool { return len(d.Local)+len(d.Upstream) == 0 })
	if in.out.JSON {
		return printWithFailure(in, err, func(failure *fault.Error) severalDiffs {
			return severalDiffs{append([]workspace.Diff{}, diffs...), failure}
		})
	}
	for _, diff := range diffs {
		if len(diff.Local) > 0 {
			in.printFileDiffs(diff.Skill+": your edits", diff.Local, nil)
		}
		if len(diff.Upstream) > 0 {
			in.printFileDiffs(diff.Skill+": upstream"+versionChange(diff), diff.Upstream, diff.NewAbilities)
		}
	}
	if len(diffs) == 0 && err == nil {
		in.out.Note("Nothing differs.")
	}
	return err
}

func versionChange(diff workspace.Diff) string {
	if diff.Latest == diff.Resolved || diff.Resolved == "" || diff.Latest == "" {
		return ""
	}
	return ", " + shortVersion(diff.Resolved) + " → " + shortVersion(diff.Latest)
}

type oneDiff struct {
	workspace.Diff
	Error *fault.Error `json:"error,omitempty"`
}

type severalDiffs struct {
	Diffs []workspace.Diff `json:"diffs"`
	Error *fault.Error     `json:"error,omitempty"`
}

// printWithFailure prints a JSON result that also tells of err, which may be nil.
func printWithFailure[T oneDiff | severalDiffs | reviewed](in *invocation, err error, result func(*fault.Error) T) error {
	if err == nil {
		return term.PrintJSON(in.out, result(nil))
	}
	failure := fault.From(err)
	in.out.Fail(failure)
	if err := term.PrintJSON(in.out, result(failure)); err != nil {
		return err
	}
	return exitStatus(failure.Code.ExitStatus())
}

func (in *invocation) printFileDiffs(title string, files []workspace.FileDiff, added *workspace.Abilities) {
	in.out.Print(strings.Join(in.fileDiffLines(title, files, added), "\n"))
}

func (in *invocation) fileDiffLines(title string, files []workspace.FileDiff, added *workspace.Abilities) (lines []string) {
	style := in.out.Style
	title = term.Line(title)
	if len(files) == 0 {
		return []string{style.Bold("# "+title+":") + " none"}
	}
	lines = append([]string{style.Bold("# " + title)}, in.newAbilityLines("# ", added)...)
	inCopy := ""
	for _, file := range files {
		if file.Copy != inCopy {
			inCopy = file.Copy
			lines = append(lines, style.Bold("# In the copy "+term.Line(inCopy)))
		}
		switch path := term.Line(file.Path); {
		case file.NewExecutable:
			lines = append(lines, style.Caution("# New executable: "+path))
		case file.Binary:
			lines = append(lines, "# Binary file "+file.Status+": "+path)
		case file.Status == "mode":
			lines = append(lines, "# No longer executable: "+path)
		case file.Patch == "":
			lines = append(lines, "# Empty file "+file.Status+": "+path)
		}
		for line := range strings.Lines(term.Text(file.Patch)) {
			line = strings.TrimSuffix(line, "\n")
			switch {
			case strings.HasPrefix(line, "+"):
				line = style.Good(line)
			case strings.HasPrefix(line, "-"):
				line = style.Bad(line)
			case strings.HasPrefix(line, "@@"):
				line = style.Accent(line)
			}
			lines = append(lines, line)
		}
	}
	return lines
}
