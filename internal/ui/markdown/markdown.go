// Package markdown lays untrusted Markdown out for a terminal. People read a
// skill to decide whether to trust it, so nothing is hidden: comments, HTML and
// the targets of links all show.
package markdown

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extended "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/skillctl/skillctl/internal/ui/term"
)

// Page is where text is laid out.
type Page struct {
	Width int
	// Without Colour, emphasis and code keep their marks.
	Colour bool
}

// Render returns lines that are safe to print, without a final line break.
// Code, paths and addresses are never split, so that they can be copied.
func (p Page) Render(untrusted string) string {
	source := term.Text(untrusted)
	if !affordable(source) {
		return strings.Trim(source, "\n")
	}
	r := renderer{p, []byte(source)}
	document := parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(r.source)
	return strings.Join(r.blocks(document, p.Width, true), "\n")
}

// Wrap breaks untrusted text that is not Markdown into lines. Unlike term.Wrap,
// it also breaks Chinese and Japanese, which have no spaces.
func Wrap(untrusted string, width int) []string {
	return Page{}.wrap([]span{{text: term.Line(untrusted)}}, width)
}

// affordable rules out the shapes that take the parser quadratic time or
// memory: tables of very many cells, deep nesting, and endless paragraphs.
func affordable(source string) bool {
	const maxBytes, maxCells, maxIndent, maxMarks = 1 << 20, 100_000, 200, 4000
	var columns, marks, cells int
	for line := range strings.Lines(source) {
		if strings.TrimSpace(line) == "" {
			columns, marks = 0, 0
			continue
		}
		columns = max(columns, strings.Count(line, "|"))
		for _, mark := range []string{"[", "<", "*", "_", "`"} {
			marks += strings.Count(line, mark)
		}
		content := strings.TrimLeft(line, " \t>-+*.)0123456789")
		nested := len(line)-len(content) > maxIndent && strings.Trim(line, "-\n") != ""
		if cells += columns; cells > maxCells || marks > maxMarks || nested {
			return false
		}
	}
	return len(source) <= maxBytes
}

type renderer struct {
	Page
	source []byte
}

func (r renderer) blocks(parent ast.Node, width int, spaced bool) (lines []string) {
	for child := range parent.Children() {
		if spaced && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, r.block(child, width)...)
	}
	return lines
}

func (r renderer) block(node ast.Node, width int) []string {
	switch n := node.(type) {
	case *ast.Heading:
		look := bold
		if n.Level <= 2 {
			look |= heading
		}
		marks := strings.Repeat("#", n.Level) + " "
		return hang(r.paint(marks, faint), r.wrap(r.spans(nil, n, look), width-len(marks)))
	case *ast.List:
		return r.list(n, width)
	case *ast.Blockquote:
		lines := r.blocks(n, width-2, true)
		for i, line := range lines {
			lines[i] = strings.TrimRight(r.paint("│", faint)+" "+line, " ")
		}
		return lines
	case *ast.CodeBlock:
		lines := r.code(n.Value.Str(r.source))
		if info := n.Info.Str(r.source); info != "" {
			lines = append([]string{"  " + r.paint(term.Line(info), faint)}, lines...)
		}
		return lines
	case *ast.HTMLBlock:
		var lines []string
		for line := range strings.Lines(n.Value.Str(r.source)) {
			lines = append(lines, r.wrap([]span{{text: strings.TrimSpace(line)}}, width)...)
		}
		return lines
	case *ast.LinkReferenceDefinition:
		return r.wrap([]span{{text: "[" + n.Label.Str(r.source) + "]: " + n.Destination.Str(r.source) + " " + n.Title.Str(r.source)}}, width)
	case *ast.ThematicBreak:
		return []string{r.paint(strings.Repeat("─", max(width, 3)), faint)}
	case *extended.Table:
		return r.table(n, width)
	}
	return r.wrap(r.spans(nil, node, 0), width)
}

func (r renderer) list(list *ast.List, width int) (lines []string) {
	number := list.Start
	for item := range list.Children() {
		marker := "• "
		if list.IsOrdered() {
			marker = strconv.Itoa(number) + ". "
			number++
		}
		if !list.IsTight && len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, hang(marker, r.blocks(item, width-ansi.StringWidth(marker), !list.IsTight))...)
	}
	return lines
}

func (r renderer) code(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \n"); line != "" {
			line = "    " + r.paint(line, code)
		}
		lines = append(lines, line)
	}
	return lines
}

// hang puts marker before the first line, and indents the rest to match.
func hang(marker string, lines []string) []string {
	if len(lines) == 0 {
		return []string{marker}
	}
	indent := strings.Repeat(" ", ansi.StringWidth(marker))
	for i, line := range lines {
		if i == 0 {
			lines[i] = marker + line
		} else if line != "" {
			lines[i] = indent + line
		}
	}
	return lines
}
