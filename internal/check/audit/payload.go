package audit

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

const (
	// minPayload is the shortest run of base64 or hex that is decoded and read.
	minPayload = 24
	// minEscapes in a row are a disguise, where fewer are an ordinary character or two.
	minEscapes = 6
	// maxNesting is how many layers of encoding are taken off.
	maxNesting = 3
	// escapedText stands for a run of escapes in a statement.
	escapedText = "escapedtext"
)

// A payload is text that a file holds in encoded form.
type payload struct {
	line int
	text string
}

// decodeBlob returns the text that a run of hex or base64 stands for, if it is text.
func decodeBlob(blob string) string {
	// Decoding the start alone tells most paths and pictures from text.
	for _, part := range []string{blob[:minPayload], blob} {
		data, err := hex.DecodeString(part)
		if err != nil {
			if data, err = base64.RawStdEncoding.DecodeString(part); err != nil {
				data, _ = base64.RawURLEncoding.DecodeString(part) // what was read before an error counts
			}
		}
		data = bytes.ReplaceAll(data, []byte{0}, nil) // PowerShell encodes UTF-16
		if len(data) < minPayload/4 || !readable(data) {
			return ""
		}
		if len(part) == len(blob) {
			return string(data)
		}
	}
	return ""
}

// unescape reads a run of \x41, \101 or \u0041 that stand for ASCII characters.
func unescape(text string) (decoded string, size int) {
	var out []byte
	for {
		rest := strings.TrimPrefix(text[size:], `\`)
		if len(rest) == len(text)-size {
			break
		}
		rest = strings.TrimPrefix(rest, `\`)
		skip, digits, base := 0, 3, 8
		switch {
		case strings.HasPrefix(rest, "x"):
			skip, digits, base = 1, 2, 16
		case strings.HasPrefix(rest, "u"):
			skip, digits, base = 1, 4, 16
		}
		if len(rest) < skip+digits {
			break
		}
		value, err := strconv.ParseUint(rest[skip:skip+digits], base, 7)
		if err != nil {
			break
		}
		out, size = append(out, byte(value)), len(text)-len(rest)+skip+digits
	}
	return string(out), size
}

// continuesBlob reports whether a line is only more of the encoded text that ended the
// statement before. However long, such text is then part of that one statement.
func (s *splitter) continuesBlob(line []byte) bool {
	const width = 60
	isBlob := func(text []byte) bool {
		return len(text) >= width && !slices.ContainsFunc(text, func(c byte) bool { return wordByte[c] == 0 })
	}
	if len(s.statements) == 0 || !isBlob(bytes.TrimRight(line, "=,+ ")) {
		return false
	}
	last := s.statements[len(s.statements)-1]
	before := bytes.TrimRight(s.out[last.from:last.to], ",+ ")
	return last.to <= s.current.from && isBlob(before[max(0, len(before)-width):])
}
