package markdown

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"

	"github.com/skillctl/skillctl/internal/ui/term"
)

// look is a set of attributes. Colours are the terminal's own, so they suit any theme.
type look uint8

const (
	bold look = 1 << iota
	italic
	underlined
	faint
	code
	heading
)

func (p Page) paint(text string, l look) string {
	if !p.Colour || l == 0 || text == "" {
		return text
	}
	var style ansi.Style
	for bit, attribute := range []ansi.Attr{ansi.AttrBold, ansi.AttrItalic, ansi.AttrUnderline, ansi.AttrFaint} {
		if l&(1<<bit) != 0 {
			style = append(style, ansi.NewStyle(attribute)...)
		}
	}
	if l&code != 0 {
		style = style.ForegroundColor(ansi.Cyan)
	} else if l&heading != 0 {
		style = style.ForegroundColor(ansi.Magenta)
	}
	return style.Styled(text)
}

// span is clean text in one look. A line break is a span of its own.
type span struct {
	text string
	look look
}

const lineBreak = "\n"

// spans appends the text of a node's children.
func (r renderer) spans(out []span, parent ast.Node, l look) []span {
	// The parser turns &#27; into an escape, so what it decodes is cleaned again.
	add := func(text string, extra look) {
		out = append(out, span{strings.Map(spaceForBreak, term.Text(text)), l | extra})
	}
	mark := func(text string) {
		if !r.Colour {
			add(text, 0)
		}
	}
	enclose := func(node ast.Node, marks string, extra look) {
		mark(marks)
		out = r.spans(out, node, l|extra)
		mark(marks)
	}
	link := func(node ast.Node, target, title string) {
		start := len(out)
		out = r.spans(out, node, l|underlined)
		if target = strings.TrimSpace(target + " " + title); target != "" && target != plain(out[start:]) {
			add(" ("+target+")", faint)
		}
	}
	for child := range parent.Children() {
		switch n := child.(type) {
		case *ast.Text:
			// Skills put one fact on each line far more often than they wrap a paragraph by hand.
			add(n.Value.Value(r.source), 0)
			if n.HardLineBreak() || n.SoftLineBreak() && !r.continues(n) {
				out = append(out, span{text: lineBreak})
			} else if n.SoftLineBreak() {
				add(" ", 0)
			}
		case *ast.CodeSpan:
			mark("`")
			add(n.Value.Value(r.source), code)
			mark("`")
		case *ast.Emphasis:
			enclose(n, "*", italic)
		case *ast.Strong:
			enclose(n, "**", bold)
		case *ast.Link:
			link(n, n.Destination.Value(r.source), n.Title.Value(r.source))
		case *ast.Image:
			add("image: ", faint)
			link(n, n.Destination.Value(r.source), n.Title.Value(r.source))
		case *ast.AutoLink:
			add(n.Label.Value(r.source), underlined)
		case *ast.RawHTML:
			add(n.Value.Str(r.source), 0)
		default:
			out = r.spans(out, n, l)
		}
	}
	return out
}

// continues reports whether the line that ends with n was wrapped by hand: it
// is long, and the next starts with plain text or code, not with a label or a sign.
func (r renderer) continues(n *ast.Text) bool {
	const longLine = 60
	end := n.Value.Index().Stop
	if end < longLine || bytes.IndexByte(r.source[end-longLine:end], '\n') >= 0 {
		return false
	}
	switch next := n.NextSibling().(type) {
	case *ast.Strong:
		return false
	case *ast.Text:
		first, _ := next.FirstRune(r.source)
		return !unicode.IsSymbol(first)
	}
	return true
}

func plain(spans []span) string {
	var text strings.Builder
	for _, s := range spans {
		text.WriteString(s.text)
	}
	return text.String()
}

func spaceForBreak(r rune) rune {
	if r == '\n' || r == '\t' {
		return ' '
	}
	return r
}
