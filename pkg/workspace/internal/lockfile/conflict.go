package lockfile

import (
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

// Settle joins the two sides. choose is asked about each skill that both sides have
// changed, in order of name; it returns one of the two.
func (c *Conflict) Settle(choose func(name string, ours, theirs *Entry) (*Entry, error)) ([]byte, error) {
	settled := &Lockfile{Skills: maps.Clone(c.Theirs.Skills), top: maps.Clone(c.Theirs.top)}
	maps.Copy(settled.top, c.Ours.top)
	for _, name := range slices.Sorted(maps.Keys(c.Ours.Skills)) {
		ours, theirs := c.Ours.Skills[name], c.Theirs.Skills[name]
		switch {
		case theirs == nil, theirs.Equal(ours), c.Base != nil && theirs.Equal(c.Base.Skills[name]):
			settled.Skills[name] = ours
		case c.Base != nil && ours.Equal(c.Base.Skills[name]):
		default:
			chosen, err := choose(name, ours, theirs)
			if err != nil {
				return nil, err
			}
			settled.Skills[name] = chosen
		}
	}
	return settled.Edit(nil)
}
