// Package eject lets a user leave: it makes the agents independent of skillctl, and says what does not come along.
package eject

import (
	"context"
	"path/filepath"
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
		serverEdits := servers.NewList(a).WithoutOwnServer(ws)
		promptEdits := a.WithoutPromptBlocks(ctx, ws)
		report, ofSkills, err := ws.Eject(ctx, slices.Concat(serverEdits, promptEdits)...)
		describe(report.Changes, serverEdits, "skillctl's server taken out")
		describe(report.Changes, promptEdits, "skillctl's list of skills taken out")
		left = append(left, ofSkills...)
		left = append(left, settingsLeft(a, ws, len(serverEdits) > 0)...)
		return report, err
	}))
	return Outcome{Outcome: outcome, LeftBehind: left}
}

// describe gives a message to the change that each of the edits made.
func describe(changes []workspace.Change, edits []workspace.FileEdit, message string) {
	for i, c := range changes {
		isEdited := slices.ContainsFunc(edits, func(edit workspace.FileEdit) bool { return filepath.Clean(edit.Path) == c.Skill })
		if isEdited && c.Action != workspace.ActionSkip {
			changes[i].Message = message
		}
	}
}

// settingsLeft is what config.json holds. A project loses only the servers that reached it through the gateway.
func settingsLeft(a *app.App, ws *workspace.Workspace, hadServer bool) (left []workspace.LeftBehind) {
	isUser := ws.Scope() == workspace.ScopeUser
	unexported := servers.NewList(a).NotExported(ws)
	if len(unexported) > 0 && (isUser || hadServer) {
		left = append(left, workspace.LeftBehind{
			Kind: "server", Names: unexported, Message: "MCP servers that only skillctl's list has",
			Hint: "Give one to an agent with `skillctl mcp export KEY -a AGENT`.",
		})
	}
	catalogs, _ := library.NewCatalogs(a).All() // damaged settings are no reason to keep someone from leaving
	if isUser && len(catalogs) > 0 {
		found := workspace.LeftBehind{Kind: "catalog", Message: "Catalogs"}
		for _, c := range catalogs {
			found.Names = append(found.Names, c.Name)
		}
		left = append(left, found)
	}
	return left
}
