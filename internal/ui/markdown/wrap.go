package markdown

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"
)

// word is what stays on one line.
type word struct {
	spans []span
	width int
	// afterSpace and afterBreak say what stands between it and the word before.
	afterSpace, afterBreak bool
}

func words(spans []span) []word {
	all := []word{{}}
	next := func() *word {
		if len(all[len(all)-1].spans) > 0 {
			all = append(all, word{})
		}
		return &all[len(all)-1]
	}
	for _, s := range spans {
		if s.text == lineBreak {
			next().afterBreak = true
			continue
		}
		for i, field := range strings.Split(s.text, " ") {
			if i > 0 {
				next().afterSpace = true
			}
			for piece, breakAfter := range pieces(field) {
				last := &all[len(all)-1]
				last.spans = append(last.spans, span{piece, s.look})
				last.width = last.width + ansi.StringWidth(piece)
				if breakAfter {
					next()
				}
			}
		}
	}
	if len(all[len(all)-1].spans) == 0 {
		return all[:len(all)-1]
	}
	return all
}

// pieces splits text without spaces where Unicode allows a line break beside a
// wide character. It also allows one after / and -, which would split paths.
func pieces(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for rest, state := text, -1; rest != ""; {
			var piece string
			piece, rest, _, state = uniseg.FirstLineSegmentInString(rest, state)
			last, _ := utf8.DecodeLastRuneInString(piece)
			first, _ := utf8.DecodeRuneInString(rest)
			if !yield(piece, rest != "" && (isWide(last) || isWide(first)) || strings.ContainsRune("，。；：、", last)) {
				return
			}
		}
	}
}

func isWide(r rune) bool { return r >= 0x1100 && uniseg.StringWidth(string(r)) == 2 }

// wrap fills lines up to width; 0 or less is no limit. Each line ends its own
// colours, so that a table or a quote can put text beside it.
func (p Page) wrap(spans []span, width int) (lines []string) {
	var line []span
	used := 0
	for _, w := range words(spans) {
		gap := 0
		if w.afterSpace && len(line) > 0 {
			gap = 1
		}
		if len(line) > 0 && (w.afterBreak || width > 0 && used+gap+w.width > width) {
			lines = append(lines, p.join(line))
			line = line[:0]
			used = 0
		} else if gap > 0 {
			line = append(line, span{" ", line[len(line)-1].look & w.spans[0].look})
			used = used + 1
		}
		line = append(line, w.spans...)
		used = used + w.width
	}
	return append(lines, p.join(line))
}

// join paints each run of one look once.
func (p Page) join(spans []span) string {
	var line strings.Builder
	for start, end := 0, 0; start < len(spans); start = end {
		for end < len(spans) && spans[end].look == spans[start].look {
			end++
		}
		line.WriteString(p.paint(plain(spans[start:end]), spans[start].look))
	}
	return line.String()
}
