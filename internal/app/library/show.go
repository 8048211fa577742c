package library

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/abilities"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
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
	// Abilities is set by PreviewAddress and AddAbilities.
	Abilities *abilities.Set `json:"abilities,omitempty"`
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

// Show reads a skill as it is now, with up to related others like it. It downloads
// nothing, unless the cache has lost the skill's catalog.
func (l *Library) Show(ctx context.Context, entry registry.Entry, section Section, related int) (*Shown, error) {
	if err := section.Check(); err != nil {
		return nil, err
	}
	shown := &Shown{Found: l.Describe(entry), Resolved: l.state.Load().tiers[entry.Place].Resolved}
	if catalog, ok := l.catalogOf(entry); ok && catalog.isGit() {
		release, err := l.catalogs.hold(ctx, catalog, false)
		if err != nil {
			return nil, err
		}
		defer release()
		whole := l.catalogs.skillDir(catalog, entry.Path)
		shown.Resolved = catalog.Resolved
		shown.Partial = !app.IsFolder(whole)
		if !shown.Partial {
			entry.Dir, shown.Path = whole, whole
		}
	}
	files := l.filesOf(entry)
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
	if catalog, ok := l.catalogOf(entry); ok && catalog.isGit() {
		fetch := func() error { return l.catalogs.restore(ctx, catalog, false) }
		if !strings.EqualFold(file, skill.FileName) {
			fetch = func() error { return l.catalogs.fetchWhole(ctx, catalog, entry) }
			entry.Dir = l.catalogs.skillDir(catalog, entry.Path)
		}
		release, err := l.catalogs.holdAfter(ctx, fetch)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	files := l.filesOf(entry)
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
