package audit

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// An encoding is the way in which text is taken from a file.
type encoding int

const (
	plainText encoding = iota
	utf16Little
	utf16Big
	binaryData
	machineCode
)

// encodingOf never gives up on a file: a shell runs a script with a stray NUL or a
// picture's header in it, so neither may hide one.
func encodingOf(data []byte) encoding {
	head := data[:min(len(data), 1024)]
	little, big := bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff"))
	wide := (little || big) && (len(head) < 3 || !readable(head[2:]) || !utf8.Valid(data[2:]))
	switch {
	case wide && little:
		return utf16Little
	case wide:
		return utf16Big
	case bytes.IndexByte(data, 0) < 0, readable(withoutNULs(head)) && !bytes.HasPrefix(data, []byte("%PDF-")):
		return plainText
	case nativeFormat(data) != "":
		return machineCode
	default:
		return binaryData
	}
}

func (e encoding) isWide() bool { return e == utf16Little || e == utf16Big }

func (e encoding) decode(data []byte) string {
	switch {
	case e == machineCode:
		return ""
	case e == binaryData:
		return printableRuns(data)
	case e.isWide():
		// A shell would read the same bytes one at a time.
		return withLineFeeds(append(append(e.narrow(data), '\n'), printableRuns(data)...))
	default:
		return withLineFeeds(withoutNULs(data))
	}
}

// lines counts the line ends in the text that data stands for.
func (e encoding) lines(data []byte) int {
	if e.isWide() {
		return strings.Count(withLineFeeds(e.narrow(data)), "\n")
	}
	return strings.Count(e.decode(data), "\n")
}

// narrow turns UTF-16 into UTF-8.
func (e encoding) narrow(data []byte) []byte {
	order := unicode.LittleEndian
	if e == utf16Big {
		order = unicode.BigEndian
	}
	text, _ := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data) // it replaces what is not valid
	return withoutNULs(text)
}

func withoutNULs(data []byte) []byte {
	if bytes.IndexByte(data, 0) < 0 {
		return data
	}
	return bytes.ReplaceAll(data, []byte{0}, nil)
}

// withLineFeeds drops a byte order mark, and ends every line with LF.
func withLineFeeds(data []byte) string {
	var out strings.Builder
	out.Grow(len(data))
	for rest, found := bytes.TrimPrefix(data, []byte("\ufeff")), true; found; {
		var line []byte
		line, rest, found = bytes.Cut(rest, []byte("\r"))
		out.Write(line)
		if found && !bytes.HasPrefix(rest, []byte("\n")) {
			out.WriteByte('\n')
		}
	}
	return out.String()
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
