package address

import (
	"cmp"
	"strings"

	"github.com/skillctl/skillctl/internal/format/names"
)

// Identity is the same for every address of one skill, whatever its version. It is
// empty for an address that is not valid or is on this machine.
func Identity(typed, name string) string {
	a, err := Parser{}.Parse(typed)
	if _, local := a.LocalPath(); err != nil || local {
		return ""
	}
	if a.Kind == ClawHub {
		return "clawhub:" + a.Location
	}
	if repo, ok := a.GitHubRepo(); ok {
		a.Location = strings.ToLower(repo)
	}
	return a.Location + " " + nameKey(cmp.Or(a.Name, name))
}

// SameName reports whether two spellings name the same skill.
func SameName(a, b string) bool {
	return names.Folder(a) == names.Folder(b) || isASCII(a+b) && Slug(a) == Slug(b)
}

// NameSet holds names, and compares them as SameName does.
type NameSet map[string]bool

// Add puts a name in the set.
func (s NameSet) Add(name string) {
	s["folder "+names.Folder(name)] = true
	if isASCII(name) {
		s["slug "+Slug(name)] = true
	}
}

// Has reports whether the set holds any spelling of a name.
func (s NameSet) Has(name string) bool {
	return s["folder "+names.Folder(name)] || isASCII(name) && s["slug "+Slug(name)]
}

// IsSlugOf reports whether skills.sh would spell a skill's name as typed.
func IsSlugOf(typed, name string) bool {
	return isASCII(typed) && Slug(typed) != "" && Slug(typed) == Slug(name)
}

// nameKey is one spelling for a skill's name, its folder and its slug on the hubs.
func nameKey(name string) string {
	if isASCII(name) {
		return strings.ReplaceAll(Slug(name), "-", "")
	}
	return names.Folder(name)
}

// A slug drops every other letter, so it would make different names equal.
func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f })
}

// Flatten spells a path as SkillsMP does: .claude/skills/a_b is claude-skills-a-b.
func Flatten(path string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return !isSlugRune(r) }), "-")
}

// Slug spells a skill's name as skills.sh does: "React: Best_Practices" is react-best-practices.
func Slug(name string) string {
	return Flatten(strings.Map(func(r rune) rune {
		if isSlugRune(r) || strings.ContainsRune("-_ \t\n", r) {
			return r
		}
		return -1
	}, strings.ToLower(name)))
}

func isSlugRune(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }
