// Package archive unpacks zip and tar.gz files into memory, under the limits for a skill.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Is reports whether data starts as an archive does. A name is no evidence.
func Is(data []byte) bool { return isZip(data) || bytes.HasPrefix(data, []byte("\x1f\x8b")) }

func isZip(data []byte) bool { return bytes.HasPrefix(data, []byte("PK")) }

// MaxBytes bounds a packed archive: its files' limit, and room for their headers.
func MaxBytes(limits skill.Limits) int64 { return limits.Bytes + int64(limits.Files)*2048 }

// Unpack gives the files and links of an archive. Their paths are not checked yet.
// It counts the bytes that really come out, whatever the headers say.
func Unpack(label string, data []byte, limits skill.Limits) (skill.Files, error) {
	u := &unpacker{label: label, limits: limits.OrDefault()}
	var err error
	switch {
	case isZip(data):
		err = u.unzip(data)
	case Is(data):
		err = u.untar(data)
	default:
		return nil, fault.New(fault.Invalid, "%s is not a zip or tar.gz archive", label).WithHint("Name a skill's folder or archive.")
	}
	if _, known := errors.AsType[*fault.Error](err); err != nil && !known {
		return nil, fault.New(fault.Integrity, "%s is a damaged or cut-off archive: %w", label, err).WithHint("Download it again, or tell its author.")
	}
	return u.files, err
}

// StripTop removes the one folder that holds everything, if there is such a folder.
func StripTop(files skill.Files) skill.Files {
	if len(files) == 0 {
		return files
	}
	top, _, _ := strings.Cut(files[0].Path, "/")
	if top == "" || top == ".." || strings.Contains(top, ":") ||
		slices.ContainsFunc(files, func(file skill.File) bool { return !strings.HasPrefix(file.Path, top+"/") }) {
		return files
	}
	for i := range files {
		files[i].Path = files[i].Path[len(top)+1:]
	}
	return files
}

// Skips reports whether Unpack leaves a path out: what is never installed, and the
// resource forks that macOS adds to a zip as __MACOSX/ and to a tar as ._name.
func Skips(path string) bool {
	parts := strings.Split(path, "/")
	noise := parts[0] == "__MACOSX" || strings.HasPrefix(parts[len(parts)-1], "._") || slices.ContainsFunc(parts, names.Ignored)
	return noise && !slices.Contains(parts, "..")
}

type unpacker struct {
	label  string
	limits skill.Limits
	files  skill.Files
	bytes  int64
}

func (u *unpacker) unzip(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	for _, entry := range archive.File {
		// Some Windows tools write backslashes.
		name := strings.ReplaceAll(entry.Name, `\`, "/")
		if entry.Mode().IsDir() || strings.HasSuffix(name, "/") {
			continue
		}
		content, err := entry.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(u.add(name, entry.Mode(), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) untar(data []byte) error {
	inflated, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	// Headers and skipped entries cost time too.
	stream := &io.LimitedReader{R: inflated, N: MaxBytes(u.limits) + 1<<20}
	for archive := tar.NewReader(stream); err == nil; {
		var header *tar.Header
		if header, err = archive.Next(); err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			break
		}
		switch header.Typeflag {
		case tar.TypeDir, tar.TypeXGlobalHeader:
			err = nil
		case tar.TypeSymlink:
			err = u.add(header.Name, fs.ModeSymlink, strings.NewReader(header.Linkname))
		case tar.TypeLink:
			err = u.addHardLink(header)
		default:
			err = u.add(header.Name, header.FileInfo().Mode(), archive)
		}
	}
	if errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, stream) // gzip's checksum comes last
	}
	if stream.N == 0 {
		return source.TooLarge(u.label, u.limits)
	}
	return err
}

// addHardLink copies an earlier file. Any other target lies outside the archive.
func (u *unpacker) addHardLink(header *tar.Header) error {
	if target, ok := u.files.Find(strings.TrimPrefix(header.Linkname, "./")); ok {
		return u.add(header.Name, target.Mode, bytes.NewReader(target.Data))
	}
	return u.add(header.Name, fs.ModeSymlink, strings.NewReader("/"+header.Linkname))
}

func (u *unpacker) add(name string, mode fs.FileMode, content io.Reader) error {
	name = strings.TrimPrefix(name, "./")
	if Skips(name) {
		return nil
	}
	if len(u.files) == u.limits.Files {
		return source.TooMany(u.label, u.limits)
	}
	data, err := io.ReadAll(io.LimitReader(content, u.limits.Bytes-u.bytes+1))
	if u.bytes += int64(len(data)); u.bytes > u.limits.Bytes {
		return source.TooLarge(u.label, u.limits)
	}
	u.files = append(u.files, skill.File{Path: name, Mode: source.PlainMode(mode), Data: data})
	return err
}
