package review

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Line is one statement. Say is skillctl's own words, with a %s for each of Texts, which are untrusted.
type Line struct {
	Say   string
	Texts []string
}

func line(say string, texts ...string) Line { return Line{say, texts} }

func (l *Line) add(say string, texts ...string) {
	l.Say += say
	l.Texts = append(l.Texts, texts...)
}

// Write puts each text in its place, as quote gives it.
func (l Line) Write(quote func(string) string) string {
	var out strings.Builder
	for i, words := range strings.Split(l.Say, "%s") {
		if i > 0 {
			out.WriteString(quote(l.Texts[i-1]))
		}
		out.WriteString(words)
	}
	return out.String()
}

// Section is a titled part of a review.
type Section struct {
	Title string
	Lines []Line
}

// Sections is what a review says before its diffs, in the order in which it matters. None is empty.
func Sections(r workspace.Review) (sections []Section) {
	for _, section := range []Section{
		{"Policy loosened", loosened(r)}, {"Not fully reviewed", problems(r)}, {"Versions", versions(r)},
		{"Members", members(r)}, {"New abilities", newAbilities(r)}, {"Findings", findings(r)},
	} {
		if len(section.Lines) > 0 {
			sections = append(sections, section)
		}
	}
	return sections
}

func loosened(r workspace.Review) (lines []Line) {
	for _, sentence := range r.Loosened {
		lines = append(lines, line("%s", sentence))
	}
	return lines
}

func problems(r workspace.Review) (lines []Line) {
	for _, s := range r.Skills {
		if s.Problem != "" {
			lines = append(lines, line("%s: %s", s.Name, s.Problem))
		}
	}
	return lines
}

// isMembership is true for a skill that came or went with a collection.
func isMembership(s workspace.Revision) bool {
	return s.Action != workspace.ActionUpdate && s.Before.Collection+s.After.Collection != ""
}

func versions(r workspace.Review) (lines []Line) {
	for _, c := range r.Collections {
		lines = append(lines, versionLine(line("the collection %s", c.Name), c))
	}
	for _, s := range r.Skills {
		if isMembership(s) {
			continue
		}
		l := versionLine(line("%s", s.Name), s)
		if s.Action == workspace.ActionUpdate && s.Problem == "" {
			l.add(", " + english.Plural(len(s.Files), "file", "") + " changed")
		}
		switch {
		case s.Action == workspace.ActionRemove, s.Before.Signer == s.After.Signer:
		case s.After.Signer == "":
			l.add(", no longer signed by %s", s.Before.Signer)
		case s.Before.Signer == "":
			l.add(", signed by %s", s.After.Signer)
		default:
			l.add(", signed by %s, no longer by %s", s.After.Signer, s.Before.Signer)
		}
		if s.After.Patched {
			l.add(", with accepted edits")
		}
		lines = append(lines, l)
	}
	return lines
}

func versionLine(l Line, s workspace.Revision) Line {
	switch {
	case s.Action == workspace.ActionRemove:
		l.add(": removed")
	case s.Action == workspace.ActionInstall:
		l.add(": added, ")
		l.addOrigin(s.After)
	case s.Before.Source != s.After.Source:
		l.add(": was ")
		l.addOrigin(s.Before)
		l.add(", is now ")
		l.addOrigin(s.After)
	case s.Before.Resolved != s.After.Resolved:
		l.add(": %s → %s", versionOf(s.Before), versionOf(s.After))
	default:
		l.add(": ")
		l.addOrigin(s.After)
	}
	return l
}

func (l *Line) addOrigin(v workspace.Version) {
	switch {
	case v.Source == "":
		l.add("hand-written")
	case v.Resolved == "":
		l.add("from %s", v.Source)
	default:
		l.add("from %s at %s", v.Source, versionOf(v))
	}
}

// versionOf gives the commit beside a tag, since a tag can be moved.
func versionOf(v workspace.Version) string {
	const commitLength, shown = 40, 7
	resolved := cmp.Or(v.Resolved, "no version")
	if len(resolved) >= commitLength {
		resolved = strings.TrimPrefix(resolved, "sha256:")[:shown]
	}
	if v.Tag != "" {
		return v.Tag + " (" + resolved + ")"
	}
	return resolved
}

func members(r workspace.Review) (lines []Line) {
	for _, s := range r.Skills {
		if s.Before.Collection == s.After.Collection {
			continue
		}
		if s.Before.Collection != "" {
			lines = append(lines, line("%s loses %s", s.Before.Collection, s.Name))
		}
		if s.After.Collection != "" {
			l := line("%s gains %s, ", s.After.Collection, s.Name)
			l.addOrigin(s.After)
			lines = append(lines, l)
		}
	}
	return lines
}

func newAbilities(r workspace.Review) (lines []Line) {
	const mostNamed = 20
	for _, s := range r.Skills {
		for _, kind := range s.NewAbilities.Kinds() {
			named := kind.Items[:min(len(kind.Items), mostNamed)]
			l := line("%s, "+kind.Label+": ", s.Name)
			l.add("%s"+strings.Repeat(", %s", len(named)-1), named...)
			if len(kind.Items) > len(named) {
				l.add(fmt.Sprintf(" and %d more", len(kind.Items)-len(named)))
			}
			lines = append(lines, l)
		}
	}
	return lines
}

// findings has all errors first, so that warnings cannot crowd one out.
func findings(r workspace.Review) (lines []Line) {
	for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
		for _, s := range r.Skills {
			for _, found := range s.Findings {
				switch {
				case found.Severity != severity:
				case found.Accepted:
					lines = append(lines, line("error in %s, which the lockfile accepts: %s", s.Name, found.String()))
				default:
					lines = append(lines, line(string(severity)+" in %s: %s", s.Name, found.String()))
				}
			}
		}
	}
	return lines
}
