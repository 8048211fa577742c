package suggest

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/format/aliases"
)

const (
	// Each word of a name that narrows the subject scales the fit by narrowing. Below leastFit, nothing is offered.
	narrowing, leastFit = 0.6, 0.5
	// makerBonus favours a skill whose owner is the technology's maker, or puts its name to the skill.
	makerBonus = 1.3
	// A word that so many descriptions have in lower case may be plain English.
	everydayUses = 3
	// A name that is shorter, such as AI or UI, is mostly a field and no product.
	shortestProduct = 3
)

// fit says how well a skill serves someone who uses the technology, from 0 for not at all.
// The skill must be named for it, and for nothing that the project lacks.
func (s *suggester) fit(result library.SearchResult, t *technology) float64 {
	name, isSigned := s.withoutSignature(result)
	about, rest := s.stack.split(name)
	if result.Plugin || !slices.Contains(about, t) { // a plugin's skills are results of their own
		return 0
	}
	own := proseOf(result.Description)
	fit := 1.0
	byMaker := isSigned || library.NamesOwner(t.name, result.Owner)
	for _, word := range rest {
		switch {
		case isRoleWord(word):
		case s.namesSomethingElse(word, result.Description, own):
			return 0
		default:
			fit *= narrowing
		}
	}
	for _, other := range about {
		if other != t && !s.isMeant(result, other, own, true) { // it is only a word here
			fit *= narrowing
		}
	}
	if fit < leastFit || !s.isMeant(result, t, own, fit == 1) {
		return 0
	}
	if byMaker {
		fit *= makerBonus
	}
	return fit * (1 + math.Log10(float64(1+result.Installs))/20)
}

// withoutSignature drops the owner's name from the start of a skill's, where it only says who wrote it.
// It stays where it is the subject: where the description has it, other than after "from" or "by".
func (s *suggester) withoutSignature(result library.SearchResult) (name string, isSigned bool) {
	words := aliases.Words(result.Name)
	if len(words) < 2 || !library.NamesOwner(words[0], result.Owner) {
		return result.Name, false
	}
	previous := ""
	for word := range wordsOf(result.Description) {
		if strings.EqualFold(word, words[0]) && previous != "from" && previous != "by" {
			return result.Name, false
		}
		previous = strings.ToLower(word)
	}
	name = strings.Join(words[1:], " ")
	if about, _ := s.stack.split(name); len(about) == 0 {
		return result.Name, false
	}
	return name, true
}

// namesSomethingElse reports whether a word of a skill's name is a product or a version.
func (s *suggester) namesSomethingElse(word, description string, own prose) bool {
	if strings.ContainsAny(word, "0123456789") {
		return true
	}
	if use := own.words[word]; use.asName+use.plain > 0 {
		return use.asName > 0
	}
	if use, known := s.prose.words[word]; known {
		return use.isName()
	}
	// No description has it as one word, as with springboot for Spring Boot.
	return strings.Contains(strings.Join(aliases.Words(description), ""), word)
}

// isMeant reports whether the skill means the technology by that word, and not the word's everyday sense.
// A rare word in lower case, such as pytest, is taken at face value only if it is all of the skill's subject.
func (s *suggester) isMeant(result library.SearchResult, t *technology, own prose, isWholeSubject bool) bool {
	everywhere := s.prose.useOf(t)
	switch {
	case !t.isCertain() && len(t.name) < shortestProduct:
		return false
	case result.Description != "" && !mentions(result.Description, t):
		return false
	case strings.Contains(t.name, " "), own.useOf(t).asName > 0 && (t.isCertain() || everywhere.isName() || everywhere.plain < everydayUses):
		return true
	case everywhere.isName() && own.useOf(t).plain == 0, isWholeSubject && everywhere.plain < everydayUses:
		return true
	}
	parsed := s.library.Load(result)
	return parsed != nil && usesAsPackage(parsed.Body, t.name)
}

// usesAsPackage looks for code that imports or installs the package.
func usesAsPackage(body, name string) bool {
	name = regexp.QuoteMeta(name)
	return regexp.MustCompile(`(?m)^import ` + name + `\b|^from ` + name + `\b.* import |(from |require\()['"]` + name + `['"/]|` +
		`(install|add|npx) (-\S+ )*` + name + `$|^` + name + ` (install|run) `).MatchString(body)
}
