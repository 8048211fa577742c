package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
)

const clawHubTerms = "ClawHub publishes every skill under MIT-0: anyone may use, change and sell it, with no credit to you"

func newPublishCommand(in *invocation) *cobra.Command {
	var options author.PublishOptions
	var site string
	var acceptsLicense bool
	cmd := &cobra.Command{
		Use:     "publish [DIR|NAME…]",
		GroupID: groupAuthor,
		Short:   "Publish skills to ClawHub, or to a site of your own",
		Long: `Publish a new version of a skill, or of each skill in a folder that has changed.
Files that .gitignore or .clawhubignore name stay behind, and a secret or a .env
stops it. ClawHub puts every skill under MIT-0, which -y does not accept.`,
		Example: `  skillctl publish ./tide --changelog "Add neap tides"
  skillctl publish ./skills --dry-run
  skillctl publish ./skills --site public`,
		PreRunE: checkSiteIsNamed,
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			if site != "" {
				return in.publishSite(ctx, a, args, site, options)
			}
			return in.publishClawHub(ctx, a, args, options, acceptsLicense)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Version, "version", "", "the `VERSION` (default: SKILL.md's if it is new, else the next patch)")
	flags.StringVar(&options.Changelog, "changelog", "", "`TEXT` that says what is new")
	flags.StringVar(&options.Owner, "owner", "", "publish as this organization's `HANDLE` on ClawHub")
	flags.BoolVar(&acceptsLicense, "accept-license", false, "accept that ClawHub publishes under MIT-0")
	flags.BoolVar(&options.AllowRisky, "allow-risky", false, "publish what the audit objects to, except a secret")
	flags.StringVar(&site, "site", "", "publish into `DIR`, for any static host to serve")
	cmd.MarkFlagsMutuallyExclusive("site", "owner")
	return in.allowDryRun(cmd)
}

// checkSiteIsNamed keeps `--site "$UNSET"` from meaning ClawHub.
func checkSiteIsNamed(cmd *cobra.Command, _ []string) error {
	if site := cmd.Flag("site"); site.Changed && site.Value.String() == "" {
		return fault.New(fault.Usage, "--site is empty").WithHint("Name the site's folder, or leave --site out to use ClawHub.")
	}
	return nil
}

func (in *invocation) publishSite(ctx context.Context, a *app.App, args []string, dir string, options author.PublishOptions) error {
	publication, err := author.PublishSite(ctx, a, args, dir, options)
	if err != nil {
		return err
	}
	in.out.Warn(publication.Warnings...)
	if in.out.JSON {
		return term.PrintJSON(in.out, publication)
	}
	changed := in.printReleases(publication)
	switch {
	case changed == 0:
		in.out.Print("Nothing to publish")
	case in.dryRun:
		in.out.Print("Dry run: nothing was written")
	default:
		in.out.Print("Published " + english.Plural(changed, "skill", "") + " in " + term.Line(nearPath(a, publication.Destination)))
		in.out.Note("Serve that folder, and keep it: it holds every version that lockfiles name.")
	}
	return nil
}

func (in *invocation) publishClawHub(ctx context.Context, a *app.App, args []string, options author.PublishOptions, acceptsLicense bool) error {
	upload, err := author.PlanUpload(ctx, a, args, options)
	if err != nil {
		return err
	}
	planned := upload.Planned()
	if !in.out.JSON {
		in.printReleases(&upload.Publication)
	}
	in.out.Warn(upload.Warnings...)
	var failure *fault.Error
	if len(planned) > 0 && !in.dryRun {
		if err := in.confirmUpload(ctx, upload, acceptsLicense); err != nil {
			return err
		}
		failure = upload.Send(ctx)
	}
	for _, r := range planned {
		if r.Error != nil {
			in.out.Skip(r.Name, r.Error.Message, r.Error.Hint)
		}
	}
	switch {
	case in.out.JSON:
		err = term.PrintJSON(in.out, struct {
			author.Publication
			Error *fault.Error `json:"error,omitempty"`
		}{upload.Publication, failure})
	case len(planned) == 0:
		in.out.Print("Nothing to publish")
	case in.dryRun:
		in.out.Print("Dry run: no file was sent")
	default:
		in.printSent(planned)
	}
	if failure != nil {
		return exitStatus(failure.Code.ExitStatus())
	}
	return err
}

// confirmUpload asks about the files, and then apart from that about the licence.
func (in *invocation) confirmUpload(ctx context.Context, upload *author.Upload, acceptsLicense bool) error {
	if !in.out.CanAsk() {
		if acceptsLicense {
			return nil
		}
		return fault.New(fault.ChoiceNeeded, "nothing was sent. "+clawHubTerms).WithHint("If you accept that, add --accept-license.")
	}
	question := fmt.Sprintf("Publish %s to %s?", english.Plural(len(upload.Planned()), "skill", ""), upload.Destination)
	agreed, err := in.out.Confirm(ctx, question)
	if agreed && !acceptsLicense {
		in.out.Yes = false // it does not answer for a licence
		agreed, err = in.out.Confirm(ctx, strings.Replace(clawHubTerms, ": ", ":\n", 1)+".\nDo you accept that?")
	}
	if err == nil && !agreed {
		err = fault.New(fault.ChoiceNeeded, "nothing was sent").WithHint("`skillctl publish --site DIR` makes a hub of your own, on your own terms.")
	}
	return err
}

// printReleases shows each skill with the files that go out, and returns how many have changed.
func (in *invocation) printReleases(publication *author.Publication) (changed int) {
	const mostFiles = 30
	style := in.out.Style
	for _, r := range publication.Skills {
		heading := style.Bold(term.Line(r.Name)) + " " + term.Line(r.Version)
		if r.Status == author.Unchanged {
			in.out.Print(style.Faint("=") + " " + heading + "  " + style.Faint("has these files already"))
			continue
		}
		changed++
		if r.Address != "" {
			heading += "  " + style.Faint(term.Line(r.Address))
		}
		in.out.Print(style.Good("+") + " " + heading)
		var rows [][]string
		for i, file := range r.Files {
			if i < mostFiles || in.out.Verbose {
				rows = append(rows, []string{"  " + term.Line(file.Path), style.Faint(humanize.Bytes(uint64(file.Bytes)))})
			}
		}
		in.out.Table(rows)
		if more := len(r.Files) - len(rows); more > 0 {
			in.out.Print(style.Faint(fmt.Sprintf("  and %d more, which -v shows", more)))
		}
		if len(r.LeftOut) > 0 {
			in.out.Print(style.Faint("  left out: " + term.Line(author.SomeOf(r.LeftOut))))
		}
	}
	return changed
}

func (in *invocation) printSent(releases []*author.Release) {
	for _, r := range releases {
		address := term.Line(r.Address + "@" + r.Version)
		switch r.Status {
		case author.Published:
			in.out.Print("Published " + address)
		case author.Pending:
			in.out.Print("Sent " + address + "; it is public once ClawHub has scanned it")
		case author.Submitted:
			in.out.Print("Sent " + address + "; ClawHub may scan it before it is public")
		case author.Planned:
			in.out.Print("Not sent: " + address)
		}
	}
}
