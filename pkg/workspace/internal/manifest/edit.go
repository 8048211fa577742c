package manifest

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/yamlfile"
)

// Edit returns the file with these settings, and with the given skills and collections changed; nil removes one.
func (m *Manifest) Edit(settings Settings, skills map[string]*Entry, collections map[string]*Collection) ([]byte, error) {
	text, err := m.spliceAll(settings, skills, collections)
	var edited *Manifest
	if err == nil {
		edited, err = Parse(m.path, []byte(text))
	}
	if err == nil {
		edited.UseHome(m.home)
	}
	if errors.Is(err, errTooLarge) {
		return nil, err
	}
	if err != nil || !m.readsBack(edited, settings, skills, collections) {
		return nil, fault.New(fault.Invalid, "cannot edit %s without changing what the rest of it means", m.path).
			WithHint("Write the entry out on lines of its own, with no YAML anchor that others refer to.")
	}
	if version := m.versionAfter(edited); version != edited.version {
		text, err = splice(text, "", map[string]change{"version": func(old *yaml.Node) *yaml.Node {
			node := scalarIf(true, "!!int", strconv.Itoa(version))
			if old != nil {
				node.LineComment = old.LineComment
			}
			return node
		}})
	}
	if m.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), err
}

// spliceAll rewrites only the lines of what changes.
func (m *Manifest) spliceAll(settings Settings, skills map[string]*Entry, collections map[string]*Collection) (text string, err error) {
	text = m.text
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if m.Blank() {
		text += "version: 1\n"
	}
	top := map[string]change{}
	if !sameList(m.Agents, settings.Agents) {
		top["agents"] = func(old *yaml.Node) *yaml.Node { return listNode(old, settings.Agents) }
	}
	collectionChanges := m.collectionChanges(collections)
	if len(collectionChanges) > 0 && len(overlay(m.Collections, collections)) == 0 {
		// The first release would warn of even an empty section.
		top["collections"] = func(*yaml.Node) *yaml.Node { return nil }
		collectionChanges = nil
	}
	for _, section := range []struct {
		name    string
		changes map[string]change
	}{{"", top}, {"collections", collectionChanges}, {"skills", m.skillChanges(skills)}, {"profiles", m.profileChanges(settings.Profiles)}} {
		if len(section.changes) == 0 && (section.name != "skills" || !m.Blank()) {
			continue
		}
		if text, err = splice(text, section.name, section.changes); err != nil {
			return "", err
		}
	}
	return text, nil
}

// overlay is all with the changes made; a nil value deletes its key.
func overlay[T any](all, changes map[string]*T) map[string]*T {
	changed := maps.Clone(all)
	maps.Copy(changed, changes)
	maps.DeleteFunc(changed, func(_ string, value *T) bool { return value == nil })
	return changed
}

func (m *Manifest) skillChanges(skills map[string]*Entry) map[string]change {
	changes := map[string]change{}
	for name, entry := range skills {
		if was := m.Skills[name]; !entry.Equal(was) {
			was, entry := m.asWritten(name, was), m.asWritten(name, entry)
			changes[name] = func(old *yaml.Node) *yaml.Node { return entryNode(old, was, entry, func(*yaml.Node) {}) }
		}
	}
	return changes
}

func (m *Manifest) asWritten(name string, entry *Entry) *Entry {
	if entry == nil {
		return nil
	}
	written := *entry
	written.Source = m.home.Shorten(m.WithCredentials(name, entry.Source))
	return &written
}

func (m *Manifest) profileChanges(profiles map[string][]string) map[string]change {
	changes := map[string]change{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(m.Profiles)), slices.Collect(maps.Keys(profiles))) {
		_, had := m.Profiles[name]
		if list, has := profiles[name]; had != has || !sameList(m.Profiles[name], list) {
			changes[name] = func(old *yaml.Node) *yaml.Node { return listNode(old, list) }
		}
	}
	return changes
}

// readsBack guards against YAML in which one line gives meaning to another.
func (m *Manifest) readsBack(got *Manifest, settings Settings, skills map[string]*Entry, collections map[string]*Collection) bool {
	return got.SaysTheSame(&Manifest{Settings: settings, Policy: m.Policy, Skills: overlay(m.Skills, skills), Collections: overlay(m.Collections, collections)})
}

// entryNode changes only the fields that differ, and uses the one-line form for
// an entry that has only a source. setOthers sets the fields that a collection adds.
func entryNode(old *yaml.Node, was, entry *Entry, setOthers func(*yaml.Node)) *yaml.Node {
	if entry == nil {
		return nil
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	switch {
	case old == nil:
		was = &Entry{}
	case old.Kind == yaml.MappingNode:
		node = old
	case old.Alias != nil:
		was = &Entry{}
	case !yamlfile.IsNull(old):
		set(node, "source", old)
	}
	wasEmpty := len(node.Content) == 0
	if entry.Source != was.Source {
		set(node, "source", scalarIf(entry.Source != "", "!!str", entry.Source))
	}
	if entry.Link != was.Link {
		set(node, "link", scalarIf(entry.Link != "", "!!str", entry.Link))
	}
	if entry.From != was.From {
		set(node, "from", scalarIf(entry.From != "", "!!str", entry.From))
	}
	setOthers(node)
	setList(node, "needed_by", nilIfEmpty(was.NeededBy), nilIfEmpty(entry.NeededBy))
	setList(node, "agents", was.Agents, entry.Agents)
	if entry.Disabled != was.Disabled || entry.SaysEnabled != was.SaysEnabled || entry.OnDemand != was.OnDemand {
		set(node, "enabled", scalarIf(entry.Disabled || entry.SaysEnabled, "!!bool", strconv.FormatBool(!entry.Disabled)))
		set(node, "on_demand", scalarIf(entry.OnDemand, "!!bool", "true"))
	}
	if entry.Copy != was.Copy {
		set(node, "copy", scalarIf(entry.Copy, "!!bool", "true"))
	}
	if key, source := find(node, "source"); len(node.Content) == 2 && key != nil && key.HeadComment+key.FootComment == "" && node.Style == 0 {
		return source
	}
	if wasEmpty {
		node.Style = 0
	}
	return node
}

func scalarIf(present bool, tag, value string) *yaml.Node {
	if !present {
		return nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}

func setList(mapping *yaml.Node, name string, was, items []string) {
	if !sameList(was, items) {
		_, old := find(mapping, name)
		set(mapping, name, listNode(old, items))
	}
}

// listNode keeps the style of the old list, and the items that stay.
func listNode(old *yaml.Node, items []string) *yaml.Node {
	if items == nil {
		return nil
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	kept := map[string]*yaml.Node{}
	if old != nil && old.Kind == yaml.SequenceNode {
		list.Style, list.LineComment = old.Style, old.LineComment
		for _, item := range old.Content {
			kept[item.Value] = item
		}
	}
	for _, item := range items {
		if kept[item] == nil {
			kept[item] = scalarIf(true, "!!str", item)
		}
		list.Content = append(list.Content, kept[item])
	}
	return list
}

// set gives a key its value, or deletes it for nil.
func set(mapping *yaml.Node, name string, value *yaml.Node) {
	key, old := find(mapping, name)
	i := slices.Index(mapping.Content, key)
	switch {
	case key == nil && value != nil:
		mapping.Content = append(mapping.Content, scalarIf(true, "!!str", name), value)
	case key != nil && value == nil:
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	case key != nil:
		if value.LineComment == "" && (value.Kind == yaml.ScalarNode || value.Style == yaml.FlowStyle) {
			value.LineComment = old.LineComment
		}
		mapping.Content[i+1] = value
	}
}
