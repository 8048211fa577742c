package git

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/web"
)

// releaseTag matches 1.2.0, v1.2.0, NAME-v1.2.0 and NAME--v1.2.0, and the short v1 and v1.2.
var releaseTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(.+?)--?v|v?)(\d+(?:\.\d+){0,2})([-+].+)?$`)
})

// release is a tag that names a version.
type release struct {
	tag    string
	commit id
	// series is the NAME of NAME-v1.2.0 in lower case, and empty for the whole repository's tags.
	series  string
	version *semver.Version
	short   bool
}

// releases are sorted from the highest version down.
type releases []release

func parseRelease(tag string, commit id) (release, bool) {
	parts := releaseTag().FindStringSubmatch(tag)
	if parts == nil {
		return release{}, false
	}
	series, numbers, suffix := parts[1], parts[2], parts[3]
	version, err := semver.NewVersion(numbers + suffix)
	short := strings.Count(numbers, ".") < 2
	if err != nil || short && strings.HasPrefix(tag, numbers) { // 2024 or 2024-05-01 is no version
		return release{}, false
	}
	return release{tag: tag, commit: commit, series: strings.ToLower(series), version: version, short: short}, true
}

func (r *repository) releases(ctx context.Context) (releases, error) {
	return r.releaseList.Do(ctx, "", func() (releases, error) {
		refs, err := r.refs(ctx)
		var all releases
		hasFullVersions := map[string]bool{}
		for name, commit := range refs {
			tag, isTag := strings.CutPrefix(name, tagsPrefix)
			if found, ok := parseRelease(tag, commit); ok && isTag {
				all = append(all, found)
				hasFullVersions[found.series] = hasFullVersions[found.series] || !found.short
			}
		}
		// Beside v1.4.2, a tag v1 moves along with the releases and is not 1.0.0.
		all = slices.DeleteFunc(all, func(found release) bool { return found.short && hasFullVersions[found.series] })
		slices.SortFunc(all, func(a, b release) int { return cmp.Or(b.version.Compare(a.version), strings.Compare(a.tag, b.tag)) })
		return all, err
	})
}

// seriesOf lists the series that may hold the versions of an address, the most specific
// first: the skill's name, the folders on its path, no name, and the repository's name.
func seriesOf(a address.Address) []string {
	names := []string{a.Name, a.Known.Name}
	folders := strings.Split(a.Path, "/")
	slices.Reverse(folders)
	names = slices.DeleteFunc(append(names, folders...), func(name string) bool { return name == "" })
	repo := path.Base(strings.ReplaceAll(a.Location, ":", "/"))
	names = append(names, "", strings.TrimSuffix(repo, ".git"))
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	return names
}

// highest gives the highest release that fits, from the first series that has one.
func (all releases) highest(series []string, fits func(release) bool) (release, bool) {
	for _, name := range series {
		i := slices.IndexFunc(all, func(found release) bool { return found.series == name && fits(found) })
		if i >= 0 {
			return all[i], true
		}
	}
	return release{}, false
}

func (all releases) at(commit id, series []string) (release, bool) {
	return all.highest(series, func(found release) bool { return found.commit == commit })
}

// rangeOf gives the range that a version stands for. A ref of that exact name wins.
func (r *repository) rangeOf(ctx context.Context, version string) (*semver.Constraints, error) {
	allowed, ok := address.TagRange(version)
	if !ok {
		return nil, nil
	}
	refs, err := r.refs(ctx)
	if _, isRef := lookup(refs, version); isRef || err != nil {
		return nil, err
	}
	return allowed, nil
}

// highestIn resolves a range.
func (r *repository) highestIn(ctx context.Context, a address.Address, allowed *semver.Constraints) (release, error) {
	all, err := r.releases(ctx)
	if err != nil {
		return release{}, err
	}
	series := seriesOf(a)
	fits := func(found release) bool { return allowed.Check(found.version) }
	if found, ok := all.highest(series, fits); ok {
		return found, nil
	}
	// While the skill is not known, any tag that fits serves to find it. See Release.VersionedApart.
	if i := slices.IndexFunc(all, fits); i >= 0 && a.Known.Name == "" {
		return all[i], nil
	}
	if len(all) == 0 {
		return release{}, fault.New(fault.NotFound, "%s has no branch or tag %s, and no tag that is a version", r.label, a.Version).
			WithHint("A range needs tags such as v1.2.0 or NAME-v1.2.0. Name a branch or a commit, or none for the default branch.")
	}
	tags := make([]string, len(all))
	for i, found := range all {
		tags[i] = found.tag
	}
	what := a.Version
	if a.Known.Name != "" {
		what += " of " + a.Known.Name
	}
	return release{}, fault.New(fault.NotFound, "%s has no version %s; it has %s", r.label, what, web.Excerpt(strings.Join(tags, ", "))).
		WithHint("Name one of those tags, a range that holds one, or none for the default branch.")
}

// choice is the commit that an address's version leads to.
type choice struct {
	commit id
	// release is the zero value if the commit has no tag that is a version.
	release release
	inRange bool
}

// choose resolves an address's version. For a full commit it lists no refs, and so knows no tag.
func (r *repository) choose(ctx context.Context, a address.Address) (choice, error) {
	if commit, ok := parseID(a.Version); ok {
		return choice{commit: commit}, nil
	}
	allowed, err := r.rangeOf(ctx, a.Version)
	if err != nil {
		return choice{}, err
	}
	if allowed != nil {
		found, err := r.highestIn(ctx, a, allowed)
		return choice{commit: found.commit, release: found, inRange: true}, err
	}
	commit, err := r.commitOf(ctx, a.Version)
	if err != nil {
		return choice{}, err
	}
	all, err := r.releases(ctx)
	if i := slices.IndexFunc(all, func(found release) bool { return found.tag == strings.TrimPrefix(a.Version, tagsPrefix) }); i >= 0 {
		return choice{commit: commit, release: all[i]}, nil
	}
	found, _ := all.at(commit, seriesOf(a))
	return choice{commit: commit, release: found}, err
}

// versionedApart reports whether a range may lead each skill to a commit of its own.
func (r *repository) versionedApart(ctx context.Context, chosen choice) bool {
	if !chosen.inRange {
		return false
	}
	all, _ := r.releases(ctx) // choose has read them
	return slices.ContainsFunc(all, func(found release) bool { return found.series != "" })
}

// standing places a choice, and the commit that is installed, among the releases.
func (r *repository) standing(ctx context.Context, a address.Address, chosen choice, installed string) (source.Standing, error) {
	all, err := r.releases(ctx)
	if err != nil {
		return source.Standing{}, err
	}
	current, series := chosen.release, seriesOf(a)
	if current.tag == "" {
		current, _ = all.at(chosen.commit, series)
	}
	standing := source.Standing{Tag: current.tag}
	if commit, _ := parseID(installed); commit == chosen.commit {
		standing.InstalledTag = current.tag
	} else if before, ok := all.at(commit, series); ok {
		standing.InstalledTag = before.tag
	}
	refs, _ := r.refs(ctx) // releases has read them
	_, isBranch := refs[headsPrefix+strings.TrimPrefix(a.Version, headsPrefix)]
	_, isTag := refs[tagsPrefix+a.Version]
	if current.tag == "" || a.Version == "" || isBranch && !isTag {
		return standing, nil
	}
	newest, _ := all.highest([]string{current.series}, func(found release) bool {
		return found.version.Prerelease() == "" && found.version.GreaterThan(current.version)
	})
	standing.HeldBack = newest.tag
	return standing, nil
}
