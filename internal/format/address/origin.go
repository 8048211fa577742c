package address

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"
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
	case resolved == "":
		return true
	case a.Kind == Git:
		pageRef, _, _ := strings.Cut(a.RefAndPath, "/")
		ref := strings.ToLower(cmp.Or(a.Version, a.RefOrName, pageRef))
		return !isCommit(ref) || strings.HasPrefix(strings.ToLower(resolved), ref)
	case a.Kind == ClawHub && a.Version != resolved:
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
