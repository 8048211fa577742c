package term

import (
	"iter"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Word is text that stays on one line, as far as breaking lines needs to know it.
type Word struct {
	Width int
	// AfterSpace and AfterBreak say what stands between it and the word before.
	AfterSpace, AfterBreak bool
}

// Lines fills lines of width columns, of which indent are taken, and yields the
// range of words on each. A width of 0 or less is no limit. There is always a line.
func Lines(words []Word, indent, width int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start, used := 0, indent
		for i, word := range words {
			if i > start && word.AfterSpace {
				used++
			}
			used += word.Width
			if i > start && (word.AfterBreak || width > 0 && used > width) {
				if !yield(start, i) {
					return
				}
				start = i
				used = indent + word.Width
			}
		}
		yield(start, len(words))
	}
}

// Wrap indents text and breaks it at spaces to fit width; 0 is no limit.
// A path or address is never split, so that it can be copied. Nor is a command that is
// set in on a line of its own: pasted, its second half would run as another command.
func Wrap(text, indent string, width int) string {
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(paragraph, "    skillctl ") {
			lines = append(lines, paragraph)
			continue
		}
		texts := strings.Split(paragraph, " ")
		words := make([]Word, len(texts))
		for i := range texts {
			words[i] = Word{Width: ansi.StringWidth(texts[i]), AfterSpace: true}
		}
		for start, end := range Lines(words, len(indent), width) {
			lines = append(lines, indent+strings.Join(texts[start:end], " "))
		}
	}
	return strings.Join(lines, "\n")
}
