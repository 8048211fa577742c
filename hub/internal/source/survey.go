package source

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/pkg/skill"
)

// filesAtOnce bounds the memory that one request for files takes.
const filesAtOnce = 20_000

// Survey is the files of a git tree that have certain names. Its paths start at the
// folder that was surveyed, which is "".
type Survey struct {
	// Files lacks those of each folder that has the same ID as in the earlier survey.
	Files skill.Files
	// Folders has the ID of each folder whose outcome follows from that ID alone.
	Folders map[string]string
	// Skipped names the files that are over the limit of a SKILL.md, or links to nothing.
	Skipped []string
}

// Survey reads every file below top that has one of the names, in any letter case.
// earlier is the Folders of a survey of another commit, or nil.
func (t *Tree) Survey(ctx context.Context, top Entry, earlier map[string]string, names ...string) (*Survey, error) {
	s := &surveyor{tree: t, top: top, earlier: earlier, names: names}
	if err := s.find(ctx); err != nil {
		return nil, err
	}
	survey := &Survey{Files: make(skill.Files, 0, len(s.found))}
	for files := range slices.Chunk(s.found, filesAtOnce) {
		if err := s.read(ctx, files, survey); err != nil {
			return nil, err
		}
	}
	for folder, id := range earlier {
		if s.isInUnchanged(folder) {
			s.folders[folder] = id
		}
	}
	for _, file := range s.unsure {
		for folder := s.relative(file); folder != ""; {
			folder = parent(folder)
			delete(s.folders, folder)
		}
	}
	survey.Folders = s.folders
	return survey, nil
}

type surveyor struct {
	tree    *Tree
	top     Entry
	earlier map[string]string
	names   []string

	found   []string
	folders map[string]string
	// unsure are the links, submodules and skipped files. Their outcome depends on more
	// than the folder that they are in, or has to be told again.
	unsure []string
	// unopened are the submodules that may hold skills.
	unopened []Entry
}

func (s *surveyor) relative(path string) string {
	return strings.TrimPrefix(path[len(s.top.Path):], "/")
}

// find walks the tree, and walks it again whenever that has led to submodules to open.
func (s *surveyor) find(ctx context.Context) error {
	for {
		s.found, s.unsure, s.unopened = nil, nil, nil
		s.folders = make(map[string]string, len(s.earlier))
		err := s.walk(ctx, s.top, maxDepth, false)
		if err != nil || len(s.unopened) == 0 {
			return err
		}
		if err := s.tree.mountAll(ctx, s.unopened); err != nil {
			return err
		}
	}
}

func (s *surveyor) walk(ctx context.Context, dir Entry, depth int, inSkill bool) error {
	folder := s.relative(dir.Path)
	if id := s.earlier[folder]; id == string(dir.ID[:]) {
		s.folders[folder] = id
		return nil
	}
	s.folders[folder] = string(dir.ID[:])
	entries, err := s.tree.list(dir)
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	inSkill = inSkill || folder != "" && s.tree.IsSkill(dir)
	for _, entry := range entries {
		s.note(entry, inSkill)
		if entry.Mode.IsDir() && depth > 0 && !unsafeName(entry.Name) {
			if err := s.walk(ctx, entry, depth-1, inSkill); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *surveyor) note(entry Entry, inSkill bool) {
	isWanted := !entry.Mode.IsDir() && slices.ContainsFunc(s.names, func(name string) bool { return strings.EqualFold(name, entry.Name) })
	if isWanted {
		s.found = append(s.found, entry.Path)
	}
	if isWanted && entry.Mode == fs.ModeSymlink || entry.Mode == Submodule || s.tree.isMounted(entry) {
		s.unsure = append(s.unsure, entry.Path)
	}
	if entry.Mode != Submodule || inSkill || unsafeName(entry.Name) {
		return
	}
	if slices.Contains(strings.Split(entry.Path, "/"), "skills") && errors.Is(s.tree.submoduleState(entry), ErrNotFetched) {
		s.unopened = append(s.unopened, entry)
	}
}

// read adds some of the files that were found to the survey.
func (s *surveyor) read(ctx context.Context, files []string, survey *Survey) error {
	entries, err := s.tree.fetchPaths(ctx, files)
	if err != nil {
		return err
	}
	skip := func(file, why string) {
		survey.Skipped = append(survey.Skipped, file+" "+why+", and was left out")
		s.unsure = append(s.unsure, file)
	}
	for i, file := range files {
		if !entries[i].isFile() {
			skip(file, "is a link to no file of the source")
			continue
		}
		content, err := s.tree.store.Read(entries[i], s.tree.limits.SkillFileBytes)
		switch {
		case errors.Is(err, ErrTooLarge):
			skip(file, "is over the size limit")
		case err != nil:
			return err
		default:
			survey.Files = append(survey.Files, skill.File{Path: s.relative(file), Mode: 0o644, Content: content})
		}
	}
	return nil
}

// isInUnchanged reports whether an earlier folder lies in one that the walk passed over.
func (s *surveyor) isInUnchanged(folder string) bool {
	for folder != "" {
		folder = parent(folder)
		if id, isThere := s.folders[folder]; isThere {
			return id == s.earlier[folder]
		}
	}
	return false
}

func (t *Tree) isMounted(dir Entry) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.mounts[dir.Path].origin != ""
}
