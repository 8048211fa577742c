package swap

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/disk"
)

const (
	linkPrefix = "link:"
	filePrefix = "file:"
)

// Entry identifies the content of a folder, a link or a file. The zero Entry is nothing.
type Entry struct {
	// Fingerprint is a folder's digest, "link:" and a target, or "file:" and a hash.
	Fingerprint string `json:"fingerprint"`
	// Executable lists the executable files of a folder, which its digest does not cover.
	Executable []string `json:"executable,omitempty"`
}

// Folder is the Entry of a folder with these files.
func Folder(tree disk.Tree) Entry { return Entry{tree.Digest(), tree.Executables()} }

// Link is the Entry of a link.
func Link(target string) Entry { return Entry{Fingerprint: linkPrefix + target} }

// File is the Entry of a file.
func File(data []byte) Entry {
	sum := sha256.Sum256(data)
	return Entry{Fingerprint: filePrefix + hex.EncodeToString(sum[:])}
}

// IsFile reports whether the entry is a regular file.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Fingerprint, filePrefix) }

// IsFolder reports whether the entry is a real folder.
func (e Entry) IsFolder() bool {
	return e.Fingerprint != "" && !e.IsFile() && !strings.HasPrefix(e.Fingerprint, linkPrefix)
}

// Equal compares content and executable bits.
func (e Entry) Equal(other Entry) bool {
	return e.Fingerprint == other.Fingerprint && slices.Equal(e.Executable, other.Executable)
}

// Identify reads whatever a folder has under a name, without following it.
func Identify(folder *os.Root, name string) (Entry, error) {
	info, err := folder.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Entry{}, nil
	case err != nil:
		return Entry{}, err
	case info.IsDir():
		inner, err := folder.OpenRoot(name)
		if err != nil {
			return Entry{}, err
		}
		defer inner.Close()
		tree, err := disk.Scan(disk.Files(inner))
		return Folder(tree), err
	case info.Mode().IsRegular():
		data, err := folder.ReadFile(name)
		return File(data), err
	}
	target, err := folder.Readlink(name)
	return Link(target), err
}
