package change

import (
	"context"
	"slices"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// OnDemand takes skills out of every agent's folder, to be served instead. It warns of agents that lack the server.
func OnDemand(a *app.App, which workspace.Selection) Request {
	which.OnDemand = true
	which.Agents = nil
	return Hiding(a, nil, Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		report, err := ws.Enable(ctx, which)
		if gap := servers.NewList(a).OnDemandGap(ws.Scope()); gap != nil && (err == nil || report.Wrote) {
			report.Warnings = append(report.Warnings, gap.Message+". "+gap.Fix)
		}
		return report, err
	}))
}

// OfUnused runs a verb on those of the chosen skills, or of all, that have gone unused for days.
func OfUnused(a *app.App, days int, which workspace.Selection, verb func(workspace.Selection) Request) Request {
	return Call(nil, func(ctx context.Context, ws *workspace.Workspace) (report workspace.Report, err error) {
		var chosen []string
		for _, selector := range which.Names {
			names, err := ws.Select(ctx, selector)
			if err != nil {
				return report, err
			}
			chosen = append(chosen, names...)
		}
		isChosen := func(scope workspace.Scope, name string) bool {
			return scope == ws.Scope() && (len(which.Names) == 0 || slices.Contains(chosen, name))
		}
		verdict, err := inspect.Unused(ctx, a, inspect.UnusedQuery{Days: days, Agents: which.Agents, Among: isChosen})
		if err != nil {
			return report, err
		}
		if unused := verdict.Tracked(ws.Scope()); len(unused) > 0 {
			which.Names = unused
			which.All = false
			report, err = verb(which).Verb(ctx, ws)
		}
		report.Warnings = append(verdict.Warnings, report.Warnings...)
		return report, err
	})
}
