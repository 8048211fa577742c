package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/fault"
)

// Replace writes a file wholly or not at all. A link, as dotfile managers
// make, stays a link: its target is replaced.
func Replace(path string, data []byte, perm fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fault.Disk("create", filepath.Dir(path), err)
	}
	staged, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fault.Disk("write", path, err)
	}
	defer os.Remove(staged.Name())
	_, err = staged.Write(data)
	if err = errors.Join(err, staged.Chmod(perm), staged.Sync(), staged.Close()); err == nil {
		err = os.Rename(staged.Name(), path)
	}
	if err != nil {
		return fault.Disk("write", path, err)
	}
	return nil
}

// EncodeJSON lays value out for people: indented, with <, > and & as they are.
func EncodeJSON[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}
