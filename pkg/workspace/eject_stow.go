package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// An agent's folder that was moved into a stow package took skillctl's links along. Stowed without
// folding, the folder in the home is another one, and no agent reads what is left in the package.

// leftInStowPackages are the links there that lead into the workspace, and the copies that skillctl made of those.
func (v *view) leftInStowPackages() (paths []string) {
	if v.ws.paths.IsProject {
		return nil
	}
	home, _ := v.ws.tree.Resolve(v.ws.options.UserHome) // "" has no folder in it
	packages := v.stowPackages(home)
	for _, f := range v.agentFolders {
		for _, dir := range mirrorsOf(f.path, home, packages) {
			paths = append(paths, v.leftInMirror(f, v.addDir(dir))...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (v *view) leftInMirror(f, mirror *folder) (paths []string) {
	isRead := len(mirror.agents) == 0 || !strings.HasPrefix(mirror.agents[0].ID, agents.DirPrefix)
	if mirror == f || isRead {
		return nil
	}
	for _, name := range mirror.names() {
		// The text of a link that was moved still starts from the agent's folder.
		leadsIn := mirror.isLink(name) && (v.leadsIntoWorkspace(mirror.at(name)) || v.isOurLink(f, name, mirror.linkText(name)))
		if leadsIn || f.entries[name].IsDir() && v.placedByUs(f, name) && v.isPlacedUnasked(mirror, name) {
			paths = append(paths, mirror.at(name))
		}
	}
	return paths
}

// isPlacedUnasked is true for a skill that is in a folder only because it was put there once.
func (v *view) isPlacedUnasked(f *folder, name string) bool {
	entry := v.records.wanted.Skills[name]
	if entry == nil || !v.placedByUs(f, name) {
		return false
	}
	ids, _ := v.audience(entry, v.records.manifest.Settings)
	return !v.serves(f, ids)
}

// stowPackages are found by the links that stow has made, of which it keeps no record: those on
// the way to the agents' folders and to the manifest, and those that skillctl has replaced.
func (v *view) stowPackages(home string) (packages []string) {
	stowDirs := map[string]bool{}
	consider := func(link, text string) {
		dir := stowDirOf(link, disk.LinkPath(filepath.Dir(link), text), home)
		if dir != "" && !stowDirs[dir] {
			stowDirs[dir] = true
			packages = append(packages, pathsIn(dir)...)
		}
	}
	isSeen := map[string]bool{}
	for _, f := range v.placements() {
		for dir := f.path; within(home, dir) && !isSeen[dir]; dir = filepath.Dir(dir) {
			isSeen[dir] = true
			for _, path := range pathsIn(dir) {
				if text, err := os.Readlink(path); err == nil {
					consider(path, text)
				}
			}
		}
	}
	_ = v.ws.eachOperation(func(op *operation, _ bool) bool { // `history` reports one that cannot be read
		for _, s := range op.Steps {
			for _, e := range s.Exchanges {
				if text, wasLink := e.displacedLink(); wasLink {
					consider(e.Path, text)
				}
			}
		}
		return true
	})
	return packages
}

// displacedLink is the text of the link that the exchange replaced or removed.
func (e exchange) displacedLink() (text string, wasLink bool) {
	if e.Expects == nil {
		return "", false
	}
	return strings.CutPrefix(e.Expects.Fingerprint, swap.Link("").Fingerprint)
}

// stowDirOf is the folder of packages, if a link's target is the link's own path from the home in one of them.
func stowDirOf(link, target, home string) string {
	for _, rel := range namesInPackage(link, home) {
		if pkg, isMirror := strings.CutSuffix(target, string(filepath.Separator)+rel); isMirror {
			return filepath.Dir(pkg)
		}
	}
	return ""
}

// mirrorsOf are the paths that a folder of the home has in those packages that hold it.
func mirrorsOf(dir, home string, packages []string) (mirrors []string) {
	for _, rel := range namesInPackage(dir, home) {
		for _, pkg := range packages {
			if mirror := filepath.Join(pkg, rel); exists(mirror) {
				mirrors = append(mirrors, mirror)
			}
		}
	}
	return mirrors
}

// namesInPackage is a path from the home as a package spells it, plainly and for `stow --dotfiles`.
func namesInPackage(path, home string) []string {
	const separator = string(filepath.Separator)
	rel, err := filepath.Rel(home, path)
	if err != nil || !filepath.IsLocal(rel) {
		return nil
	}
	return []string{rel, strings.ReplaceAll(separator+rel, separator+".", separator+"dot-")[1:]}
}
