package cli

import (
	"context"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/review"
	"github.com/skillctl/skillctl/internal/cli/pullrequest"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

type reviewed struct {
	workspace.Review
	Error *fault.Error `json:"error,omitempty"`
}

// diffSince is `diff --since`.
func (in *invocation) diffSince(ctx context.Context, a *app.App, ref, format string, names []string) error {
	isMarkdown := strings.EqualFold(format, "markdown")
	switch {
	case ref == "":
		return fault.New(fault.Usage, "there is no commit to compare with").WithHint("Name one, as in --since origin/main.")
	case len(names) > 0:
		return fault.New(fault.Usage, "--since reviews the whole lockfile").WithHint("Leave %s out.", names[0])
	case format != "" && !isMarkdown:
		return fault.New(fault.Usage, "--since has no format %q", format).WithHint("Use --format markdown.")
	case isMarkdown && in.out.JSON:
		return fault.New(fault.Usage, "--format markdown and --json cannot be used together").WithHint("Choose one.")
	}
	found, err := review.Since(ctx, a, ref)
	switch {
	case found.Since == "":
		return err
	case in.out.JSON:
		return printWithFailure(in, err, func(failure *fault.Error) reviewed { return reviewed{found, failure} })
	case isMarkdown:
		in.out.Print(strings.TrimSuffix(pullrequest.Body(found), "\n"))
	default:
		in.printReview(found)
	}
	return err
}

func (in *invocation) printReview(found workspace.Review) {
	sections := review.Sections(found)
	if len(sections) == 0 {
		in.out.Note("No skill has changed since " + term.Line(found.Since) + ".")
	}
	for _, section := range sections {
		in.out.Print(in.out.Style.Bold("# " + section.Title))
		for _, line := range section.Lines {
			in.out.Print("  " + line.Write(term.Line))
		}
	}
	for _, s := range found.Skills {
		if len(s.Files) > 0 {
			in.printFileDiffs(s.Name, s.Files, nil)
		}
	}
}
