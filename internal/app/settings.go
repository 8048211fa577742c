package app

import (
	"context"

	"github.com/skillctl/skillctl/internal/files/config"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// EditConfig rewrites config.json as one operation in the history of the current workspace,
// which is where `undo` looks. edit is as in workspace.FileEdit.
func (a *App) EditConfig(ctx context.Context, command string, edit func(old []byte) (data []byte, overwrites bool, err error)) error {
	ws, err := a.Workspace(ctx)
	if err != nil {
		return err
	}
	// Commands in other workspaces share the file.
	lock, err := config.Lock(ctx, a.Home.Config())
	if err != nil {
		return err
	}
	defer lock.Release()
	_, err = ws.EditFiles(ctx, command, workspace.FileEdit{Path: a.Home.Config(), Edit: edit})
	return err
}
