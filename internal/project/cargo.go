package project

import "github.com/pelletier/go-toml/v2"

// crates maps a name to a version, or to a table that may give the crate's real name or its folder.
type crates map[string]tomlValue

type cargoTables struct {
	Dependencies crates
	Dev          crates `toml:"dev-dependencies"`
	Build        crates `toml:"build-dependencies"`
}

func readCargo(m manifest) error {
	var file struct {
		cargoTables
		Package   struct{ Name string }
		Target    map[string]cargoTables
		Workspace struct {
			Members      []string
			Dependencies crates
		}
	}
	if err := toml.Unmarshal([]byte(m.text), &file); err != nil {
		return err
	}
	m.defines(Cargo, file.Package.Name)
	m.add(Language, "Rust", false)
	m.addCrates(file.Workspace.Dependencies, false)
	all := []cargoTables{file.cargoTables}
	for _, target := range sortedKeys(file.Target) {
		all = append(all, file.Target[target])
	}
	for _, tables := range all {
		m.addCrates(tables.Dependencies, false)
		m.addCrates(tables.Dev, true)
		m.addCrates(tables.Build, true)
	}
	m.members(file.Workspace.Members)
	return nil
}

func (m manifest) addCrates(table crates, dev bool) {
	for _, name := range sortedKeys(table) {
		details, _ := table[name].(map[string]tomlValue)
		if realName, isRenamed := details["package"].(string); isRenamed {
			name = realName
		}
		if details["path"] == nil {
			m.add(Cargo, name, dev)
		}
	}
}
