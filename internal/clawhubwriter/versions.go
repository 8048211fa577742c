package clawhubwriter

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Standing is what ClawHub has of a skill. All of it is empty for a new one.
type Standing struct {
	Latest string
	// Same is a version with exactly the given files.
	Same        string
	DisplayName string
}

// Standing compares files with the published versions. It sends only their fingerprint.
func (c *Client) Standing(ctx context.Context, ref Ref, files skill.Files) (Standing, error) {
	resolved, err := web.GetJSON[struct{ Match, LatestVersion struct{ Version string } }](ctx, c.Web, c.service(), "/api/v1/resolve",
		url.Values{"slug": {ref.Slug}, "ownerHandle": {ref.Owner}, "hash": {Fingerprint(files)}})
	if web.Status(err) == http.StatusNotFound {
		return Standing{}, nil
	} else if err != nil {
		return Standing{}, c.explain(err, ref.String())
	}
	standing := Standing{Latest: resolved.LatestVersion.Version, Same: resolved.Match.Version}
	if standing.Latest == "" || standing.Same == standing.Latest {
		return standing, nil
	}
	latest, err := c.version(ctx, ref, standing.Latest)
	if web.Status(err)/100 == 4 && !fault.Is(err, fault.RateLimited) {
		return standing, nil // a moderated version is not described, and must not block its fix
	} else if err != nil {
		return Standing{}, err
	}
	standing.DisplayName = latest.Skill.DisplayName
	// The fingerprint can miss, since the order of unusual paths depends on the server's collation.
	if latest.has(files) {
		standing.Same = standing.Latest
	}
	return standing, nil
}

type description struct {
	Skill   struct{ DisplayName string }
	Version struct {
		Files []struct{ Path, SHA256 string }
	}
}

func (c *Client) version(ctx context.Context, ref Ref, version string) (description, error) {
	return web.GetJSON[description](ctx, c.Web, c.service(), ref.versionPath(version), url.Values{"ownerHandle": {ref.Owner}})
}

func (d description) has(files skill.Files) bool {
	theirs, ours := map[string]string{}, map[string]string{}
	for _, file := range d.Version.Files {
		if !Omits(file.Path) {
			theirs[file.Path] = file.SHA256
		}
	}
	for _, file := range files {
		ours[file.Path] = fmt.Sprintf("%x", file.Sum())
	}
	return maps.Equal(theirs, ours)
}

// CheckUnused refuses a version that is known to exist, so that no file is sent in vain.
func (c *Client) CheckUnused(ctx context.Context, ref Ref, version string) error {
	if _, err := c.version(ctx, ref, version); err == nil || web.Status(err) == http.StatusGone {
		return fault.New(fault.Conflict, "%s already has a version %s", ref, version).WithHint(repeatedHint)
	}
	return ctx.Err()
}

// CheckPublished fails unless the owner's skill has that version. It must come before Yank,
// because ClawHub finds the version to delete by the slug alone.
func (c *Client) CheckPublished(ctx context.Context, ref Ref, version string) error {
	_, err := c.version(ctx, ref, version)
	switch web.Status(err) {
	case http.StatusNotFound, http.StatusGone:
		return fault.New(fault.NotFound, "%s has no version %s, or it is yanked already", ref, version).
			WithHint("`skillctl install clawhub:%s --list` shows its versions.", ref)
	case http.StatusForbidden, http.StatusLocked:
		return nil // it is there, and moderated
	}
	return c.explain(err, ref.String())
}

// Yank withdraws a version, or with undo brings it back.
func (c *Client) Yank(ctx context.Context, ref Ref, version string, undo bool) error {
	request := web.Request{Method: http.MethodDelete, URL: c.Registry + ref.versionPath(version), Once: true}
	if undo {
		request.Method, request.URL = http.MethodPost, request.URL+"/restore"
	}
	_, err := send[struct{}](ctx, c, request, map[string]string{"ownerHandle": ref.Owner, "version": version})
	if web.Status(err) == http.StatusNotFound && !undo {
		return fault.New(fault.NotFound, "ClawHub did not find %s@%s to yank it", ref, version).
			WithHint("It looks by the slug alone, which fails when other owners use %s too. Delete the version on the skill's page.", ref.Slug)
	}
	return c.explain(err, "the change to "+ref.String()+"@"+version)
}
