package manifest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/format/yamlfile"
)

// CollectionPrefix starts a word that names a collection, and never a skill.
const CollectionPrefix = "collection:"

// Collection is a set of skills that someone else keeps.
type Collection struct {
	// Entry has the source of the whole, and the settings that its members start from.
	Entry Entry `json:"entry"`
	// Plugin narrows a marketplace to one of its plugins.
	Plugin    string   `json:"plugin,omitempty"`
	FullDepth bool     `json:"full_depth,omitempty"`
	Exclude   []string `json:"exclude,omitempty"`
}

// Equal compares two collections, either of which may be absent.
func (c *Collection) Equal(other *Collection) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.Entry.Equal(&other.Entry) && c.Plugin == other.Plugin && c.FullDepth == other.FullDepth && slices.Equal(c.Exclude, other.Exclude)
}

// Excludes reports whether the collection leaves a skill out.
func (c *Collection) Excludes(name string) bool {
	return slices.ContainsFunc(c.Exclude, func(excluded string) bool { return strings.EqualFold(excluded, name) })
}

// Excluding is a copy that leaves a skill out or, if excluded is false, no longer does.
func (c *Collection) Excluding(name string, excluded bool) *Collection {
	next := *c
	next.Exclude = slices.DeleteFunc(slices.Clone(c.Exclude), func(other string) bool { return strings.EqualFold(other, name) })
	if excluded {
		next.Exclude = append(next.Exclude, name)
	}
	return &next
}

func (m *Manifest) readCollection(name, value *yaml.Node) error {
	if !names.Safe(name.Value) {
		return m.mistake(name, fmt.Sprintf("%q cannot be a collection's name", name.Value), "A name is one plain word, as in `kit: github.com/acme/kit`.")
	}
	c := &Collection{}
	m.Collections[name.Value] = c
	owner := CollectionPrefix + name.Value
	var err error
	if value.Kind == yaml.ScalarNode {
		err = m.readSource(owner, &c.Entry, value)
	} else {
		err = m.eachKey(value, "`"+name.Value+"`", func(key, value *yaml.Node) (err error) {
			switch strings.ToLower(key.Value) {
			case "plugin":
				c.Plugin, err = m.readWord(key, value)
			case "full_depth":
				c.FullDepth, err = yamlfile.Path(m.path).Switch(key, value)
			case "exclude":
				c.Exclude, err = m.readExclude(value)
			default:
				err = m.readSetting(owner, &c.Entry, key, value, "plugin", "full_depth", "exclude")
			}
			return err
		})
	}
	c.Entry.settle()
	if err == nil && c.Entry.Source == "" {
		return m.mistake(name, fmt.Sprintf("the collection %q has no source", name.Value), "Give it one, as in `kit: github.com/acme/kit`.")
	}
	return err
}

// readExclude refuses a pattern or a path, which would exclude nothing without a word.
func (m *Manifest) readExclude(value *yaml.Node) ([]string, error) {
	skills, err := m.readList(value)
	for _, skill := range skills {
		if strings.ContainsAny(skill, "*?[/") {
			return nil, m.mistake(value, fmt.Sprintf("`exclude` takes the names of skills, and %q is none", skill),
				"List each name. `skillctl remove` takes a pattern, and writes the names here.")
		}
	}
	return skills, err
}

func (m *Manifest) collectionChanges(collections map[string]*Collection) map[string]change {
	changes := map[string]change{}
	for name, c := range collections {
		was := m.Collections[name]
		if c.Equal(was) {
			continue
		}
		changes[name] = func(old *yaml.Node) *yaml.Node {
			if c == nil {
				return nil
			}
			if was == nil || old.Alias != nil {
				was = &Collection{}
			}
			owner := CollectionPrefix + name
			return entryNode(old, m.asWritten(owner, &was.Entry), m.asWritten(owner, &c.Entry), func(node *yaml.Node) {
				if c.Plugin != was.Plugin {
					set(node, "plugin", scalarIf(c.Plugin != "", "!!str", c.Plugin))
				}
				if c.FullDepth != was.FullDepth {
					set(node, "full_depth", scalarIf(c.FullDepth, "!!bool", "true"))
				}
				setList(node, "exclude", nilIfEmpty(was.Exclude), nilIfEmpty(c.Exclude))
			})
		}
	}
	return changes
}

func nilIfEmpty(list []string) []string {
	if len(list) == 0 {
		return nil
	}
	return list
}
