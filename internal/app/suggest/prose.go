package suggest

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// roleWords say of a skill only that it is a general guide to its subject.
var roleWords = []string{
	"best", "practices", "practice", "patterns", "pattern", "guide", "guidelines", "style", "conventions", "idioms",
	"expert", "pro", "specialist", "developer", "engineer", "architect", "development", "dev", "skill", "skills",
	"overview", "basics", "fundamentals", "essentials", "core", "modern", "advanced", "using", "with", "and", "for",
}

func isRoleWord(word string) bool { return slices.Contains(roleWords, word) }

// prose is how some descriptions write their words. A product's name has a capital in the
// middle of a sentence, which tells React and Express from debug and motion with no list of either.
type prose struct{ words map[string]wordUse }

// wordUse counts the descriptions that have a word as a name, and in lower case.
type wordUse struct{ asName, plain int }

func proseOf(descriptions ...string) prose {
	p := prose{words: map[string]wordUse{}}
	for _, description := range descriptions {
		own := map[string]wordUse{}
		for word, startsSentence := range wordsOf(description) {
			key := strings.ToLower(word)
			use := own[key]
			switch {
			case word == key:
				use.plain = 1
			case !startsSentence || word[1:] != key[1:]:
				use.asName = 1
			}
			own[key] = use
		}
		for key, use := range own {
			sum := p.words[key]
			p.words[key] = wordUse{sum.asName + use.asName, sum.plain + use.plain}
		}
	}
	return p
}

// wordsOf yields each word, with Next.js as Nextjs, and whether it starts a sentence.
func wordsOf(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		startsSentence := true
		for chunk := range strings.FieldsSeq(strings.ReplaceAll(text, ".js", "js")) {
			for word := range strings.FieldsFuncSeq(chunk, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
				if !yield(word, startsSentence) {
					return
				}
				startsSentence = false
			}
			startsSentence = startsSentence || strings.ContainsAny(chunk[len(chunk)-1:], ".!?:")
		}
	}
}

// useOf sums the uses of a technology's spellings.
func (p prose) useOf(t *technology) (sum wordUse) {
	for _, spelling := range t.spellings {
		use := p.words[spelling]
		sum = wordUse{sum.asName + use.asName, sum.plain + use.plain}
	}
	return sum
}

// isName reports whether a word is mostly written as one.
func (u wordUse) isName() bool { return u.asName > u.plain }

// mentions reports whether text has the technology, in one word or in several.
func mentions(text string, t *technology) bool {
	own := &stack{bySpelling: map[string]*technology{}}
	for _, spelling := range t.spellings {
		own.bySpelling[spelling] = t
	}
	var words []string
	for word := range wordsOf(text) {
		words = append(words, word)
	}
	about, _ := own.split(strings.Join(words, " "))
	return len(about) > 0
}
