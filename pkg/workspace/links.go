package workspace

import (
	"io/fs"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// linkTarget is the relative link from a folder to the tier before it.
func (v *view) linkTarget(f *folder, name string) string {
	to := v.active
	if f == v.active {
		to = v.customized
	}
	if rel, err := filepath.Rel(f.path, to.at(name)); err == nil {
		return rel
	}
	return to.at(name)
}

// linkText is a link's target. Where git cannot make links it writes that text to a file.
func (f *folder) linkText(name string) string {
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

func (v *view) isOurLink(f *folder, name, target string) bool {
	path := disk.LinkPath(f.path, target)
	return target != "" && (path == v.active.at(name) || path == v.customized.at(name))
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
