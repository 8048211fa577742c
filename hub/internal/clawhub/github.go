package clawhub

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/web"
)

func isCommit(text string) bool {
	return len(text) == 40 && strings.Trim(text, "0123456789abcdef") == ""
}

// onGitHub asks where the skill's newest files are. The address's Version is their commit.
func (e entry) onGitHub(ctx context.Context, query url.Values) (address.Address, error) {
	answer, err := get[struct {
		GitHub struct{ Repo, Path, Commit string }
	}](ctx, e, "/install", query)
	if err != nil {
		return address.Address{}, err
	}
	folder, err := address.Parser{}.Parse("github:" + answer.GitHub.Repo)
	if err != nil || !isCommit(answer.GitHub.Commit) {
		return address.Address{}, web.Garbled(hubName, "a repository and a commit")
	}
	return address.Address{
		Kind: address.Git, Location: folder.Location, Version: answer.GitHub.Commit, Path: strings.Trim(path.Clean("/"+answer.GitHub.Path), "/"),
	}, nil
}

// lockedFolder is where a lockfile says that the files were, if it names a folder on GitHub.
func lockedFolder(a address.Address) (address.Address, bool) {
	folder, err := address.Parser{}.Parse(a.Known.Upstream)
	return address.Address{Kind: address.Git, Location: folder.Location, Path: folder.Path}, err == nil && strings.HasPrefix(folder.Location, address.GitHubHost)
}

// fromGitHub completes the release of a skill whose files are on GitHub. locked is the commit to restore, or "".
func (e entry) fromGitHub(ctx context.Context, release *source.Release, locked string) error {
	if version := release.Address.Version; version != "" {
		return fault.New(fault.NotFound, "%s on ClawHub follows a GitHub repository, and has no version %s", e, version).
			WithHint("Install clawhub:%s with no version; the lockfile keeps its commit.", e)
	}
	folder, err := e.onGitHub(ctx, nil)
	before, isKnown := lockedFolder(release.Address)
	// A 423 is about upstream's newest commit, and says nothing against the locked one.
	underReview := locked != "" && web.Status(err) == http.StatusLocked
	if underReview {
		folder, err = e.onGitHub(ctx, url.Values{"forceInstall": {"1"}})
	}
	switch {
	case underReview && err != nil && isKnown:
		e.vouchFor(release, before, locked)
		return nil
	case err != nil:
		return e.explain(err)
	case locked != "" && isKnown && strings.EqualFold(before.Location, folder.Location):
		folder.Path = before.Path
	}
	e.readFrom(release, folder, cmp.Or(locked, folder.Version))
	return nil
}

// restoreUnderReview gives the locked release of a skill that ClawHub does not describe while it reviews it.
func (e entry) restoreUnderReview(a address.Address, locked string) (*source.Release, bool) {
	before, isKnown := lockedFolder(a)
	release := &source.Release{Address: a, Source: func(*source.Skill) string { return a.String() }, DefaultName: names.Folder(e.slug)}
	e.vouchFor(release, before, locked)
	return release, isKnown && isCommit(locked)
}

// vouchFor takes the lockfile's word for the repository, and says so.
func (e entry) vouchFor(release *source.Release, folder address.Address, locked string) {
	release.Warnings = append(slices.Clone(release.Warnings), "ClawHub is reviewing "+e.String()+", so it comes from "+folder.String()+", which the lockfile names")
	e.readFrom(release, folder, locked)
}

func (e entry) readFrom(release *source.Release, folder address.Address, commit string) {
	folder.Version, folder.Known = "", release.Address.Known
	point := func(dir string) {
		folder.Path = dir
		release.Address.Path, release.Upstream = dir, folder.String()
	}
	point(folder.Path)
	release.Resolved = commit
	release.Open = func(ctx context.Context) (*source.Tree, error) {
		atCommit, err := e.Git.Locate(ctx, folder, commit)
		if err != nil {
			return nil, err
		}
		release.Date = atCommit.Date
		tree, err := atCommit.Open(ctx)
		if err != nil {
			return nil, err
		}
		dir, err := e.folderIn(ctx, tree, folder)
		point(dir)
		return tree, err
	}
}

// folderIn finds the skill in an older commit. ClawHub names only the folder that it is in today.
func (e entry) folderIn(ctx context.Context, tree *source.Tree, today address.Address) (string, error) {
	dir, found, err := tree.Folder(ctx, today.Path)
	if err != nil || found && tree.IsSkill(dir) {
		return today.Path, err
	}
	matches, err := tree.Named(ctx, tree.Root(), []string{cmp.Or(today.Known.Name, e.slug)})
	if err != nil || len(matches[0]) == 0 {
		return today.Path, err
	}
	sameFolderName := slices.IndexFunc(matches[0], func(s *source.Skill) bool { return s.Dir.Name == path.Base(today.Path) })
	return matches[0][max(0, sameFolderName)].Dir.Path, nil
}
