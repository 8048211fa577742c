package author

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/clawhubwriter"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Upload is a publication to ClawHub of which no file has been sent.
type Upload struct {
	Publication
	client   *clawhubwriter.Client
	releases map[string]clawhubwriter.Release
}

// PlanUpload finds which skills have changed and checks those. ClawHub learns only their names and fingerprints.
func PlanUpload(ctx context.Context, a *app.App, args []string, options PublishOptions) (*Upload, error) {
	shipments, err := readToPublish(ctx, a, args, &options, "")
	if err != nil {
		return nil, err
	}
	for _, s := range shipments {
		if err := s.fitClawHub(); err != nil {
			return nil, err
		}
	}
	client, _, err := a.ClawHub()
	if err != nil {
		return nil, err
	}
	u := &Upload{
		Publication: Publication{Destination: web.WithoutLogin(client.Registry), Warnings: []string{}},
		client:      client, releases: map[string]clawhubwriter.Release{},
	}
	owner := normalHandle(options.Owner)
	if client.Token != "" || !a.DryRun {
		owner, err = ownerFor(ctx, client, options.Owner)
	} else if owner == "" {
		u.Warnings = append(u.Warnings, "you are not logged in, so each skill is shown as if it were new")
	}
	if err != nil {
		return nil, err
	}
	standings, err := askStandings(ctx, client, owner, shipments)
	if err != nil {
		return nil, err
	}
	for i, s := range shipments {
		if err := u.add(ctx, s, owner, standings[i], options); err != nil {
			return nil, err
		}
	}
	return u, u.check(preflight{limits: a.Limits, has: among(shipments), allowRisky: options.AllowRisky})
}

func (s *shipment) fitClawHub() error {
	s.files = slices.DeleteFunc(s.files, func(file skill.File) bool {
		isOmitted := clawhubwriter.Omits(file.Path)
		if isOmitted {
			s.omitted = append(s.omitted, file.Path)
		}
		return isOmitted
	})
	if err := checkPlainName("ClawHub", s.name); err != nil {
		return err
	}
	return clawhubwriter.CheckFiles(s.name, s.files)
}

// askStandings finds nothing if there is no owner.
func askStandings(ctx context.Context, client *clawhubwriter.Client, owner string, shipments []*shipment) ([]clawhubwriter.Standing, error) {
	standings := make([]clawhubwriter.Standing, len(shipments))
	if owner == "" {
		return standings, nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, s := range shipments {
		group.Go(func() (err error) {
			standings[i], err = client.Standing(ctx, clawhubwriter.Ref{Owner: owner, Slug: s.name}, s.files)
			return err
		})
	}
	return standings, group.Wait()
}

func (u *Upload) add(ctx context.Context, s *shipment, owner string, there clawhubwriter.Standing, options PublishOptions) error {
	r, err := u.plan(s, standing{latest: there.Latest, current: there.Latest, same: there.Same}, options.Version)
	if err != nil {
		return err
	}
	ref := clawhubwriter.Ref{Owner: owner, Slug: s.name}
	if owner != "" {
		r.Address = "clawhub:" + ref.String()
	}
	if r.Status == Unchanged {
		return nil
	}
	if options.Version != "" && there.Latest != "" {
		if err := u.client.CheckUnused(ctx, ref, r.Version); err != nil {
			return err
		}
	}
	if license := otherLicense(s); license != "" {
		u.warn(r, license+", but ClawHub puts it under MIT-0")
	}
	if i := slices.IndexFunc(s.files, func(file skill.File) bool { return file.Mode&0o100 != 0 }); i >= 0 {
		u.warn(r, "ClawHub keeps no executable bit, so have SKILL.md run "+s.files[i].Path+" through its interpreter")
	}
	u.releases[s.name] = clawhubwriter.Release{
		Ref: ref, DisplayName: cmp.Or(there.DisplayName, title(s.name)), Version: r.Version, Changelog: options.Changelog, Files: s.files,
	}
	return nil
}

// otherLicense says how a skill declares terms other than MIT-0, if it does.
func otherLicense(s *shipment) string {
	isMIT0 := func(text string) bool {
		text = strings.ToUpper(text)
		return strings.Contains(text, "MIT-0") || strings.Contains(text, "MIT NO ATTRIBUTION")
	}
	if s.skill.License != "" && !isMIT0(s.skill.License) {
		return `it declares the licence "` + web.Excerpt(s.skill.License) + `"`
	}
	for _, file := range s.files {
		name, _, _ := strings.Cut(strings.ToUpper(file.Path), ".")
		if name != "LICENSE" && name != "LICENCE" && name != "COPYING" {
			continue
		}
		if text, _ := file.Bytes(); !isMIT0(string(text)) { // the upload reports a file that cannot be read
			return "it has other terms in " + file.Path
		}
	}
	return ""
}

// title writes tide-tables as Tide Tables.
func title(name string) string {
	words := strings.Split(name, "-")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, " ")
}

// Send publishes the planned skills under MIT-0, which the user must have accepted. It returns
// the first failure. The skills after one that is refused still go, unless they would fare the same.
func (u *Upload) Send(ctx context.Context) (first *fault.Error) {
	statuses := map[clawhubwriter.Outcome]Status{clawhubwriter.Published: Published, clawhubwriter.Pending: Pending, clawhubwriter.Submitted: Submitted}
	for _, r := range u.Planned() {
		outcome, err := u.client.Publish(ctx, u.releases[r.Name])
		if err == nil {
			r.Status = statuses[outcome]
			continue
		}
		r.Status, r.Error = Failed, fault.From(err)
		first = cmp.Or(first, r.Error)
		if ctx.Err() != nil || slices.Contains([]fault.Code{fault.Auth, fault.RateLimited, fault.Network}, r.Error.Code) {
			break
		}
	}
	return first
}
