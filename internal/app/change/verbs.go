package change

import (
	"context"

	"github.com/skillctl/skillctl/pkg/workspace"
)

// Enable shows skills to agents.
func Enable(which workspace.Selection) Request {
	return selecting(which, (*workspace.Workspace).Enable)
}

// Disable hides skills from agents, and keeps their files.
func Disable(which workspace.Selection) Request {
	return selecting(which, (*workspace.Workspace).Disable)
}

// Remove takes skills out of the workspace.
func Remove(which workspace.Selection) Request {
	return selecting(which, (*workspace.Workspace).Remove)
}

func selecting(which workspace.Selection, verb func(*workspace.Workspace, context.Context, workspace.Selection) (workspace.Report, error)) Request {
	return Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		return verb(ws, ctx, which)
	})
}

// Sync makes the disk match the manifest and the lockfile.
func Sync(options workspace.SyncOptions) Request {
	return Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		return ws.Sync(ctx, options)
	})
}

// SyncBack carries edits that were made in copies back to their skills.
func SyncBack(force bool, names []string) Request {
	return Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		return ws.SyncBack(ctx, force, names...)
	})
}

// Update moves skills to their newest allowed versions.
func Update(options workspace.UpdateOptions) Request {
	return Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		return ws.Update(ctx, options)
	})
}

// Call is a request for any other verb. With a nil ws, it gets the current workspace.
func Call(ws *workspace.Workspace, verb Verb) Request { return Request{Workspace: ws, Verb: verb} }
