// Package eject lets a user leave: it makes the agents independent of skillctl, and says what does not come along.
package eject

import (
	"context"
	"slices"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Outcome is what Run did, and what it could not carry over.
type Outcome struct {
	change.Outcome
	LeftBehind []workspace.LeftBehind `json:"left_behind"`
}

// Run ejects the current workspace, as one operation.
func Run(ctx context.Context, a *app.App) Outcome {
	left := []workspace.LeftBehind{}
	outcome := change.Run(ctx, a, change.Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		ofSettings := slices.Concat(serversLeft(a, ws), catalogsLeft(a, ws))
		serverEdits := takingOut("skillctl's server", servers.NewList(a).WithoutOwnServer(ws))
		promptEdits := takingOut("skillctl's list of skills", a.WithoutPromptBlocks(ctx, ws))
		report, ofSkills, err := ws.Eject(ctx, slices.Concat(serverEdits, promptEdits)...)
		left = append(left, ofSkills...)
		left = append(left, ofSettings...)
		return report, err
	}))
	return Outcome{Outcome: outcome, LeftBehind: left}
}

// takingOut has the edits, and their undo, say what they are about.
func takingOut(what string, edits []workspace.FileEdit) []workspace.FileEdit {
	for i := range edits {
		edits[i].Message = what + " taken out"
		edits[i].UndoMessage = what + " put back"
	}
	return edits
}

func serversLeft(a *app.App, ws *workspace.Workspace) (left []workspace.LeftBehind) {
	losses := servers.NewList(a).Losses(ws)
	if len(losses.OnlyListed) > 0 {
		left = append(left, workspace.LeftBehind{
			Kind: "server", Names: losses.OnlyListed, Message: "MCP servers of skillctl's list that an agent's own file lacks",
			Hint: "Give one to an agent with `skillctl mcp export KEY -a AGENT`.",
		})
	}
	if len(losses.Dependent) > 0 {
		left = append(left, workspace.LeftBehind{
			Kind: "agent_server", Names: losses.Dependent, Message: "MCP servers in the agents' files that still need skillctl or its folder",
			Hint: "Change or delete them there.",
		})
	}
	return left
}

func catalogsLeft(a *app.App, ws *workspace.Workspace) []workspace.LeftBehind {
	catalogs, _ := library.NewCatalogs(a).All() // damaged settings are no reason to keep someone from leaving
	if ws.Scope() != workspace.ScopeUser || len(catalogs) == 0 {
		return nil
	}
	found := workspace.LeftBehind{Kind: "catalog", Message: "Catalogs"}
	for _, c := range catalogs {
		found.Names = append(found.Names, c.Name)
	}
	return []workspace.LeftBehind{found}
}
