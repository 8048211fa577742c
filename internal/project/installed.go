package project

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/internal/fault"
)

// Machine is what decides where packages are installed, beside the project itself.
type Machine struct {
	Home   string
	Getenv func(string) string
}

// Package is an installed dependency.
type Package struct {
	// Dir is its real folder.
	Dir string
	// Skills are the folders of the skills that it ships, with slashes, from Dir.
	Skills []string
}

// Installed finds the packages that are installed for one project. It is safe for concurrent use.
type Installed struct {
	root     string
	machine  Machine
	declared func() []Dependency
	// crates holds, for each Cargo.lock that was read, the versions of the direct dependencies.
	crates sync.Map
}

// NewInstalled reads nothing yet.
func NewInstalled(root string, machine Machine) *Installed {
	return &Installed{root: root, machine: machine, declared: sync.OnceValue(func() []Dependency {
		if project, err := Read(root); err == nil {
			return project.Dependencies
		}
		return nil // Find still looks from the root
	})}
}

// Find looks for a package as its own tools would: from each folder whose manifest
// names it, and else from the project's root. The caller has checked that name is no path.
func (in *Installed) Find(ecosystem Ecosystem, name string) (Package, error) {
	var find func(from, name string) (Package, bool)
	var command string
	switch ecosystem {
	case NPM:
		find, command = findNodeModule, "`npm install`, or the project's own package manager"
	case Python:
		name = pythonName(name)
		find, command = in.findDistribution, "`uv sync` or `pip install`, in a .venv or an activated environment"
	case Cargo:
		find, command = in.findCrate, "`cargo fetch`"
	default:
		return Package{}, fault.New(fault.NotFound, "%s packages ship no skills", ecosystem)
	}
	var folders []string
	for _, d := range in.declared() {
		if d.Ecosystem == ecosystem && d.Name == name {
			folders = append(folders, filepath.Join(in.root, filepath.Dir(d.File)))
		}
	}
	for _, from := range slices.Compact(append(folders, in.root)) {
		if found, ok := find(from, name); ok {
			found.Skills = slices.DeleteFunc(found.Skills, found.leadsOutside)
			return found, nil
		}
	}
	return Package{}, fault.New(fault.NotFound, "the %s package %s is not installed for %s", ecosystem, name, in.root).
		WithHint("Install the project's dependencies first, with %s.", command)
}

// leadsOutside reports whether a link takes a skill's text from somewhere other than the package.
func (p Package) leadsOutside(skill string) bool {
	file, err := filepath.EvalSymlinks(filepath.Join(p.Dir, skill, "SKILL.md"))
	return err != nil || !isWithin(p.Dir, file)
}

// upFrom yields a folder and each one above it.
func upFrom(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && filepath.Dir(dir) != dir {
			dir = filepath.Dir(dir)
		}
	}
}

// findNodeModule follows a link, as pnpm and workspaces make them, only to another
// node_modules or to a folder beside this one. A clone could hold a link to anywhere.
func findNodeModule(from, name string) (Package, bool) {
	for above := range upFrom(from) {
		dir, err := filepath.EvalSymlinks(filepath.Join(above, "node_modules", name))
		if err != nil || !isFile(filepath.Join(dir, "package.json")) {
			continue
		}
		if !slices.Contains(strings.Split(filepath.ToSlash(dir), "/"), "node_modules") && !isWithin(above, dir) {
			return Package{}, false
		}
		if isFile(filepath.Join(dir, "SKILL.md")) {
			return Package{Dir: dir, Skills: []string{""}}, true
		}
		return Package{Dir: dir, Skills: skillsIn(dir, "skills", "dist/skills", ".agents/skills")}, true
	}
	return Package{}, false
}

func isWithin(outer, realPath string) bool {
	outer, err := filepath.EvalSymlinks(outer)
	if err != nil {
		return false
	}
	relative, err := filepath.Rel(outer, realPath)
	return err == nil && filepath.IsLocal(relative)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// skillsIn lists the skills in the first of a package's folders that has any. The others hold builds of the same.
func skillsIn(dir string, folders ...string) (skills []string) {
	for _, folder := range folders {
		found, _ := fs.Glob(os.DirFS(dir), folder+"/*/SKILL.md") // the pattern is valid
		for _, file := range found {
			skills = append(skills, path.Dir(file))
		}
		if len(skills) > 0 {
			break
		}
	}
	return skills
}
