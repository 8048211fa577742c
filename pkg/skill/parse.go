package skill

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/agents/tolerance"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/frontmatter"
)

// ErrIncomplete marks a SKILL.md that has no front matter, name or description.
// Parse and Load return the rest of the skill beside such an error. Load knows the
// folder, so for it a missing name alone is no error.
var ErrIncomplete = errors.New("agents skip such a skill")

// nameless is ErrIncomplete for a skill that lacks only its name, which most agents load.
type nameless struct{}

func (nameless) Error() string { return tolerance.NoName.Consequence() }
func (nameless) Unwrap() error { return ErrIncomplete }

// ParseError is a mistake on one line of a SKILL.md.
type ParseError struct {
	Path   string
	Line   int
	Reason string
}

func (e *ParseError) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Reason) }

// Parse reads the content of a SKILL.md; path names it in errors.
func Parse(path string, data []byte, limits Limits) (*Skill, error) {
	limits = limits.OrDefault()
	if int64(len(data)) > limits.SkillFileBytes {
		return nil, fault.New(fault.Invalid, "%s is larger than %s", path, humanize.IBytes(uint64(limits.SkillFileBytes))).
			WithHint("Move detail into references/, or raise limits.max_skill_md_bytes in config.json.")
	}
	text, err := textfile.Decode(path, data)
	if err != nil {
		return nil, err
	}
	doc, problem := frontmatter.Split(text, limits.FrontMatterBytes)
	s := &Skill{Body: strings.TrimLeft(doc.Body, "\n"), Risk: RiskUnknown}
	if !utf8.Valid(data) {
		s.warn("encoding", textfile.LineAt(text, strings.IndexRune(text, utf8.RuneError)), "the file is not UTF-8, so agents may misread or skip it")
	}
	if problem == nil && doc.Fields != nil {
		problem = s.readFields(doc)
	}
	switch {
	case problem != nil:
		return nil, fault.New(fault.Invalid, "%w", &ParseError{path, problem.Line, problem.Reason}).WithHint("%s", problem.Hint)
	case doc.Fields == nil:
		return s, incomplete(path, "there is no front matter", ErrIncomplete)
	case s.Description == "":
		return s, incomplete(path, "the front matter has no description", ErrIncomplete)
	case s.Name == "":
		return s, incomplete(path, "the front matter has no name", nameless{})
	}
	return s, nil
}

func incomplete(path, reason string, consequence error) error {
	return fault.New(fault.Invalid, "%w; %w", &ParseError{path, 1, reason}, consequence).
		WithHint("Start the file with `name:` and `description:` between two `---` lines.")
}

// Load reads the skill in a folder, whose main file may be in any letter case.
// A skill that names itself nowhere gets the folder's name, with a warning.
func Load(dir string, limits Limits) (*Skill, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fault.Disk("read", dir, err)
	}
	defer root.Close()
	name, info, err := mainFile(root)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, name)
	file, err := root.Open(name)
	if err != nil {
		return nil, fault.Disk("read", path, err)
	}
	defer file.Close()
	data := make([]byte, min(info.Size(), limits.OrDefault().SkillFileBytes+1))
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fault.Disk("read", path, err)
	}
	s, err := Parse(path, data, limits)
	if s == nil {
		return nil, err
	}
	s.Dir, s.ModTime = dir, info.ModTime()
	if s.Name == "" {
		s.Name = filepath.Base(dir)
		if s.Description != "" {
			s.warnOf(tolerance.NoName, 1, "there is no name, so the folder's is used")
			err = nil
		}
	}
	if name != FileName {
		s.warn("file-name", 1, "the main file is named "+name+", but agents read only "+FileName)
	}
	return s, err
}

// mainName is the spelling that a folder's main file has. The exact one comes first.
func mainName(dir string) string {
	if _, err := os.Lstat(filepath.Join(dir, FileName)); errors.Is(err, os.ErrNotExist) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), FileName) {
				return entry.Name()
			}
		}
	}
	return FileName
}

// mainFile goes through root, so that a linked SKILL.md cannot bring in text from outside the skill.
func mainFile(root *os.Root) (string, os.FileInfo, error) {
	name := mainName(root.Name())
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, os.ErrNotExist), err == nil && !info.Mode().IsRegular():
		return "", nil, fault.New(fault.NotFound, "%s has no %s", root.Name(), FileName).WithHint("Name the folder that holds the skill.")
	case err != nil:
		return "", nil, fault.Disk("read", filepath.Join(root.Name(), name), err)
	}
	return name, info, nil
}
