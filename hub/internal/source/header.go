package source

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/agents/tolerance"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Headers reads only the SKILL.md of each folder.
func (t *Tree) Headers(ctx context.Context, dirs []Entry) ([]*Skill, error) {
	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		main, _ := t.mainFile(dir)
		paths[i] = main.Path
	}
	files, err := t.fetchPaths(ctx, paths)
	if err != nil {
		return nil, err
	}
	skills := make([]*Skill, len(dirs))
	return skills, EachIndex(ctx, len(dirs), func(i int) { skills[i] = t.header(dirs[i], paths[i], files[i]) })
}

func (t *Tree) header(dir Entry, name string, file Entry) *Skill {
	t.mu.Lock()
	s := t.headers[dir.Path]
	t.mu.Unlock()
	if s != nil {
		return s
	}
	s = &Skill{Dir: dir, Name: names.Folder(t.folderName(dir))}
	if !file.isFile() {
		s.Err = fault.New(fault.Invalid, "%s in %s is not a regular file, or is a link that leaves the source", name, t.Label).
			WithHint("Put the file itself in the skill's folder.")
	} else {
		s.Err = t.parse(s, name, file)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.headers[dir.Path] = s
	return s
}

// folderName is a folder's own name. The root has that of the repository, archive or URL.
func (t *Tree) folderName(dir Entry) string {
	if dir.Path != "" {
		return path.Base(dir.Path)
	}
	if t.RootName != "" {
		return t.RootName
	}
	label := strings.ReplaceAll(t.Label, `\`, "/")
	if strings.EqualFold(path.Base(label), skill.FileName) {
		label = path.Dir(label)
	}
	name := strings.ToLower(path.Base(label))
	for _, ending := range []string{".git", ".zip", ".skill", ".tar.gz", ".tgz", ".md", ".json"} {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}

func (t *Tree) parse(s *Skill, name string, file Entry) error {
	content, err := t.store.Read(file, t.limits.SkillFileBytes)
	if errors.Is(err, ErrTooLarge) {
		return fault.New(fault.Invalid, "%s in %s is larger than %s", name, t.Label, humanize.IBytes(uint64(t.limits.SkillFileBytes))).
			WithHint("Move detail into references/, or raise limits.max_skill_md_bytes in config.json.")
	} else if err != nil {
		return err
	}
	if isLFSPointer(content) {
		return fault.New(fault.Invalid, "%s in %s is a Git LFS pointer", name, t.Label).WithHint("Install from a checkout that has the real files.")
	}
	done := spool.TakeTurn(content.Size())
	defer done()
	data, err := skill.File{Path: name, Content: content}.Bytes()
	if err != nil {
		return err
	}
	s.Parsed, err = skill.Parse(name, data, t.limits)
	if s.Parsed == nil {
		return err
	}
	s.outward = outwardPaths(s.Parsed.Body)
	s.Parsed.Body = ""
	if folder := names.Folder(s.Parsed.Name); folder != "" {
		s.Name = folder
	} else if err == nil {
		return fault.New(fault.Invalid, "%s: the name %q has no letter or digit", name, s.Parsed.Name).WithHint("Give the skill a name that can be a folder's.")
	}
	s.Warnings = mainFileWarnings(name, data, s.Parsed)
	return err
}

func mainFileWarnings(name string, data []byte, parsed *skill.Skill) (warnings []string) {
	warn := func(line int, message string) {
		warnings = append(warnings, fmt.Sprintf("%s:%d: %s", name, line, message))
	}
	if path.Base(name) != skill.FileName {
		warnings = append(warnings, Respelled(name))
	}
	// The parser reads past these two without a word, since they change nothing that the file says.
	for _, flaw := range tolerance.OfStart(data) {
		warn(1, flaw.AtStart()+"; "+flaw.Consequence())
	}
	for _, warning := range parsed.Warnings {
		warn(warning.Line, warning.Message)
	}
	return warnings
}

// Respelled is the warning for a main file that had another name.
func Respelled(name string) string {
	return name + " is installed as " + skill.FileName + ", the only spelling that agents read"
}

// KnownNames names each skill by its front matter if that has been read, else by its folder.
func (t *Tree) KnownNames(dirs []Entry) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	known := make([]string, len(dirs))
	for i, dir := range dirs {
		known[i] = t.folderName(dir)
		if header := t.headers[dir.Path]; header != nil {
			known[i] = header.Name
		}
	}
	return known
}
