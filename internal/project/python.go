package project

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
)

// tomlValue is a value whose shape varies: a string in one file, and a table in the next.
type tomlValue = any

func readPyproject(m manifest) error {
	var file struct {
		Project struct {
			Name         string
			Dependencies []string
			Optional     map[string][]string `toml:"optional-dependencies"`
		}
		// A group holds requirements, and tables that include other groups.
		Groups map[string][]tomlValue `toml:"dependency-groups"`
		Tool   struct {
			UV struct {
				Dev       []string `toml:"dev-dependencies"`
				Workspace struct{ Members []string }
			}
			Poetry struct {
				Name         string
				Dependencies map[string]tomlValue
				Dev          map[string]tomlValue `toml:"dev-dependencies"`
				Group        map[string]struct{ Dependencies map[string]tomlValue }
			}
		}
	}
	if err := toml.Unmarshal([]byte(m.text), &file); err != nil {
		return err
	}
	poetry := file.Tool.Poetry
	m.defines(Python, pythonName(file.Project.Name))
	m.defines(Python, pythonName(poetry.Name))
	m.add(Language, "Python", false)
	m.addRequirements(slices.Concat(file.Project.Dependencies, sortedKeys(poetry.Dependencies)), false)
	dev := slices.Concat(file.Tool.UV.Dev, sortedKeys(poetry.Dev))
	for _, extra := range sortedKeys(file.Project.Optional) {
		dev = append(dev, file.Project.Optional[extra]...)
	}
	for _, group := range sortedKeys(poetry.Group) {
		dev = append(dev, sortedKeys(poetry.Group[group].Dependencies)...)
	}
	for _, group := range sortedKeys(file.Groups) {
		for _, item := range file.Groups[group] {
			if requirement, ok := item.(string); ok {
				dev = append(dev, requirement)
			}
		}
	}
	m.addRequirements(dev, true)
	m.members(file.Tool.UV.Workspace.Members)
	return nil
}

func readPipfile(m manifest) error {
	var file struct {
		Packages map[string]tomlValue
		Dev      map[string]tomlValue `toml:"dev-packages"`
	}
	if err := toml.Unmarshal([]byte(m.text), &file); err != nil {
		return err
	}
	m.add(Language, "Python", false)
	m.addRequirements(sortedKeys(file.Packages), false)
	m.addRequirements(sortedKeys(file.Dev), true)
	return nil
}

// readRequirements reads pip's format: a requirement or an option on each line.
func readRequirements(m manifest) error {
	m.add(Language, "Python", false)
	name := strings.ToLower(path.Base(m.file))
	dev := slices.ContainsFunc([]string{"dev", "test", "doc", "lint"}, func(word string) bool { return strings.Contains(name, word) })
	for line := range strings.Lines(strings.ReplaceAll(m.text, "\\\n", " ")) {
		words := strings.Fields(line)
		if len(words) > 1 && (words[0] == "-r" || words[0] == "--requirement") {
			m.reader.readFile(path.Join(path.Dir(m.file), words[1]), readRequirements)
		} else {
			m.addRequirements([]string{line}, dev)
		}
	}
	return nil
}

func (m manifest) addRequirements(requirements []string, dev bool) {
	for _, requirement := range requirements {
		if name := pythonName(requirement); name != "python" {
			m.add(Python, name, dev)
		}
	}
}

// pythonName is the normal form (PEP 503) of the name that starts a requirement (PEP 508).
// It is "" for a comment, an option, a path or a URL.
func pythonName(requirement string) string {
	isSeparator := func(r rune) bool { return r == '-' || r == '_' || r == '.' }
	requirement = strings.TrimSpace(requirement)
	rest := strings.TrimLeftFunc(requirement, func(r rune) bool { return isSeparator(r) || unicode.IsLetter(r) || unicode.IsDigit(r) })
	name := strings.TrimSuffix(requirement, rest)
	if name == "" || isSeparator(rune(name[0])) || rest != "" && !strings.ContainsRune(" \t[(<>=!~;@", rune(rest[0])) {
		return ""
	}
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
}
