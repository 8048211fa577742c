package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/prompt"
	"github.com/skillctl/skillctl/pkg/skill"
)

const (
	relatedShown = 5
	// The characters that the file list may take, in brief and in full, and the front matter in full.
	briefFiles, fullFiles, fullFrontMatter = 300, 4000, 4000
)

// metadata is one skill without its text.
type metadata struct {
	card
	Version  string   `json:"version,omitempty"`
	Author   string   `json:"author,omitempty"`
	License  string   `json:"license,omitempty"`
	Requires []string `json:"requires,omitempty"`
	// Source is what `skillctl install` takes, where that is not Path.
	Source string `json:"source,omitempty"`
	Path   string `json:"path"`
	// Files are the first of FileCount. While Partial, the rest are still to be downloaded.
	Files     []string `json:"files"`
	FileCount int      `json:"file_count"`
	Partial   bool     `json:"partial,omitempty"`
	// FrontMatter is every field, in the full section.
	FrontMatter json.RawMessage `json:"front_matter,omitempty"`
}

func newMetadata(shown *library.Shown) *metadata {
	fields := shown.Metadata
	m := &metadata{
		card: newCard(shown.Found), Path: shown.Path, FileCount: len(shown.Files), Partial: shown.Partial, Files: []string{},
		Version: prompt.Line(fields.Version, mostTag), Author: prompt.Line(fields.Author, mostName), License: prompt.Line(fields.License, mostName),
		Requires: lines(slices.Concat(fields.Requires.Bins, fields.Requires.Env), mostTags, mostTag),
	}
	m.Description = prompt.Line(fields.Description, mostDescription) // the file may be newer than the index
	if shown.Source != shown.Path {
		m.Source = shown.Source
	}
	room := briefFiles
	if shown.Section == library.SectionFull {
		room = fullFiles
		if m.FrontMatter, _ = json.Marshal(fields); len(m.FrontMatter) > fullFrontMatter { // the parser made it of JSON values
			m.FrontMatter = json.RawMessage(`{"note":"Too long to show here. Read the file ` + skill.FileName + `."}`)
		}
	}
	for _, file := range shown.Files {
		if room -= len(file) + len(", "); room >= 0 {
			m.Files = append(m.Files, file)
		}
	}
	return m
}

func (m *metadata) markdown() string {
	files := strings.Join(m.Files, ", ")
	if more := m.FileCount - len(m.Files); more > 0 {
		files += fmt.Sprintf(` and %d more (skills_read with file "." lists all)`, more)
	} else if m.Partial {
		files += " (any others are downloaded when you read one)"
	}
	var out strings.Builder
	out.WriteString("# " + m.Name + "\n\n" + cmp.Or(m.Description, "It has no description.") + "\n\n- " + m.facts())
	for _, field := range [][2]string{
		{"version", m.Version}, {"author", m.Author}, {"license", m.License}, {"requires", strings.Join(m.Requires, ", ")},
		{"source", m.Source}, {"folder", m.Path}, {"files", files}, {"other fields", m.otherFields()},
	} {
		if field[1] != "" {
			out.WriteString("\n- " + field[0] + ": " + strings.ReplaceAll(field[1], "\n", `\n`))
		}
	}
	return out.String()
}

// otherFields is the front matter without what markdown has shown already.
func (m *metadata) otherFields() string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(m.FrontMatter, &fields) // there is none outside the full section
	for _, shown := range []string{"name", "description", "category", "tags", "risk", "version", "author", "license"} {
		delete(fields, shown)
	}
	if len(fields) == 0 {
		return ""
	}
	text, _ := json.Marshal(fields)
	return string(text)
}

type inspected struct {
	*metadata
	RelatedSkills []string `json:"related_skills"`
}

type missed struct {
	Slug string `json:"slug"`
	*fault.Error
}

type inspectReply struct {
	Skills []inspected `json:"skills"`
	Errors []missed    `json:"errors,omitempty"`
	// Omitted are the slugs that did not fit, to be asked for again.
	Omitted []string `json:"omitted,omitempty"`
}

func (r inspectReply) markdown() string {
	var parts []string
	for _, s := range r.Skills {
		parts = append(parts, s.markdown()+"\n- related_skills: "+cmp.Or(strings.Join(s.RelatedSkills, ", "), "none"))
	}
	for _, miss := range r.Errors {
		parts = append(parts, failure{miss.Error}.markdown())
	}
	if len(r.Omitted) > 0 {
		parts = append(parts, "These did not fit; call skills_inspect again for them: "+strings.Join(r.Omitted, ", "))
	}
	return strings.Join(parts, "\n\n")
}

// inspect goes on past a slug that fails, unless it is the only one.
func (s *Server) inspect(ctx context.Context, given *arguments) (string, error) {
	if len(given.Slugs) == 0 || len(given.Slugs) > mostInspected {
		return "", fault.New(fault.Usage, "slugs has %d items", len(given.Slugs)).WithHint("Give 1 to %d.", mostInspected)
	}
	s.catchup(ctx)
	slugs := lines(given.Slugs, mostInspected, mostName)
	found := make([]inspected, len(slugs))
	failures := make([]error, len(slugs))
	for i, slug := range given.Slugs {
		found[i], failures[i] = s.inspectOne(ctx, strings.TrimSpace(slug))
	}
	if len(slugs) == 1 && failures[0] != nil {
		return "", failures[0]
	}
	answer := given.Format.fit(len(slugs), func(count int) reply {
		r := inspectReply{Skills: []inspected{}, Omitted: slugs[count:]}
		for i, slug := range slugs[:count] {
			if failures[i] != nil {
				r.Errors = append(r.Errors, missed{slug, explain(failures[i])})
			} else {
				r.Skills = append(r.Skills, found[i])
			}
		}
		return r
	})
	return answer, nil
}

func (s *Server) inspectOne(ctx context.Context, slug string) (inspected, error) {
	entry, err := s.library.Lookup(ctx, slug)
	if err != nil {
		return inspected{}, err
	}
	shown, err := s.library.Show(ctx, entry, library.SectionMetadata, relatedShown)
	if err != nil {
		return inspected{}, err
	}
	one := inspected{newMetadata(shown), []string{}}
	for _, related := range shown.Related {
		one.RelatedSkills = append(one.RelatedSkills, related.Slug)
	}
	return one, nil
}
