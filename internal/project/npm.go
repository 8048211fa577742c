package project

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/files/textfile"
)

func readPackageJSON(m manifest) error {
	var file struct {
		Name                          string
		Dependencies, DevDependencies map[string]string
		PeerDependencies              map[string]string
		PackageManager                string
		// Workspaces is a list of folders, or an object that has one.
		Workspaces json.RawMessage
	}
	if err := textfile.DecodeJSON(m.file, m.text, &file); err != nil {
		return err
	}
	m.defines(NPM, file.Name)
	language := "JavaScript"
	for i, group := range []map[string]string{file.Dependencies, file.PeerDependencies, file.DevDependencies} {
		for _, name := range sortedKeys(group) {
			if protocol, _, _ := strings.Cut(group[name], ":"); protocol != "workspace" && protocol != "link" {
				m.add(NPM, name, i == 2)
			}
			if name == "typescript" {
				language = "TypeScript"
			}
		}
	}
	m.add(Language, language, false)
	if manager, _, _ := strings.Cut(file.PackageManager, "@"); manager != "npm" {
		m.add(Tool, manager, true)
	}
	var workspaces struct{ Packages []string }
	if json.Unmarshal(file.Workspaces, &workspaces.Packages) == nil || json.Unmarshal(file.Workspaces, &workspaces) == nil {
		m.members(workspaces.Packages)
	}
	return nil
}

func readPnpmWorkspace(m manifest) error {
	var file struct{ Packages []string }
	if err := yaml.Unmarshal([]byte(m.text), &file); err != nil {
		return err
	}
	m.members(file.Packages)
	return nil
}
