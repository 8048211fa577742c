package author

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/internal/fault"
)

// standing is what a destination has of a skill. Each field is a version, or empty.
type standing struct {
	// latest is the highest, and current the one that an install takes.
	latest, current string
	// same has the files that are to go out, and so has yanked.
	same, yanked string
}

// parseVersion reads a version that is to be published or yanked. Build metadata is
// refused, since two versions that differ only in it would be equal in every range.
func parseVersion(typed string) (string, error) {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(typed, "v"))
	if err != nil || version.Metadata() != "" {
		return "", fault.New(fault.Usage, "%q is not a version", typed).WithHint("Write three numbers, as in 1.2.0 or 2.0.0-rc.1.")
	}
	return version.Original(), nil
}

// publishedAs gives the version that has these files already, or "" if they are to go out. Such files go out
// again only under a version that is asked for: to go back to them, or to promote a prerelease.
func (s standing) publishedAs(asked string) (version, warning string) {
	const again = "; to publish them again, name a new version with --version"
	isPrerelease := strings.Contains(s.same, "-")
	switch {
	case s.same == s.latest && s.same != "" && !isPrerelease:
		return s.same, ""
	case asked != "" && asked != s.same:
		return "", ""
	case s.same == "" && s.yanked != "":
		return s.yanked, "these are the files of " + s.yanked + ", which is yanked" + again
	case s.same != "" && s.current != "" && s.same != s.current && !isPrerelease:
		return s.same, "these are the files of " + s.same + ", but installs take " + s.current + again
	}
	return s.same, ""
}

// next is the version that was asked for, else the one in SKILL.md if that is new, else the one after the latest.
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
	return after(latest), nil
}

// after is the next patch. After a prerelease it is another one, since only its author may promote it.
func after(latest *semver.Version) string {
	if latest.Prerelease() == "" {
		return latest.IncPatch().String()
	}
	parts := strings.Split(latest.Prerelease(), ".")
	last := len(parts) - 1
	if count, err := strconv.ParseUint(parts[last], 10, 63); err == nil {
		parts[last] = strconv.FormatUint(count+1, 10)
	} else {
		parts = append(parts, "1")
	}
	return semver.New(latest.Major(), latest.Minor(), latest.Patch(), strings.Join(parts, "."), "").String()
}
