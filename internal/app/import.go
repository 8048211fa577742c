package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Importables finds what `import` would take over, and for which workspace. Outside a
// project, a working folder or its git root with skills of its own would become one.
func (a *App) Importables(ctx context.Context) (*workspace.Workspace, []workspace.Importable, error) {
	candidates, err := a.importCandidates(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, ws := range candidates {
		if found, err := ws.Importables(ctx); err != nil || len(found) > 0 {
			return ws, found, err
		}
	}
	return candidates[len(candidates)-1], nil, nil
}

func (a *App) importCandidates(ctx context.Context) ([]*workspace.Workspace, error) {
	ws, err := a.Workspace(ctx)
	if err != nil {
		return nil, err
	} else if a.Global || ws.Scope() == workspace.ScopeProject {
		return []*workspace.Workspace{ws}, nil
	}
	var candidates []*workspace.Workspace
	for _, root := range slices.Compact([]string{a.WorkDir, gitRoot(a.WorkDir)}) {
		project, err := a.openWorkspace(root)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, project)
	}
	return append(candidates, ws), nil
}

// gitRoot is the top of the checkout that dir is in, or else dir.
func gitRoot(dir string) string {
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			return above
		}
	}
	return dir
}

// ImportablesAtHome counts what `import -g` would take over; a failure counts as nothing.
func (a *App) ImportablesAtHome(ctx context.Context) int {
	ws, err := a.openWorkspace("")
	if err != nil {
		return 0
	}
	found, _ := ws.Importables(ctx)
	return len(found)
}

// IsImportable reports whether `import` would take over a skill of that name.
func IsImportable(ctx context.Context, ws *workspace.Workspace, name string) bool {
	found, _ := ws.Importables(ctx) // it only chooses a hint
	return slices.ContainsFunc(found, func(skill workspace.Importable) bool { return skill.Name == name })
}

// OfferImport counts what there is to take over, once for each workspace. Failing to
// find out is no reason to fail the command that asks.
func (a *App) OfferImport(ctx context.Context) int {
	candidates, _ := a.importCandidates(ctx)
	for _, ws := range candidates {
		paths := a.PathsOf(ws)
		if _, err := os.Stat(paths.ImportOffered()); err == nil {
			continue
		}
		found, _ := ws.Importables(ctx)
		// With nothing to offer, a workspace that has no state yet is not given any.
		hasState := IsFolder(filepath.Dir(paths.ImportOffered()))
		if !a.DryRun && (len(found) > 0 || hasState) {
			_ = atomicfile.WriteFile(paths.ImportOffered(), nil, 0o644) // at worst it is offered again
		}
		if len(found) > 0 {
			return len(found)
		}
	}
	return 0
}
