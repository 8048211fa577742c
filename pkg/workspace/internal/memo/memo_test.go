//go:build unix

package memo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/skillctl/skillctl/internal/files/disk"
)

// look is one command's use of the memo.
func look(t *testing.T, dir string) (tree disk.Tree, description string, read bool) {
	t.Helper()
	m := Open(filepath.Join(dir, "cache", "memo"))
	defer m.Close()
	defer m.Save()
	skill := filepath.Join(dir, "tide")
	tree, err := m.Tree(dir, "tide", func(scan func(fs.FS) error) error {
		read = true
		return scan(os.DirFS(skill))
	})
	if err != nil {
		t.Fatal(err)
	}
	about, _ := m.About(skill, func() (About, error) {
		read = true
		data, err := os.ReadFile(filepath.Join(skill, "SKILL.md"))
		return About{Description: string(data)}, err
	})
	return tree, about.Description, read
}

func TestEveryKindOfChangeIsNoticed(t *testing.T) {
	past := time.Now().Add(-time.Hour)
	rewrite := func(r *os.Root, name, text string) error {
		return errors.Join(r.WriteFile(name, []byte(text), 0o644), r.Chtimes(name, past, past))
	}
	for name, change := range map[string]func(*os.Root) error{
		"same size and time": func(r *os.Root) error { return rewrite(r, "tide/SKILL.md", "ebb!") },
		"in an empty folder": func(r *os.Root) error { return rewrite(r, "tide/deep/empty/new", "") },
		"a deletion":         func(r *os.Root) error { return r.Remove("tide/deep/run") },
		"a mode":             func(r *os.Root) error { return r.Chmod("tide/deep/run", 0o755) },
		"a link":             func(r *os.Root) error { return errors.Join(r.Remove("tide/link"), r.Symlink("deep", "tide/link")) },
		"another folder": func(r *os.Root) error {
			return errors.Join(r.Rename("tide", "old"), r.Mkdir("tide", 0o755), rewrite(r, "tide/SKILL.md", "flow"))
		},
		"a damaged memo": func(r *os.Root) error { return rewrite(r, "cache/memo", "\x07nonsense") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			r, err := os.OpenRoot(dir)
			if err != nil {
				t.Fatal(err)
			}
			defer r.Close()
			if err := errors.Join(r.MkdirAll("tide/deep/empty", 0o755), rewrite(r, "tide/SKILL.md", "flow"), rewrite(r, "tide/deep/run", "x"), r.Symlink("SKILL.md", "tide/link")); err != nil {
				t.Fatal(err)
			}
			// Files are taken on trust only once they are a clock tick old.
			for tries, read := 0, true; read; tries++ {
				_, _, read = look(t, dir)
				if tries == 200 {
					t.Fatal("unchanged files are read every time")
				}
				time.Sleep(25 * time.Millisecond)
			}
			if err := change(r); err != nil {
				t.Fatal(err)
			}
			time.Sleep(25 * time.Millisecond) // so that its newness alone does not give the change away
			want, _ := disk.Scan(os.DirFS(filepath.Join(dir, "tide")))
			text, _ := r.ReadFile("tide/SKILL.md")
			if tree, description, read := look(t, dir); !read || !slices.Equal(tree, want) || description != string(text) {
				t.Errorf("read %v, and gave %q with %v", read, description, tree)
			}
		})
	}
}
