package prompt

import (
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

const (
	begin = "<!-- skillctl:begin -->"
	end   = "<!-- skillctl:end -->"
	bom   = "\uFEFF"
)

// Splice puts fragment between the markers of a file, or after its text if it
// has none. Every other byte stays; path names the file in errors.
func Splice(path string, file []byte, fragment string) ([]byte, error) {
	text := string(file)
	newline := "\n"
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		newline = "\r\n"
	}
	fragment = strings.ReplaceAll(fragment, "\n", newline)
	from, to, err := findBlock(path, text)
	if err != nil {
		return nil, err
	} else if from > 0 {
		return []byte(text[:from] + fragment + text[to:]), nil
	}
	for strings.TrimPrefix(text, bom) != "" && !strings.HasSuffix(text, "\n\n") && !strings.HasSuffix(text, "\n\r\n") {
		text += newline
	}
	return []byte(text + begin + newline + fragment + end + newline), nil
}

// HasMarker reports whether a file may have a block.
func HasMarker(file []byte) bool {
	text, _ := textfile.Decode("", file) // what is no text has no block
	return strings.Contains(text, begin) || strings.Contains(text, end)
}

// Cut takes the block out of a file, with its markers and the blank line that set it apart.
func Cut(path string, file []byte) ([]byte, error) {
	text := string(file)
	from, to, err := findBlock(path, text)
	if err != nil || from == 0 {
		return file, err
	}
	above := text[:strings.LastIndex(text[:from], begin)]
	above = strings.TrimRight(above, " \t")
	_, below, _ := strings.Cut(text[to:], "\n")
	nextLine, _, _ := strings.Cut(below, "\n")
	if strings.TrimSpace(nextLine) == "" {
		for _, newline := range []string{"\n", "\r\n"} {
			if strings.HasSuffix(above, "\n"+newline) {
				return []byte(strings.TrimSuffix(above, newline) + below), nil
			}
		}
	}
	return []byte(above + below), nil
}

// findBlock locates the text between the markers; from is 0 if there are none.
// Markers in a closed code fence are an example, and do not count.
func findBlock(path, text string) (from, to int, err error) {
	if strings.Contains(text, "\x00") {
		return 0, 0, fault.New(fault.Invalid, "%s is binary or UTF-16", path).WithHint("Save it as UTF-8, which is what agents read.")
	}
	if strings.Contains(text, "\r") && !strings.Contains(text, "\n") {
		return 0, 0, fault.New(fault.Invalid, "the lines of %s end in a carriage return alone", path).WithHint("Save it with LF or CRLF line ends.")
	}
	type marker struct {
		text       string
		start, end int
	}
	var found []marker
	at, fence, outside := 0, "", 0
	for line := range strings.Lines(text) {
		switch bare := strings.TrimSpace(strings.TrimPrefix(line, bom)); {
		case bare == begin || bare == end:
			found = append(found, marker{bare, at, at + len(line)})
		case fence == "" && (strings.HasPrefix(bare, "```") && !strings.Contains(strings.TrimLeft(bare, "`"), "`") || strings.HasPrefix(bare, "~~~")):
			fence, outside = bare[:len(bare)-len(strings.TrimLeft(bare, bare[:1]))], len(found)
		case fence != "" && strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "":
			fence, found = "", found[:outside]
		}
		at += len(line)
	}
	switch {
	case len(found) == 0:
		return 0, 0, nil
	case len(found) == 2 && found[0].text == begin && found[1].text == end:
		return found[0].end, found[1].start, nil
	}
	return 0, 0, fault.New(fault.Invalid, "%s:%d: skillctl's markers do not make one block", path, textfile.LineAt(text, found[len(found)-1].start)).
		WithHint("Leave one line %s, and below it one line %s.", begin, end)
}
