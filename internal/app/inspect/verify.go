package inspect

import (
	"context"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Verify checks the named skills, each in the workspace that has it, or else all of the current one.
func Verify(ctx context.Context, a *app.App, names []string) (findings []finding.Finding, err error) {
	byRoot := map[string][]string{}
	var chosen []*workspace.Workspace
	if len(names) == 0 {
		ws, err := a.Workspace(ctx)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, ws)
	}
	for _, name := range names {
		ws, err := a.WorkspaceOf(ctx, name)
		if err != nil {
			return nil, err
		}
		if byRoot[ws.Root()] == nil {
			chosen = append(chosen, ws)
		}
		byRoot[ws.Root()] = append(byRoot[ws.Root()], name)
	}
	for _, ws := range chosen {
		problems, err := ws.Verify(ctx, byRoot[ws.Root()]...)
		if err != nil {
			return nil, err
		}
		for _, p := range problems {
			findings = append(findings, finding.Finding{
				Skill: p.Skill, Rule: p.Rule, Severity: finding.Error, Dir: p.Dir, File: p.File, Message: p.Message, Fix: p.Fix,
			})
		}
	}
	return findings, nil
}
