package policy

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/internal/format/address"
)

// Local is the pattern for hand-written skills, edits, and sources on this machine.
const Local = "local"

// Pattern is one item of allow, deny or signers.
type Pattern struct {
	text string
	// One of these is set, or none for Local.
	digest, commit string
	place          address.Place
	// version narrows a place to a version, a range, a ref or a commit.
	version string
}

var (
	digestForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^h1:[A-Za-z0-9+/]{43}=$`) })
	commitForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-fA-F]{7,40}$`) })
)

func (p Pattern) String() string { return p.text }

// MarshalText keeps the spelling.
func (p Pattern) MarshalText() ([]byte, error) { return []byte(p.text), nil }

// UnmarshalText refuses what could match nothing, since such a line in deny would block nothing.
func (p *Pattern) UnmarshalText(data []byte) (err error) {
	text := strings.TrimSpace(string(data))
	*p = Pattern{text: text}
	switch {
	case strings.EqualFold(text, Local):
		p.text = Local
	case digestForm().MatchString(text):
		p.digest = text
	case strings.HasPrefix(text, "h1:"):
		return fmt.Errorf("%q is not a whole digest", text)
	case commitForm().MatchString(text):
		p.commit = strings.ToLower(text)
	default:
		p.place, p.version, err = address.ParsePlace(text)
	}
	return err
}

// namesSource is false for a pattern that names a version, a commit or a digest.
func (p Pattern) namesSource() bool { return p.digest+p.commit+p.version == "" }

// Origin is one place that a skill's files came from.
type Origin struct {
	// Source is a stored address, or "" for files that a person wrote.
	Source string
	// Resolved is its commit or version, and Tags are the git tags known to name that.
	Resolved string
	Tags     []string
	// Name is the skill's name there, which tells it from others where Source names no folder.
	Name string
	// Role says what the origin is to the skill, in words that follow its name.
	Role string
}

func (o Origin) isLocal() bool {
	_, isLocal := address.Stored(o.Source).LocalPath()
	return o.Source == "" || isLocal
}

func (o Origin) String() string {
	version := cmp.Or(append(slices.Clone(o.Tags), o.Resolved)...)
	if commit, _, _ := strings.Cut(version, "+"); len(commit) == 40 {
		version = commit // a marketplace's is followed by those of its plugins
	}
	switch {
	case o.Source == "":
		return o.Role
	case version == "" || strings.HasSuffix(o.Source, version):
		return o.Role + " " + o.Source
	case len(version) == 40:
		version = version[:7]
	}
	return o.Role + " " + o.Source + " at " + version
}

// covers reports whether the origin is surely within the pattern, at whatever version.
func (p Pattern) covers(o Origin) bool {
	if p.text == Local {
		return o.isLocal()
	}
	return o.Source != "" && p.place.Holds(address.Stored(o.Source).Place())
}

// mayCover is covers, and also true where the origin's spelling leaves it open.
func (p Pattern) mayCover(o Origin) bool {
	return p.covers(o) || o.Source != "" && p.place.MayHold(address.Stored(o.Source), o.Name)
}

// denies reports whether the pattern names the origin, or its version.
func (p Pattern) denies(o Origin) bool {
	if p.commit != "" {
		return isCommitOf(p.commit, o)
	}
	return p.mayCover(o) && (p.version == "" || p.namesVersionOf(o))
}

func isCommitOf(prefix string, o Origin) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(o.Resolved), "+"), func(commit string) bool {
		return len(commit) == 40 && strings.HasPrefix(commit, strings.ToLower(prefix))
	})
}

func (p Pattern) namesVersionOf(o Origin) bool {
	if commitForm().MatchString(p.version) && isCommitOf(p.version, o) {
		return true
	}
	wanted, isRange := p.versionRange()
	ref, _ := url.PathUnescape(address.Stored(o.Source).Version) // a bad escape is no version
	return slices.ContainsFunc(append([]string{o.Resolved, ref}, o.Tags...), func(version string) bool {
		version = path.Base(version) // refs/tags/v1.2.0
		if i := strings.LastIndex(version, "-v"); i >= 0 && !strings.EqualFold(version, p.version) {
			version = version[i+1:] // NAME-v1.2.0
		}
		if strings.EqualFold(version, path.Base(p.version)) {
			return true
		}
		number, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
		return isRange && err == nil && wanted.Check(number)
	})
}

func (p Pattern) versionRange() (*semver.Constraints, bool) {
	wanted, err := semver.NewConstraint(p.version)
	if err != nil {
		return nil, false
	}
	wanted.IncludePrerelease = true
	return wanted, true
}
