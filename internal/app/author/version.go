package author

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/internal/fault"
)

// standing is what a destination has of a skill: its highest version, and one with the same files. Either may be empty.
type standing struct{ latest, same string }

// parseVersion reads a version that is to be published or yanked. Build metadata is
// refused, since two versions that differ only in it would be equal in every range.
func parseVersion(typed string) (string, error) {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(typed, "v"))
	if err != nil || version.Metadata() != "" {
		return "", fault.New(fault.Usage, "%q is not a version", typed).WithHint("Write three numbers, as in 1.2.0 or 2.0.0-rc.1.")
	}
	return version.Original(), nil
}

// isPublished reports whether there is nothing to do. Files that are there already go out
// again only under a version that is asked for: to go back to them, or to promote a prerelease.
func (s standing) isPublished(asked string) bool {
	isSettled := s.same == s.latest && !strings.Contains(s.same, "-")
	return s.same != "" && (asked == "" || asked == s.same || isSettled)
}

// next is the version that was asked for, else the one in SKILL.md if that is new, else the next patch.
func (s standing) next(asked, declared string) (version, warning string, err error) {
	version, err = s.unasked(declared)
	if asked != "" {
		version, err = asked, nil
	}
	if declared != "" && strings.TrimPrefix(declared, "v") != version {
		warning = fmt.Sprintf("SKILL.md says that it is version %s, but it goes out as %s", declared, version)
	}
	return version, warning, err
}

func (s standing) unasked(declared string) (string, error) {
	own, ownErr := parseVersion(declared)
	if s.latest == "" && ownErr == nil {
		return own, nil
	} else if s.latest == "" {
		return "1.0.0", nil
	}
	latest, err := semver.NewVersion(s.latest)
	if err != nil {
		return "", fault.New(fault.Invalid, "no version follows from the latest one, %q", s.latest).WithHint("Name one with --version.")
	}
	if ownErr == nil && semver.MustParse(own).GreaterThan(latest) {
		return own, nil
	}
	return strings.TrimPrefix(latest.IncPatch().String(), "v"), nil
}
