package author

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/wellknown"
	"github.com/skillctl/skillctl/pkg/skill"
)

// current is the version that an install takes when none is named, and the only one that other tools see.
func (e *entry) current() *wellknown.Version {
	if i := slices.IndexFunc(e.Versions, func(v wellknown.Version) bool { return v.URL == e.URL && v.Digest == e.Digest }); i >= 0 {
		return &e.Versions[i]
	}
	return nil
}

func (e *entry) setCurrent(v wellknown.Version, description string) {
	if runes := []rune(description); len(runes) > 1024 {
		description = string(runes[:1024]) // clients skip an entry with a longer one
	}
	e.Description, e.Type, e.URL, e.Digest = description, v.Type, v.URL, v.Digest
	e.isChanged = true
}

// best is the highest version that is not yanked, and a prerelease only if there is no other. It may be nil.
func (e *entry) best() *wellknown.Version {
	numbers := e.Versions.Numbers()
	if len(numbers) == 0 {
		return nil
	}
	stable := slices.IndexFunc(numbers, func(number *semver.Version) bool { return number.Prerelease() == "" })
	return &e.Versions[e.Versions.Index(numbers[max(stable, 0)].Original())]
}

// entryFor finds the entry of a name, or starts one.
func (s *site) entryFor(name string) (*entry, error) {
	if err := checkPlainName("a site", name); err != nil {
		return nil, err
	}
	e := s.find(name)
	if e == nil {
		e = &entry{Name: name}
		s.entries = append(s.entries, e)
	}
	return e, nil
}

func checkPlainName(destination, name string) error {
	if len(name) > 64 || !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(name) {
		return fault.New(fault.Invalid, "%s cannot list the name %q", destination, name).WithHint("Rename the skill, using only a-z, 0-9 and single hyphens.")
	}
	return nil
}

// standing compares a skill, and its archive, with what the site has of it.
func (s *site) standing(e *entry, files skill.Files, archive []byte) (found standing) {
	checksum, best := Checksum(archive), e.best()
	var highest *semver.Version
	for _, v := range e.Versions {
		number, err := semver.StrictNewVersion(v.Number)
		if err != nil {
			continue
		}
		if highest == nil || number.GreaterThan(highest) {
			highest, found.latest = number, v.Number
		}
		if v.Digest == checksum && v.Yanked {
			found.yanked = v.Number
		} else if v.Digest == checksum {
			found.same = v.Number
		}
	}
	if best == nil {
		return found
	}
	found.current = best.Number
	// Another release of skillctl may compress the same files to other bytes.
	if best.Digest == checksum || s.holds(*best, files) {
		found.same = best.Number
	}
	return found
}

// holds reports whether a version's archive is in the site's folder, with exactly these files.
func (s *site) holds(v wellknown.Version, files skill.Files) bool {
	archive, err := s.openArchive(v)
	if err != nil {
		return false
	}
	defer archive.Close()
	return slices.EqualFunc(archive.File, files, func(packed *zip.File, file skill.File) bool {
		if packed.Name != file.Path || packed.Mode() != file.Mode || packed.UncompressedSize64 != uint64(file.Size()) {
			return false
		}
		content, err := packed.Open()
		if err != nil {
			return false
		}
		defer content.Close()
		sum := sha256.New()
		_, err = io.Copy(sum, content)
		return err == nil && [sha256.Size]byte(sum.Sum(nil)) == file.Sum()
	})
}

func (s *site) openArchive(v wellknown.Version) (*zip.ReadCloser, error) {
	if !filepath.IsLocal(v.URL) {
		return nil, fs.ErrNotExist
	}
	return zip.OpenReader(s.path(v.URL))
}

// addNumbered publishes a version.
func (s *site) addNumbered(e *entry, shipped *shipment, archive []byte, number, changelog string) error {
	if e.Versions.Index(number) >= 0 {
		return fault.New(fault.Conflict, "%s already has a version %s in %s", e.Name, number, s.root).
			WithHint("A version is never replaced, since lockfiles name it. Name a higher one with --version, or leave that out.")
	}
	v := wellknown.Version{Number: number, Type: "archive", URL: e.Name + "-" + number + ".zip", Digest: Checksum(archive), Changelog: changelog}
	isFree, err := s.claim(v.URL, archive)
	if err != nil {
		return err
	}
	if !isFree {
		return fault.New(fault.Conflict, "%s exists with other files, though the index does not list it", s.path(v.URL)).
			WithHint("Someone's lockfile may name it. Choose another version with --version, or move it away.")
	}
	e.Versions = append(e.Versions, v)
	e.isChanged = true
	if e.best().Number == number {
		e.setCurrent(v, shipped.skill.Description)
	}
	return nil
}

// addUnnumbered makes a skill's files the current ones, and returns their archive and its place.
func (s *site) addUnnumbered(shipped *shipment) (archive []byte, path string, err error) {
	e, err := s.entryFor(shipped.name)
	if err != nil {
		return nil, "", err
	}
	archive, err = Zip("", shipped.files)
	if err != nil {
		return nil, "", err
	}
	checksum := Checksum(archive)
	for _, file := range e.placesFor(checksum) {
		isFree, err := s.claim(file, archive)
		if err != nil {
			return nil, "", err
		}
		if !isFree {
			continue
		}
		e.setCurrent(wellknown.Version{Type: "archive", URL: file, Digest: checksum}, shipped.skill.Description)
		if e.current() == nil {
			e.Versions = append(e.Versions, wellknown.Version{Type: e.Type, URL: e.URL, Digest: e.Digest})
		}
		return archive, s.path(file), nil
	}
	return nil, "", fault.New(fault.Conflict, "an archive of %s in %s was changed after it was packed", e.Name, s.path("")).WithHint("Move it away, and pack again.")
}

// placesFor lists the names that an unnumbered archive may have, best first: one that it
// had before, NAME.zip if no other archive has had that, and one with its digest.
func (e *entry) placesFor(checksum string) (files []string) {
	plain := e.Name + ".zip"
	for _, v := range e.Versions {
		if v.Digest == checksum && !v.Yanked && v.URL == filepath.Base(v.URL) {
			files = append(files, v.URL)
		}
	}
	if !slices.ContainsFunc(e.Versions, func(v wellknown.Version) bool { return v.URL == plain }) {
		files = append(files, plain)
	}
	return append(files, e.Name+"."+strings.TrimPrefix(checksum, "sha256:")[:16]+".zip")
}

// claim arranges for an archive to be under a name, unless another archive has that name.
func (s *site) claim(file string, archive []byte) (isFree bool, err error) {
	if err := checkReplaceable(s.path(file)); err != nil {
		return false, err
	}
	there, err := os.ReadFile(s.path(file))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return false, fault.Disk("read", s.path(file), err)
	case len(there) == 0:
		s.archives[file] = archive
		return true, nil
	}
	return slices.Equal(there, archive), nil
}

// yank keeps a version from new installs, or with undo lets it back in.
func (s *site) yank(name, number string, undo bool, limits skill.Limits) error {
	e := s.find(name)
	if e == nil || e.Versions.Index(number) < 0 {
		return fault.New(fault.NotFound, "%s has no version %s of %s", s.root, number, name).WithHint("%s lists what it has.", s.index())
	}
	e.Versions[e.Versions.Index(number)].Yanked = !undo
	e.isChanged = true
	best := e.best()
	if best == nil {
		return fault.New(fault.Conflict, "%s is the only version of %s that can be installed", number, name).WithHint("Publish a fixed version first, then yank this one.")
	}
	if current := e.current(); current == nil || current.Number != "" && current != best {
		e.setCurrent(*best, s.descriptionOf(*best, e.Description, limits))
	}
	return nil
}

func (s *site) descriptionOf(v wellknown.Version, otherwise string, limits skill.Limits) string {
	archive, err := s.openArchive(v)
	if err != nil {
		return otherwise
	}
	defer archive.Close()
	main, err := archive.Open(skill.FileName)
	if err != nil {
		return otherwise
	}
	defer main.Close()
	text, _ := io.ReadAll(io.LimitReader(main, limits.SkillFileBytes)) // what was read is parsed, or refused
	parsed, err := skill.Parse(skill.FileName, text, limits)
	if err != nil {
		return otherwise
	}
	return parsed.Description
}
