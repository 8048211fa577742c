// Package archive unpacks zip and tar.gz files into the spool.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

const (
	// skillsWorth is how many times the limits for a skill an archive may hold.
	skillsWorth = 5
	// listingPerFile is how many bytes an average file may take in an archive's list of files.
	listingPerFile = 160
)

// Is reports whether content starts as an archive does. A name is no evidence.
func Is(content io.ReaderAt) bool { return isZip(content) || startsWith(content, "\x1f\x8b") }

func isZip(content io.ReaderAt) bool { return startsWith(content, "PK") }

func startsWith(content io.ReaderAt, magic string) bool {
	start := make([]byte, len(magic))
	n, _ := content.ReadAt(start, 0) // what cannot be read is no archive
	return string(start[:n]) == magic
}

// MaxBytes bounds a packed archive: its files' limit, and room for their headers.
func MaxBytes(limits skill.Limits) int64 {
	return skillsWorth * (limits.Bytes + int64(limits.Files)*2048)
}

// TooLarge refuses an archive that is over its limit of bytes.
func TooLarge(what string, limits skill.Limits) error {
	return fault.New(fault.Invalid, "%s is larger than %s, the limit for an archive", what, humanize.IBytes(uint64(skillsWorth*limits.Bytes))).
		WithHint("If you trust it, raise limits.max_bytes in config.json: an archive may hold %d times that.", skillsWorth)
}

// Unpack gives the files and links of an archive. Their paths are not checked yet.
func Unpack(label string, packed *io.SectionReader, limits skill.Limits) (skill.Files, error) {
	limits = limits.OrDefault()
	u := &unpacker{
		label: label, limits: limits, positions: map[string]int{},
		room: skillsWorth * limits.Bytes, roomForPaths: skillsWorth*int64(limits.Files)*listingPerFile + 1<<20,
	}
	var err error
	switch {
	case isZip(packed):
		err = u.unzip(packed)
	case Is(packed):
		err = u.untar(packed)
	default:
		return nil, fault.New(fault.Invalid, "%s is not a zip or tar.gz archive", label).WithHint("Name a skill's folder or archive.")
	}
	if _, known := errors.AsType[*fault.Error](err); err != nil && !known {
		return nil, fault.New(fault.Integrity, "%s is a damaged or cut-off archive: %w", label, err).WithHint("Download it again, or tell its author.")
	}
	return u.files, err
}

// Tree unpacks an archive, without the one folder that holds everything, if there is such a folder.
func Tree(label string, packed *io.SectionReader, limits skill.Limits) (*source.Tree, error) {
	files, err := Unpack(label, packed, limits)
	if err != nil {
		return nil, err
	}
	top := stripTop(files)
	tree, err := source.TreeOf(label, files, limits)
	if err != nil {
		return nil, err
	}
	tree.RootName = top
	return tree, nil
}

// stripTop takes the folder that holds everything off each path, and gives its name.
func stripTop(files skill.Files) string {
	if len(files) == 0 {
		return ""
	}
	top, _, _ := strings.Cut(files[0].Path, "/")
	if top == "" || top == ".." || strings.Contains(top, ":") ||
		slices.ContainsFunc(files, func(file skill.File) bool { return !strings.HasPrefix(file.Path, top+"/") }) {
		return ""
	}
	for i := range files {
		files[i].Path = files[i].Path[len(top)+1:]
	}
	return top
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
	// positions finds a file in files by its path.
	positions map[string]int
	// room and roomForPaths are how many more bytes of each may come.
	room, roomForPaths int64
}

func (u *unpacker) tooMany() error {
	return fault.New(fault.Invalid, "%s lists more than an archive may: %s files, with paths of a usual length", u.label, humanize.Comma(skillsWorth*int64(u.limits.Files))).
		WithHint("If you trust it, raise limits.max_files in config.json: an archive may hold %d times that.", skillsWorth)
}

// rationed is a zip that fails once too much is read from it.
type rationed struct {
	io.ReaderAt
	left    int64
	refusal func() error
}

func (r *rationed) ReadAt(into []byte, offset int64) (int, error) {
	r.left -= int64(len(into))
	if r.left < 0 {
		return 0, r.refusal()
	}
	return r.ReaderAt.ReadAt(into, offset)
}

func (u *unpacker) unzip(packed *io.SectionReader) error {
	// The library reads the whole list of files into memory before they can be counted.
	reader := &rationed{ReaderAt: packed, left: u.roomForPaths, refusal: u.tooMany}
	archive, err := zip.NewReader(reader, packed.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	reader.left = math.MaxInt64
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
		err = u.add(name, entry.Mode(), content, int64(min(entry.UncompressedSize64, uint64(u.limits.Bytes)+1)))
		if err := errors.Join(err, content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) untar(packed *io.SectionReader) error {
	inflated, err := gzip.NewReader(bufio.NewReaderSize(packed, 64<<10))
	if err != nil {
		return err
	}
	// Headers and skipped entries cost time too.
	stream := &io.LimitedReader{R: inflated, N: MaxBytes(u.limits) + 1<<20}
	err = u.addEntries(tar.NewReader(stream))
	if err == nil {
		_, err = io.Copy(io.Discard, stream) // gzip's checksum comes last
	}
	if stream.N == 0 {
		return TooLarge(u.label, u.limits)
	}
	return err
}

func (u *unpacker) addEntries(archive *tar.Reader) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		switch header.Typeflag {
		case tar.TypeDir, tar.TypeXGlobalHeader:
			continue
		case tar.TypeSymlink:
			err = u.addLink(header.Name, header.Linkname)
		case tar.TypeLink:
			err = u.addHardLink(header)
		case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
			err = u.add(header.Name, header.FileInfo().Mode(), archive, 0)
		default:
			err = u.add(header.Name, header.FileInfo().Mode(), archive, header.Size)
		}
		if err != nil {
			return err
		}
	}
}

func (u *unpacker) addLink(name, target string) error {
	return u.add(name, fs.ModeSymlink, strings.NewReader(target), int64(len(target)))
}

// addHardLink copies an earlier file. Any other target lies outside the archive.
func (u *unpacker) addHardLink(header *tar.Header) error {
	position, found := u.positions[strings.TrimPrefix(header.Linkname, "./")]
	if !found {
		return u.addLink(header.Name, "/"+header.Linkname)
	}
	target := u.files[position]
	return u.add(header.Name, target.Mode, target.Open(), target.Size())
}

func (u *unpacker) add(name string, mode fs.FileMode, from io.Reader, size int64) error {
	name = strings.TrimPrefix(name, "./")
	if Skips(name) {
		return nil
	}
	if err := source.CheckPathLength(u.label, name); err != nil {
		return err
	}
	u.roomForPaths -= int64(len(name))
	if len(u.files) == skillsWorth*u.limits.Files || u.roomForPaths < 0 {
		return u.tooMany()
	}
	content, err := u.keep(from, size)
	if err != nil {
		return err
	}
	name = strings.Clone(name) // a tar's long name is part of a header that can be much longer
	u.positions[name] = len(u.files)
	u.files = append(u.files, skill.File{Path: name, Mode: source.PlainMode(mode), Content: content})
	return nil
}

func (u *unpacker) keep(from io.Reader, size int64) (skill.Content, error) {
	if size > u.limits.Bytes {
		return source.Oversized(size), nil
	}
	u.room -= size
	if u.room < 0 {
		return nil, TooLarge(u.label, u.limits)
	}
	content, err := spool.Keep(from, size)
	if err != nil {
		return nil, err
	}
	// A zip's reader checks the size and the checksum when it comes to the end.
	_, err = io.Copy(io.Discard, from)
	return content, err
}
