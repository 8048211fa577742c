package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/qwenpaw"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// checkAgents validates ids that a caller gives. It is nil for none.
func (v *view) checkAgents(ids []string) (checked []string, err error) {
	for _, id := range ids {
		id = agents.Normalize(id)
		if err := agents.Check(id); err != nil {
			return nil, err
		}
		if id == agents.Every {
			return []string{id}, nil
		}
		if path, isDir := strings.CutPrefix(id, agents.DirPrefix); isDir {
			dir, err := v.ws.tree.Resolve(v.ws.abs(path))
			if err != nil {
				return nil, err
			}
			id = agents.DirPrefix + v.ws.place(dir)
			v.addDirAgents([]string{id})
		}
		if v.folderOf[id] == nil && v.ws.paths.IsProject {
			return nil, fault.New(fault.Usage, "%s has no skills folder in a project", id).WithHint("Use your own workspace, with -g.")
		} else if v.folderOf[id] == nil {
			return nil, fault.New(fault.Usage, "%s has no skills folder outside a project", id).WithHint("Install with --project.")
		}
		checked = union(checked, []string{id})
	}
	return checked, nil
}

// audience is the agents that a skill is for. detected is set where no manifest names them.
func (v *view) audience(entry *manifest.Entry, settings manifest.Settings) (ids []string, detected bool) {
	if ids = entry.Agents; ids == nil {
		ids = settings.Agents
	}
	if ids != nil && !slices.Contains(ids, agents.Every) {
		return ids, false
	}
	detected, ids = ids == nil, nil
	for _, agent := range v.agents {
		if agent.Dir != "" && (agent.Present || !detected) {
			ids = append(ids, agent.ID)
		}
	}
	if ids == nil {
		ids = []string{agents.Universal}
	}
	return ids, detected
}

// seenBy adds to a skill's audience the folders that it was placed in for agents
// which this machine does not show: a teammate's, or ones found earlier.
func (v *view) seenBy(name string, entry *manifest.Entry, settings manifest.Settings) []string {
	ids, detected := v.audience(entry, settings)
	if !detected {
		return ids
	}
	for _, f := range v.agentFolders {
		if f.has(name) && !v.serves(f, ids) && v.placedByUs(f, name) {
			ids = append(ids, f.representative())
		}
	}
	return ids
}

func (v *view) serves(f *folder, ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return v.folderOf[id] == f })
}

// representative names a folder by one of its agents.
func (f *folder) representative() string {
	if slices.ContainsFunc(f.agents, func(a agents.Agent) bool { return a.ID == agents.Universal }) {
		return agents.Universal
	}
	return f.agents[0].ID
}

// copiesFor reports whether one of ids reads the folder and ignores links; nil stands for any agent.
func (f *folder) copiesFor(ids []string) bool {
	return slices.ContainsFunc(f.agents, func(a agents.Agent) bool { return a.Copies && (ids == nil || slices.Contains(ids, a.ID)) })
}

// tellQwenPaw marks the skills that were placed in its workspaces, or taken from them, in its own lists.
func (v *view) tellQwenPaw(ctx context.Context, steps []*step) error {
	if v.folderOf[agents.QwenPaw] == nil {
		return nil
	}
	for _, dir := range qwenpaw.Find(v.ws.machine().QwenPaw()).Loaded {
		resolved, _ := v.ws.tree.Resolve(dir) // "" is no folder
		if f := v.folderAt[resolved]; f != nil {
			if err := qwenpaw.Mark(ctx, dir, v.switchedIn(f, steps)); err != nil {
				return err
			}
		}
	}
	return nil
}

// switchedIn says of each skill that the steps put in a folder, or took from it, whether it is on.
func (v *view) switchedIn(f *folder, steps []*step) map[string]bool {
	enabled := map[string]bool{}
	for _, s := range steps {
		path := f.at(s.Change.Skill)
		switch place := v.ws.place(path); {
		case s.err != nil:
		case s.After.Written[place] != "":
			enabled[s.Change.Skill] = true
		case s.After.Entry != nil && s.Before.Written[place] != "",
			slices.ContainsFunc(s.Exchanges, func(e exchange) bool { return e.Path == path && !e.adds() }):
			enabled[s.Change.Skill] = false
		}
	}
	return enabled
}
