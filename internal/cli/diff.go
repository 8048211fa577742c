package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newDiffCommand(in *invocation) *cobra.Command {
	var local bool
	cmd := &cobra.Command{
		Use:     "diff NAME",
		GroupID: groupCheck,
		Short:   "Show your edits to a skill, and what changed upstream",
		Example: `  skillctl diff pdf
  skillctl diff pdf --local`,
		Args: cobra.ExactArgs(1),
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			ws, err := a.WorkspaceOf(ctx, args[0])
			if err != nil {
				return err
			}
			diff, err := ws.Diff(ctx, args[0], !local)
			if a.Offline && fault.Is(err, fault.Network) && diff.Compared {
				in.out.Warn("upstream is not shown, since skillctl is offline")
				local, err = true, nil
			}
			if !diff.Compared {
				return err
			}
			return in.printDiff(diff, !local && err == nil, err)
		}),
	}
	cmd.Flags().BoolVar(&local, "local", false, "only your edits; do not ask the source")
	return cmd
}

func (in *invocation) printDiff(diff workspace.Diff, withUpstream bool, err error) error {
	if !in.out.JSON {
		in.printFileDiffs("Your edits", diff.Local)
		if withUpstream {
			title := "Upstream"
			if diff.Latest != diff.Resolved {
				title += ", " + shortVersion(diff.Resolved) + " → " + shortVersion(diff.Latest)
			}
			in.printFileDiffs(title, diff.Upstream)
		}
		return err
	}
	var failure *fault.Error
	if err != nil {
		failure = fault.From(err)
		in.out.Fail(failure)
	}
	if err := term.PrintJSON(in.out, struct {
		workspace.Diff
		Error *fault.Error `json:"error,omitempty"`
	}{diff, failure}); err != nil || failure == nil {
		return err
	}
	return exitStatus(failure.Code.ExitStatus())
}

func (in *invocation) printFileDiffs(title string, files []workspace.FileDiff) {
	style := in.out.Style
	title = term.Line(title)
	if len(files) == 0 {
		in.out.Print(style.Bold("# "+title+":") + " none")
		return
	}
	in.out.Print(style.Bold("# " + title))
	inCopy := ""
	for _, file := range files {
		if file.Copy != inCopy {
			inCopy = file.Copy
			in.out.Print(style.Bold("# In the copy " + term.Line(inCopy)))
		}
		switch path := term.Line(file.Path); {
		case file.NewExecutable:
			in.out.Print(style.Caution("# New executable: " + path))
		case file.Binary:
			in.out.Print("# Binary file " + file.Status + ": " + path)
		case file.Status == "mode":
			in.out.Print("# No longer executable: " + path)
		case file.Patch == "":
			in.out.Print("# Empty file " + file.Status + ": " + path)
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
			in.out.Print(line)
		}
	}
}
