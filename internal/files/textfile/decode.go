// Package textfile reads and writes the small text files that people also edit.
package textfile

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skillctl/skillctl/internal/fault"
)

// Decode turns UTF-8, or UTF-16 with a byte order mark, into text with LF line ends.
func Decode(path string, data []byte) (string, error) {
	decoded := bytes.TrimPrefix(data, []byte("\uFEFF"))
	var err error
	if !utf8.Valid(decoded) { // the decoder would copy valid text a byte at a time
		decoded, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		return "", fault.New(fault.Invalid, "%s is binary, or UTF-16 without a byte order mark", path).
			WithHint("Save it as UTF-8.")
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n"), nil
}

// DecodeExact is Decode for a file that may be written back: it refuses the bytes
// of another encoding, which Decode replaces.
func DecodeExact(path string, data []byte) (string, error) {
	text, err := Decode(path, data)
	if at := strings.IndexRune(text, utf8.RuneError); at >= 0 && !utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return "", fault.New(fault.Invalid, "%s:%d: the line is not UTF-8", path, LineAt(text, at)).WithHint("Save the file as UTF-8.")
	}
	return text, err
}

// LineAt is the number of the line that holds the byte at offset.
func LineAt(text string, offset int) int {
	return 1 + strings.Count(text[:max(0, min(offset, len(text)))], "\n")
}

// CheckConflicts refuses a file in which git left a merge unfinished.
func CheckConflicts(path, text string) error {
	line := conflictLine(text)
	if line == 0 {
		return nil
	}
	return fault.New(fault.Invalid, "%s:%d: %s", path, line, conflictReason).WithHint(conflictHint)
}

const (
	conflictReason = "a git merge conflict is not resolved"
	conflictHint   = "Keep the lines you want and delete the conflict markers."
)

// conflictLine is the line of the first conflict marker, or 0.
func conflictLine(text string) int {
	if !strings.Contains(text, "<<<<<<<") && !strings.Contains(text, "=======") && !strings.Contains(text, ">>>>>>>") {
		return 0
	}
	at := regexp.MustCompile(`(?m)^(<{7}|={7}|>{7})( |$)`).FindStringIndex(text)
	if at == nil {
		return 0
	}
	return LineAt(text, at[0])
}
