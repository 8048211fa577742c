package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"
	extended "github.com/yuin/goldmark/v2/extension/ast"
)

const columnGap = "  "

type cell struct {
	spans []span
	align extended.Alignment
}

// table wraps the cells to fit. Where even that cannot, each row becomes a list of labelled values.
func (r renderer) table(table *extended.Table, width int) (lines []string) {
	rows := [][]cell{r.cells(table.FirstChild(), bold)}
	if body := table.FirstChild().NextSibling(); body != nil {
		for row := range body.Children() {
			rows = append(rows, r.cells(row, 0))
		}
	}
	widths, fits := columnWidths(rows, width)
	if !fits && len(rows) > 1 {
		return r.records(rows[0], rows[1:], width)
	}
	var rules []string
	for _, width := range widths {
		rules = append(rules, strings.Repeat("─", width))
	}
	laid := make([][]string, len(rows))
	wrapped := false
	for i, row := range rows {
		laid[i] = r.row(row, widths)
		wrapped = wrapped || i > 0 && len(laid[i]) > 1
	}
	for i, row := range laid {
		if i > 1 && wrapped {
			lines = append(lines, "")
		}
		lines = append(lines, row...)
		if i == 0 {
			lines = append(lines, r.paint(strings.Join(rules, columnGap), faint))
		}
	}
	return lines
}

func (r renderer) cells(row ast.Node, l look) (cells []cell) {
	for child := range row.Children() {
		n := child.(*extended.TableCell)
		spans := r.spans(nil, n, l)
		// The parser drops the cells that the header has no column for.
		if source := n.Source(); n.NextSibling() == nil && len(source) > 0 {
			rest, _, _ := bytes.Cut(r.source[source[0].Stop:], []byte("\n"))
			if rest = bytes.Trim(rest, "| \t"); len(rest) > 0 {
				spans = append(spans, span{text: " | " + strings.Map(spaceForBreak, string(rest))})
			}
		}
		cells = append(cells, cell{spans, n.Alignment})
	}
	return cells
}

// columnWidths starts each column at its longest word, and shares the room
// that is left evenly among those that still wrap.
func columnWidths(rows [][]cell, width int) (widths []int, fits bool) {
	const readable = 12
	widths = make([]int, len(rows[0]))
	whole := make([]int, len(widths))
	for _, row := range rows {
		for i, c := range row {
			size := ansi.StringWidth(plain(c.spans))
			whole[i] = max(whole[i], size)
			widths[i] = max(widths[i], min(size, readable))
			for _, w := range words(c.spans) {
				widths[i] = max(widths[i], w.size.Width)
			}
		}
	}
	room := width - len(columnGap)*(len(widths)-1)
	for _, used := range widths {
		room -= used
	}
	for ; room > 0; room-- {
		narrowest := -1
		for i := range widths {
			if widths[i] < whole[i] && (narrowest < 0 || widths[i] < widths[narrowest]) {
				narrowest = i
			}
		}
		if narrowest < 0 {
			break
		}
		widths[narrowest]++
	}
	return widths, room >= 0
}

func (r renderer) row(cells []cell, widths []int) []string {
	columns := make([][]string, len(cells))
	height := 0
	for i, c := range cells {
		columns[i] = r.wrap(c.spans, widths[i])
		height = max(height, len(columns[i]))
	}
	lines := make([]string, height)
	for n := range lines {
		var line strings.Builder
		for i, column := range columns {
			var text string
			if n < len(column) {
				text = column[n]
			}
			spare := max(0, widths[i]-ansi.StringWidth(text))
			before := 0
			switch cells[i].align {
			case extended.AlignRight:
				before = spare
			case extended.AlignCenter:
				before = spare / 2
			}
			line.WriteString(strings.Repeat(" ", before) + text + strings.Repeat(" ", spare-before) + columnGap)
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

func (r renderer) records(header []cell, rows [][]cell, width int) (lines []string) {
	const longLabel = 200
	labels := make([]string, len(header))
	for i, c := range header {
		labels[i] = plain(c.spans)
	}
	for n, row := range rows {
		if n > 0 {
			lines = append(lines, "")
		}
		for i, c := range row {
			// Repeating a huge label on every row would multiply the text.
			if labels[i] != "" && (n == 0 || len(labels[i]) < longLabel) {
				c.spans = slices.Concat(header[i].spans, []span{{text: ": "}}, c.spans)
			}
			for at, line := range r.wrap(c.spans, width-len(columnGap)) {
				if at > 0 {
					line = columnGap + line
				}
				lines = append(lines, line)
			}
		}
	}
	return lines
}
