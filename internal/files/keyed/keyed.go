// Package keyed changes single keys of a JSON or TOML settings file in place, so
// that its comments, order, layout and line ends survive.
package keyed

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

const byteOrderMark = "\xef\xbb\xbf"

// Members is a JSON object whose values are not decoded yet.
type Members map[string]json.RawMessage

// format is the text of a file.
type format interface {
	// get gives the value of a top-level key as JSON, or nil; names lists those keys.
	get(name string) (json.RawMessage, error)
	names() []string
	// set gives the key at a path a value, creating the objects on the way; nil deletes the key.
	set(path []string, value json.RawMessage) error
	String() string
}

// File is the content of one settings file.
type File struct {
	format             format
	original           []byte
	bom, crlf, changed bool
}

// Handles reports whether a file's name says that it is JSON or TOML.
func Handles(path string) bool {
	return slices.Contains([]string{".json", ".jsonc", ".toml"}, strings.ToLower(filepath.Ext(path)))
}

// Parse reads data, which is TOML if path ends so. No data is an empty file.
func Parse(path string, data []byte) (*File, error) {
	text, err := textfile.Decode(path, data)
	if err != nil {
		return nil, err
	}
	isUTF16 := bytes.IndexByte(data, 0) >= 0
	if !isUTF16 && !utf8.Valid(data) {
		return nil, fault.New(fault.Invalid, "%s is not UTF-8", path).WithHint("Save it as UTF-8.")
	}
	f := &File{original: data, bom: bytes.HasPrefix(data, []byte(byteOrderMark)), crlf: bytes.Contains(data, []byte("\r\n"))}
	if strings.HasSuffix(path, ".toml") {
		f.format, err = parseTOML(path, text)
	} else {
		f.format, err = parseJSON(path, text)
	}
	return f, err
}

// Unparsable is the error for a file whose content makes no sense.
func Unparsable(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).WithHint("The file was left as it is. Correct it, then run the command again.")
}

// Get gives the value of a top-level key as JSON, or nil.
func (f *File) Get(name string) (json.RawMessage, error) { return f.format.get(name) }

// Set gives the key at a path a value, creating the objects on the way; nil deletes the key.
func (f *File) Set(path []string, value json.RawMessage) error {
	f.changed = true
	return f.format.set(path, value)
}

// Bytes is the file's content, with the line ends and the byte order mark that it had.
func (f *File) Bytes() []byte {
	if !f.changed {
		return f.original
	}
	text := f.format.String()
	if f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if f.bom {
		text = byteOrderMark + text
	}
	return []byte(text)
}

// Same reports whether two JSON texts have one value. Nil is no value, and equals only nil.
func Same(a, b json.RawMessage) bool {
	if a == nil || b == nil || bytes.Equal(a, b) {
		return bytes.Equal(a, b)
	}
	var left, right any
	return json.Unmarshal(a, &left) == nil && json.Unmarshal(b, &right) == nil && reflect.DeepEqual(left, right)
}
