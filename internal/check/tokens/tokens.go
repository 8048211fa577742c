// Package tokens estimates how much of a model's context a text takes, without
// the megabytes of a tokenizer's vocabulary.
package tokens

import (
	"math"
	"unicode"
	"unicode/utf8"
)

// The pieces that a tokenizer sees in a text.
const (
	word         = iota // a run of Latin letters; a capital after a small letter starts another
	longLetter          // each letter of a word past its sixth
	innerCapital        // each capital that follows another
	number              // up to three digits
	marks               // a run of punctuation
	laterMark           // each different mark after a run's first
	lineBreaks          // a run of line breaks
	indent              // a run of two or more spaces
	ideograph           // a Chinese, Japanese or Korean character
	otherLetter
	symbol
	pieces
)

// weights are tokens for each piece: a least-squares fit to the o200k_base tokenizer.
// The corpus has too few other letters to fit, so their weight is a guess.
var weights = [pieces]float64{
	word: 0.99, longLetter: 0.05, innerCapital: 0.2, number: 1.45, marks: 0.86, laterMark: 0.25,
	lineBreaks: 0.78, indent: 0.25, ideograph: 0.65, otherLetter: 0.35, symbol: 1.6,
}

// Estimate is the likely number of tokens in text.
func Estimate(text string) int {
	sum := 0.0
	for piece, n := range count(text) {
		sum += weights[piece] * float64(n)
	}
	return int(math.Ceil(sum))
}

func count(text string) (counts [pieces]int) {
	var previous rune
	run := 0
	for _, r := range text {
		kind := kindOf(r)
		run++
		if kind != kindOf(previous) || isCapital(r) && !isCapital(previous) {
			run = 1
		}
		switch {
		case kind == word && run > 1:
			if isCapital(r) {
				counts[innerCapital]++
			}
			if run > 6 {
				counts[longLetter]++
			}
		case kind == marks && run > 1:
			if r != previous {
				counts[laterMark]++
			}
		case kind == number && run%3 != 1, kind == lineBreaks && run > 1, kind == indent && run != 2, kind == symbol && r == previous:
		default:
			counts[kind]++
		}
		previous = r
	}
	return counts
}

func isCapital(r rune) bool { return r >= 'A' && r <= 'Z' }

func kindOf(r rune) int {
	switch {
	case r >= 'a' && r <= 'z', isCapital(r):
		return word
	case r >= '0' && r <= '9':
		return number
	case r == ' ', r == '\t':
		return indent
	case r < ' ':
		return lineBreaks
	case r < utf8.RuneSelf:
		return marks
	case !unicode.IsLetter(r) && !unicode.IsMark(r):
		return symbol
	case r >= 0x2e80:
		return ideograph
	}
	return otherLetter
}
