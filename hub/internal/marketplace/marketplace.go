// Package marketplace reads the files that describe plugins: the marketplaces of Claude Code,
// Codex and Cursor, their plugins' manifests, and Agent Plugins. All that they say is untrusted.
package marketplace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/names"
)

// MaxFileBytes bounds each file that this package reads.
const MaxFileBytes = 8 << 20

// Files are where a marketplace is kept, below its root. Where several list a plugin, the first counts.
var Files = []string{".claude-plugin/marketplace.json", ".agents/plugins/marketplace.json", ".cursor-plugin/marketplace.json"}

// File is a file that was found. Path is relative to the marketplace or the plugin, and Label names it in messages.
type File struct {
	Path, Label string
	Data        []byte
}

func decode[T any](file File, target *T) error {
	text, err := textfile.Decode(file.Label, file.Data)
	if err != nil {
		return err
	}
	return textfile.DecodeJSON(file.Label, text, target)
}

// Marketplace is the plugins that a repository or folder lists.
type Marketplace struct {
	Name    string
	Entries []Entry
	// Unreadable has an error for each file that could not be read.
	Unreadable []error

	// positions finds an entry by the key of its name.
	positions map[string]int
	// renames maps the key of a former name to the next name, or to nil for a plugin that was removed.
	renames map[string]*string
}

// Entry is a plugin as its marketplace lists it.
type Entry struct {
	Definition
	Source Source
	// Strict is false where the entry is the whole definition, and the plugin's manifest does not count.
	Strict *bool
	// Unlisted is set for a repository that is itself a plugin, and that no marketplace lists.
	Unlisted bool `json:"-"`
	// Err is why the entry cannot be read.
	Err error `json:"-"`
}

// Read joins a root's marketplaces, and the plugin that the root itself is, from the Files and ManifestFiles that it has.
func Read(files []File) *Marketplace {
	m := &Marketplace{positions: map[string]int{}, renames: map[string]*string{}}
	for _, file := range files {
		if !slices.Contains(Files, file.Path) {
			continue
		}
		if err := m.addFile(file); err != nil {
			m.Unreadable = append(m.Unreadable, err)
		}
	}
	own, err := ReadManifest(files)
	if err != nil {
		m.Unreadable = append(m.Unreadable, err)
	}
	isListed := slices.ContainsFunc(m.Entries, func(e Entry) bool { return e.Source.IsRoot() })
	if isName(own.Name) && !isListed {
		about := Definition{Name: own.Name, Description: own.Description, Version: own.Version, Keywords: own.Keywords}
		m.add(Entry{Definition: about, Source: Source{Kind: inMarketplace, Path: "."}, Unlisted: true})
		m.Name = cmp.Or(m.Name, own.Name)
	}
	return m
}

func (m *Marketplace) addFile(file File) error {
	var listed struct {
		Name     string
		Metadata struct{ PluginRoot string }
		Plugins  []json.RawMessage
		Renames  map[string]*string
	}
	if err := decode(file, &listed); err != nil {
		return err
	}
	m.Name = cmp.Or(m.Name, listed.Name)
	for i, raw := range listed.Plugins {
		var entry Entry
		err := json.Unmarshal(raw, &entry)
		if !isName(entry.Name) {
			m.Unreadable = append(m.Unreadable, fault.New(fault.Invalid, "plugin %d of %s has no name, or one that cannot be typed", i+1, file.Label).WithHint(tellOwner))
			continue
		}
		if err != nil {
			entry.Err = fault.New(fault.Invalid, "its entry in %s is not valid: %w", file.Label, err).WithHint(tellOwner)
		}
		entry.Source.placeUnder(listed.Metadata.PluginRoot)
		m.add(entry)
	}
	for former, next := range listed.Renames {
		if _, known := m.renames[key(former)]; !known {
			m.renames[key(former)] = next
		}
	}
	return nil
}

const tellOwner = "Tell the marketplace's owner."

func key(name string) string { return names.Folder(name) }

// isName keeps out a line break, with which a name could pass for a line of ours, and the @ that ends a name.
func isName(text string) bool {
	return key(text) != "" && !strings.ContainsFunc(text, func(r rune) bool { return r == '@' || !unicode.IsPrint(r) })
}

func (m *Marketplace) add(entry Entry) {
	if _, taken := m.positions[key(entry.Name)]; !taken {
		m.positions[key(entry.Name)] = len(m.Entries)
		m.Entries = append(m.Entries, entry)
	}
}

// Find gives the plugin that has a name, or had it. where names the marketplace in errors.
func (m *Marketplace) Find(name, where string) (Entry, error) {
	present := name
	for range len(m.renames) + 1 {
		if position, found := m.positions[key(present)]; found {
			return m.Entries[position], nil
		}
		next, renamed := m.renames[key(present)]
		if !renamed {
			return Entry{}, m.missing(name, present, where)
		}
		if next == nil {
			return Entry{}, fault.New(fault.NotFound, "the plugin %s was removed from %s", name, where).
				WithHint("Add --list to see the plugins that are left. Skills that you have from it stay until you remove them.")
		}
		present = *next
	}
	return Entry{}, fault.New(fault.Invalid, "the renames in %s lead from the plugin %s in a circle", where, name).WithHint(tellOwner)
}

func (m *Marketplace) missing(name, present, where string) error {
	if len(m.Unreadable) > 0 {
		return m.Unreadable[0] // the plugin may well be in that file
	}
	if len(m.Entries) == 0 {
		return fault.New(fault.NotFound, "%s is no marketplace and no plugin: it has none of %s", where, strings.Join(slices.Concat(Files, ManifestFiles), ", ")).
			WithHint("Take its skills with --follow, --all or --skill NAME.")
	}
	known := make([]string, len(m.Entries))
	for i, entry := range m.Entries {
		known[i] = entry.Name
	}
	if present != name {
		name = fmt.Sprintf("%s, which it says is now %s", name, present)
	}
	return fault.New(fault.NotFound, "%s has no plugin %s", where, name).
		WithHint("%s", fault.DidYouMean(present, known, "Add --list to see its plugins."))
}
