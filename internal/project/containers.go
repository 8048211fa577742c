package project

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// readDockerfile finds the images that the stages start from.
func readDockerfile(m manifest) error {
	m.add(Tool, "Docker", false)
	arguments := map[string]string{}
	stages := map[string]bool{"scratch": true}
	for line := range strings.Lines(strings.ReplaceAll(m.text, "\\\n", " ")) {
		words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return strings.HasPrefix(word, "--") })
		switch {
		case len(words) < 2:
		case strings.EqualFold(words[0], "ARG"):
			if name, value, hasDefault := strings.Cut(words[1], "="); hasDefault {
				arguments[name] = strings.Trim(value, `"'`)
			}
		case strings.EqualFold(words[0], "FROM") && (len(words) == 2 || strings.EqualFold(words[2], "AS")):
			if !stages[strings.ToLower(words[1])] {
				m.addImage(words[1], arguments, true)
			}
			if len(words) > 3 {
				stages[strings.ToLower(words[3])] = true
			}
		}
	}
	return nil
}

// addImage drops the tag and the digest. A variable has its default, never the user's value.
func (m manifest) addImage(image string, variables map[string]string, dev bool) {
	image = os.Expand(image, func(variable string) string {
		name, fallback, _ := strings.Cut(variable, "-")
		return cmp.Or(variables[strings.TrimSuffix(name, ":")], fallback)
	})
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		image = image[:colon]
	}
	m.add(Image, image, dev)
}

// container is an image's name, or a table that has it.
type container struct {
	image string
	// built is set for a service that the project builds itself.
	built bool
}

// UnmarshalYAML implements yaml.Unmarshaler. It takes any shape, since a CI file may have an expression anywhere.
func (c *container) UnmarshalYAML(node *yaml.Node) error {
	var table struct {
		Image, Name string
		Build       yaml.Node
	}
	if node.Decode(&table) != nil {
		table.Image = node.Value
	}
	*c = container{image: cmp.Or(table.Image, table.Name), built: !table.Build.IsZero()}
	return nil
}

func readCompose(m manifest) error {
	var file struct{ Services map[string]container }
	if err := yaml.Unmarshal([]byte(m.text), &file); err != nil {
		return err
	}
	m.add(Tool, "Docker", false)
	for _, name := range sortedKeys(file.Services) {
		if service := file.Services[name]; !service.built {
			m.addImage(service.image, nil, false)
		}
	}
	return nil
}
