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
// Later commands go on following its links, or they would put the links back.
func (p *planner) planStandingAlone() error {
	notes := &p.step.After.Notes
	if p.intent.entry == nil || !p.intent.entry.Copy {
		notes.FollowsLinks = false
	}
	isEjected := p.intent.standsAlone && p.content.digest == p.found.tier.digest // what comes from a source is whole already
	if !p.enabled() || !p.found.inTier() || !isEjected && !notes.FollowsLinks {
		return nil
	}
	dir, err := p.ws.tree.Resolve(p.view.customized.wayTo(p.name))
	if err != nil {
		return err
	}
	if isEjected {
		p.planExtras(dir)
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
	widened := contentOf(whole)
	notes.FollowsLinks = widened.digest != p.content.digest
	p.content = widened
	return nil
}

func (p *planner) planExtras(dir string) {
	p.extras = extras{dir: dir, paths: disk.Unhashed(p.ws.tree.FS(dir))}
	if p.view.customized.isLink(p.name) && !p.view.isStowed(p.name) {
		// A linked folder stays where it is, with its repository.
		p.extras.paths = slices.DeleteFunc(p.extras.paths, func(extra string) bool { return path.Base(extra) == ".git" })
	}
	if slices.ContainsFunc(p.extras.paths, func(extra string) bool { return path.Base(extra) == ".venv" }) {
		p.warn("its .venv is copied, but may still name " + dir + "; make it again in the new folder")
	}
}

// reachedBy is the file itself or, for a link that would lead nowhere from a copy, the files that it leads to.
func (p *planner) reachedBy(dir string, file skill.File) (skill.Files, error) {
	if file.Mode != fs.ModeSymlink {
		return skill.Files{file}, nil
	}
	link := filepath.Join(dir, file.Path)
	data, err := file.Bytes()
	if err != nil {
		return nil, fault.Disk("read", link, err)
	}
	text := string(data)
	onDisk, _ := os.Readlink(link) // "" for a link that only the next version has
	staysInside := !filepath.IsAbs(text) && filepath.IsLocal(filepath.Join(filepath.Dir(file.Path), text))
	target, refusal := p.ws.tree.Resolve(link)
	info, missing := os.Stat(link)
	switch {
	case staysInside, text != onDisk:
		return skill.Files{file}, nil
	case missing != nil:
		return p.copiedBefore(file)
	case refusal != nil:
		p.warnIfEjecting(file.Path + " links to " + text + ", outside the project, and is copied as a link")
		return skill.Files{file}, nil //nolint:nilerr // the warning reports it
	case filepath.IsAbs(text) && !p.view.isOwnFolder(target):
		return skill.Files{file}, nil
	}
	p.warnIfEjecting(file.Path + " was a link to " + target + "; agents now have a copy of that")
	return p.readAs(file.Path, target, info)
}

// copiedBefore is what a broken link led to when it was last followed, which may be its only copy now.
// Any other broken link is copied as it is.
func (p *planner) copiedBefore(link skill.File) (skill.Files, error) {
	active := p.view.active
	kept, refusal := p.ws.tree.Resolve(filepath.Join(active.at(p.name), link.Path))
	info, missing := os.Lstat(kept)
	if !p.found.record.Notes.FollowsLinks || refusal != nil || missing != nil || !within(active.at(p.name), kept) {
		return skill.Files{link}, nil //nolint:nilerr // there is no such copy
	}
	return p.readAs(link.Path, kept, info)
}

func (p *planner) warnIfEjecting(text string) {
	if p.intent.standsAlone {
		p.warn(text)
	}
}

// readAs gives a file or a folder the path name in the skill.
func (p *planner) readAs(name, source string, info fs.FileInfo) (skill.Files, error) {
	if info.IsDir() {
		return p.readFolderAs(name, source)
	}
	return p.readFileAs(name, source, info)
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
