package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

// GNU stow brings a folder of a dotfiles repository into the home as one link or, with
// --no-folding, as a real folder that has a link for each file:
//
//	~/.skillctl/customized_skills/pdf/SKILL.md -> ~/dotfiles/…/customized_skills/pdf/SKILL.md
//
// The skill is in the repository either way, so a view takes such a folder for a link.

// stowed is an entry that stands for a folder in the repository, without being a link to it yet.
type stowed struct {
	// target is the skill's folder in the repository.
	target string
	// strays are the files that are no links to it. With any, the folder is taken as it is.
	strays []string
	// isAbsent is set for a skill that a pull has brought, and that stow has not linked.
	isAbsent bool
}

// findStowed marks the entries of the folder that only stand for a folder elsewhere.
func (f *folder) findStowed() {
	for name, mode := range f.entries {
		if !mode.IsDir() {
			continue
		}
		text, err := os.Readlink(f.at(name) + string(filepath.Separator) + skill.FileName)
		if err != nil {
			continue
		}
		// A link to any other SKILL.md says nothing of the files beside that one.
		target := filepath.Dir(disk.LinkPath(f.at(name), text))
		if !f.isMirroredBy(name, target) || within(f.at(name), target) {
			continue
		}
		found := stowed{target: target, strays: straysIn(f.at(name), target)}
		f.addStowed(name, found)
	}
}

// findUnstowed looks beside a linked manifest for the skills that it wants and the customized tier lacks.
func (v *view) findUnstowed() {
	tier := v.customized
	beside := filepath.Join(filepath.Dir(v.records.manifestSource.path), filepath.Base(v.ws.paths.Customized()))
	if v.ws.paths.IsProject || v.records.manifestSource.data == nil || beside == tier.path {
		return
	}
	for name, entry := range v.records.wanted.Skills {
		target := filepath.Join(beside, name)
		if entry.Link == "" && !tier.has(name) && disk.MainFile(os.DirFS(target)) != "" {
			tier.addStowed(name, stowed{target: target, isAbsent: true})
		}
	}
}

func (f *folder) addStowed(name string, found stowed) {
	if f.stowed == nil {
		f.stowed = map[string]stowed{}
	}
	f.stowed[name] = found
	if len(found.strays) == 0 {
		f.entries[name] = fs.ModeSymlink
	}
}

// isMirroredBy reports whether a path repeats the names of the folder and its entry, as stow's packages do.
func (f *folder) isMirroredBy(name, path string) bool {
	return filepath.Base(path) == name && filepath.Base(filepath.Dir(path)) == filepath.Base(f.path)
}

// isStowed tells a link to the customized tier's own part of a repository from one that `install --link` made.
func (v *view) isStowed(name string) bool {
	tier, entry := v.customized, v.records.of(name).Entry
	if v.ws.paths.IsProject || !tier.isLink(name) || entry != nil && entry.Link != "" {
		return false
	}
	return tier.isMirroredBy(name, tier.linkedPath(name))
}

// straysIn lists what dir has besides links to the same paths in target, and besides what no digest covers.
func straysIn(dir, target string) (strays []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error { // what cannot be read is a stray
		switch {
		case err == nil && names.Ignored(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case err == nil && (names.Ignored(entry.Name()) || entry.IsDir()):
			return nil
		}
		file := filepath.Join(dir, path)
		if text, _ := os.Readlink(file); disk.LinkPath(filepath.Dir(file), text) != filepath.Join(target, path) {
			strays = append(strays, filepath.FromSlash(path))
		}
		return nil
	})
	return strays
}

// packagesOnlyIn lists such folders as node_modules that dir has and target lacks.
func packagesOnlyIn(dir, target string) []string {
	return slices.DeleteFunc(disk.Unhashed(os.DirFS(dir)), func(path string) bool { return exists(filepath.Join(target, path)) })
}

// holdsOnlyLinks is true for a folder with no file of its own.
func holdsOnlyLinks(folder fs.FS) bool {
	err := fs.WalkDir(folder, ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !names.Ignored(entry.Name()) {
			return fs.ErrExist
		}
		return err
	})
	return err == nil
}

// countsAsLink is true for an entry that the view takes for a link, though the disk has none.
func (f *folder) countsAsLink(name string) bool {
	_, isStowed := f.stowed[name]
	return isStowed && f.isLink(name)
}

// wayTo is the path that leads to an entry's files, once its links are followed.
func (f *folder) wayTo(name string) string {
	if f.countsAsLink(name) {
		return f.stowed[name].target
	}
	return f.at(name)
}

// planFolding replaces a folder of links in the customized tier with the one link that stow would
// have made. That one also shows the files that the skill gains later, and stow knows it as its own.
func (p *planner) planFolding() error {
	tier := p.view.customized
	found, isStowed := tier.stowed[p.name]
	if !isStowed || p.intent.entry == nil || p.exchanges(tier) {
		return nil
	}
	if strays := slices.Concat(found.strays, packagesOnlyIn(tier.at(p.name), found.target)); len(strays) > 0 {
		p.warn(tier.at(p.name) + " is made of links into " + found.target + ", but also holds " + strings.Join(abridged(strays, 8), ", ") +
			"; move that there, so that the skill is in one place")
		return nil
	}
	if !p.found.inTier() {
		return nil
	}
	if err := p.putLink(tier, tier.linkText(p.name)); err != nil {
		return err
	}
	p.step.Exchanges[len(p.step.Exchanges)-1].Tier = false // the skill's files stay where they are
	return nil
}
