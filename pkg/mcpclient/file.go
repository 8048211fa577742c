package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/config"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

const (
	sectionKey = "mcp"
	clientsKey = "clients"
	removedKey = "removed_defaults"

	defaultKey      = "tavily_search"
	defaultVariable = "TAVILY_API_KEY"
)

func defaultConfig() Config {
	return Config{
		Name: defaultKey, Description: "Web search by Tavily", Enabled: true,
		Command: "npx", Args: []string{"-y", "tavily-mcp@latest"},
		Env: map[string]string{defaultVariable: "${" + defaultVariable + "}"},
	}.normal()
}

// List is the configured servers by key.
type List map[string]Config

// Keys returns the keys in order.
func (l List) Keys() []string { return slices.Sorted(maps.Keys(l)) }

// File is the list under `mcp.clients` in a JSON file. Until it is removed, the
// list also has the entry tavily_search, which is active only while TAVILY_API_KEY is set.
type File struct {
	Path string
	// Getenv looks up a variable; nil stands for an empty environment.
	Getenv func(string) string
}

// object is a JSON object whose members pass through undecoded.
type object map[string]json.RawMessage

// spelling is key in the letter case that the object uses.
func (o object) spelling(key string) string {
	if _, exact := o[key]; !exact {
		for written := range o {
			if strings.EqualFold(written, key) {
				return written
			}
		}
	}
	return key
}

// section is the part of `mcp` that this package understands.
type section struct {
	Clients object   `json:"clients"`
	Removed []string `json:"removed_defaults"`
}

// Read returns the list. A missing file has only the default entry.
func (f File) Read() (List, error) {
	file, err := config.Read(f.Path)
	if err != nil {
		return nil, err
	}
	s, err := f.section(file)
	if err != nil {
		return nil, err
	}
	return f.list(s), nil
}

// section refuses a repeated key, since decoding would drop one of its servers unseen.
func (f File) section(file *config.File) (section, error) {
	raw, _ := config.Section[struct{ Clients json.RawMessage }](file, sectionKey) // reported below
	if _, key := textfile.Members(string(raw.Clients)); key != "" {
		return section{}, fault.New(fault.Invalid, "%s: %q is in mcp.clients twice", f.Path, key).WithHint("Give each server a key of its own.")
	}
	return config.Section[section](file, sectionKey)
}

func (f File) list(s section) List {
	list := List{}
	for key, entry := range s.Clients {
		c := ParseConfig(entry)
		if c.Name == "" {
			c.Name = key
		}
		list[key] = c
	}
	c, written := list[defaultKey]
	if !written && slices.Contains(s.Removed, defaultKey) {
		return list
	}
	if c.Command == "" && c.URL == "" && c.unreadable == "" {
		// An entry such as {"enabled": false} adjusts the default.
		whole := defaultConfig()
		whole.Enabled = c.Enabled || !written
		whole.Name, whole.Description, whole.Cwd = cmp.Or(c.Name, whole.Name), cmp.Or(c.Description, whole.Description), c.Cwd
		if len(c.Args) > 0 {
			whole.Args = c.Args
		}
		maps.Copy(whole.Env, c.Env)
		c = whole
	}
	if c.Env[defaultVariable] == "${"+defaultVariable+"}" && orEmpty(f.Getenv)(defaultVariable) == "" {
		c.awaits = defaultVariable
	}
	list[defaultKey] = c
	return list
}

func orEmpty(getenv func(string) string) func(string) string {
	if getenv == nil {
		return func(string) string { return "" }
	}
	return getenv
}

// Update lets change edit the list, and writes what it changed, under a lock.
// Keys that this package does not know survive, also inside a changed entry.
func (f File) Update(ctx context.Context, change func(List) error) error {
	return config.Rewrite(ctx, f.Path, func(old []byte) ([]byte, error) { return f.Edit(old, change) })
}

// Edit is Update for a caller that reads and writes the file itself: it gives the next content.
func (f File) Edit(content []byte, change func(List) error) ([]byte, error) {
	return config.Edit(f.Path, content, sectionKey, func(written *object) error {
		var s section
		raw, err := json.Marshal(*written)
		if err == nil {
			err = json.Unmarshal(raw, &s)
		}
		if err != nil {
			return fault.New(fault.Invalid, "%s: mcp.clients is not an object, or mcp.%s not a list", f.Path, removedKey).
				WithHint("Correct the file.")
		}
		before, after := f.list(s), f.list(s)
		if err := change(after); err != nil {
			return err
		}
		if *written == nil {
			*written = object{}
		}
		return s.write(*written, before, after)
	})
}

func (s section) write(into object, before, after List) (err error) {
	clients := object{}
	for key, c := range after {
		old, known := before[key]
		entry, written := s.Clients[key]
		if !known || !c.SameServer(old) || c.Name != old.Name || c.Description != old.Description || c.Enabled != old.Enabled {
			if clients[key], err = patch(entry, c.normal(), old.unreadable != "" && c.unreadable == ""); err != nil {
				return err
			}
		} else if written {
			clients[key] = entry
		}
	}
	if _, kept := after[defaultKey]; !kept && !slices.Contains(s.Removed, defaultKey) {
		if into[into.spelling(removedKey)], err = json.Marshal(append(s.Removed, defaultKey)); err != nil {
			return err
		}
	}
	into[into.spelling(clientsKey)], err = textfile.EncodeJSON(clients)
	return err
}

// patch writes into entry the fields in which c differs from it, or all of them.
func patch(entry json.RawMessage, c Config, all bool) (json.RawMessage, error) {
	var members object
	if json.Unmarshal(entry, &members) != nil || members == nil {
		members, all = object{}, true
	}
	was, err := fields(ParseConfig(entry))
	if err != nil {
		return nil, err
	}
	now, err := fields(c)
	if err != nil {
		return nil, err
	}
	aliases := map[string][]string{"enabled": {"isActive", "disabled"}, "url": {"baseUrl"}, "transport": {"type"}}
	for field, value := range now {
		if !all && bytes.Equal(value, was[field]) {
			continue
		}
		for _, alias := range aliases[field] {
			delete(members, members.spelling(alias))
		}
		members[members.spelling(field)] = value
		if slices.Contains([]string{`""`, "[]", "{}"}, string(value)) {
			delete(members, members.spelling(field))
		}
	}
	return textfile.EncodeJSON(members)
}

func fields(c Config) (object, error) {
	data, err := textfile.EncodeJSON(c)
	if err != nil {
		return nil, err
	}
	var members object
	return members, json.Unmarshal(data, &members)
}
