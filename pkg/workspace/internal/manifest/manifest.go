// Package manifest reads skillctl.yaml, and edits it without disturbing what
// people wrote around the edit.
package manifest

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/yamlfile"
)

// Settings are the parts of a manifest that belong to no one skill.
type Settings struct {
	Agents   []string            `json:"agents"`
	Profiles map[string][]string `json:"profiles,omitempty"`
}

// Manifest is a parsed skillctl.yaml.
type Manifest struct {
	Settings
	// Skills are the entries as they are written; package resolve adds the collections' members.
	Skills      map[string]*Entry
	Collections map[string]*Collection
	// Policy is nil if the file has none. It lacks its certificates.
	Policy *policy.Policy
	// Warnings name unknown keys, which are kept.
	Warnings []string

	version int
	path    string
	text    string
	crlf    bool
	root    *yaml.Node
	home    address.Home
	// credentialed has the sources that hold a password or token, as they are written.
	credentialed map[string]string
	// strangers are the unknown agents that have been warned about.
	strangers map[string]bool
	// spent counts the values that were read and their bytes, which aliases can multiply.
	spent struct{ values, bytes int }
}

// Blank reports whether the file is missing, or holds no more than comments.
func (m *Manifest) Blank() bool { return m.root == nil }

// Parse reads a manifest; no data is an empty one.
func Parse(path string, data []byte) (*Manifest, error) {
	text, err := textfile.DecodeExact(path, data)
	if err != nil {
		return nil, err
	}
	if err := textfile.CheckConflicts(path, text); err != nil {
		return nil, err
	}
	if err := checkCost(path, text); err != nil {
		return nil, err
	}
	m := &Manifest{path: path, text: text, crlf: bytes.Contains(data, []byte("\r\n")), Skills: map[string]*Entry{}}
	m.version = 1
	m.Collections = map[string]*Collection{}
	m.credentialed = map[string]string{}
	m.strangers = map[string]bool{}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); isEnd(err) {
			break
		} else if err != nil {
			return nil, m.syntaxError(err)
		}
		if yamlfile.IsNull(document.Content[0]) {
			continue
		}
		if m.root != nil {
			return nil, m.mistake(&document, "a second YAML document starts here", "Delete the `---` line.")
		}
		m.root = document.Content[0]
	}
	if m.root != nil {
		if err := m.readTop(); err != nil {
			return nil, err
		}
	}
	if feature := m.Understated(); feature != "" {
		m.warn(1, feature+" needs `version: 2`, or earlier releases misread the file; `skillctl sync` raises it")
	}
	return m, nil
}

// UseHome makes the file a user's own. Its sources then have whole paths, and Edit writes them from ~.
func (m *Manifest) UseHome(home address.Home) {
	m.home = home
	for _, entry := range m.Skills {
		entry.Source = home.Expand(entry.Source)
	}
	for _, c := range m.Collections {
		c.Entry.Source = home.Expand(c.Entry.Source)
	}
}

// Home is the one that UseHome was given.
func (m *Manifest) Home() address.Home { return m.home }

func (m *Manifest) readTop() error {
	if err := m.readVersion(); err != nil {
		return err
	}
	return m.eachKey(m.root, "the manifest", func(key, value *yaml.Node) (err error) {
		switch strings.ToLower(key.Value) {
		case "version":
		case "agents":
			m.Agents, err = m.readAgents(value)
		case "skills":
			err = m.eachKey(value, "`skills`", m.readSkill)
		case "collections":
			err = m.eachKey(value, "`collections`", m.readCollection)
		case "policy":
			m.Policy, err = policy.Read(m.path, value)
		case "profiles":
			m.Profiles = map[string][]string{}
			err = m.eachKey(value, "`profiles`", func(key, value *yaml.Node) (err error) {
				m.Profiles[key.Value], err = m.readList(value)
				return err
			})
		case "policies", "allow", "deny", "allow_risky", "min_age", "signers", "untracked":
			err = m.mistake(key, fmt.Sprintf("there is no key %q here", key.Value), "A policy's rules stand indented under `policy:`.")
		default:
			err = m.unknownKey(key, value, "version", "agents", "skills", "collections", "profiles", "policy")
		}
		return err
	})
}

func (m *Manifest) readAgents(value *yaml.Node) ([]string, error) {
	ids, err := m.readList(value)
	for i := range ids {
		ids[i] = agents.Normalize(ids[i])
		if len(m.Warnings) >= maxWarnings || m.strangers[ids[i]] {
			continue
		}
		// A teammate's newer skillctl may know it.
		if unknown := agents.Check(ids[i]); unknown != nil {
			m.strangers[ids[i]] = true
			m.warn(value.Line, unknown.Error()+" in this release, so nothing is placed for it. "+fault.From(unknown).Hint)
		}
	}
	return ids, err
}

// readList takes a list, or one comma-separated string. It is nil for no value.
func (m *Manifest) readList(value *yaml.Node) ([]string, error) {
	if yamlfile.IsNull(value) {
		return nil, nil
	}
	items := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		items = value.Content
	}
	list := []string{}
	for _, item := range items {
		item = yamlfile.Unaliased(item)
		if item.Kind != yaml.ScalarNode {
			return nil, m.mistake(item, "a list of names belongs here", "Write it as `[one, two]`.")
		}
		if err := m.spend(item); err != nil {
			return nil, err
		}
		for word := range strings.SplitSeq(item.Value, ",") {
			if word = strings.TrimSpace(word); word != "" {
				list = append(list, word)
			}
		}
	}
	return list, nil
}

// eachKey also counts what it reads, since aliases can make a small file stand for a huge one.
func (m *Manifest) eachKey(mapping *yaml.Node, what string, read func(key, value *yaml.Node) error) error {
	return yamlfile.Path(m.path).EachKey(mapping, what, func(key, value *yaml.Node) error {
		if err := m.spend(key, value); err != nil {
			return err
		}
		return read(key, value)
	})
}

func find(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for key, value := range yamlfile.Pairs(mapping) {
		if strings.EqualFold(key.Value, name) {
			return key, value
		}
	}
	return nil, nil
}

func sameList(a, b []string) bool { return (a == nil) == (b == nil) && slices.Equal(a, b) }

// SaysTheSame compares what two manifests mean; other may be nil.
func (m *Manifest) SaysTheSame(other *Manifest) bool {
	return other != nil && m.Equal(other.Settings) && m.Policy.Equal(other.Policy) &&
		maps.EqualFunc(m.Skills, other.Skills, (*Entry).Equal) && maps.EqualFunc(m.Collections, other.Collections, (*Collection).Equal)
}

// Clone is a copy whose profiles can be changed.
func (s Settings) Clone() Settings {
	profiles := map[string][]string{}
	maps.Copy(profiles, s.Profiles)
	return Settings{Agents: s.Agents, Profiles: profiles}
}

// Renaming is a copy whose profiles call a skill by its new name.
func (s Settings) Renaming(former, name string) Settings {
	next := s.Clone()
	for profile, skills := range s.Profiles {
		if i := slices.Index(skills, former); i >= 0 && !slices.Contains(skills, name) {
			next.Profiles[profile] = slices.Replace(slices.Clone(skills), i, i+1, name)
		}
	}
	return next
}

// Equal compares two sets of settings.
func (s Settings) Equal(other Settings) bool {
	return sameList(s.Agents, other.Agents) && maps.EqualFunc(s.Profiles, other.Profiles, sameList)
}
