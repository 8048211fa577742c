package site

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/wellknown"
	"github.com/skillctl/skillctl/internal/web"
)

// current is the download that the entry itself names, which is all that other tools see.
func (e *indexEntry) current() wellknown.Version {
	current := wellknown.Version{Type: e.Type, URL: e.URL, Digest: e.Digest}
	for _, v := range e.versions {
		if v.URL == e.URL && v.Digest == e.Digest {
			current.Number = v.Number
		}
	}
	return current
}

func (e *indexEntry) numbers() []string {
	var numbers []string
	for _, number := range e.versions.Numbers() {
		numbers = append(numbers, number.Original())
	}
	return numbers
}

// choose finds the locked version if there is one, and else the highest that wanted allows.
func (e *indexEntry) choose(label, wanted, locked string) (wellknown.Version, error) {
	switch {
	case locked != "" && e.versions.Index(locked) < 0:
		return wellknown.Version{}, fault.New(fault.NotFound, "%s no longer lists the locked version, %s", label, locked).
			WithHint("Ask the site's owner to put it back, or take what is there with `skillctl update %s`.", e.Name)
	case locked != "":
		return e.versions[e.versions.Index(locked)], nil
	case wanted == "" || wanted == "latest":
		return e.current(), nil
	case len(e.numbers()) == 0:
		return wellknown.Version{}, fault.New(fault.Usage, "%s has no versions", label).WithHint("Leave the version out.")
	}
	if allowed, err := semver.NewConstraint(wanted); err == nil {
		for _, number := range e.versions.Numbers() {
			if allowed.Check(number) {
				return e.versions[e.versions.Index(number.Original())], nil
			}
		}
	}
	problem := "has no version " + wanted
	if e.versions.Index(strings.TrimLeft(wanted, "=v")) >= 0 {
		problem = "has yanked version " + wanted
	}
	return wellknown.Version{}, fault.New(fault.NotFound, "%s %s; it has %s", label, problem, web.Excerpt(strings.Join(e.numbers(), ", "))).
		WithHint("Name one of those, a range such as ^1.2, or none for the latest.")
}

// newerThan gives the current version, if that is above the given one.
func (e *indexEntry) newerThan(number string) string {
	current, currentErr := semver.StrictNewVersion(e.current().Number)
	given, givenErr := semver.StrictNewVersion(number)
	if currentErr != nil || givenErr != nil || !current.GreaterThan(given) {
		return ""
	}
	return current.Original()
}

// usable leaves out the versions that could not be downloaded, checked or written to a lockfile.
func usable(versions wellknown.Versions) wellknown.Versions {
	return slices.DeleteFunc(versions, func(v wellknown.Version) bool {
		_, err := semver.StrictNewVersion(v.Number)
		return !isCheckable(v) || v.Number != "" && err != nil
	})
}

func isCheckable(v wellknown.Version) bool {
	return (v.Type == "skill-md" || v.Type == "archive") && v.URL != "" && strings.HasPrefix(v.Digest, "sha256:")
}
