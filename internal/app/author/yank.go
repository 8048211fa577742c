package author

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/clawhubwriter"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/web"
)

// YankOptions are the flags of `yank`.
type YankOptions struct {
	Version, Owner string
	// Site is a site's folder; with none, the version is on ClawHub.
	Site string
	Undo bool
	// Confirm is asked before a version on ClawHub is withdrawn, and stops that with an error.
	Confirm func(address string) error
}

// Yanked is what `yank` did.
type Yanked struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Destination string `json:"destination"`
	// Yanked is false after --undo.
	Yanked bool `json:"yanked"`
}

// Yank withdraws the version that typed names, as [clawhub:][OWNER/]NAME@VERSION.
func Yank(ctx context.Context, a *app.App, typed string, options YankOptions) (Yanked, error) {
	ref, version, err := parseYanked(typed, options)
	if err != nil {
		return Yanked{}, err
	}
	yanked := Yanked{Name: ref.Slug, Version: version, Yanked: !options.Undo}
	if options.Site != "" {
		yanked.Destination = a.Abs(options.Site)
		if !app.IsFolder(siteOutput(yanked.Destination)) {
			return yanked, fault.New(fault.NotFound, "%s holds no site", yanked.Destination).WithHint("Name the folder that you published to.")
		}
		return yanked, changeSite(ctx, a, options.Site, func(site *site) error { return site.yank(ref.Slug, version, options.Undo, a.Limits) })
	}
	client, _, err := a.ClawHub()
	if err != nil {
		return yanked, err
	}
	yanked.Destination = web.WithoutLogin(client.Registry)
	ref.Owner, err = ownerFor(ctx, client, ref.Owner)
	if err == nil && !options.Undo {
		err = client.CheckPublished(ctx, ref, version)
	}
	if err != nil || a.DryRun {
		return yanked, err
	}
	if !options.Undo {
		if err := options.Confirm("clawhub:" + ref.String() + "@" + version); err != nil {
			return yanked, err
		}
	}
	return yanked, client.Yank(ctx, ref, version, options.Undo)
}

func parseYanked(typed string, options YankOptions) (ref clawhubwriter.Ref, version string, err error) {
	unclear := fault.New(fault.Usage, "%s does not name one version of one skill", app.WithoutSecrets(typed)).
		WithHint("Write NAME@VERSION or OWNER/NAME@VERSION, as in tide@1.2.0.")
	if !strings.Contains(typed, ":") {
		typed = "clawhub:" + typed
	}
	parsed, err := address.Parser{}.Parse(typed)
	if err != nil || parsed.Kind != address.ClawHub {
		return ref, "", unclear
	}
	owner, slug := path.Split(parsed.Location)
	owner = strings.TrimSuffix(owner, "/")
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	version = cmp.Or(parsed.Version, options.Version)
	if version == "" || differ(parsed.Version, options.Version) || differ(owner, normalHandle(options.Owner)) {
		return ref, "", unclear
	}
	version, err = parseVersion(version)
	return clawhubwriter.Ref{Owner: cmp.Or(owner, options.Owner), Slug: slug}, version, err
}
