package mcpfile

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/keyed"
)

// maxFile bounds an agent's file. Claude Code keeps much else in its own, which grows to megabytes.
const maxFile = 64 << 20

const groupKey = "servers"

// members is a JSON object whose values are not decoded yet.
type members = keyed.Members

// Document is the content of one agent's file.
type Document struct {
	agent   Agent
	path    string
	file    *keyed.File
	entries members
	// grouped holds the servers below mcp.servers, where OpenCode 2 keeps them. It also reads those beside that key.
	grouped members
	// folder is set where the document is only the part of the file that ForFolder gives.
	folder string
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

// Parse reads data; path is for messages.
func (a Agent) Parse(path string, data []byte) (*Document, error) {
	file, err := keyed.Parse(path, data)
	if err != nil {
		return nil, err
	}
	d := &Document{agent: a, path: path, file: file}
	if err := d.readServers(); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Document) readServers() error {
	if d.folder != "" {
		d.entries = d.folders()[d.folder].MCPServers
		return nil
	}
	section, err := d.file.Get(d.agent.section)
	d.entries = nil
	if err != nil || section == nil {
		return err
	}
	if json.Unmarshal(section, &d.entries) == nil {
		d.ungroup()
		return nil
	}
	if strings.HasSuffix(d.path, ".toml") {
		return keyed.Unparsable("%s: %s is not a table of servers", d.path, d.agent.section)
	}
	return keyed.Unparsable("%s: %s is not an object", d.path, d.agent.section)
}

func (d *Document) ungroup() {
	var server struct{ Type string }
	d.grouped = nil
	_ = json.Unmarshal(d.entries[groupKey], &server) // only a server that is named "servers" has a type
	if d.agent.ID == "opencode" && server.Type == "" && json.Unmarshal(d.entries[groupKey], &d.grouped) == nil {
		delete(d.entries, groupKey)
		maps.Copy(d.entries, d.grouped)
	}
}

// placeOf is where a server stands, or a new one belongs.
func (d *Document) placeOf(key string) []string {
	if d.folder != "" {
		return []string{foldersKey, d.folder, d.agent.section, key}
	}
	if d.grouped != nil && (d.grouped[key] != nil || d.entries[key] == nil) {
		return []string{d.agent.section, groupKey, key}
	}
	return []string{d.agent.section, key}
}

// Keys lists the servers in order.
func (d *Document) Keys() []string { return slices.Sorted(maps.Keys(d.entries)) }

// Put writes an entry, and says whether that was an add, an update or a skip.
// Fields of the agent's own, such as a time-out, stay.
func (d *Document) Put(key string, entry Entry) (action string, err error) {
	_, known := d.entries[key]
	changes := d.changesFor(key, entry)
	if len(changes) == 0 {
		return "skip", nil
	}
	for _, change := range changes {
		if err := d.file.Set(append(d.placeOf(key), change.name), change.value); err != nil {
			return "", err
		}
	}
	err = d.readServers()
	if known {
		return "update", err
	}
	return "add", err
}

// HasExactly reports whether a server is the entry, with no field of the agent's own added.
func (d *Document) HasExactly(key string, entry Entry) bool {
	var present members
	_ = json.Unmarshal(d.entries[key], &present) // what is no object differs from any entry
	for name, value := range present {
		written := slices.ContainsFunc(entry.fields, func(f field) bool { return f.name == name })
		if !written && !saysNothing(name, value, entry) {
			return false
		}
	}
	return len(d.changesFor(key, entry)) == 0
}

// Remove takes a server out.
func (d *Document) Remove(key string) error {
	if err := d.file.Set(d.placeOf(key), nil); err != nil {
		return err
	}
	return d.readServers()
}

func (d *Document) changesFor(key string, entry Entry) []field {
	var old members
	_ = json.Unmarshal(d.entries[key], &old) // what is no object has no field to keep
	var changes []field
	for _, f := range entry.fields {
		if !keyed.Same(old[f.name], f.value) {
			changes = append(changes, f)
		}
	}
	for _, name := range connectionFields {
		written := slices.ContainsFunc(entry.fields, func(f field) bool { return f.name == name })
		if value, present := old[name]; present && !written && !saysNothing(name, value, entry) {
			changes = append(changes, field{name: name})
		}
	}
	return changes
}

// connectionFields are the fields that say how a server is reached, in any agent's spelling.
var connectionFields = []string{
	"type", "command", "args", "env", "environment", "env_vars", "cwd",
	"url", "serverUrl", "httpUrl", "headers", "http_headers", "env_http_headers", "bearer_token_env_var",
}

// saysNothing reports whether a field only spells out what leaving it out would mean.
func saysNothing(name string, value json.RawMessage, entry Entry) bool {
	is := func(text string) bool { return keyed.Same(value, json.RawMessage(text)) }
	if name == "type" {
		return entry.stdio && (is(`"stdio"`) || is(`"local"`))
	}
	return entry.stdio && (name == "args" && is("[]") || name == "env" && is("{}"))
}

// Bytes is the file's content, with the line ends and the byte order mark that it had.
func (d *Document) Bytes() []byte { return d.file.Bytes() }
