package project

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// findCrate takes the version that Cargo.lock names: vendored, or unpacked in Cargo's home.
func (in *Installed) findCrate(from, name string) (Package, bool) {
	for above := range upFrom(from) {
		if !isFile(filepath.Join(above, "Cargo.lock")) {
			continue
		}
		version := in.lockedCrates(above)[name]
		if version == "" || strings.ContainsAny(version, `/\*?[`) {
			break
		}
		cargoHome := in.machine.Getenv("CARGO_HOME")
		cargoHome = cmp.Or(cargoHome, filepath.Join(in.machine.Home, ".cargo"))
		for _, place := range [][2]string{
			{above, "vendor/" + name + "-" + version}, {above, "vendor/" + name}, {cargoHome, "registry/src/*/" + name + "-" + version},
		} {
			found, _ := fs.Glob(os.DirFS(place[0]), place[1]) // a bad pattern names nothing
			for _, folder := range found {
				if dir, err := filepath.EvalSymlinks(filepath.Join(place[0], folder)); err == nil && isWithin(place[0], dir) {
					return Package{Dir: dir, Skills: skillsIn(dir, "skills")}, true
				}
			}
		}
		break
	}
	return Package{}, false
}

// lockedCrates gives the version of each crate in a folder's Cargo.lock. Where there are
// several, the project's own packages, which have no source, say which they use.
func (in *Installed) lockedCrates(dir string) map[string]string {
	if known, ok := in.crates.Load(dir); ok {
		return known.(map[string]string)
	}
	var lock struct {
		Package []struct {
			Name, Version, Source string
			Dependencies          []string
		}
	}
	text, _ := readText(os.DirFS(dir), "Cargo.lock")
	_ = toml.Unmarshal([]byte(text), &lock) // a lockfile that cannot be read locks nothing
	versions := map[string]string{}
	for _, crate := range lock.Package {
		versions[crate.Name] = crate.Version
	}
	for _, crate := range lock.Package {
		for _, dependency := range crate.Dependencies {
			if words := strings.Fields(dependency); crate.Source == "" && len(words) > 1 {
				versions[words[0]] = words[1]
			}
		}
	}
	in.crates.Store(dir, versions)
	return versions
}
