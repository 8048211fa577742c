package suggest

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/format/aliases"
	"github.com/skillctl/skillctl/internal/project"
)

// technology is something that a project seems to use. It is only a guess from a
// dependency's name, until a skill turns out to be about it.
type technology struct {
	name      string
	spellings []string
	// evidence is the dependency that speaks most for it, and strength how much.
	evidence project.Dependency
	strength float64
	// isNamedOutright is false for what is only the start or the vendor of packages' names.
	isNamedOutright bool
	// packages are all that have it in their names, and say whether they are needed to run. A framework brings many.
	packages map[string]bool
	// named counts the skills that are named for it.
	named int
	// covered is set once a skill for it is installed or offered.
	covered bool
}

// How much a dependency's role speaks for a technology.
const (
	runtimeStrength  = 1.0
	languageStrength = 0.9
	devStrength      = 0.65
	toolStrength     = 0.55
	// partStrength scales a name that is only the start or the vendor of a package's.
	partStrength = 0.7
)

// weight says how major the technology is for the project, and in the world of skills.
func (t *technology) weight() float64 {
	libraries := 0
	for _, isRuntime := range t.packages {
		if isRuntime {
			libraries++
		}
	}
	return t.strength * (1 + math.Log2(float64(max(libraries, 1)))/4) * (1 + math.Log2(float64(1+t.named))/8)
}

// isCertain is true for what a manifest implies, where no name had to be guessed.
func (t *technology) isCertain() bool {
	return t.evidence.Ecosystem == project.Language || t.evidence.Ecosystem == project.Tool
}

// query finds the technology under each of its spellings.
func (t *technology) query() string {
	return strings.Join(append([]string{t.name}, t.spellings...), " ")
}

// because is the reason to give for a skill about it.
func (t *technology) because() string {
	d := t.evidence
	switch {
	case t.isCertain():
		return d.Name + ", from " + d.File
	case d.Ecosystem == project.Image:
		return "the image " + d.Name + ", in " + d.File
	}
	return d.Name + ", in " + d.File
}

// stack is a project's technologies.
type stack struct {
	all        []*technology
	bySpelling map[string]*technology
}

func stackOf(dependencies []project.Dependency) *stack {
	s := &stack{bySpelling: map[string]*technology{}}
	hasTypeScript := slices.ContainsFunc(dependencies, func(d project.Dependency) bool { return d.Name == "TypeScript" })
	for _, d := range dependencies {
		if d.Name != "JavaScript" || !hasTypeScript {
			whole, _ := namesIn(d)
			s.add(whole, d, true)
		}
	}
	for _, d := range dependencies {
		whole, parts := namesIn(d)
		for _, part := range parts {
			// @clerk/nextjs joins Clerk to something else that the project has, and so stands for Clerk.
			rest, startsIt := strings.CutPrefix(strings.Join(whole, ""), strings.Join(part, ""))
			s.add(part, d, startsIt && s.bySpelling[rest] != nil && s.bySpelling[rest].isNamedOutright)
		}
	}
	// One package that starts with pdf, or is from @shopify, does not make the project about that.
	isStray := func(t *technology) bool { return !t.isNamedOutright && len(t.packages) < 2 }
	s.all = slices.DeleteFunc(s.all, isStray)
	maps.DeleteFunc(s.bySpelling, func(_ string, t *technology) bool { return isStray(t) })
	return s
}

func strengthOf(d project.Dependency) float64 {
	switch {
	case d.Ecosystem == project.Language:
		return languageStrength
	case d.Ecosystem == project.Tool, d.Ecosystem == project.Action:
		return toolStrength
	case d.Dev:
		return devStrength
	}
	return runtimeStrength
}

func (s *stack) add(words []string, d project.Dependency, outright bool) {
	name := strings.Join(words, " ")
	spellings := spellingsOf(name, d.Ecosystem)
	if len(spellings) == 0 || !slices.ContainsFunc(words, func(word string) bool { return !isRoleWord(word) }) {
		return
	}
	t := s.bySpelling[spellings[0]]
	if t == nil {
		t = &technology{name: name, packages: map[string]bool{}}
		s.all = append(s.all, t)
	}
	for _, spelling := range spellings {
		if s.bySpelling[spelling] == nil {
			s.bySpelling[spelling] = t
			t.spellings = append(t.spellings, spelling)
		}
	}
	strength := strengthOf(d)
	if !outright {
		strength *= partStrength
	}
	switch {
	case t.evidence.Ecosystem == project.Language: // nothing speaks more plainly
	case d.Ecosystem == project.Language, strength > t.strength && (outright || !t.isNamedOutright):
		t.evidence = d
	}
	t.strength = max(t.strength, strength)
	t.isNamedOutright = t.isNamedOutright || outright
	t.packages[d.Name] = t.packages[d.Name] || !d.Dev
}

// spellingsOf adds what JavaScript's packages put on and take off: next is Next.js, and tailwindcss is Tailwind.
func spellingsOf(name string, ecosystem project.Ecosystem) []string {
	spellings := aliases.Spellings(name)
	if len(spellings) == 0 || ecosystem != project.NPM && ecosystem != project.Image {
		return spellings
	}
	const shortestStem = 4
	for _, suffix := range []string{"js", "css"} {
		if stem, ok := strings.CutSuffix(spellings[0], suffix); ok && len(stem) >= shortestStem {
			return append(spellings, stem)
		}
	}
	return append(spellings, spellings[0]+"js")
}

// coverPackage keeps the catalogs from being asked about what a package's own skills explain.
func (s *stack) coverPackage(d project.Dependency) {
	if whole, _ := namesIn(d); s.bySpelling[strings.Join(whole, "")] != nil {
		s.bySpelling[strings.Join(whole, "")].covered = true
	}
}

// longestName is the most words that a technology's name has.
const longestName = 3

// split reads a skill's name as the project's technologies, longest first, and the words that are left.
func (s *stack) split(name string) (about []*technology, rest []string) {
	for words := aliases.Words(name); len(words) > 0; {
		length := min(len(words), longestName)
		for length > 0 && s.bySpelling[strings.Join(words[:length], "")] == nil {
			length--
		}
		if length == 0 {
			rest = append(rest, words[0])
			length = 1
		} else {
			about = append(about, s.bySpelling[strings.Join(words[:length], "")])
		}
		words = words[length:]
	}
	return about, rest
}

// byWeight has the major technologies first.
func (s *stack) byWeight() []*technology {
	return slices.SortedStableFunc(slices.Values(s.all), func(a, b *technology) int { return cmp.Compare(b.weight(), a.weight()) })
}
