package address

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// rangeSigns are the characters that no single version has.
const rangeSigns = "^~<>=*| ,"

// IsTagRange reports whether a's version is a range over git tags, such as ^1.2 or ">=1 <3".
// It is false for 1.x and 1.2.0: those are common names of branches and tags, and
// stand for a range only in a repository that has no ref of that name.
func (a Address) IsTagRange() bool {
	version, _, _ := strings.Cut(cmp.Or(a.Version, a.RefOrName), "@")
	_, isRange := TagRange(version)
	return a.Kind == Git && isRange && strings.ContainsAny(version, rangeSigns)
}

// isVersion tells the 1.2 of a site's #name@1.2 from the name in a repository's #ref@name.
func isVersion(text string) bool {
	_, err := semver.NewConstraint(text)
	return text != "" && err == nil || text == "latest"
}

// TagRange reads a git address's version as a range. A bare v1 or 1.2 is none, so
// that a branch which was deleted does not silently turn into a range.
func TagRange(version string) (*semver.Constraints, bool) {
	allowed, err := semver.NewConstraint(version)
	if err != nil {
		return nil, false
	}
	_, notExact := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	hasWildcard := strings.HasSuffix(strings.ToLower(version), ".x")
	return allowed, notExact == nil || hasWildcard || strings.ContainsAny(version, rangeSigns)
}

// RaisedTo is the address with a version that lets a newer release in. A range stays
// a range, unless the release is a tag with more in it than a number.
func (a Address) RaisedTo(release string) Address {
	number := strings.TrimPrefix(release, "v")
	_, notNumber := semver.StrictNewVersion(number)
	if notNumber == nil && strings.ContainsAny(a.Version, rangeSigns) {
		release = "^" + number
	}
	a.Version = release
	return a
}
