package clawhub

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

const maxVersionPages = 200

// resolve turns an exact version, a tag or a range into a version. Tags are looked
// up here, since the hub answers an unknown one with the latest version.
func (e entry) resolve(ctx context.Context, d detail, wanted string) (string, error) {
	if wanted == "" || wanted == "latest" {
		return d.LatestVersion.Version, nil
	}
	if exact, err := semver.StrictNewVersion(strings.TrimLeft(wanted, "=v")); err == nil {
		return exact.Original(), nil
	}
	if tagged, ok := d.Skill.Tags[wanted]; ok {
		return tagged, nil
	}
	allowed, err := semver.NewConstraint(wanted)
	if err != nil {
		return "", fault.New(fault.NotFound, "%s on ClawHub has no tag %s; it has %s", e, wanted, web.Excerpt(strings.Join(slices.Sorted(maps.Keys(d.Skill.Tags)), ", "))).
			WithHint("Name a tag, a version such as 1.2.0 or a range such as ^1.2.")
	}
	versions, err := e.versions(ctx)
	if err != nil {
		return "", err
	}
	for _, version := range versions {
		if allowed.Check(semver.MustParse(version)) {
			return version, nil
		}
	}
	return "", e.noVersion(wanted, versions)
}

// newerThan gives the hub's latest version, if that is above the given one.
func (d detail) newerThan(version string) string {
	if d.LatestVersion == nil {
		return ""
	}
	latest, latestErr := semver.NewVersion(d.LatestVersion.Version)
	given, givenErr := semver.NewVersion(version)
	if latestErr != nil || givenErr != nil || !latest.GreaterThan(given) {
		return ""
	}
	return latest.Original()
}

func (e entry) noVersion(wanted string, versions []string) error {
	return fault.New(fault.NotFound, "%s on ClawHub has no version %s; it has %s", e, wanted, web.Excerpt(strings.Join(versions, ", "))).
		WithHint("Name one of those, or none for the latest.")
}

// passOverTooNew moves a release back to the highest version in its range that is old enough, or installed.
// Where there is none, or the address names one version or tag, it stays.
func (e entry) passOverTooNew(ctx context.Context, release *source.Release) error {
	known, wanted := release.Address.Known, release.Address.Version
	if wanted == "" || wanted == "latest" {
		wanted = "*"
	}
	allowed, notRange := semver.NewConstraint(wanted)
	newest, notVersion := semver.NewVersion(release.Resolved)
	if known.NotAfter.IsZero() || notRange != nil || notVersion != nil || release.Resolved == known.Installed {
		return nil //nolint:nilerr // there is nothing to choose from
	}
	all, err := e.published(ctx)
	for _, p := range all {
		isCandidate := p.version.Equal(newest) || p.version.LessThan(newest) && allowed.Check(p.version)
		if isCandidate && (p.version.Original() == known.Installed || !p.date.IsZero() && !p.date.After(known.NotAfter)) {
			if !p.version.Equal(newest) {
				release.TooNew = release.Resolved
				release.Resolved = p.version.Original()
			}
			break
		}
	}
	return err
}

func dateOf(milliseconds int64) time.Time {
	if milliseconds == 0 {
		return time.Time{}
	}
	return time.UnixMilli(milliseconds).UTC().Truncate(time.Second)
}

// versions names every version, highest first.
func (e entry) versions(ctx context.Context) (versions []string, err error) {
	all, err := e.published(ctx)
	for _, p := range all {
		versions = append(versions, p.version.Original())
	}
	return versions, err
}

type publication struct {
	version *semver.Version
	date    time.Time
}

// published lists every version, highest first. The hub lists them by date.
func (e entry) published(ctx context.Context) ([]publication, error) {
	var all []publication
	for cursor, pages := "", 0; pages == 0 || cursor != ""; pages++ {
		page, err := get[struct {
			Items []struct {
				Version   string
				CreatedAt int64
			}
			NextCursor string
		}](ctx, e, "/versions", url.Values{"limit": {"50"}, "cursor": {cursor}})
		if err != nil {
			return nil, e.explain(err)
		}
		if pages == maxVersionPages || cursor != "" && page.NextCursor == cursor {
			return nil, web.Garbled(hubName, "a list of versions that ends")
		}
		for _, item := range page.Items {
			if version, err := semver.NewVersion(item.Version); err == nil {
				all = append(all, publication{version, dateOf(item.CreatedAt)})
			}
		}
		cursor = page.NextCursor
	}
	slices.SortFunc(all, func(a, b publication) int { return b.version.Compare(a.version) })
	return all, nil
}
