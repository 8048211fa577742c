package audit

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// decode never gives up on a file: a shell runs a script with a stray NUL or a
// picture's header in it, so neither may hide one.
func decode(data []byte) (text string, binary bool) {
	withoutNULs := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte{0}, nil) }
	head := data[:min(len(data), 1024)]
	marked := bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	switch {
	case marked && (len(head) < 3 || !readable(head[2:]) || !utf8.Valid(data[2:])):
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data) // the mark is there
		// A shell would read the same bytes one at a time.
		data = append(append(withoutNULs(wide), '\n'), printableRuns(data)...)
	case bytes.IndexByte(data, 0) < 0:
	case readable(withoutNULs(head)) && !bytes.HasPrefix(data, []byte("%PDF-")):
		data = withoutNULs(data)
	case nativeFormat(data) != "":
		return "", true
	default:
		return printableRuns(data), true
	}
	var out strings.Builder
	out.Grow(len(data))
	for rest, found := bytes.TrimPrefix(data, []byte("\ufeff")), true; found; {
		var line []byte
		line, rest, found = bytes.Cut(rest, []byte("\r"))
		if out.Write(line); found && !bytes.HasPrefix(rest, []byte("\n")) {
			out.WriteByte('\n')
		}
	}
	return out.String(), false
}

func printable(c byte) bool { return c-' ' < 0x7f-' ' || c == '\n' || c == '\t' || c == '\r' }

// readable reports whether nine bytes in ten are text.
func readable(data []byte) bool {
	odd := 0
	for rest := data; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if size == 1 && !printable(byte(r)) || r == utf8.RuneError {
			odd++
		}
		rest = rest[size:]
	}
	return odd*10 <= len(data)
}

// printableRuns picks the stretches of text out of binary data, one to a line.
func printableRuns(data []byte) string {
	const shortest = 20
	var out strings.Builder
	for start := 0; start+shortest <= len(data); {
		// Looking from the far end skips most bytes unread.
		back := start + shortest
		for back > start && printable(data[back-1]) {
			back--
		}
		if back > start {
			start = back
			continue
		}
		end := start + shortest
		for end < len(data) && printable(data[end]) {
			end++
		}
		out.Write(data[start:end])
		out.WriteString("\n\n")
		start = end
	}
	return out.String()
}
