package widget

// List is a cursor in rows of which only some fit on the screen.
type List struct {
	// Cursor is 0 in an empty list.
	Cursor int
	top    int
}

// Move obeys a key that moves through count rows, of which height are shown. It reports whether key is one.
func (l *List) Move(key string, count, height int) bool {
	switch key {
	case "up", "ctrl+p":
		l.Cursor--
	case "down", "ctrl+n":
		l.Cursor++
	case "pgup":
		l.Cursor -= height
	case "pgdown":
		l.Cursor += height
	case "home":
		l.Cursor = 0
	case "end":
		l.Cursor = count - 1
	default:
		return false
	}
	l.Cursor = max(0, min(l.Cursor, count-1))
	return true
}

// Window is the range of rows to show, scrolled no more than it takes to hold the cursor.
func (l *List) Window(count, height int) (first, end int) {
	l.Cursor = max(0, min(l.Cursor, count-1))
	l.top = max(min(l.top, l.Cursor, count-height), l.Cursor-height+1, 0)
	return min(l.top, count), min(l.top+height, count)
}

// Pager is a position in lines of text.
type Pager struct{ top int }

// Scroll moves by so many lines; Window keeps the position within the text.
func (p *Pager) Scroll(lines int) { p.top += lines }

// Move obeys a key that scrolls a page of so many lines. It reports whether key is one.
func (p *Pager) Move(key string, height int) bool {
	const far = 1 << 24
	lines, scrolls := map[string]int{"up": -1, "down": 1, "pgup": 1 - height, "pgdown": height - 1, "home": -far, "end": far}[key]
	p.Scroll(lines)
	return scrolls
}

// Window is the lines to show, and whether more follow.
func (p *Pager) Window(lines []string, height int) (shown []string, more bool) {
	p.top = max(0, min(p.top, len(lines)-height))
	end := min(p.top+max(height, 0), len(lines))
	return lines[p.top:end], end < len(lines)
}
