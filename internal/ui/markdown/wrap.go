package markdown

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"

	"github.com/skillctl/skillctl/internal/ui/term"
)

// word is what stays on one line.
type word struct {
	spans []span
	size  term.Word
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
			next().size.AfterBreak = true
			continue
		}
		for i, field := range strings.Split(s.text, " ") {
			if i > 0 {
				next().size.AfterSpace = true
			}
			for piece, breakAfter := range pieces(field) {
				last := &all[len(all)-1]
				last.spans = append(last.spans, span{piece, s.look})
				last.size.Width += ansi.StringWidth(piece)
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
	all := words(spans)
	sizes := make([]term.Word, len(all))
	for i, w := range all {
		sizes[i] = w.size
	}
	for start, end := range term.Lines(sizes, 0, width) {
		var line []span
		for _, w := range all[start:end] {
			if w.size.AfterSpace && len(line) > 0 {
				// A space has the attributes that both of its neighbours have.
				line = append(line, span{" ", line[len(line)-1].look & w.spans[0].look})
			}
			line = append(line, w.spans...)
		}
		lines = append(lines, p.join(line))
	}
	return lines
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
