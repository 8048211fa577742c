package address

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/internal/files/layout"
)

// Stored reads a source as a manifest or a lockfile holds it. Text that is no address
// stands for itself, so that it equals only the same text.
func Stored(source string) Address {
	a, err := Parser{WorkDir: "/workspace", HomeDir: "/home"}.Parse(source)
	if err != nil {
		return Address{Location: source}
	}
	return a
}

// Origin is where a skill comes from, whatever its version. A GitHub repository gets
// one spelling: its name has no letter case, though its folders do.
func (a Address) Origin() string {
	if _, onGitHub := a.GitHubRepo(); onGitHub {
		a.Location = strings.TrimSuffix(strings.ToLower(a.Location), ".git")
	}
	a.Version = ""
	a.Name = ""
	return a.String() + after("/tree/", a.RefAndPath)
}

// Allows reports whether a commit or a version can be what the address resolved to.
// It is true where only the source could say otherwise, as for a branch or a tag.
func (a Address) Allows(resolved string) bool {
	switch {
	case a.Kind == Git:
		pageRef, _, _ := strings.Cut(a.RefAndPath, "/")
		ref := strings.ToLower(cmp.Or(a.Version, a.RefOrName, pageRef))
		return !isCommit(ref) || strings.HasPrefix(strings.ToLower(resolved), ref)
	case (a.Kind == ClawHub || a.Kind == Site && a.Version != "") && a.Version != resolved:
		return inRange(a.Version, resolved)
	}
	return true
}

// isCommit is true for a full commit, and for a short one that is neither a number nor a word.
func isCommit(ref string) bool {
	const digits, letters = "0123456789", "abcdef"
	if len(ref) < 7 || len(ref) > 40 || strings.Trim(ref, digits+letters) != "" {
		return false
	}
	return len(ref) == 40 || strings.ContainsAny(ref, digits) && strings.ContainsAny(ref, letters)
}

// inRange is true too if wanted is no range, such as a hub's tag.
func inRange(wanted, version string) bool {
	allowed, err := semver.NewConstraint(wanted)
	if err != nil {
		return true
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && allowed.Check(parsed)
}

// IsBaseline reports whether the address is that of a skillctl.yaml.
func (a Address) IsBaseline() bool {
	file := cmp.Or(a.Path, a.RefAndPath)
	if a.Kind == Local || a.Kind == Site {
		file = filepath.ToSlash(a.Location)
	}
	return path.Base(file) == layout.ManifestName
}

// InSameRepository reports whether two git addresses differ at most in their folder and version.
func (a Address) InSameRepository(other Address) bool {
	mine, onGitHub := a.GitHubRepo()
	theirs, alsoOnGitHub := other.GitHubRepo()
	if onGitHub || alsoOnGitHub {
		return strings.EqualFold(mine, theirs)
	}
	return a.Kind == Git && other.Kind == Git && strings.TrimSuffix(a.Location, ".git") == strings.TrimSuffix(other.Location, ".git")
}

// Covers reports whether a stored source is at the address or below it, at any version.
func (a Address) Covers(source Address) bool {
	switch {
	case a.Kind == Git && a.InSameRepository(source):
		return a.Path == "" || isAtOrBelow(a.Path, source.Path) || a.PathOrName && a.Path == path.Base(source.Path)
	case a.Kind != source.Kind, a.Kind == Git:
		return false
	case a.Kind == ClawHub:
		return a.Location == source.Location || a.Location == path.Base(source.Location)
	}
	return isAtOrBelow(filepath.ToSlash(a.Location), filepath.ToSlash(source.Location)) && (a.Name == "" || a.Name == source.Name)
}

func isAtOrBelow(dir, file string) bool {
	return strings.HasPrefix(file+"/", strings.TrimSuffix(dir, "/")+"/")
}

// Release is the version number that the address, or what it resolved to, spells out; "" if neither does.
func (a Address) Release(resolved string) string {
	if a.Kind == Git {
		resolved = a.Version
	}
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(resolved, "v")); err != nil {
		return ""
	}
	return resolved
}
