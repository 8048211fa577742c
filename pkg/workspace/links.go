package workspace

import (
	"io/fs"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// tierBefore is the one that a folder's links lead to.
func (v *view) tierBefore(f *folder) *folder {
	if f == v.active {
		return v.customized
	}
	return v.active
}

// linkTarget is the relative link from a folder to the tier before it.
func (v *view) linkTarget(f *folder, name string) string {
	return relativeLink(f.path, v.tierBefore(f).at(name))
}

// relativeLink is the text of a link in dir to a path. Only across Windows drives is it absolute.
func relativeLink(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		return rel
	}
	return path
}

// linkText is a link's target. Where git cannot make links it writes that text to a file.
func (f *folder) linkText(name string) string {
	if f.countsAsLink(name) {
		return relativeLink(f.path, f.wayTo(name))
	}
	if f.isLink(name) {
		target, _ := f.root.Readlink(name) // "" matches no link of ours
		return target
	}
	if info, err := f.root.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	text, _ := fs.ReadFile(f.root.FS(), name)
	return filepath.FromSlash(string(text))
}

// linkedPath is where a link points, with no further link followed.
func (f *folder) linkedPath(name string) string { return disk.LinkPath(f.path, f.linkText(name)) }

func (v *view) isOurLink(f *folder, name, target string) bool {
	return v.tierLinkedBy(f, name, target) != nil
}

// tierLinkedBy is the tier that a link in f points straight into, or nil. The way there may have
// become a link itself, as when the home moves into a dotfiles repository.
func (v *view) tierLinkedBy(f *folder, name, target string) *folder {
	path := disk.LinkPath(f.path, target)
	if target == "" || filepath.Base(path) != name {
		return nil
	}
	dir := filepath.Dir(path)
	if dir != v.active.path && dir != v.customized.path {
		dir, _ = v.ws.tree.Resolve(dir) // "" is no tier
	}
	switch dir {
	case v.active.path:
		return v.active
	case v.customized.path:
		return v.customized
	}
	return nil
}

// placedByUs knows our links by their target, and our copies by the record of them.
// A project's shared folder may also hold a copy that a teammate committed.
func (v *view) placedByUs(f *folder, name string) bool {
	r := v.records.of(name)
	if !f.entries[name].IsDir() {
		return v.isOurLink(f, name, f.linkText(name))
	}
	if r.Written[v.ws.place(f.at(name))] != "" {
		return true
	}
	if r.Entry == nil || f != v.active && (!v.ws.paths.IsProject || f != v.folderOf[agents.Universal]) {
		return false
	}
	tree, err := v.scan(f, name)
	if err == nil && r.Lock != nil {
		return tree.Digest() == r.Lock.Digest || tree.Digest() == r.Lock.Patched
	}
	if err != nil || !v.isCustomized(name) {
		return false
	}
	original, err := v.scan(v.customized, name)
	return err == nil && original.Digest() == tree.Digest()
}
