package project

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type artifact struct {
	Group string `xml:"groupId"`
	Name  string `xml:"artifactId"`
	Scope string `xml:"scope"`
}

func readPOM(m manifest) error {
	var file struct {
		artifact
		Parent       artifact   `xml:"parent"`
		Dependencies []artifact `xml:"dependencies>dependency"`
		Plugins      []artifact `xml:"build>plugins>plugin"`
		Modules      []string   `xml:"modules>module"`
	}
	decoder := xml.NewDecoder(strings.NewReader(m.text))
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	if err := decoder.Decode(&file); err != nil {
		return err
	}
	m.defines(Maven, cmp.Or(file.Group, file.Parent.Group)+":"+file.Name)
	m.add(Tool, "Maven", true)
	language := "Java"
	for _, a := range append(file.Dependencies, file.Parent) {
		if a.Name != "" && !strings.Contains(a.Group, "${") { // a variable there stands for the project's own group
			m.add(Maven, strings.TrimSpace(a.Group)+":"+strings.TrimSpace(a.Name), a.Scope == "test")
		}
	}
	for _, plugin := range file.Plugins {
		if plugin.Name == "kotlin-maven-plugin" {
			language = "Kotlin"
		}
	}
	m.add(Language, language, false)
	m.members(file.Modules)
	return nil
}

// readGradle finds the literal coordinates, plugins and included projects in a build script.
func readGradle(m manifest) error {
	m.add(Tool, "Gradle", true)
	for _, s := range statements(m.text, "//") {
		switch verb := s.words[0]; {
		case len(s.texts) == 0:
		case verb == "include":
			for _, included := range s.texts {
				m.members([]string{strings.ReplaceAll(included, ":", "/")})
			}
		case verb == "kotlin":
			m.addGradlePlugin("org.jetbrains.kotlin." + s.texts[0])
		case verb == "id", verb == "apply" && slices.Contains(s.words, "plugin"):
			m.addGradlePlugin(s.texts[0])
		case len(s.texts) > 1 && slices.Contains(s.words, "group") && slices.Contains(s.words, "name"):
			m.addCoordinate(s.texts[0]+":"+s.texts[1], isForTests(verb))
		default:
			m.addCoordinate(s.texts[0], isForTests(verb))
		}
	}
	return nil
}

func isForTests(configuration string) bool {
	return strings.Contains(strings.ToLower(configuration), "test")
}

// addCoordinate takes group:name or group:name:version, and ignores any other text.
func (m manifest) addCoordinate(text string, dev bool) {
	parts := strings.Split(text, ":")
	if len(parts) > 1 && parts[0] != "" && parts[1] != "" && !strings.ContainsAny(parts[0]+parts[1], " /$") {
		m.add(Maven, parts[0]+":"+parts[1], dev)
	}
}

func (m manifest) addGradlePlugin(id string) {
	switch {
	case id == "java", id == "java-library":
		m.add(Language, "Java", false)
	case strings.HasPrefix(id, "org.jetbrains.kotlin"), strings.HasPrefix(id, "kotlin"):
		m.add(Language, "Kotlin", false)
	case strings.Contains(id, "."):
		m.add(Maven, id, false)
	}
}

// readVersionCatalog reads Gradle's libs.versions.toml, where an entry is a string or a table.
func readVersionCatalog(m manifest) error {
	var file struct{ Libraries, Plugins map[string]tomlValue }
	if err := toml.Unmarshal([]byte(m.text), &file); err != nil {
		return err
	}
	field := func(entry tomlValue, key string) string {
		if table, isTable := entry.(map[string]tomlValue); isTable {
			entry = table[key]
		}
		text, _ := entry.(string)
		return text
	}
	for _, alias := range sortedKeys(file.Libraries) {
		entry := file.Libraries[alias]
		coordinate := field(entry, "module")
		if coordinate == "" {
			coordinate = field(entry, "group") + ":" + field(entry, "name")
		}
		m.addCoordinate(coordinate, isForTests(alias))
	}
	for _, alias := range sortedKeys(file.Plugins) {
		id, _, _ := strings.Cut(field(file.Plugins[alias], "id"), ":")
		m.addGradlePlugin(id)
	}
	return nil
}
