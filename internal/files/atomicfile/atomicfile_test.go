//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	check(t, WriteFile(path, []byte("old"), 0o600))
	full := errors.New("the disk is full")
	err := Write(path, Options{}, func(w io.Writer) error {
		if info, _ := w.(*os.File).Stat(); info.Mode() != 0o600 {
			t.Errorf("a private file is staged with mode %v", info.Mode())
		}
		check(t, Bytes([]byte("half"))(w))
		return full
	})
	data, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	if !errors.Is(err, full) || string(data) != "old" || len(entries) != 1 {
		t.Errorf("got %v, with %q among %v", err, data, entries)
	}
}

func TestALinkStaysALinkEvenIfItsTargetIsMissing(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	check(t, os.Symlink("second", link))
	check(t, os.Symlink("dotfiles/file", filepath.Join(dir, "second")))
	for _, text := range []string{"created", "replaced"} {
		check(t, WriteFile(link, []byte(text), 0o644))
		data, _ := os.ReadFile(filepath.Join(dir, "dotfiles/file"))
		if target, _ := os.Readlink(link); target != "second" || string(data) != text {
			t.Errorf("the link leads to %q, and the file holds %q", target, data)
		}
	}
}

func TestWhatIsNoFileIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	check(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o644))
	check(t, os.Symlink("loop", filepath.Join(dir, "loop")))
	for _, name := range []string{"pipe", "loop"} {
		if WriteFile(filepath.Join(dir, name), nil, 0o644) == nil {
			t.Errorf("%s was replaced", name)
		}
	}
}
