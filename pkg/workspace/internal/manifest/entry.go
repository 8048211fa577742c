package manifest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/format/yamlfile"
)

// Entry is what is wanted of one skill.
type Entry struct {
	// Source is empty for a hand-written or builtin skill. It holds no credential.
	Source string `json:"source,omitempty"`
	// Link is the folder that a skill with no source is used from, in place. It starts at ~ or at the manifest where it can.
	Link string `json:"link,omitempty"`
	// Agents is nil where the manifest's own list, or this machine, decides.
	Agents   []string `json:"agents"`
	Disabled bool     `json:"disabled,omitempty"`
	// OnDemand marks a disabled skill that is still served over MCP.
	OnDemand bool `json:"on_demand,omitempty"`
	Copy     bool `json:"copy,omitempty"`
	// From is the collection that the skill is a member of. In the file, such an entry
	// has no source, and only the settings in which it differs from the other members.
	From string `json:"from,omitempty"`
	// SaysEnabled is set where such an entry spells out `enabled: true`.
	SaysEnabled bool `json:"-"`
	// NeededBy names the skills for whose sake this one was installed.
	NeededBy []string `json:"needed_by,omitempty"`
}

// Equal compares two entries, either of which may be absent.
func (e *Entry) Equal(other *Entry) bool {
	if e == nil || other == nil {
		return e == other
	}
	sameState := e.Disabled == other.Disabled && e.OnDemand == other.OnDemand && e.SaysEnabled == other.SaysEnabled
	samePlaces := e.Copy == other.Copy && sameList(e.Agents, other.Agents)
	sameOrigin := e.Source == other.Source && e.Link == other.Link && e.From == other.From
	return sameOrigin && slices.Equal(e.NeededBy, other.NeededBy) && sameState && samePlaces
}

// settle makes the switches that were read agree.
func (e *Entry) settle() {
	e.OnDemand = e.OnDemand && !e.SaysEnabled
	e.Disabled = e.Disabled || e.OnDemand
	e.SaysEnabled = e.SaysEnabled && e.From != ""
}

func (m *Manifest) readSkill(name, value *yaml.Node) error {
	if !names.Safe(name.Value) {
		return m.mistake(name, fmt.Sprintf("%q cannot be a skill's name", name.Value),
			"A name is one plain folder name, as in `pdf: github.com/anthropics/skills//skills/pdf`.")
	}
	if len(m.Skills) == maxSkills {
		return tooLarge(m.path, fmt.Sprintf("lists more than %d skills", maxSkills))
	}
	entry := &Entry{}
	m.Skills[name.Value] = entry
	if value.Kind == yaml.ScalarNode {
		return m.readSource(name.Value, entry, value)
	}
	err := m.eachKey(value, "`"+name.Value+"`", func(key, value *yaml.Node) (err error) {
		switch strings.ToLower(key.Value) {
		case "from":
			entry.From, err = m.readWord(key, value)
		case "link":
			entry.Link, err = m.readWord(key, value)
		case "needed_by":
			entry.NeededBy, err = m.readList(value)
		default:
			err = m.readSetting(name.Value, entry, key, value, "from", "link", "needed_by")
		}
		return err
	})
	entry.settle()
	if err == nil && entry.From != "" && entry.Source != "" {
		return m.mistake(name, name.Value+" has both `from` and `source`", "Keep `from` for a collection's member, or `source` for a skill of your own choice.")
	}
	if err == nil && entry.Link != "" && entry.Source+entry.From != "" {
		return m.mistake(name, name.Value+" has `link` beside `source` or `from`", "Keep `link` to use a folder in place, or the other to install a copy.")
	}
	return err
}

// readSetting reads a key that skills and collections share. otherKeys are the rest that the caller knows.
func (m *Manifest) readSetting(owner string, entry *Entry, key, value *yaml.Node, otherKeys ...string) (err error) {
	switch strings.ToLower(key.Value) {
	case "source":
		err = m.readSource(owner, entry, value)
	case "agents":
		entry.Agents, err = m.readAgents(value)
	case "enabled":
		entry.SaysEnabled, err = yamlfile.Path(m.path).Switch(key, value)
		entry.Disabled = !entry.SaysEnabled
	case "on_demand":
		entry.OnDemand, err = yamlfile.Path(m.path).Switch(key, value)
	case "copy":
		entry.Copy, err = yamlfile.Path(m.path).Switch(key, value)
	case "disabled":
		err = m.mistake(key, "there is no key `disabled`", "Write `enabled: false`.")
	default:
		err = m.unknownKey(key, value, append(otherKeys, "source", "agents", "enabled", "on_demand", "copy")...)
	}
	return err
}

func (m *Manifest) readSource(owner string, entry *Entry, value *yaml.Node) error {
	if yamlfile.IsNull(value) {
		return nil
	}
	if value.Kind != yaml.ScalarNode || value.Tag == "!!bool" || strings.TrimSpace(value.Value) == "" {
		return m.mistake(value, "a skill's source must be an address",
			"Write one such as `clawhub:ana/tide`. To switch a skill off, put `enabled: false` on a line under its name.")
	}
	entry.Source = m.withoutSecret(owner, strings.TrimSpace(value.Value), value.Line)
	return nil
}

func (m *Manifest) readWord(key, value *yaml.Node) (string, error) {
	if value.Kind != yaml.ScalarNode || yamlfile.IsNull(value) {
		return "", m.mistake(key, fmt.Sprintf("`%s` needs one value", key.Value), "Write it after the colon.")
	}
	return strings.TrimSpace(value.Value), nil
}
