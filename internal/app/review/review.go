// Package review compares a workspace with a commit of the repository that it is in.
package review

import (
	"context"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/files/committed"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Since reviews what the current workspace has changed since a git ref.
func Since(ctx context.Context, a *app.App, ref string) (workspace.Review, error) {
	ws, err := a.Workspace(ctx)
	if err != nil {
		return workspace.Review{}, err
	}
	repo := committed.Repository{Dir: ws.Root(), Limits: a.Limits}
	// The user's manifest may be a link into a dotfiles repository.
	if manifest, err := filepath.EvalSymlinks(a.PathsOf(ws).Manifest()); err == nil && ws.Scope() == workspace.ScopeUser {
		repo.Dir = filepath.Dir(manifest)
	}
	commit, err := repo.Resolve(ctx, ref)
	if err != nil {
		return workspace.Review{}, err
	}
	return ws.Since(ctx, workspace.Past{Name: ref, Files: func(place string) (skill.Files, error) { return repo.Files(ctx, commit, place) }})
}
