package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/prompt"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Prompt is the system-prompt fragment, and what it lists.
type Prompt struct {
	Text     string         `json:"prompt"`
	Skills   []prompt.Entry `json:"skills"`
	Warnings []string       `json:"warnings"`
}

// Prompt lists the enabled skills by name. A project's skill hides the user's of that name.
func (a *App) Prompt(ctx context.Context) (Prompt, error) {
	all, err := a.Workspaces()
	if err != nil {
		return Prompt{}, err
	}
	return promptFor(ctx, all, func(path string) string { return path })
}

func promptFor(ctx context.Context, all []*workspace.Workspace, locate func(string) string) (Prompt, error) {
	p := Prompt{Skills: []prompt.Entry{}, Warnings: []string{}}
	for _, ws := range all {
		skills, warnings, err := ws.Skills(ctx)
		if err != nil {
			return p, err
		}
		p.Warnings = append(p.Warnings, warnings...)
		for _, s := range skills {
			p.Skills = append(p.Skills, prompt.Entry{Name: s.Name, Description: s.Description, Location: locate(MainFileIn(s.Dir))})
		}
	}
	slices.SortStableFunc(p.Skills, func(a, b prompt.Entry) int { return strings.Compare(a.Name, b.Name) })
	p.Skills = slices.CompactFunc(p.Skills, func(a, b prompt.Entry) bool { return a.Name == b.Name })
	p.Text = prompt.Fragment(p.Skills)
	return p, nil
}

// MainFileIn is the path of a skill's SKILL.md, in the letter case that it has.
func MainFileIn(dir string) string {
	if name := disk.MainFile(os.DirFS(dir)); name != "" {
		return filepath.Join(dir, name)
	}
	return filepath.Join(dir, skill.FileName)
}

// WritePrompt keeps the fragment current in one marked block of a file, as an operation
// that undo reverses. A project's file is shared, so it gets only the project's
// skills, by relative paths.
func (a *App) WritePrompt(ctx context.Context, file string) (_ Prompt, changed bool, err error) {
	path := a.Abs(file)
	if IsFolder(path) {
		return Prompt{}, false, fault.New(fault.Usage, "%s is a folder", path).WithHint("Name a file, such as AGENTS.md.")
	}
	all, err := a.Workspaces()
	if err != nil {
		return Prompt{}, false, err
	}
	dir, err := disk.Disk{}.Resolve(filepath.Dir(path))
	if err != nil {
		return Prompt{}, false, err
	}
	locate := func(location string) string { return location }
	if rel, err := filepath.Rel(all[0].Root(), dir); err == nil && filepath.IsLocal(rel) && all[0].Scope() == workspace.ScopeProject {
		all = all[:1]
		locate = func(location string) string {
			if rel, err := filepath.Rel(dir, location); err == nil && strings.HasPrefix(location, all[0].Root()+string(filepath.Separator)) {
				return filepath.ToSlash(rel)
			}
			return location
		}
	}
	p, err := promptFor(ctx, all, locate)
	if err != nil {
		return p, false, err
	}
	edit := workspace.FileEdit{Path: filepath.Join(dir, filepath.Base(path)), Perm: 0o644, Edit: func(old []byte) ([]byte, bool, error) {
		data, err := prompt.Splice(path, old, p.Text)
		return data, false, err // only skillctl's own block changes
	}}
	ws := all[len(all)-1]
	report, err := ws.EditFiles(ctx, "prompt", edit)
	if err != nil {
		return p, false, err
	}
	return p, report.Wrote, a.rememberPromptFile(ws, edit.Path)
}
