package needs

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

// readDeclarations looks at the top of the front matter, in metadata, and in each agent's part of metadata.
func (f *finder) readDeclarations(parsed *skill.Skill) {
	f.readKeys(parsed.Extra)
	f.readKeys(parsed.Metadata)
	for _, part := range parsed.Metadata {
		f.readKeys(members(part))
	}
}

func (f *finder) readKeys(keys map[string]json.RawMessage) {
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		switch value := keys[key]; strings.ReplaceAll(key, "_", "-") {
		case "prerequisite-skills", "required-skills", "requires-skills":
			f.declareSkills(items(value))
		case "requires", "depends", "depends-on", "dependencies":
			f.declareSkills(items(members(value)["skills"]))
			f.declareAnything(items(value), key != "dependencies")
		}
	}
}

// declareSkills takes a list that can hold nothing but skills.
func (f *finder) declareSkills(listed []string) {
	for _, name := range listed {
		if sibling, found := f.sibling(name); found {
			f.record(sibling.Name, needed)
		} else if name == names.Folder(name) {
			f.record(name, missing)
		}
	}
}

// declareAnything takes a list that may also hold programs, packages and free text. A skill is often named
// after the package that it teaches, so a sibling's name among other things is a need only if no package is likely to have it.
func (f *finder) declareAnything(listed []string, mayBeSkills bool) {
	allSiblings := !slices.ContainsFunc(listed, func(name string) bool {
		_, found := f.sibling(name)
		return !found
	})
	for _, name := range listed {
		sibling, found := f.sibling(name)
		switch {
		case !found:
		case allSiblings, mayBeSkills && strings.Contains(name, "-"):
			f.record(sibling.Name, needed)
		default:
			f.record(sibling.Name, mentioned)
		}
	}
}

// members is nil for a value that is no map.
func members(value json.RawMessage) (keys map[string]json.RawMessage) {
	_ = json.Unmarshal(value, &keys)
	return keys
}

// items reads a list of names, or one text with commas. It drops the plugin of plugin:name, and the folders of a path.
func items(value json.RawMessage) (listed []string) {
	var written []string
	var text string
	if json.Unmarshal(value, &text) == nil {
		written = strings.Split(text, ",")
	} else {
		_ = json.Unmarshal(value, &written) // an item that is no text stays empty
	}
	for _, item := range written {
		if item = strings.TrimSpace(item); item != "" {
			listed = append(listed, strings.ToLower(path.Base(strings.ReplaceAll(item, ":", "/"))))
		}
	}
	return listed
}
