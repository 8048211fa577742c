package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
)

// A copy normally has just what a digest covers, and its links as they are written. One that is to
// outlive the workspace also needs what those links lead to, and the packages that its scripts use.

// extras are the parts of a skill's folder that no digest covers, such as node_modules.
type extras struct {
	dir   string
	paths []string
}

// planStandingAlone widens the content to all that the skill's customized folder relies on.
func (p *planner) planStandingAlone() error {
	tier := p.view.customized
	if !p.intent.standsAlone || !p.found.inTier() || p.content.digest != p.found.tier.digest {
		return nil // what comes from a source or from the binary is whole already
	}
	dir, err := p.ws.tree.Resolve(tier.wayTo(p.name))
	if err != nil {
		return err
	}
	p.extras = extras{dir: dir, paths: disk.Unhashed(p.ws.tree.FS(dir))}
	if tier.isLink(p.name) && !p.view.isStowed(p.name) {
		// A linked folder stays where it is, with its repository.
		p.extras.paths = slices.DeleteFunc(p.extras.paths, func(extra string) bool { return path.Base(extra) == ".git" })
	}
	if slices.ContainsFunc(p.extras.paths, func(extra string) bool { return path.Base(extra) == ".venv" }) {
		p.warn("its .venv is copied, but may still name " + dir + "; make it again in the new folder")
	}
	files, err := p.content.load()
	if err != nil {
		return err
	}
	var whole skill.Files
	for _, file := range p.content.tree.KeepPrivate(files) {
		reached, err := p.reachedBy(dir, file)
		if err != nil {
			return err
		}
		whole = append(whole, reached...)
	}
	p.content = contentOf(whole)
	return nil
}

// reachedBy is the file itself or, for a link that would lead nowhere from a copy, the files that it leads to.
func (p *planner) reachedBy(dir string, file skill.File) (skill.Files, error) {
	if file.Mode != fs.ModeSymlink {
		return skill.Files{file}, nil
	}
	link := filepath.Join(dir, file.Path)
	text, err := os.Readlink(link)
	if err != nil {
		return nil, fault.Disk("read", link, err)
	}
	staysInside := !filepath.IsAbs(text) && filepath.IsLocal(filepath.Join(filepath.Dir(file.Path), text))
	target, refusal := p.ws.tree.Resolve(link)
	info, missing := os.Stat(link)
	switch {
	case staysInside, missing != nil:
		return skill.Files{file}, nil //nolint:nilerr // a link that is broken already is copied as it is
	case refusal != nil:
		p.warn(file.Path + " links to " + text + ", outside the project, and is copied as a link")
		return skill.Files{file}, nil //nolint:nilerr // the warning reports it
	case filepath.IsAbs(text) && !p.view.isOwnFolder(target):
		return skill.Files{file}, nil
	}
	p.warn(file.Path + " was a link to " + target + "; agents now have a copy of that")
	if info.IsDir() {
		return p.readFolderAs(file.Path, target)
	}
	return p.readFileAs(file.Path, target, info)
}

func (p *planner) readFolderAs(name, dir string) (skill.Files, error) {
	folder := p.ws.tree.FS(dir)
	files, err := disk.Read(folder, dir, p.ws.options.Limits)
	if err != nil {
		return nil, err
	}
	tree, err := disk.Scan(folder)
	if err != nil {
		return nil, fault.Disk("read", dir, err)
	}
	files = tree.KeepPrivate(files)
	for i := range files {
		files[i].Path = path.Join(name, files[i].Path)
	}
	return files, nil
}

func (p *planner) readFileAs(name, file string, info fs.FileInfo) (skill.Files, error) {
	if !info.Mode().IsRegular() || info.Size() > p.ws.options.Limits.Bytes {
		return nil, fault.New(fault.Invalid, "%s links to %s, which is too large for a skill, or no plain file", name, file).
			WithHint("Delete the link, or give it that whole path.")
	}
	opened, err := os.Open(file)
	if err != nil {
		return nil, fault.Disk("read", file, err)
	}
	defer opened.Close()
	kept, err := spool.Keep(opened, info.Size())
	if err != nil {
		return nil, fault.Disk("read", file, err)
	}
	return skill.Files{{Path: name, Mode: info.Mode().Perm(), Content: kept}}, nil
}

// hasExtras reports whether the copy in f has all that it should of them. No agent will read the active tier's.
func (p *planner) hasExtras(f *folder) bool {
	isMissing := func(extra string) bool { return !exists(filepath.Join(f.at(p.name), extra)) }
	return f == p.view.active || !slices.ContainsFunc(p.extras.paths, isMissing)
}

// copyInto adds the extras to a staged copy of the skill.
func (e extras) copyInto(d disk.Disk, folder *os.Root, staged string) error {
	for _, extra := range e.paths {
		to := path.Join(staged, extra)
		if err := d.Change("create", filepath.Join(folder.Name(), to), func() error { return folder.MkdirAll(path.Dir(to), 0o755) }); err != nil {
			return err
		}
		err := d.In(filepath.Join(e.dir, extra), func(from *os.Root, name string) error { return d.Copy(from, name, folder, to) })
		if err != nil {
			return err
		}
	}
	return nil
}
