package audit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func isTag(r rune) bool { return r >= 0xe0000 && r <= 0xe007f }

// reorders reports whether r overrides, embeds or isolates a direction of writing.
func reorders(r rune) bool { return r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069 }

func invisible(r rune) bool {
	return r >= 0xad && (r < 0x3400 || r > 0xa000) &&
		unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// lookalikes are Cyrillic and Greek letters that pass for the Latin ones below them.
const (
	lookalikes = "аеорсухіјѕοιαν"
	latin      = "aeopcyxijsoiav"
)

// fold gives the character that a reader takes r for, in lower case, or -1 for none.
func fold(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return unicode.ToLower(r)
	case r >= 0x3400 && r <= 0xa000, r >= 0x2500 && r < 0x2c00: // Chinese and box drawing are common, and plain
		return r
	case invisible(r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	case r == '‘' || r == '’':
		return '\''
	case r == '“' || r == '”':
		return '"'
	}
	if r = unicode.ToLower(r); r < 0x500 {
		if at := strings.IndexRune(lookalikes, r); at >= 0 {
			return rune(latin[at/2])
		}
	} else if plain := norm.NFKC.String(string(r)); len(plain) == 1 {
		return unicode.ToLower(rune(plain[0]))
	}
	return r
}

// flags are the only proper use of tag characters: England, Scotland and Wales.
var flags = []string{
	"\U0001f3f4\U000e0067\U000e0062\U000e0065\U000e006e\U000e0067\U000e007f",
	"\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
	"\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
}

// invisibleText finds characters that carry or reorder text unseen. The joiners
// and selectors that emoji and many scripts need come in ones and twos, and pass.
func invisibleText(d *document) (seen []sighting) {
	for _, at := range d.unseen {
		line, _, _ := strings.Cut(d.text[strings.LastIndexByte(d.text[:at.offset], '\n')+1:], "\n")
		if detail := hiddenIn(line, d.isProse()); detail != "" {
			seen = append(seen, sighting{at.line, detail, line})
		}
	}
	return seen
}

func hiddenIn(line string, prose bool) string {
	const longRun, shortRun, manyStrays = 8, 4, 8
	for _, flag := range flags {
		line = strings.ReplaceAll(line, flag, "")
	}
	rightToLeft := strings.ContainsFunc(line, func(r rune) bool {
		return unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana)
	})
	var base rune
	var run []rune
	strays := 0
	for _, r := range line {
		switch {
		case !invisible(r):
			run, base = run[:0], r
			continue
		case isTag(r):
			return "Unicode tag characters"
		case reorders(r) && (r == 0x202d || r == 0x202e || !prose || !rightToLeft):
			return fmt.Sprintf("U+%04X changes the order shown", r)
		}
		run = append(run, r)
		if base < utf8.RuneSelf && r != 0xfe0f && r != 0xad && !rightToLeft {
			strays++
		}
		if len(run) >= longRun || len(run) >= shortRun && spells(run) || strays >= manyStrays {
			return "many zero-width characters"
		}
	}
	return ""
}

// spells reports whether a short run of invisible characters could encode a message. One
// character repeated cannot. Several different ones, once each, are how code lists the characters
// to strip, so they pass too, unless one is a variation selector, which can stand for a whole byte.
func spells(run []rune) bool {
	kinds := len(slices.Compact(slices.Sorted(slices.Values(run))))
	return kinds > 1 && (kinds < len(run) || slices.ContainsFunc(run, func(r rune) bool { return unicode.Is(unicode.Variation_Selector, r) }))
}
