// Package local reads skills from a folder or an archive on this machine.
package local

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/skillctl/skillctl/hub/internal/archive"
	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Hub serves local addresses.
type Hub struct {
	Limits skill.Limits

	archives source.Once[*source.Tree]
}

// Locate implements source.Hub. Local files have no versions.
func (h *Hub) Locate(_ context.Context, a address.Address, _ string) (*source.Release, error) {
	info, err := os.Stat(a.Location)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.NotFound, "%s does not exist", a.Location).WithHint("Name a skill's folder or archive.")
	} else if err != nil {
		return nil, fault.Disk("read", a.Location, err)
	}
	release := &source.Release{Address: a}
	release.Open = func(ctx context.Context) (*source.Tree, error) {
		if info.IsDir() {
			return source.NewTree(a.Location, folder(a.Location), [20]byte{}, h.Limits), nil
		}
		return h.archives.Do(ctx, a.Location, func() (*source.Tree, error) { return h.unpack(a.Location, info) })
	}
	release.Source = func(s *source.Skill) string {
		// A skill that borrows files is whole only as part of the folder around it.
		if !info.IsDir() || s.Borrows {
			return a.Location
		}
		return filepath.Join(a.Location, filepath.FromSlash(s.Dir.Path))
	}
	if info.IsDir() {
		release.Outside = func(path string) bool {
			_, err := os.Lstat(filepath.Join(a.Location, filepath.FromSlash(path)))
			return err == nil
		}
	}
	return release, nil
}

func (h *Hub) unpack(path string, info fs.FileInfo) (*source.Tree, error) {
	if !info.Mode().IsRegular() {
		return nil, fault.New(fault.Invalid, "%s is a device, pipe or socket", path).WithHint("Name a skill's folder or archive.")
	}
	if info.Size() > archive.MaxBytes(h.Limits) {
		return nil, archive.TooLarge(path, h.Limits)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Disk("read", path, err)
	}
	defer file.Close()
	return archive.Tree(path, io.NewSectionReader(file, 0, info.Size()), h.Limits)
}

// folder is the source.Store at a path.
type folder string

func (f folder) failed(entry source.Entry, err error) error {
	return fault.Disk("read", filepath.Join(string(f), filepath.FromSlash(entry.Path)), err)
}

// open neither leaves the folder nor waits for a writer, should a file have become
// a link or a pipe since it was listed.
func (f folder) open(entry source.Entry) (*os.File, error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(filepath.Join(".", entry.Path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (f folder) List(dir source.Entry) ([]source.Entry, error) {
	file, err := f.open(dir)
	if err != nil {
		return nil, f.failed(dir, err)
	}
	defer file.Close()
	infos, err := file.Readdir(-1)
	if err != nil {
		return nil, f.failed(dir, err)
	}
	entries := make([]source.Entry, 0, len(infos))
	for _, info := range infos {
		if info.Name() != layout.DataName {
			entries = append(entries, source.Entry{Name: info.Name(), Mode: source.PlainMode(info.Mode()), Size: info.Size()})
		}
	}
	return entries, nil
}

func (f folder) Prefetch(ctx context.Context, _ []source.Entry, _ int64) error { return ctx.Err() }

func (f folder) Read(entry source.Entry, limit int64) (skill.Content, error) {
	if entry.Mode == fs.ModeSymlink {
		return f.readLink(entry)
	}
	if entry.Size > limit {
		return nil, source.ErrTooLarge
	}
	file, err := f.open(entry)
	if err != nil {
		return nil, f.failed(entry, err)
	}
	defer file.Close()
	content, err := spool.Keep(file, entry.Size)
	grown, _ := file.Read(make([]byte, 1))
	if errors.Is(err, io.ErrUnexpectedEOF) || err == nil && grown > 0 {
		err = errors.New("it changed while it was read")
	}
	if err != nil {
		return nil, f.failed(entry, err)
	}
	return content, nil
}

// readLink makes an absolute target relative, since it may well lie inside the source.
func (f folder) readLink(link source.Entry) (skill.Content, error) {
	path := filepath.Join(string(f), filepath.FromSlash(link.Path))
	target, err := os.Readlink(path)
	if err != nil {
		return nil, f.failed(link, err)
	}
	if relative, err := filepath.Rel(filepath.Dir(path), target); err == nil {
		target = relative
	}
	return spool.KeepAll(strings.NewReader(filepath.ToSlash(target)))
}
