package audit

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// deriveFilter reads from an expression what every match of it must contain.
// The filter has no cues if no word is sure to be there.
func deriveFilter(expression string) (filter, error) {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return filter{}, err
	}
	tree = tree.Simplify()
	var derived filter
	if cues := wordReader.required(tree, false, anything); len(cues) > 0 {
		for _, cue := range cues[0] {
			if word, whole := strings.CutSuffix(cue, wordEdge); whole {
				derived.words = append(derived.words, word)
			} else {
				derived.starts = append(derived.starts, cue)
			}
		}
	}
	const maxNeeds, largestNeed = 3, 16
	for _, need := range textReader.required(tree, false, anything) {
		isImplied := slices.ContainsFunc(derived.needs, func(earlier []string) bool { return implies(earlier, need) })
		if len(derived.needs) < maxNeeds && len(need) <= largestNeed && !isImplied {
			derived.needs = append(derived.needs, need)
		}
	}
	// Small groups are the quickest to test, so they go first, and one is added if there is none.
	const small = 3
	if !slices.ContainsFunc(derived.needs, func(need []string) bool { return len(need) <= small }) {
		coarse := reader{longest: textReader.longest, most: small}.required(tree, false, anything)
		if at := slices.IndexFunc(coarse, func(need choice) bool { return len(need) <= small }); at >= 0 {
			derived.needs = append(derived.needs, coarse[at])
		}
	}
	slices.SortStableFunc(derived.needs, func(a, b []string) int { return cmp.Compare(len(a), len(b)) })
	return derived, nil
}

// A choice is a set of strings, of which a match has at least one.
type choice = []string

// anything is the choice that says nothing, since every text begins with "".
var anything = choice{""}

// wordEdge stands for the end of a word, and for any character that is not part of one.
const wordEdge = " "

// A reader finds the choices of an expression, as words for cues or as exact text for needs.
type reader struct {
	asWords bool
	// longest and most bound the length and the number of a choice's strings.
	longest, most int
}

var (
	wordReader = reader{asWords: true, longest: 24, most: 64}
	textReader = reader{longest: 20, most: 12}
)

// required lists the choices that every match makes, the rarest first. atWordStart tells
// that a letter here would start a word, and next is how the text after the match begins.
func (r reader) required(re *syntax.Regexp, atWordStart bool, next choice) []choice {
	var found []choice
	if own := r.beginnings(re, next); r.isUsable(own, atWordStart) {
		found = append(found, own)
	}
	switch re.Op {
	case syntax.OpCapture:
		found = r.required(re.Sub[0], atWordStart, next)
	case syntax.OpPlus:
		found = append(found, r.required(re.Sub[0], atWordStart, anything)...)
	case syntax.OpLiteral:
		for i := 1; i < len(re.Rune); i++ {
			rest := &syntax.Regexp{Op: syntax.OpLiteral, Rune: re.Rune[i:]}
			startsWord := !isWordRune(re.Rune[i-1])
			if own := r.beginnings(rest, next); startsWord && r.isUsable(own, true) {
				found = append(found, own)
			}
		}
	case syntax.OpConcat:
		for i, part := range re.Sub {
			after := r.beginnings(&syntax.Regexp{Op: syntax.OpConcat, Sub: re.Sub[i+1:]}, next)
			found = append(found, r.required(part, atWordStart, after)...)
			atWordStart = endsAtWordStart(part, atWordStart)
		}
	case syntax.OpAlternate:
		if joined := r.requiredOfBranches(re.Sub, atWordStart, next); joined != nil {
			found = append(found, joined)
		}
	}
	slices.SortStableFunc(found, func(a, b choice) int { return cmp.Compare(frequency(a), frequency(b)) })
	return found
}

// requiredOfBranches joins the rarest choice of each branch. It is nil if a branch has none.
func (r reader) requiredOfBranches(branches []*syntax.Regexp, atWordStart bool, next choice) choice {
	var joined choice
	for _, branch := range branches {
		choices := r.required(branch, atWordStart, next)
		if len(choices) == 0 {
			return nil
		}
		joined = append(joined, choices[0]...)
	}
	return withoutLonger(joined)
}

// isUsable holds cues to what the index can find: three bytes from a word's start.
func (r reader) isUsable(c choice, atWordStart bool) bool {
	if r.asWords {
		return atWordStart && !slices.ContainsFunc(c, func(s string) bool { return len(s) < 3 })
	}
	return frequency(c) < 0.1
}

// beginnings is how the text of a match, followed by next, can begin.
func (r reader) beginnings(re *syntax.Regexp, next choice) choice {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpCapture:
		return r.beginnings(re.Sub[0], next)
	case syntax.OpLiteral:
		for _, c := range slices.Backward(re.Rune) {
			next = r.prepend([]rune{c, c}, next)
		}
		return next
	case syntax.OpCharClass:
		return r.prepend(re.Rune, next)
	case syntax.OpConcat:
		for _, part := range slices.Backward(re.Sub) {
			next = r.beginnings(part, next)
		}
		return next
	case syntax.OpAlternate:
		var all choice
		for _, branch := range re.Sub {
			all = append(all, r.beginnings(branch, next)...)
		}
		return r.bounded(all)
	case syntax.OpQuest:
		return r.bounded(slices.Concat(next, r.beginnings(re.Sub[0], next)))
	case syntax.OpStar:
		return r.bounded(slices.Concat(next, r.beginnings(re.Sub[0], anything)))
	case syntax.OpPlus:
		return r.beginnings(re.Sub[0], anything)
	case syntax.OpWordBoundary, syntax.OpEndText:
		if r.asWords { // whatever word came before, it ends here
			return choice{wordEdge}
		}
		return next
	default:
		return anything
	}
}

// prepend puts each character of a class, given as pairs of first and last, before each string.
func (r reader) prepend(class []rune, next choice) choice {
	if r.asWords && !hasWordRune(class) && string(class) != mark+mark {
		return choice{wordEdge}
	}
	const mostInClass = 6
	var all choice
	for bounds := range slices.Chunk(class, 2) {
		for c := bounds[0]; c <= bounds[1]; c++ {
			// A statement is filtered before it has marks, and after it has lost its quotation marks.
			if c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\'' || len(all) >= mostInClass*len(next) {
				return anything
			}
			for _, rest := range next {
				if r.asWords && !isWordRune(c) {
					all = append(all, wordEdge)
				} else {
					all = append(all, string(unicode.ToLower(c))+rest)
				}
			}
		}
	}
	return r.bounded(all)
}

// bounded shortens the strings until they are few enough.
func (r reader) bounded(c choice) choice {
	for length := r.longest; ; length-- {
		for i, s := range c {
			c[i] = s[:min(len(s), length)]
		}
		c = withoutLonger(c)
		if len(c) <= r.most {
			return c
		}
	}
}

// withoutLonger drops each string that begins with another.
func withoutLonger(c choice) (kept choice) {
	for _, s := range slices.Sorted(slices.Values(c)) {
		if len(kept) == 0 || !strings.HasPrefix(s, kept[len(kept)-1]) {
			kept = append(kept, s)
		}
	}
	return kept
}

// endsAtWordStart reports whether a letter right after any match would start a word.
func endsAtWordStart(re *syntax.Regexp, before bool) bool {
	switch re.Op {
	case syntax.OpBeginText, syntax.OpWordBoundary:
		return true
	case syntax.OpEmptyMatch:
		return before
	case syntax.OpLiteral:
		return !isWordRune(re.Rune[len(re.Rune)-1])
	case syntax.OpCharClass:
		return !hasWordRune(re.Rune)
	case syntax.OpCapture:
		return endsAtWordStart(re.Sub[0], before)
	case syntax.OpPlus:
		return endsAtWordStart(re.Sub[0], false)
	case syntax.OpQuest, syntax.OpStar:
		return before && endsAtWordStart(re.Sub[0], true)
	case syntax.OpConcat:
		for _, part := range re.Sub {
			before = endsAtWordStart(part, before)
		}
		return before
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(branch *syntax.Regexp) bool { return !endsAtWordStart(branch, before) })
	default:
		return false
	}
}

func isWordRune(c rune) bool { return hasWordRune([]rune{c, c}) }

// hasWordRune reports whether a class has an ASCII letter or digit.
func hasWordRune(class []rune) bool {
	for bounds := range slices.Chunk(class, 2) {
		overlaps := func(first, last rune) bool { return bounds[0] <= last && bounds[1] >= first }
		if overlaps('0', '9') || overlaps('A', 'Z') || overlaps('a', 'z') {
			return true
		}
	}
	return false
}

// frequency guesses the share of places in a text at which one of the strings stands.
func frequency(c choice) (sum float64) {
	for _, s := range c {
		share := 1.0
		for _, b := range []byte(s) {
			switch {
			case b == ' ':
				share *= 0.5
			case isLetter(b):
				share *= 0.2
			default:
				share *= 0.02
			}
		}
		// Words are commoner than their letters suggest.
		sum += max(share, 1e-6)
	}
	return sum
}

// implies reports whether a text with one of a's strings always has one of b's.
func implies(a, b choice) bool {
	return !slices.ContainsFunc(a, func(s string) bool {
		return !slices.ContainsFunc(b, func(part string) bool { return strings.Contains(s, part) })
	})
}
