package merge

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const (
	markOurs   = "<<<<<<< yours"
	markMiddle = "======="
	markTheirs = ">>>>>>> upstream"
)

// Text merges two edits of base line by line. Changes that overlap or touch
// conflict unless they agree; the library's own merge would keep both of two
// insertions at one place.
func Text(base, ours, theirs string) (merged string, clean bool) {
	// An editor that changed every line end has not changed every line.
	hasCRLF := func(text string) bool { return strings.Contains(text, "\r\n") }
	if hasCRLF(ours) != hasCRLF(base) || hasCRLF(theirs) != hasCRLF(base) {
		toLF := strings.NewReplacer("\r\n", "\n").Replace
		merged, clean = mergeLines(toLF(base), toLF(ours), toLF(theirs))
		// The result has the line ends that a side changed to.
		if !hasCRLF(base) {
			merged = strings.ReplaceAll(merged, "\n", "\r\n")
		}
		return merged, clean
	}
	return mergeLines(base, ours, theirs)
}

type sidedEdit struct {
	udiff.Edit
	side int
}

func mergeLines(base, ours, theirs string) (merged string, clean bool) {
	var edits []sidedEdit
	for side, text := range []string{ours, theirs} {
		for _, edit := range udiff.Lines(base, text) {
			edits = append(edits, sidedEdit{edit, side})
		}
	}
	slices.SortStableFunc(edits, func(a, b sidedEdit) int { return a.Start - b.Start })

	var out strings.Builder
	done, clean := 0, true
	for len(edits) > 0 {
		start, end, count := edits[0].Start, edits[0].End, 1
		for ; count < len(edits) && edits[count].Start <= end; count++ {
			end = max(end, edits[count].End)
		}
		mine, yours := applySide(base, start, end, edits[:count], 0), applySide(base, start, end, edits[:count], 1)
		out.WriteString(base[done:start])
		switch original := base[start:end]; {
		case yours == original || yours == mine:
			out.WriteString(mine)
		case mine == original:
			out.WriteString(yours)
		default:
			clean = false
			out.WriteString(markOurs + "\n" + wholeLines(mine) + markMiddle + "\n" + wholeLines(yours) + markTheirs + "\n")
		}
		done, edits = end, edits[count:]
	}
	return out.String() + base[done:], clean
}

// applySide is base[start:end] with one side's edits.
func applySide(base string, start, end int, edits []sidedEdit, side int) string {
	var out strings.Builder
	for _, edit := range edits {
		if edit.side == side {
			out.WriteString(base[start:edit.Start] + edit.New)
			start = edit.End
		}
	}
	return out.String() + base[start:end]
}

func wholeLines(text string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		return text + "\n"
	}
	return text
}

// markers counts the lines that could be conflict markers.
func markers(data []byte) (count int) {
	for line := range strings.Lines(string(data)) {
		if mayBeMarker(line) {
			count++
		}
	}
	return count
}

func mayBeMarker(line string) bool {
	return strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, ">>>>>>>") || strings.TrimSpace(line) == markMiddle
}

// leftoverMarker is the line of a marker, or 0. The labelled ones go first, since ======= also underlines a heading.
func leftoverMarker(data []byte) int {
	lines := strings.Split(string(data), "\n")
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, markOurs) || strings.Contains(line, markTheirs) })
	if at < 0 {
		at = slices.IndexFunc(lines, mayBeMarker)
	}
	return at + 1
}
