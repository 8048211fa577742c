package project

import (
	"encoding/csv"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// environments are the places where a folder's Python packages may be, likeliest first:
// its own virtual environment, the activated one, one above it, and conda's.
func (in *Installed) environments(from string) (found []string) {
	for above := range upFrom(from) {
		for _, name := range []string{in.machine.Getenv("UV_PROJECT_ENVIRONMENT"), ".venv", "venv", "env"} {
			dir := name
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(above, name)
			}
			if isFile(filepath.Join(dir, "pyvenv.cfg")) {
				found = append(found, dir)
			}
		}
		if above == in.root {
			found = append(found, in.machine.Getenv("VIRTUAL_ENV"))
		}
	}
	found = append(found, in.machine.Getenv("CONDA_PREFIX"))
	return slices.DeleteFunc(found, func(dir string) bool { return dir == "" })
}

func (in *Installed) findDistribution(from, name string) (Package, bool) {
	for _, environment := range in.environments(from) {
		for _, pattern := range []string{"lib/*/site-packages", "Lib/site-packages"} {
			sites, _ := fs.Glob(os.DirFS(environment), pattern) // the pattern is valid
			for _, site := range sites {
				if found, ok := distributionIn(filepath.Join(environment, site), name); ok {
					return found, true
				}
			}
		}
	}
	return Package{}, false
}

func distributionIn(site, name string) (Package, bool) {
	site, err := filepath.EvalSymlinks(site)
	if err != nil {
		return Package{}, false
	}
	entries, _ := os.ReadDir(site) // a folder that cannot be listed has no package for us
	for _, entry := range entries {
		distribution, _, _ := strings.Cut(entry.Name(), "-")
		if !strings.HasSuffix(entry.Name(), ".dist-info") || pythonName(distribution) != name {
			continue
		}
		record, err := readText(os.DirFS(site), entry.Name()+"/RECORD")
		if err != nil {
			continue
		}
		module, skills := recordedSkills(record)
		dir, err := filepath.EvalSymlinks(filepath.Join(site, module))
		return Package{Dir: dir, Skills: skills}, err == nil && isWithin(site, dir)
	}
	return Package{}, false
}

// recordedSkills finds MODULE/.agents/skills/NAME/SKILL.md in a wheel's list of files,
// for the first module that has any.
func recordedSkills(record string) (module string, skills []string) {
	rows, _ := csv.NewReader(strings.NewReader(record)).ReadAll() // a damaged list names no skill
	for _, row := range rows {
		above, below, found := strings.Cut("/"+row[0], "/.agents/skills/")
		isSkill, _ := path.Match("*/SKILL.md", below) // the pattern is valid
		if found && isSkill && fs.ValidPath(row[0]) && (skills == nil || above == module) {
			module = above
			skills = append(skills, ".agents/skills/"+path.Dir(below))
		}
	}
	return module, skills
}
