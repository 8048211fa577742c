package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
)

// A manifest may name only repositories inside its project, which is then the working folder.
// But the project may be a stranger's clone. This file keeps such a repository from leading
// on to the user's others.

// isInWorkDir reports whether a path exists in the working folder, once links are followed.
func (h *Hub) isInWorkDir(path string) bool {
	workDir, workDirErr := filepath.EvalSymlinks(h.WorkDir)
	resolved, pathErr := filepath.EvalSymlinks(path)
	below, err := filepath.Rel(workDir, resolved)
	return workDirErr == nil && pathErr == nil && err == nil && filepath.IsLocal(below)
}

// checkLocalSubmodule refuses a submodule's path that leaves the working folder, if its parent is inside.
func (h *Hub) checkLocalSubmodule(parent, submodule string) error {
	if !h.isInWorkDir(withGitSuffix(parent)) || h.isInWorkDir(withGitSuffix(submodule)) {
		return nil
	}
	return fault.New(fault.Invalid, "its URL names %s, which is no repository inside %s", submodule, h.WorkDir).
		WithHint("If you trust it, check the submodule out with `git submodule update --init`.")
}

// checkSelfContained refuses a bare repository that a clone may have brought, if it takes its content from elsewhere.
// One with a .git entry is the user's own, since git never checks out that name.
func (h *Hub) checkSelfContained(path string) error {
	dir, _ := filepath.EvalSymlinks(path) // a missing one is in no working folder
	if hasGitEntry(dir) || filepath.Base(dir) == ".git" || !h.isInWorkDir(path) || !isInWorkTree(dir) {
		return nil
	}
	return filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fault.Disk("read", file, err)
		}
		if entry.Type() == fs.ModeSymlink || strings.EqualFold(entry.Name(), "commondir") || strings.EqualFold(entry.Name(), "alternates") {
			return fault.New(fault.Invalid, "%s lies in a checkout, and leads to another repository through %s", path, file).
				WithHint("Replace it with a full copy, made by `git clone --bare`.")
		}
		return nil
	})
}

func hasGitEntry(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

func isInWorkTree(dir string) bool {
	above := filepath.Dir(dir)
	return above != dir && (hasGitEntry(above) || isInWorkTree(above))
}
