package lockfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/textfile"
)

// Conflict is a lockfile in which git left a merge unfinished, read as the files that it stands for.
type Conflict struct {
	Ours, Theirs *Lockfile
	// Base is nil unless git wrote the common ancestor too, as its diff3 style does.
	Base *Lockfile
}

// ParseConflict is nil for a file with no conflict markers, or whose sides are not both lockfiles.
func ParseConflict(path string, data []byte) *Conflict {
	text, err := textfile.DecodeExact(path, data)
	if err != nil || textfile.CheckConflicts(path, text) == nil {
		return nil
	}
	sides, ok := splitSides(text)
	if !ok {
		return nil
	}
	c := &Conflict{Ours: parseSide(path, sides[ours]), Theirs: parseSide(path, sides[theirs])}
	if c.Ours == nil || c.Theirs == nil {
		return nil
	}
	if strings.Contains(text, "\n|||||||") {
		c.Base = parseSide(path, sides[base])
	}
	return c
}

func parseSide(path, text string) *Lockfile {
	side, _ := Parse(path, []byte(text)) // nil says enough
	return side
}

// section is the part of a conflict that a line stands in.
type section int

const (
	ours section = iota
	base
	theirs
	outside
)

func splitSides(text string) (sides [outside]string, ok bool) {
	var lines [outside]strings.Builder
	at := outside
	for line := range strings.Lines(text) {
		switch {
		case at == outside && strings.HasPrefix(line, "<<<<<<<"):
			at = ours
		case at == ours && strings.HasPrefix(line, "|||||||"):
			at = base
		case at < theirs && strings.HasPrefix(line, "======="):
			at = theirs
		case at == theirs && strings.HasPrefix(line, ">>>>>>>"):
			at = outside
		case at == outside:
			for side := range lines {
				lines[side].WriteString(line)
			}
		default:
			lines[at].WriteString(line)
		}
	}
	for side := range lines {
		sides[side] = lines[side].String()
	}
	return sides, at == outside
}

// Settle joins the two sides. The two functions are asked, in order of name, about each
// collection and each other skill that both sides have changed; they say whether to take ours.
func (c *Conflict) Settle(chooseCollection func(name string, ours, theirs *Collection) (bool, error), chooseSkill func(name string, ours, theirs *Entry) (bool, error)) ([]byte, error) {
	settled := &Lockfile{Skills: maps.Clone(c.Theirs.Skills), Collections: maps.Clone(c.Theirs.Collections), top: maps.Clone(c.Theirs.top), home: c.Ours.home}
	maps.Copy(settled.top, c.Ours.top)
	base := cmp.Or(c.Base, &Lockfile{})
	// A collection's members never mix versions, so they all come from the side that it does.
	winners := map[string]*Lockfile{}
	for _, name := range slices.Sorted(maps.Keys(c.Ours.Collections)) {
		ours, theirs := c.Ours.Collections[name], c.Theirs.Collections[name]
		if theirs == nil || theirs.SameVersion(ours) {
			settled.Collections[name] = joinLeftOut(ours, theirs)
			continue
		}
		takeOurs := theirs.SameVersion(base.Collections[name])
		if !takeOurs && !ours.SameVersion(base.Collections[name]) {
			var err error
			if takeOurs, err = chooseCollection(name, ours, theirs); err != nil {
				return nil, err
			}
		}
		winners[name] = c.Theirs
		if takeOurs {
			winners[name] = c.Ours
		}
		settled.Collections[name] = winners[name].Collections[name]
	}
	maps.DeleteFunc(settled.Skills, func(_ string, theirs *Entry) bool { return winners[theirs.Collection] == c.Ours })
	for _, name := range slices.Sorted(maps.Keys(c.Ours.Skills)) {
		ours, theirs := c.Ours.Skills[name], settled.Skills[name]
		switch {
		case winners[ours.Collection] == c.Theirs:
		case theirs == nil, theirs.Equal(ours), theirs.Equal(base.Skills[name]):
			settled.Skills[name] = ours
		case ours.Equal(base.Skills[name]):
		case ours.Collection != "" && ours.Collection == theirs.Collection && ours.Resolved != theirs.Resolved:
			// The collection's version is settled, and sync brings a member that is not at it.
		default:
			takeOurs, err := chooseSkill(name, ours, theirs)
			if err != nil {
				return nil, err
			}
			if takeOurs {
				settled.Skills[name] = ours
			}
		}
	}
	return settled.Edit(nil, nil)
}

// joinLeftOut is ours, which also leaves out what theirs does. theirs may be nil.
func joinLeftOut(ours, theirs *Collection) *Collection {
	if theirs == nil {
		return ours
	}
	for name, entry := range theirs.LeftOut {
		ours = ours.LeavingOut(name, entry)
	}
	return ours
}
