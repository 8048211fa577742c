package source

import (
	"context"
	"crypto/sha256"
	"io/fs"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
)

// downloaded is a Store of files that were downloaded whole.
type downloaded struct {
	folders map[string][]Entry
	files   map[string]skill.File
}

// TreeOf arranges downloaded files, which all have Content, as a tree.
// It refuses a path that escapes or is given twice.
func TreeOf(label string, files skill.Files, limits skill.Limits) (*Tree, error) {
	m := &downloaded{folders: map[string][]Entry{"": nil}, files: map[string]skill.File{}}
	for _, file := range files {
		if err := CheckPathLength(label, file.Path); err != nil {
			return nil, err
		}
		parts := strings.Split(file.Path, "/")
		isDrive := len(parts[0]) == 2 && parts[0][1] == ':'
		if parts[0] == "" || isDrive || slices.Contains(parts, "..") || len(parts) > maxDepth {
			return nil, fault.New(fault.Invalid, "%s: the path %q could escape the skill's folder", label, shortened(file.Path)).
				WithHint("Do not trust this source; nothing was taken from it.")
		}
		if !m.add(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "." }), file) {
			return nil, fault.New(fault.Invalid, "%s holds %q twice", label, shortened(file.Path)).WithHint("Ask its author to pack it again.")
		}
	}
	return NewTree(label, m, [20]byte{}, limits), nil
}

func (m *downloaded) add(parts []string, file skill.File) bool {
	dir := ""
	for i, name := range parts {
		path := join(dir, name)
		_, isFolder := m.folders[path]
		_, isFile := m.files[path]
		switch {
		case isFile, isFolder && i == len(parts)-1:
			return false
		case i == len(parts)-1:
			m.folders[dir] = append(m.folders[dir], Entry{Name: name, Mode: file.Mode, Size: file.Size()})
			m.files[path] = file
		case !isFolder:
			m.folders[dir] = append(m.folders[dir], Entry{Name: name, Mode: fs.ModeDir})
			m.folders[path] = nil
		}
		dir = path
	}
	return true
}

func (m *downloaded) List(dir Entry) ([]Entry, error) { return slices.Clone(m.folders[dir.Path]), nil }

func (m *downloaded) Prefetch(context.Context, []Entry, int64) error { return nil }

func (m *downloaded) Read(file Entry, limit int64) (skill.Content, error) {
	if file.Size > limit {
		return nil, ErrTooLarge
	}
	return m.files[file.Path].Content, nil
}

// Oversized stands for a file of that size, which is too large for any skill and was
// not unpacked. The other skills of its archive can still be installed.
type Oversized int64

// Size implements skill.Content.
func (o Oversized) Size() int64 { return int64(o) }

// Sum implements skill.Content, with a value that no file has.
func (Oversized) Sum() (none [sha256.Size]byte) { return none }

// ReadAt implements skill.Content, and always fails.
func (Oversized) ReadAt([]byte, int64) (int, error) { return 0, ErrTooLarge }

// CheckPathLength refuses a path that no system could create.
func CheckPathLength(label, path string) error {
	if len(path) <= maxPathBytes {
		return nil
	}
	return fault.New(fault.Invalid, "%s: the path %q is longer than %d bytes", label, shortened(path), maxPathBytes).
		WithHint("Rename or remove that file at the source.")
}

// shortened is a path as a message can show it.
func shortened(path string) string {
	const longest = 120
	if len(path) <= longest {
		return path
	}
	return strings.ToValidUTF8(path[:longest], "") + "…"
}
