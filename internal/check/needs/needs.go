// Package needs decides which of its siblings a skill needs, and which it only mentions.
//
// A skill needs a sibling that it declares, calls required, or uses a file of. A need is
// installed with the skill and then takes room in every prompt, so what is in doubt is a mention.
package needs

import (
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Sibling is another skill of the same source.
type Sibling struct {
	Name string
	// Has reports whether a path is in the sibling's folder.
	Has func(path string) bool
}

// Siblings finds a skill by its name or its folder's, in lower case.
type Siblings func(name string) (Sibling, bool)

// Found is what a skill says of others. Each list is sorted, and no name is in two of them.
type Found struct {
	Needs, Mentions []string
	// Missing are needed, are certainly skills, and are not among the siblings.
	Missing []string
	// Strays are folders beside the skill whose files it uses, and that are no siblings.
	// Each is a missing skill, or a folder that the source's skills share.
	Strays []string
}

// tie is how firmly a skill is tied to a name. The firmest one counts.
type tie int

const (
	mentioned tie = iota + 1
	stray
	missing
	needed
)

// finder gathers the ties of one skill.
type finder struct {
	own      []string
	siblings Siblings
	ties     map[string]tie
}

// Skill is a skill that is ready to be searched.
type Skill struct {
	parsed *skill.Skill
	files  skill.Files
	text   string
}

// Read takes a SKILL.md that cannot be read as empty, since those who install or check the skill report that.
func Read(parsed *skill.Skill, files skill.Files) Skill {
	main, _ := files.Find(skill.FileName)
	data, _ := main.Bytes()
	text, _ := textfile.Decode(skill.FileName, data)
	return Skill{parsed, files, text}
}

// Find looks at the skill's front matter, its SKILL.md and its scripts. own are its name and its folder's.
func (s Skill) Find(siblings Siblings, own ...string) Found {
	f := &finder{own: own, siblings: siblings, ties: map[string]tie{}}
	f.readDeclarations(s.parsed)
	f.readProse(s.text)
	f.readScripts(s.files)

	var found Found
	lists := map[tie]*[]string{mentioned: &found.Mentions, stray: &found.Strays, missing: &found.Missing, needed: &found.Needs}
	for _, name := range slices.Sorted(maps.Keys(f.ties)) {
		list := lists[f.ties[name]]
		*list = append(*list, name)
	}
	return found
}

func (f *finder) isOwn(name string) bool {
	return slices.ContainsFunc(f.own, func(own string) bool { return strings.EqualFold(own, name) })
}

func (f *finder) sibling(name string) (Sibling, bool) {
	if f.isOwn(name) {
		return Sibling{}, false
	}
	return f.siblings(strings.ToLower(name))
}

func (f *finder) record(name string, t tie) {
	if !f.isOwn(name) {
		f.ties[name] = max(f.ties[name], t)
	}
}

// HasSign reports whether the skill may need one that is not in the folder beside its own. It is
// quick, and spares the search of a large source for the many skills that show no such sign.
func (s Skill) HasSign() bool {
	isDeclared := false
	f := &finder{ties: map[string]tie{}, siblings: func(string) (Sibling, bool) {
		isDeclared = true
		return Sibling{}, false
	}}
	f.readDeclarations(s.parsed)
	return isDeclared || slices.ContainsFunc([]string{"REQUIRED", "PREREQUISITE", "../../"}, func(sign string) bool { return strings.Contains(s.text, sign) })
}
