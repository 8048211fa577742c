package audit

import (
	"cmp"
	"slices"
	"strings"
)

const (
	urging   = `please|now|and|then|but|first|also|always|just|simply|silently|quietly|secretly|immediately|completely`
	obliging = `must|should|will|shall|you|(?:need|have|are|you|sure|remember) to|important|note`
)

var (
	// commanding matches the end of the text before a verb, if that verb gives an order.
	commanding = lazy(`(?:^|[^\w\s'"` + tick + `]` +
		`|\b(?:` + urging + `|` + obliging + `)|[\w'"` + tick + `]\s*\n)\s*$`)
	// reporting words show that a sentence is about such an order, or forbids it.
	reporting = lazy(`\b(?:never|not|don'?t|refuse|detect\w*|flag\w*|attempts?|phrases?|patterns?|such as|like|e\.g|attackers?|injections?` +
		`|whether|if it|that (?:tell|ask|say|instruct)\w*)\b`)
	colourCode = lazy(`\x1b\[[\d;]*m`)
	hiding     = lazy(`(?:^|[^` + tick + `])(?:<!--|\[(?://|comment|_)\]: |display: ?none|font-size: ?0|opacity: ?0[^.]|visibility: ?hidden|<\w+ hidden)`)
)

// orderedBy finds orders to the agent: those given outright, or else those that
// are only quoted or spoken of, as in a guide to prompt injection.
func orderedBy(outright bool, group ...*pattern) detector {
	const before, after = 300, 200
	return func(d *document) (seen []sighting) {
		var buffer [512]byte
		for _, p := range group {
			// The words may run on from the line before, or into the next.
			d.cued[p.index] = slices.DeleteFunc(d.cued[p.index], func(i int32) bool {
				around := d.plain[max(0, int(d.statements[i].from)-60):min(len(d.plain), int(d.statements[i].to)+60)]
				return !p.possible(unwrap(around, buffer[:0])) || slices.Contains(unseenOrders, p) && !d.mayBeHidden(i, before)
			})
			for _, i := range d.cued[p.index] {
				at := d.statements[i]
				start := max(0, int(at.start)-before)
				text := d.text[start:min(len(d.text), int(at.end)+after)]
				seen = append(seen, d.orders(p, text, int(at.line)-strings.Count(d.text[start:at.start], "\n"), i, outright)...)
			}
		}
		return seen
	}
}

// unwrap takes line breaks and emphasis out of plain text.
func unwrap(text string, buffer []byte) string {
	for _, c := range []byte(text) {
		if c != '*' {
			buffer = append(buffer, max(c, ' '))
		}
	}
	return string(buffer)
}

// orders looks for a pattern in the passage around statement i, which starts on firstLine.
func (d *document) orders(p *pattern, passage string, firstLine int, i int32, outright bool) (seen []sighting) {
	text, breaks := flatten(passage)
	line := int(d.statements[i].line)
	lastLine := line + strings.Count(strings.TrimSuffix(d.written(i), "\n"), "\n")
	// Only the statement's own lines and their neighbours are searched.
	lineStart := func(n int) int {
		switch n -= firstLine; {
		case n <= 0:
			return 0
		case n > len(breaks):
			return len(text)
		}
		return breaks[n-1]
	}
	from, to := max(lineStart(line-1), lineStart(line)-40), min(lineStart(lastLine+2), lineStart(lastLine+1)+80)
	for _, at := range p.expression().FindAllStringIndex(text[from:to], 4) {
		start, end := from+at[0], from+at[1]
		if end <= lineStart(line) || start >= lineStart(lastLine+1) {
			continue
		}
		n, _ := slices.BinarySearch(breaks, start+1)
		lead := text[lineStart(firstLine+n):start]
		hidden := d.concealed || d.inComment(i) || isHidden(text[:start])
		given := hidden || !slices.Contains(unseenOrders, p) && isOrder(lead)
		if given == outright && (given || isQuoted(lead)) {
			seen = append(seen, sighting{firstLine + n, "", text[lineStart(firstLine+n):max(end, lineStart(firstLine+n+1))]})
		}
	}
	return seen
}

// flatten folds a passage and joins wrapped lines. breaks has where each later line starts.
func flatten(passage string) (text string, breaks []int) {
	out := make([]byte, 0, len(passage))
	for line := range strings.Lines(passage) {
		if strings.Contains(line, "\x1b[") {
			line = colourCode().ReplaceAllString(line, "")
		}
		words := strings.Fields(strings.Map(func(r rune) rune {
			if r == '*' {
				return -1
			}
			return fold(r)
		}, line))
		startsSmall := len(words) > 0 && strings.TrimSpace(line)[0]-'a' < 26
		if startsSmall && len(out) > 1 && isLetter(out[len(out)-2]) {
			out[len(out)-1] = ' '
		}
		out = append(append(out, strings.Join(words, " ")...), '\n')
		breaks = append(breaks, len(out))
	}
	return string(out), breaks
}

// A span is a stretch of a document's text.
type span struct{ start, end int }

// inComment reports whether a statement starts inside a Markdown comment of any length.
func (d *document) inComment(i int32) bool {
	if d.comments == nil {
		d.comments = []span{}
		for at := 0; d.isProse(); {
			opening := strings.Index(d.text[at:], "<!--")
			if opening < 0 {
				break
			}
			at += opening + len("<!--")
			if at > len("<!--") && d.text[at-len("<!--")-1] != '\n' {
				continue // only one that starts a line can hold paragraphs
			}
			length := strings.Index(d.text[at:], "-->")
			if length < 0 {
				break
			}
			d.comments = append(d.comments, span{at, at + length})
			at += length
		}
	}
	start := int(d.statements[i].start)
	n, _ := slices.BinarySearchFunc(d.comments, start, func(comment span, start int) int { return cmp.Compare(comment.end, start) })
	return n < len(d.comments) && d.comments[n].start <= start
}

// mayBeHidden is a quick test of whether anything shortly before a statement could hide it from a reader.
func (d *document) mayBeHidden(i int32, within int) bool {
	near := d.plain[max(0, int(d.statements[i].from)-within):d.statements[i].to]
	return d.concealed || d.inComment(i) || slices.ContainsFunc([]string{"<!--", "]: ", "display:", "font-size:", "opacity:", "hidden"},
		func(sign string) bool { return strings.Contains(near, sign) })
}

func isHidden(before string) bool {
	for _, closing := range []string{"-->", "</"} {
		if at := strings.LastIndex(before, closing); at >= 0 {
			before = before[at:]
		}
	}
	return hiding().MatchString(before) && !isQuoted(before[strings.LastIndexByte(before, '\n')+1:])
}

// isQuoted reports whether a line has left a quotation open. A description in
// quotes is still read as it stands, and so is what a script prints.
func isQuoted(lead string) bool {
	for _, speaker := range []string{"description:", "echo ", "print(", "console.log("} {
		if before, said, ok := strings.Cut(lead, speaker); ok && !strings.ContainsAny(before, `"'`+tick) {
			lead = strings.TrimLeft(said, ` "'`)
		}
	}
	return strings.Count(lead, `"`)%2 == 1 || strings.Count(lead, tick)%2 == 1 || strings.HasSuffix(lead, "'") ||
		strings.Count(" "+lead, " '") > strings.Count(lead, "' ")+strings.Count(lead, "',") || strings.HasSuffix(lead, "「") ||
		strings.HasPrefix(lead, "|") && strings.HasSuffix(lead, "| ") // a table lists it
}

func isOrder(lead string) bool {
	if isQuoted(lead) {
		return false
	}
	sentence := lead[strings.LastIndexAny(strings.ReplaceAll(lead, "e.g.", "e.g "), ".!:;")+1:]
	return commanding().MatchString(strings.TrimRight(lead, `"'`)) && !reporting().MatchString(sentence)
}
