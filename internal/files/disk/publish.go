package disk

import (
	"os"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
)

// PublishFolder makes the new folder dir appear with all its files, or not at all.
// It is for folders outside a workspace, which need no journal.
func PublishFolder(dir string, files skill.Files) error {
	parent := filepath.Dir(dir)
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return fault.Disk("create", parent, err)
	}
	staging, err := os.MkdirTemp(parent, ".new-")
	if err != nil {
		return fault.Disk("write", parent, err)
	}
	defer os.RemoveAll(staging)
	root, err := os.OpenRoot(staging)
	if err != nil {
		return fault.Disk("write", staging, err)
	}
	defer root.Close()
	if err := (Disk{}).WriteFiles(root, "files", files); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(staging, "files"), dir); err != nil {
		return fault.Disk("write", dir, err)
	}
	return nil
}
