package app

import (
	"context"
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// KeepSelected leaves of the rows of `list` those that any selector stands for, in whichever workspace.
// A selector that stands for nothing in any is an error.
func (a *App) KeepSelected(ctx context.Context, skills []Skill, selectors []string) ([]Skill, error) {
	all, err := a.quiet().Workspaces()
	if err != nil {
		return nil, err
	}
	type row struct {
		scope workspace.Scope
		name  string
	}
	selected := map[row]bool{}
	for _, selector := range selectors {
		// An untracked skill in an agent's folder is known only to the list.
		matched := slices.ContainsFunc(skills, func(s Skill) bool { return s.Name == selector })
		var failure error
		for _, ws := range slices.Backward(all) {
			names, err := ws.Select(ctx, selector)
			if err != nil && !fault.Is(err, fault.NotFound) {
				return nil, err
			}
			matched = matched || err == nil
			failure = err
			for _, name := range names {
				selected[row{ws.Scope(), name}] = true
			}
		}
		if !matched {
			return nil, failure
		}
	}
	return slices.DeleteFunc(skills, func(s Skill) bool { return !selected[row{s.Scope, s.Name}] && !slices.Contains(selectors, s.Name) }), nil
}

// Collections lists those of every workspace in sight, a project's first.
func (a *App) Collections() ([]workspace.Collection, error) {
	all, err := a.quiet().Workspaces()
	if err != nil {
		return nil, err
	}
	collections := []workspace.Collection{}
	for _, ws := range all {
		own, err := ws.Collections()
		if err != nil {
			return nil, err
		}
		collections = append(collections, own...)
	}
	return collections, nil
}

// quiet is for a second look at the workspaces, about which the first has said all.
func (a *App) quiet() *App {
	quiet := *a
	quiet.Progress = nil
	return &quiet
}
