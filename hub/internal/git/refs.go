package git

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
)

const (
	headsPrefix = "refs/heads/"
	tagsPrefix  = "refs/tags/"
	// readmeAnchor ends many links to a repository's page.
	readmeAnchor = "readme"
)

func (r *repository) refs(ctx context.Context) (map[string]id, error) {
	return r.refList.Do(ctx, "", func() (map[string]id, error) { return r.backend.refs(ctx) })
}

// lookup prefers a tag to a branch of the same name, as git does.
func lookup(refs map[string]id, name string) (id, bool) {
	for _, full := range []string{name, tagsPrefix + name, headsPrefix + name} {
		if commit, ok := refs[full]; ok {
			return commit, true
		}
	}
	return id{}, false
}

func looksLikeCommit(text string) bool {
	return len(text) >= 7 && len(text) <= 40 && strings.Trim(strings.ToLower(text), "0123456789abcdef") == ""
}

// settle decides the parts of an address that only the repository can tell apart.
func (r *repository) settle(ctx context.Context, a address.Address) (address.Address, error) {
	_, isFull := parseID(a.Version)
	inDoubt := strings.Contains(a.Version, "@") || a.Version == readmeAnchor || looksLikeCommit(a.Version) && !isFull
	if a.RefAndPath == "" && a.RefOrName == "" && !inDoubt {
		return a, nil
	}
	refs, err := r.refs(ctx)
	if err != nil {
		return a, err
	}
	isRef := func(name string) bool {
		_, ok := lookup(refs, name)
		return ok
	}
	if a.Version == readmeAnchor && !isRef(a.Version) {
		a.Version = ""
	}
	if at := strings.LastIndexByte(a.Version, '@'); at >= 0 && !isRef(a.Version) {
		a.Version, a.Name = a.Version[:at], a.Version[at+1:]
	}
	if a.RefAndPath != "" {
		a.Version, a.Path = splitRef(a.RefAndPath, isRef)
		a.Version = shortRef(refs, a.Version)
		a.RefAndPath, a.MayBeFile = "", true
	}
	word := a.RefOrName
	a.RefOrName = ""
	_, isRange := address.TagRange(word)
	switch {
	case word == "":
	case a.Version == "" && isRange && !isRef(word):
		a.Version = word
	case a.Version == "" && (isRef(word) || looksLikeCommit(word)):
		if err := r.checkNotSkill(ctx, a, word); err != nil {
			return a, err
		}
		a.Version = word
	default:
		a.Name = word
	}
	if looksLikeCommit(a.Version) && !isRef(a.Version) {
		commit, err := r.commitOf(ctx, a.Version)
		if err != nil {
			return a, err
		}
		a.Version = commit.String()
	}
	return a, nil
}

// splitRef takes the longest ref that starts the text, or else its first segment.
func splitRef(text string, isRef func(string) bool) (ref, path string) {
	for end := len(text); end > 0; end = strings.LastIndexByte(text[:end], '/') {
		if isRef(text[:end]) {
			return text[:end], strings.TrimPrefix(text[end:], "/")
		}
	}
	ref, path, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(text, headsPrefix), tagsPrefix), "/")
	return ref, path
}

// shortRef gives one spelling to a ref, so that the same skill has the same source.
func shortRef(refs map[string]id, name string) string {
	if name == "HEAD" {
		return ""
	}
	if branch, ok := strings.CutPrefix(name, headsPrefix); ok {
		if _, shadowed := refs[tagsPrefix+branch]; !shadowed {
			return branch
		}
	}
	return strings.TrimPrefix(name, tagsPrefix)
}

// checkNotSkill refuses to guess when the word after an @ is a ref and a skill's name too.
func (r *repository) checkNotSkill(ctx context.Context, a address.Address, word string) error {
	commit, err := r.commitOf(ctx, "")
	if err != nil {
		return err
	}
	tree, err := r.tree(ctx, commit)
	if err != nil {
		return err
	}
	top, found, err := tree.Folder(ctx, a.Path)
	if err != nil || !found {
		return err
	}
	if _, err := semver.NewVersion(word); err == nil || looksLikeCommit(word) {
		// A skill with such a name would have a folder of that name. Looking for one spares reading every SKILL.md.
		dirs, err := tree.Everywhere(ctx, top)
		if err != nil || !slices.ContainsFunc(dirs, func(dir source.Entry) bool { return dir.Name == word }) {
			return err
		}
	}
	matches, err := tree.Named(ctx, top, []string{word})
	if err != nil || len(matches[0]) == 0 {
		return err
	}
	asRef, asSkill := a, a
	asRef.Version, asSkill.Path = word, matches[0][0].Dir.Path
	return fault.New(fault.ChoiceNeeded, "%s is both a ref and a skill in %s", word, r.label).
		WithHint("Write %s for the ref, or %s for the skill.", asRef, asSkill)
}

// commitOf resolves a branch, a tag or a commit. The empty name is the default branch.
func (r *repository) commitOf(ctx context.Context, name string) (id, error) {
	if commit, ok := parseID(name); ok {
		return commit, nil
	}
	refs, err := r.refs(ctx)
	if err != nil {
		return id{}, err
	}
	if commit, ok := lookup(refs, cmp.Or(name, "HEAD")); ok {
		return commit, nil
	}
	if looksLikeCommit(name) {
		return r.expand(ctx, strings.ToLower(name), refs)
	}
	if strings.Contains(name, "/") && len(name) < 1024 && !strings.ContainsAny(name, " \n") {
		commit, found, err := r.backend.otherRef(ctx, "refs/"+strings.TrimPrefix(name, "refs/"))
		if found || err != nil {
			return commit, err
		}
	}
	var known []string
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		known = append(known, strings.TrimPrefix(strings.TrimPrefix(ref, headsPrefix), tagsPrefix))
	}
	switch {
	case len(refs) == 0:
		return id{}, fault.New(fault.NotFound, "%s is an empty repository", r.label).WithHint("Push a commit to it first.")
	case name == "":
		return id{}, fault.New(fault.NotFound, "%s has no default branch", r.label).WithHint("Name one, as in %s#%s.", r.label, known[0])
	}
	return id{}, fault.New(fault.NotFound, "%s has no branch or tag %s", r.label, name).
		WithHint("%s", fault.DidYouMean(name, known, "Name a branch, a tag or a commit. For the default branch, name none, and leave out any #heading of the page."))
}

// expand completes a short commit. Only one that no ref points at costs a download.
func (r *repository) expand(ctx context.Context, prefix string, refs map[string]id) (id, error) {
	starting := func(commits []id) []id {
		commits = slices.DeleteFunc(commits, func(commit id) bool { return !strings.HasPrefix(commit.String(), prefix) })
		slices.SortFunc(commits, func(a, b id) int { return slices.Compare(a[:], b[:]) })
		return slices.Compact(commits)
	}
	found := starting(slices.Collect(maps.Values(refs)))
	if len(found) == 0 {
		history, err := r.history.Do(ctx, "", func() ([]id, error) { return r.backend.commits(ctx) })
		if err != nil {
			return id{}, err
		}
		found = starting(slices.Clone(history))
	}
	switch len(found) {
	case 0:
		return id{}, noCommit(r.label, prefix)
	case 1:
		return found[0], nil
	default:
		return id{}, fault.New(fault.ChoiceNeeded, "%d commits of %s start with %s", len(found), r.label, prefix).WithHint("Give the full commit.")
	}
}

// tags lists the repository's tags: versions from the newest down, then the others.
func (r *repository) tags(ctx context.Context) ([]string, error) {
	refs, err := r.refs(ctx)
	var versions []*semver.Version
	var tags []string
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		tag, isTag := strings.CutPrefix(ref, tagsPrefix)
		if !isTag {
			continue
		}
		if version, err := semver.NewVersion(tag); err == nil {
			versions = append(versions, version)
		} else {
			tags = append(tags, tag)
		}
	}
	slices.SortStableFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	newest := make([]string, len(versions))
	for i, version := range versions {
		newest[i] = version.Original()
	}
	return append(newest, tags...), err
}
