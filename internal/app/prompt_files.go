package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/prompt"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// rememberPromptFile notes where a block was written, since the history forgets it in time.
func (a *App) rememberPromptFile(ws *workspace.Workspace, path string) error {
	known := a.promptFilesNoted(ws)
	if a.DryRun || slices.Contains(known, path) {
		return nil
	}
	return atomicfile.WriteFile(a.PathsOf(ws).PromptFiles(), []byte(strings.Join(append(known, path), "\n")+"\n"), 0o644)
}

func (a *App) promptFilesNoted(ws *workspace.Workspace) []string {
	data, _ := os.ReadFile(a.PathsOf(ws).PromptFiles()) // no file, no notes
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// WithoutPromptBlocks gives the edits that take the block of `prompt --write` out of every file of a workspace that has one.
func (a *App) WithoutPromptBlocks(ctx context.Context, ws *workspace.Workspace) (edits []workspace.FileEdit) {
	reach := disk.Disk{}
	if ws.Scope() == workspace.ScopeProject {
		reach.Within = ws.Root()
	}
	isLinkedTo := map[string]bool{}
	for _, path := range a.possiblePromptFiles(ctx, ws) {
		data, resolved, err := reach.ReadFile(path)
		if err != nil || !prompt.HasMarker(data) {
			continue
		}
		if _, err := os.Readlink(path); err == nil {
			isLinkedTo[resolved] = true
		}
		edits = append(edits, workspace.FileEdit{Path: path, Edit: func(old []byte) ([]byte, bool, error) {
			rest, err := prompt.Cut(path, old)
			if len(rest) == 0 && !isLinkedTo[resolved] {
				rest = nil // the block was all of it, and no link is left to dangle
			}
			return rest, false, err
		}})
	}
	return edits
}

// possiblePromptFiles are those that this machine wrote a block to, and the Markdown files where agents
// read instructions, which may have come with a block from another machine.
func (a *App) possiblePromptFiles(ctx context.Context, ws *workspace.Workspace) []string {
	paths := a.promptFilesNoted(ws)
	history, _ := ws.History(ctx) // the first release noted them nowhere else
	for _, operation := range history {
		for _, change := range operation.Changes {
			if operation.Command == "prompt" {
				paths = append(paths, change.Paths...)
			}
		}
	}
	for _, dir := range a.instructionFolders(ws) {
		entries, _ := os.ReadDir(dir) // most agents have no folder
		for _, entry := range entries {
			if strings.EqualFold(filepath.Ext(entry.Name()), ".md") {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// instructionFolders are the workspace's top, and the agents' folders of settings in it.
func (a *App) instructionFolders(ws *workspace.Workspace) []string {
	machine := a.Machine(ws.Scope())
	below := agents.PrivateDirs(machine)
	for _, agent := range agents.On(machine) {
		below = append(below, agent.Dir)
	}
	dirs := []string{ws.Root(), filepath.Join(ws.Root(), ".github")}
	if ws.Scope() == workspace.ScopeUser {
		dirs = []string{a.UserHome}
		for _, agent := range mcpfile.All() {
			below = append(below, agent.UserFile(mcpfile.Machine{Home: a.UserHome, Getenv: a.Getenv}))
		}
	}
	for _, path := range below {
		if path != "" {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
