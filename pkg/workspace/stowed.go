package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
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

// stowed is a real folder whose SKILL.md is a link of that kind.
type stowed struct {
	// target is the skill's folder in the repository.
	target string
	// strays are the files that are no links to it. With any, the folder is taken as it is.
	strays []string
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
		// Stow repeats the folders' names. A link to any other SKILL.md says nothing of the files beside that one.
		target := filepath.Dir(disk.LinkPath(f.at(name), text))
		if filepath.Base(target) != name || filepath.Base(filepath.Dir(target)) != filepath.Base(f.path) || within(f.at(name), target) {
			continue
		}
		found := stowed{target: target, strays: straysIn(f.at(name), target)}
		if f.stowed == nil {
			f.stowed = map[string]stowed{}
		}
		f.stowed[name] = found
		if len(found.strays) == 0 {
			f.entries[name] = fs.ModeSymlink
		}
	}
}

// straysIn lists what dir has besides links to the same paths in target.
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

// isFolderOfLinks is true for an entry that counts as a link, but is a real folder.
func (f *folder) isFolderOfLinks(name string) bool {
	_, isStowed := f.stowed[name]
	return isStowed && f.isLink(name)
}

// wayTo is the path that leads to an entry's files, once its links are followed.
func (f *folder) wayTo(name string) string {
	if f.isFolderOfLinks(name) {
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
	if len(found.strays) > 0 {
		p.warn(tier.at(p.name) + " is made of links into " + found.target + ", but also holds " + strings.Join(abridged(found.strays, 8), ", ") +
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
