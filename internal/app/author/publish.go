package author

import (
	"context"
	"slices"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
)

// PublishOptions are the flags of `publish`.
type PublishOptions struct {
	Version, Changelog string
	// Owner is an organization on ClawHub.
	Owner      string
	AllowRisky bool
}

// Status is how far a skill has come.
type Status string

// Planned is where a dry run ends. Pending is not public until ClawHub has
// scanned it, and Submitted has arrived, though ClawHub did not say whether it is public.
const (
	Unchanged Status = "unchanged"
	Planned   Status = "planned"
	Published Status = "published"
	Pending   Status = "pending"
	Submitted Status = "submitted"
	Failed    Status = "failed"
)

// Publication is what `publish` plans, and then what it did.
type Publication struct {
	// Destination is the registry's URL, or the site's folder.
	Destination string     `json:"destination"`
	Skills      []*Release `json:"skills"`
	Warnings    []string   `json:"warnings"`
}

// Release is one skill of a Publication.
type Release struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Status  Status `json:"status"`
	// Address installs the skill from ClawHub. A site does not know its own.
	Address string        `json:"address,omitempty"`
	Digest  string        `json:"digest"`
	Files   []ShippedFile `json:"files"`
	LeftOut []string      `json:"left_out"`
	Error   *fault.Error  `json:"error,omitempty"`

	shipment *shipment
}

// ShippedFile is a file that goes out.
type ShippedFile struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// Planned lists the skills that are still to go out.
func (p *Publication) Planned() []*Release {
	return slices.DeleteFunc(slices.Clone(p.Skills), func(r *Release) bool { return r.Status != Planned })
}

// plan adds a skill, with the version that follows from its standing.
func (p *Publication) plan(s *shipment, there standing, asked string) (*Release, error) {
	r := &Release{
		Name: s.name, Status: Unchanged, Digest: s.files.Digest(),
		LeftOut: append([]string{}, slices.Concat(s.leftOut, s.omitted)...), shipment: s,
	}
	for _, file := range s.files {
		r.Files = append(r.Files, ShippedFile{file.Path, file.Size()})
	}
	p.Skills = append(p.Skills, r)
	var warning string
	var err error
	r.Version, warning = there.publishedAs(asked)
	if r.Version == "" {
		r.Status = Planned
		r.Version, warning, err = there.next(asked, s.skill.Version)
	}
	if warning != "" {
		p.warn(r, warning)
	}
	return r, err
}

func (p *Publication) warn(r *Release, warning string) {
	p.Warnings = append(p.Warnings, r.Name+": "+warning)
}

// check runs the pre-flight on what has changed.
func (p *Publication) check(rules preflight) error {
	var changed []*shipment
	for _, r := range p.Planned() {
		changed = append(changed, r.shipment)
	}
	warnings, err := rules.check(changed)
	p.Warnings = append(p.Warnings, warnings...)
	return err
}

// readToPublish checks the options, and reads the skills.
func readToPublish(ctx context.Context, a *app.App, args []string, options *PublishOptions, output string) (shipments []*shipment, err error) {
	if options.Version != "" {
		options.Version, err = parseVersion(options.Version)
	}
	if err != nil {
		return nil, err
	}
	if err := checkChangelog(options.Changelog); err != nil {
		return nil, err
	}
	targets, err := findOwnTargets(ctx, a, args)
	if err != nil {
		return nil, err
	}
	return readShipments(ctx, a, targets, output)
}

// PublishSite adds a version of each changed skill to a folder that any static host can serve.
func PublishSite(ctx context.Context, a *app.App, args []string, dir string, options PublishOptions) (*Publication, error) {
	shipments, err := readToPublish(ctx, a, args, &options, siteOutput(a.Abs(dir)))
	if err != nil {
		return nil, err
	}
	p := &Publication{Destination: a.Abs(dir), Warnings: []string{}}
	err = changeSite(ctx, a, dir, func(site *site) error {
		for _, s := range shipments {
			if err := p.addToSite(site, s, options); err != nil {
				return err
			}
		}
		site.wantsPage = true
		if exists, isOurs := site.pageState(); exists && !isOurs {
			a.Tell(app.Notice{Text: "The site has its own " + pageName + ", so no list of skills is written."})
		}
		return p.check(preflight{limits: a.Limits, has: site.listsOr(among(shipments)), allowRisky: options.AllowRisky})
	})
	if err == nil && !a.DryRun {
		for _, r := range p.Planned() {
			r.Status = Published
		}
	}
	return p, err
}

func (p *Publication) addToSite(site *site, s *shipment, options PublishOptions) error {
	const skillsToolFiles, skillsToolBytes = 1000, 50 << 20
	e, err := site.entryFor(s.name)
	if err != nil {
		return err
	}
	archive, err := Zip("", s.files)
	if err != nil {
		return err
	}
	r, err := p.plan(s, site.standing(e, s.files, archive), options.Version)
	if err != nil || r.Status == Unchanged {
		return err
	}
	if len(s.files) > skillsToolFiles || s.files.Size() > skillsToolBytes {
		p.warn(r, "it has more than 1,000 files or 50 MiB, which the skills tool does not install")
	}
	return site.addNumbered(e, s, archive, r.Version, options.Changelog)
}
