package mcpfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

// maxFile bounds an agent's file. Claude Code keeps much else in its own, which grows to megabytes.
const maxFile = 64 << 20

// members is a JSON object whose values are not decoded yet.
type members map[string]json.RawMessage

// format edits the text of a file in place, so that comments, order and layout survive.
type format interface {
	// servers gives each entry as JSON.
	servers() (members, error)
	// patch sets fields in an entry, which it creates if need be; a nil value deletes one.
	patch(key string, changes []field) error
	String() string
}

// Document is the content of one agent's file.
type Document struct {
	agent              Agent
	format             format
	entries            members
	original           []byte
	bom, crlf, changed bool
}

// Read parses the agent's file at path. One that is missing has no servers.
func (a Agent) Read(path string) (*Document, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return a.Parse(path, nil)
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFile) {
		return nil, fault.New(fault.Invalid, "%s is not a regular file of at most 64 MiB", path).WithHint("Check that path.")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Disk("read", path, err)
	}
	return a.Parse(path, data)
}

const byteOrderMark = "\xef\xbb\xbf"

// Parse reads data; path is for messages.
func (a Agent) Parse(path string, data []byte) (*Document, error) {
	text, err := textfile.Decode(path, data)
	if err != nil {
		return nil, err
	}
	if utf16 := bytes.IndexByte(data, 0) >= 0; !utf16 && !utf8.Valid(data) {
		return nil, fault.New(fault.Invalid, "%s is not UTF-8", path).WithHint("Save it as UTF-8.")
	}
	d := &Document{agent: a, original: data, bom: bytes.HasPrefix(data, []byte(byteOrderMark)), crlf: bytes.Contains(data, []byte("\r\n"))}
	if strings.HasSuffix(path, ".toml") {
		d.format = &tomlText{path: path, section: a.section, text: text}
	} else if d.format, err = parseJSON(path, a.section, text); err != nil {
		return nil, err
	}
	if d.entries, err = d.format.servers(); err != nil {
		return nil, err
	}
	return d, nil
}

func unparsable(format string, args ...any) error {
	return fault.New(fault.Invalid, format, args...).WithHint("The file was left as it is. Correct it, then run the command again.")
}

// Keys lists the servers in order.
func (d *Document) Keys() []string { return slices.Sorted(maps.Keys(d.entries)) }

// Put writes an entry, and says whether that was an add, an update or a skip.
// Fields of the agent's own, such as a time-out, stay.
func (d *Document) Put(key string, entry Entry) (action string, err error) {
	var old members
	raw, known := d.entries[key]
	_ = json.Unmarshal(raw, &old) // what is no object has no field to keep
	var changes []field
	for _, f := range entry.fields {
		if !sameJSON(old[f.name], f.value) {
			changes = append(changes, f)
		}
	}
	for _, name := range connectionFields {
		written := slices.ContainsFunc(entry.fields, func(f field) bool { return f.name == name })
		if value, present := old[name]; present && !written && !saysNothing(name, value, entry) {
			changes = append(changes, field{name: name})
		}
	}
	if len(changes) == 0 {
		return "skip", nil
	}
	if err := d.format.patch(key, changes); err != nil {
		return "", err
	}
	d.changed = true
	d.entries, err = d.format.servers()
	if known {
		return "update", err
	}
	return "add", err
}

// connectionFields are the fields that say how a server is reached, in any agent's spelling.
var connectionFields = []string{
	"type", "command", "args", "env", "environment", "env_vars", "cwd",
	"url", "serverUrl", "httpUrl", "headers", "http_headers", "env_http_headers", "bearer_token_env_var",
}

// saysNothing reports whether a field only spells out what leaving it out would mean.
func saysNothing(name string, value json.RawMessage, entry Entry) bool {
	is := func(text string) bool { return sameJSON(value, json.RawMessage(text)) }
	if name == "type" {
		return entry.stdio && (is(`"stdio"`) || is(`"local"`))
	}
	return entry.stdio && (name == "args" && is("[]") || name == "env" && is("{}"))
}

func sameJSON(a, b json.RawMessage) bool {
	var left, right any
	return json.Unmarshal(a, &left) == nil && json.Unmarshal(b, &right) == nil && reflect.DeepEqual(left, right)
}

// Bytes is the file's content, with the line ends and the byte order mark that it had.
func (d *Document) Bytes() []byte {
	if !d.changed {
		return d.original
	}
	text := d.format.String()
	if d.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if d.bom {
		text = byteOrderMark + text
	}
	return []byte(text)
}
