package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry"
)

const (
	sectionFile library.Section = "file"
	// downloadWithin bounds fetching the files of a git catalog's skill.
	downloadWithin = time.Minute
)

// part is a run of characters of a body or a file.
type part struct {
	page
	// More says how to get the rest.
	More    string `json:"more,omitempty"`
	Content string `json:"content"`
}

func (p part) markdown() string {
	if p.More == "" {
		return p.Content
	}
	return p.Content + "\n\n[" + p.More + "]"
}

// fitText writes the reply that holds as much of text as fits, up to most
// characters from offset. again names the arguments that get the rest.
func fitText(given *arguments, text string, most int, again string, build func(part) reply) (string, error) {
	offset := int(given.Offset)
	total := utf8.RuneCountInString(text)
	if offset > total {
		return "", fault.New(fault.Usage, "offset %d is past the end: the text has %d characters", offset, total).WithHint("Use the next_offset of the previous part.")
	}
	rest := text[len(prefix(text, offset)):]
	return given.Format.fit(min(total-offset, most), func(count int) reply {
		p := part{page: newPage(offset, count, total), Content: prefix(rest, count)}
		if p.HasMore {
			p.More = fmt.Sprintf("Cut at character %d of %d. For the rest, call skills_read with %s and offset %d.", *p.NextOffset, total, again, *p.NextOffset)
		}
		return build(p)
	}), nil
}

type readReply struct {
	*metadata
	Section library.Section `json:"section"`
	*part
}

func (r readReply) markdown() string {
	switch {
	case r.part == nil:
		return r.metadata.markdown()
	case r.Offset > 0:
		return r.part.markdown()
	}
	return r.metadata.markdown() + "\n\n---\n\n" + r.part.markdown()
}

func (s *Server) read(ctx context.Context, given *arguments) (string, error) {
	section := library.Section(strings.ToLower(string(cmp.Or(given.Section, library.SectionSummary))))
	err := required("slug", given.Slug, "Give the slug of a result of skills_search.")
	if section == sectionFile {
		err = cmp.Or(err, required("file", given.File, `Give a path inside the skill, or "." to list its files.`))
	} else {
		err = cmp.Or(err, section.Check())
	}
	if err != nil {
		return "", err
	}
	s.catchup(ctx)
	entry, err := s.library.Lookup(ctx, strings.TrimSpace(given.Slug))
	if err != nil {
		return "", err
	} else if given.File != "" {
		return s.readFile(ctx, entry, given)
	}
	shown, err := s.library.Show(ctx, entry, section, 0)
	if err != nil {
		return "", err
	}
	access.LogRead(ctx, s.log, "skills_read", entry.Slug, "")
	about := newMetadata(shown)
	most := maxReply
	if section == library.SectionMetadata {
		return given.Format.write(readReply{about, section, nil}), nil
	} else if section == library.SectionSummary && given.Offset == 0 {
		most = library.SummaryChars
	}
	// A summary that is cut short serves to judge a skill, and is no use of it.
	if given.Offset == 0 && (section != library.SectionSummary || prefix(shown.Metadata.Body, most) == shown.Metadata.Body) {
		s.recordUse(ctx, entry, given.client)
	}
	return fitText(given, shown.Metadata.Body, most, restOfBody(entry), func(p part) reply { return readReply{about, section, &p} })
}

func restOfBody(entry registry.Entry) string {
	return fmt.Sprintf(`slug %q, section "full"`, entry.Slug)
}

type fileReply struct {
	Slug string `json:"slug"`
	File string `json:"file"`
	part
}

// A model cannot tell an empty reply from a failure.
func (r fileReply) markdown() string { return cmp.Or(r.part.markdown(), "[End of the file.]") }

func (s *Server) readFile(ctx context.Context, entry registry.Entry, given *arguments) (string, error) {
	file := given.File
	// Replies give a skill's absolute folder, so models send absolute paths back.
	if inside, err := filepath.Rel(entry.Dir, file); err == nil && entry.Dir != "" && filepath.IsLocal(inside) {
		file = inside
	}
	file = path.Clean(filepath.ToSlash(file))
	text, err := s.fileText(ctx, entry, file)
	if err != nil {
		return "", err
	}
	access.LogRead(ctx, s.log, "skills_read", entry.Slug, file)
	if given.Offset == 0 && strings.EqualFold(file, skill.FileName) {
		s.recordUse(ctx, entry, given.client)
	}
	return fitText(given, text, maxReply, fmt.Sprintf("slug %q, file %q", entry.Slug, file), func(p part) reply { return fileReply{entry.Slug, file, p} })
}

// fileText is a file's text, or the paths below a folder, one on each line.
func (s *Server) fileText(ctx context.Context, entry registry.Entry, file string) (string, error) {
	data, err := s.fileBytes(ctx, entry, file)
	if fault.Is(err, fault.NotFound) {
		if shown, _ := s.library.Show(ctx, entry, library.SectionMetadata, 0); shown != nil {
			folder := file + "/"
			if below := slices.DeleteFunc(shown.Files, func(f string) bool { return folder != "./" && !strings.HasPrefix(f, folder) }); len(below) > 0 {
				return strings.Join(below, "\n"), nil
			}
		}
	}
	if err != nil || isText(data) {
		return string(data), err
	}
	text, err := textfile.Decode(file, data)
	if err != nil {
		return "", fault.New(fault.Invalid, "%s is a binary file of %s", file, humanize.IBytes(uint64(len(data)))).
			WithHint("Use it from the skill's folder, or read the resource %s.", resourceURI(entry.Slug, file))
	}
	return text, nil
}

func (s *Server) fileBytes(ctx context.Context, entry registry.Entry, file string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadWithin)
	defer cancel()
	return s.library.ReadFile(ctx, entry, file)
}

func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }

type viewReply struct {
	Name string `json:"name"`
	Path string `json:"path"`
	part
}

func (r viewReply) markdown() string {
	return "Skill: " + r.Name + "\nFolder: " + cmp.Or(r.Path, "none; read its files with skills_read") + "\n\n" + r.part.markdown()
}

func (s *Server) view(ctx context.Context, given *arguments) (string, error) {
	if err := required("name", given.Name, "Give a name from <available_skills>, or from skills_search."); err != nil {
		return "", err
	}
	s.catchup(ctx)
	entry, err := s.library.Lookup(ctx, strings.TrimSpace(given.Name))
	if err != nil {
		return "", err
	} else if !s.library.IsEnabled(entry) && !s.library.Describe(entry).OnDemand {
		return "", fault.New(fault.NotFound, "%s is in a catalog, but is not enabled", entry.Slug).
			WithHint("Read it with skills_read, or ask the user to run `skillctl install %s`.", s.library.Describe(entry).Source)
	}
	shown, err := s.library.Show(ctx, entry, library.SectionFull, 0)
	if err != nil {
		return "", err
	}
	access.LogRead(ctx, s.log, "Skill", entry.Slug, "")
	s.recordUse(ctx, entry, given.client)
	return fitText(given, shown.Body, maxReply, restOfBody(entry), func(p part) reply { return viewReply{entry.Slug, shown.Path, p} })
}
