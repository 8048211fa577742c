package library

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry"
)

// Section is how much of a skill's body is shown.
type Section string

// A summary is the first SummaryChars characters of the body.
const (
	SectionMetadata Section = "metadata"
	SectionSummary  Section = "summary"
	SectionFull     Section = "full"

	SummaryChars = 2000
)

// Check refuses a section that does not exist.
func (s Section) Check() error {
	if !slices.Contains([]Section{SectionMetadata, SectionSummary, SectionFull}, s) {
		return fault.New(fault.Usage, "there is no section %q", s).WithHint("Use metadata, summary or full.")
	}
	return nil
}

// Shown is one skill in detail. Its text is untrusted.
type Shown struct {
	Found
	Resolved string `json:"resolved,omitempty"`
	// Metadata is the whole front matter.
	Metadata *skill.Skill `json:"metadata"`
	// Files and Size cover only SKILL.md while Partial: a git catalog fetches the rest on demand.
	Files   []string `json:"files"`
	Size    int64    `json:"size"`
	Partial bool     `json:"partial,omitempty"`
	// Versions are those that a hub or repository offers.
	Versions []string `json:"versions,omitempty"`
	Section  Section  `json:"section"`
	Body     string   `json:"body,omitempty"`
	// Truncated is set if the body goes on past the summary.
	Truncated bool     `json:"truncated,omitempty"`
	Related   []Found  `json:"related"`
	Warnings  []string `json:"warnings"`
}

func (s *Shown) setBody(parsed *skill.Skill, section Section) {
	s.Metadata = parsed
	s.Section = section
	s.Related = []Found{}
	s.Warnings = append([]string{}, s.Warnings...)
	if section == SectionMetadata {
		return
	}
	s.Body = parsed.Body
	count := 0
	for at := range parsed.Body {
		count++
		if section == SectionSummary && count > SummaryChars {
			s.Body = parsed.Body[:at]
			s.Truncated = true
			break
		}
	}
}

// Show reads a skill as it is now, with up to related others like it. It downloads nothing.
func (l *Library) Show(ctx context.Context, entry registry.Entry, section Section, related int) (*Shown, error) {
	if err := section.Check(); err != nil {
		return nil, err
	}
	shown := &Shown{Found: l.Describe(entry), Resolved: l.state.Load().tiers[entry.Place].Resolved}
	if catalog, ok := l.catalogOf(entry); ok && catalog.isGit() {
		whole := l.catalogs.skillDir(catalog, entry.Path)
		shown.Resolved = catalog.Resolved
		shown.Partial = !app.IsFolder(whole)
		if !shown.Partial {
			entry.Dir, shown.Path = whole, whole
		}
	}
	files := filesOf(entry)
	main := disk.MainFile(files)
	if main == "" {
		return nil, fault.New(fault.NotFound, "%s no longer has a %s", shown.Source, skill.FileName).WithHint("If it is in a catalog, run `skillctl catalog update`.")
	}
	data, err := readWithin(files, entry.Slug, main, l.app.Limits.SkillFileBytes)
	if err != nil {
		return nil, err
	}
	parsed, err := skill.Parse(filepath.Join(entry.Dir, main), data, l.app.Limits)
	if parsed == nil {
		return nil, err
	} else if err != nil {
		shown.Warnings = append(shown.Warnings, err.Error())
	}
	shown.setBody(parsed, section)
	shown.Files = []string{main}
	shown.Size = int64(len(data))
	if !shown.Partial {
		shown.Files, shown.Size = listFiles(files, l.app.Limits.Files)
	}
	if related <= 0 {
		return shown, nil
	}
	others, err := l.Related(ctx, entry, related)
	for _, other := range others {
		shown.Related = append(shown.Related, l.Describe(other))
	}
	return shown, err
}

// ReadFile returns one file of a skill, which a git catalog first downloads.
// Neither the path nor a link on it can leave the skill's folder.
func (l *Library) ReadFile(ctx context.Context, entry registry.Entry, file string) ([]byte, error) {
	file, err := cleanFile(entry.Slug, file)
	if err != nil {
		return nil, err
	}
	if catalog, ok := l.catalogOf(entry); ok && catalog.isGit() && !strings.EqualFold(file, skill.FileName) {
		if err := l.catalogs.fetchWhole(ctx, catalog, entry); err != nil {
			return nil, err
		}
		entry.Dir = l.catalogs.skillDir(catalog, entry.Path)
	}
	files := filesOf(entry)
	if main := disk.MainFile(files); main != "" && strings.EqualFold(file, skill.FileName) {
		file = main
	}
	data, err := readWithin(files, entry.Slug, file, l.app.Limits.Bytes)
	if fault.Is(err, fault.NotFound) {
		known, _ := listFiles(files, l.app.Limits.Files)
		return nil, noSuchFile(entry.Slug, file, known)
	}
	return data, err
}

func filesOf(entry registry.Entry) fs.FS {
	if entry.Dir == "" {
		return entry.FS
	}
	return ownFiles{disk.Disk{}.FS(entry.Dir), entry.Dir}
}

// ownFiles also refuses a link into a part of the folder that is not the skill's: a .git may hold a token.
type ownFiles struct {
	fs.FS
	dir string
}

func (f ownFiles) Stat(file string) (fs.FileInfo, error) {
	info, err := fs.Stat(f.FS, file)
	if err != nil {
		return nil, err
	}
	dir, dirErr := filepath.EvalSymlinks(f.dir)
	target, err := filepath.EvalSymlinks(filepath.Join(dir, file))
	if err != nil || dirErr != nil || isIgnored(filepath.ToSlash(strings.TrimPrefix(target, dir))) {
		return nil, fs.ErrInvalid
	}
	return info, nil
}

func isIgnored(file string) bool { return slices.ContainsFunc(strings.Split(file, "/"), names.Ignored) }

func cleanFile(slug, typed string) (string, error) {
	file := path.Clean(filepath.ToSlash(typed))
	if !fs.ValidPath(file) || filepath.IsAbs(typed) || isIgnored(file) {
		return "", fault.New(fault.Invalid, "%s is outside the skill %s", typed, slug).WithHint("Give a path inside its folder, such as references/guide.md.")
	}
	return file, nil
}

func noSuchFile(slug, file string, known []string) error {
	advice := "It has " + strings.Join(known[:min(len(known), 10)], ", ") + "."
	if len(known) > 10 {
		advice = strings.TrimSuffix(advice, ".") + " and more."
	}
	return fault.New(fault.NotFound, "%s has no file %s", slug, file).WithHint("%s", fault.DidYouMean(file, known, advice))
}

func readWithin(files fs.FS, slug, file string, limit int64) ([]byte, error) {
	// Stat comes first, since opening a named pipe would wait for ever.
	info, err := fs.Stat(files, file)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), err == nil && !info.Mode().IsRegular():
		return nil, fault.New(fault.NotFound, "%s has no file %s", slug, file)
	case errors.Is(err, fs.ErrPermission):
		return nil, fault.Disk("read", file, err)
	case err != nil:
		return nil, fault.New(fault.Invalid, "%s is a link that leads to no file inside the skill %s", file, slug).WithHint("Only a skill's own files can be read.")
	case info.Size() > limit:
		return nil, fault.New(fault.Invalid, "%s of %s is larger than %s", file, slug, humanize.IBytes(uint64(limit))).WithHint("Open it with another program.")
	}
	opened, err := files.Open(file)
	if err != nil {
		return nil, fault.Disk("read", file, err)
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, limit))
	if err != nil {
		return nil, fault.Disk("read", file, err)
	}
	return data, nil
}

// listFiles lists up to most files that can be read, leaving out links that lead outside.
func listFiles(files fs.FS, most int) (paths []string, size int64) {
	_ = fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if len(paths) >= most {
			return fs.SkipAll
		}
		if err == nil && entry.IsDir() && names.Ignored(entry.Name()) {
			return fs.SkipDir
		}
		if info, err := fs.Stat(files, file); err == nil && info.Mode().IsRegular() && !names.Ignored(path.Base(file)) {
			paths = append(paths, file)
			size = size + info.Size()
		}
		return nil
	})
	return paths, size
}
