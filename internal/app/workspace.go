package app

import (
	"context"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/files/config"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Skill is a row of `list`.
type Skill struct {
	workspace.Skill
	// Shadowed is set on both of a user's and a project's skill that share a name.
	Shadowed bool `json:"shadowed"`
}

// Workspace is the one that a changing command touches: the project that the
// working folder is in, or else the user's.
func (a *App) Workspace(context.Context) (*workspace.Workspace, error) {
	return a.openWorkspace(a.ProjectRoot())
}

// ProjectWorkspace is the project that the working folder is in, or a new one there.
func (a *App) ProjectWorkspace() (*workspace.Workspace, error) {
	if root := a.ProjectRoot(); root != "" {
		return a.openWorkspace(root)
	}
	return a.NewProject()
}

// NewProject is the workspace of a project in the working folder, even inside another.
func (a *App) NewProject() (*workspace.Workspace, error) { return a.openWorkspace(a.WorkDir) }

// Workspaces are those that a reading command sees: the project's, if any, then the user's.
func (a *App) Workspaces() (all []*workspace.Workspace, err error) {
	for _, root := range slices.Compact([]string{a.ProjectRoot(), ""}) {
		ws, err := a.openWorkspace(root)
		if err != nil {
			return nil, err
		}
		all = append(all, ws)
	}
	return all, nil
}

// WorkspaceOf is the first of Workspaces in which a selector stands for anything, or else the first.
func (a *App) WorkspaceOf(ctx context.Context, selector string) (*workspace.Workspace, error) {
	all, err := a.Workspaces()
	if err != nil {
		return nil, err
	}
	for _, ws := range all {
		found, err := ws.Locate(ctx)
		if err != nil {
			return ws, err
		}
		at := slices.IndexFunc(found, func(l workspace.Location) bool { return l.Name == selector })
		if at >= 0 && IsIdleBuiltin(found[at]) {
			continue
		}
		if _, err := ws.Select(ctx, selector); err == nil {
			return ws, nil
		}
	}
	return all[0], nil
}

// PathsOf locates a workspace's files.
func (a *App) PathsOf(ws *workspace.Workspace) layout.Workspace {
	if ws.Scope() == workspace.ScopeProject {
		return a.Home.Project(ws.Root())
	}
	return a.Home.User()
}

// ProjectRoot is the project that the working folder is in; "" if there is none, or with -g.
func (a *App) ProjectRoot() string {
	if a.Global {
		return ""
	}
	root, warnings := workspace.FindProject(a.WorkDir, workspace.Options{Home: string(a.Home), UserHome: a.UserHome})
	for _, warning := range warnings {
		a.Tell(Notice{Text: warning})
	}
	return root
}

func (a *App) openWorkspace(project string) (*workspace.Workspace, error) {
	dirs, err := config.Section[[]string](a.Config, "builtin_dirs")
	if err != nil {
		return nil, err
	}
	// A relative folder in the settings must mean the same wherever a command runs.
	settings := *a
	settings.WorkDir = string(a.Home)
	for i, dir := range dirs {
		dirs[i] = settings.Abs(dir)
	}
	limits, err := config.Section[struct {
		History int `json:"max_history"`
	}](a.Config, "limits")
	if err != nil {
		return nil, err
	}
	return workspace.Open(workspace.Options{
		Home: string(a.Home), Project: project, WorkDir: a.WorkDir, UserHome: a.UserHome, Getenv: a.Getenv,
		BuiltinDirs: dirs, Limits: a.Limits, HistoryLimit: limits.History,
		Hub: a.hubOptions(), DryRun: a.DryRun,
		Note: func(text string) { a.Tell(Notice{Text: text}) },
	})
}

// Skills lists the skills of every workspace in sight, by name, a project's first.
func (a *App) Skills(ctx context.Context) (skills []Skill, warnings []string, err error) {
	all, err := a.Workspaces()
	if err != nil {
		return nil, nil, err
	}
	for _, ws := range all {
		listed, more, err := ws.List(ctx)
		if err != nil {
			return nil, nil, err
		}
		warnings = append(warnings, more...)
		for _, s := range listed {
			skills = append(skills, Skill{Skill: s})
		}
	}
	skills = mergeScopes(skills, func(s Skill) workspace.Location { return s.Location })
	for i := 1; i < len(skills); i++ {
		if skills[i].Name == skills[i-1].Name && skills[i].Scope != skills[i-1].Scope {
			skills[i].Shadowed, skills[i-1].Shadowed = true, true
		}
	}
	return skills, warnings, nil
}

// Locate is Skills for the two tiers alone, reading no skill.
func (a *App) Locate(ctx context.Context) (found []workspace.Location, err error) {
	all, err := a.Workspaces()
	if err != nil {
		return nil, err
	}
	for _, ws := range all {
		located, err := ws.Locate(ctx)
		if err != nil {
			return nil, err
		}
		found = append(found, located...)
	}
	return mergeScopes(found, func(l workspace.Location) workspace.Location { return l }), nil
}

// mergeScopes sorts by name. Every workspace offers every builtin, so a disabled one
// is shown once, as the user's, and only if nothing else has its name.
func mergeScopes[T any](rows []T, location func(T) workspace.Location) (merged []T) {
	inUse := map[string]bool{}
	for _, row := range rows {
		if l := location(row); !IsIdleBuiltin(l) {
			inUse[l.Name] = true
		}
	}
	merged = slices.DeleteFunc(rows, func(row T) bool {
		l := location(row)
		return IsIdleBuiltin(l) && (inUse[l.Name] || l.Scope == workspace.ScopeProject)
	})
	slices.SortStableFunc(merged, func(a, b T) int { return strings.Compare(location(a).Name, location(b).Name) })
	return merged
}

// IsIdleBuiltin reports whether a skill is a builtin that is not enabled.
func IsIdleBuiltin(l workspace.Location) bool {
	return l.Tier == workspace.TierBuiltin && !l.Enabled && !l.OnDemand
}

// Agents is the agent table for the current workspace.
func (a *App) Agents() []agents.Agent {
	return agents.On(agents.Machine{Home: a.UserHome, Getenv: a.Getenv, Project: a.ProjectRoot()})
}
