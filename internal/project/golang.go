package project

import "golang.org/x/mod/modfile"

func readGoMod(m manifest) error {
	file, err := modfile.ParseLax(m.file, []byte(m.text), nil)
	if err != nil {
		return err
	}
	if file.Module != nil {
		m.defines(Go, file.Module.Mod.Path)
	}
	m.add(Language, "Go", false)
	for _, required := range file.Require {
		if !required.Indirect {
			m.add(Go, required.Mod.Path, false)
		}
	}
	return nil
}

func readGoWork(m manifest) error {
	file, err := modfile.ParseWork(m.file, []byte(m.text), nil)
	if err != nil {
		return err
	}
	for _, use := range file.Use {
		m.members([]string{use.Path})
	}
	return nil
}
