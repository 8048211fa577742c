package workspace

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// Selection names the skills that a verb is about.
type Selection struct {
	// Names are selectors, as Select takes them.
	Names []string
	// All stands for every skill in the manifest.
	All bool
	// Agents limits the verb to these agents.
	Agents []string
	// Force moves edits that are in the way to the history.
	Force bool
	// OnDemand makes Enable keep the skills out of every agent's folder, to be found and read over MCP.
	OnDemand bool
}

// Enable shows skills to their agents. It adopts an untracked skill as hand-written.
func (w *Workspace) Enable(ctx context.Context, which Selection) (Report, error) {
	return w.changeSelected(ctx, "enable", which, (*view).enable)
}

// Disable hides skills from their agents, and keeps their files.
func (w *Workspace) Disable(ctx context.Context, which Selection) (Report, error) {
	return w.changeSelected(ctx, "disable", which, (*view).disable)
}

// Remove takes skills out of the workspace, or just away from some agents.
func (w *Workspace) Remove(ctx context.Context, which Selection) (Report, error) {
	return w.changeSelected(ctx, "remove", which, (*view).remove)
}

func (w *Workspace) changeSelected(ctx context.Context, command string, which Selection, intend func(*view, string, Selection) (intent, error)) (Report, error) {
	if which.All == (len(which.Names) > 0) {
		return newReport(), fault.New(fault.Usage, "%s needs the names of skills, or else --all", command).WithHint("`skillctl list` shows the names.")
	}
	return w.change(ctx, command, func(v *view) (_ wish, err error) {
		if which.Agents, err = v.checkAgents(which.Agents); err != nil {
			return wish{}, err
		}
		chosen := v.selectAll(which.Names)
		wanted := wish{intents: intendNamed(chosen.skills, func(name string) (intent, error) {
			in, err := intend(v, name, which)
			in.force = which.Force
			return in, err
		})}
		for _, name := range chosen.collections {
			v.changeWhole(&wanted, name, command == "remove" && (which.Agents == nil || which.Agents[0] == agents.Every))
		}
		return wanted, nil
	})
}

// changeWhole makes the intents for a collection's members one change to the collection. What they
// all agree on becomes its own setting, so that later members get it too.
func (v *view) changeWhole(wanted *wish, name string, removes bool) {
	r := v.records.collection(name)
	var members []*intent
	for i := range wanted.intents {
		if entry := v.records.wanted.Skills[wanted.intents[i].name]; entry != nil && entry.From == name {
			members = append(members, &wanted.intents[i])
		}
	}
	removes = removes || len(members) > 0 && !slices.ContainsFunc(members, func(in *intent) bool { return in.entry != nil })
	for _, in := range members {
		in.group = groupOf(name)
		if removes {
			in.exclusion = nil
		}
	}
	if removes {
		wanted.steps = append(wanted.steps, v.collectionStep(name, ActionRemove, collectionRecord{}))
		return
	}
	if len(members) == 0 || slices.ContainsFunc(members, func(in *intent) bool { return in.entry == nil }) {
		return
	}
	entry, first := *r.Entry, members[0].entry
	agree := func(same func(other *manifest.Entry) bool) bool {
		return !slices.ContainsFunc(members, func(in *intent) bool { return !same(in.entry) })
	}
	if agree(func(other *manifest.Entry) bool {
		return other.Disabled == first.Disabled && other.OnDemand == first.OnDemand
	}) {
		entry.Entry.Disabled = first.Disabled
		entry.Entry.OnDemand = first.OnDemand
	}
	agentsChange := !slices.Equal(first.Agents, v.records.wanted.Skills[members[0].name].Agents)
	if agentsChange && agree(func(other *manifest.Entry) bool { return slices.Equal(other.Agents, first.Agents) }) {
		entry.Entry.Agents = first.Agents
	}
	wanted.steps = append(wanted.steps, v.collectionStep(name, members[0].action, collectionRecord{Entry: &entry, Lock: r.Lock}))
}

func (v *view) enable(name string, which Selection) (in intent, err error) {
	before := v.records.of(name).Entry
	if before == nil {
		in, err = v.adopt(name)
	} else {
		in, err = v.keep(name)
	}
	if err != nil {
		return in, err
	}
	in.action = ActionEnable
	in.entry.Disabled = which.OnDemand
	in.entry.OnDemand = which.OnDemand
	if which.OnDemand {
		in.message = "on demand"
	}
	if which.Agents != nil {
		in.entry.Agents = which.Agents
		if before != nil && !before.Disabled {
			in.entry.Agents = v.withAgents(name, before, which.Agents)
		}
	}
	// Adopting a folder must not take it from the agent that had it.
	if ids, detected := v.audience(in.entry, v.records.manifest.Settings); in.absorb != nil && in.absorb != v.active && !detected && !v.serves(in.absorb, ids) {
		in.entry.Agents = union(ids, []string{in.absorb.representative()})
	}
	return in, nil
}

// adopt starts to track a skill that is in a tier or in an agent's folder.
func (v *view) adopt(name string) (intent, error) {
	in := intent{entry: &manifest.Entry{}}
	if !names.Safe(name) {
		return in, v.unknown(name)
	}
	if v.isCustomized(name) {
		if !v.holdsSkill(v.customized, name) {
			return in, fault.New(fault.Invalid, "%s has no SKILL.md", v.customized.at(name)).WithHint("Write one there first.")
		}
		return in, nil
	}
	found, isBuiltin := v.builtins[name]
	for _, f := range v.placements() {
		if !f.entries[name].IsDir() || !v.holdsSkill(f, name) || v.placedByUs(f, name) {
			continue
		}
		if isBuiltin {
			tree, err := v.scan(f, name)
			if files, _ := found.Files(v.ws.options.Limits); err != nil || tree.Digest() == files.Digest() {
				continue
			}
		}
		in.absorb = f
		in.message = "adopted from " + f.at(name)
		return in, nil
	}
	if !isBuiltin {
		return in, v.unknown(name)
	}
	return in, nil
}

func (v *view) holdsSkill(f *folder, name string) (holds bool) {
	_ = v.inSkill(f, name, func(files fs.FS) error { // what cannot be read is no skill
		holds = disk.MainFile(files) != ""
		return nil
	})
	return holds
}

func (v *view) disable(name string, which Selection) (intent, error) {
	if _, isBuiltin := v.builtins[name]; isBuiltin && v.records.of(name).Entry == nil {
		return intent{}, errAlreadySo
	}
	in, err := v.tracked(name)
	if err != nil {
		return in, err
	}
	if in.entry.OnDemand && which.Agents != nil && which.Agents[0] != agents.Every {
		return intent{}, fault.New(fault.Invalid, "%s is on demand, which holds for all agents or for none", name).WithHint("Leave out -a.")
	}
	in.action = ActionDisable
	if in.entry.Disabled || !v.withdraw(name, &in, which.Agents) {
		in.entry.Disabled = true
		in.entry.OnDemand = false
	}
	return in, nil
}

func (v *view) remove(name string, which Selection) (intent, error) {
	if r := v.records.of(name); r.Entry == nil && (r.Lock != nil || len(r.Written) > 0) {
		return intent{reset: which.Force}, nil
	}
	in, err := v.tracked(name)
	if err != nil {
		return in, err
	}
	in.action = ActionRemove
	if v.withdraw(name, &in, which.Agents) {
		return in, nil
	}
	if collection := in.entry.From; collection != "" {
		in.exclusion = &exclusion{Collection: collection, Excluded: true}
	} else if member, returns := v.rejoin(name, true); returns && !which.All && !v.wouldLoseWork(name, which.Force) {
		member.message = "yours is removed, and the one " + member.message + " takes its place"
		member.reset = true
		return member, nil
	}
	in.entry = nil
	in.reset = which.Force
	return in, nil
}

// wouldLoseWork is true where the planner refuses to displace a skill's folder.
func (v *view) wouldLoseWork(name string, force bool) bool {
	found, err := v.find(name)
	return err != nil || found.condition.holdsWork() && !force
}

// tracked is keep, with a reason for a skill that is there but is not ours to change.
func (v *view) tracked(name string) (intent, error) {
	if v.records.of(name).Entry != nil || !names.Safe(name) {
		return v.keep(name)
	}
	for _, f := range append(v.placements(), v.customized) {
		if f.has(name) && v.holdsSkill(f, name) {
			return intent{}, fault.New(fault.NotFound, "%s is untracked, so skillctl leaves it alone", f.at(name)).
				WithHint("Adopt it first with `skillctl enable %s`.", name)
		}
	}
	if _, isBuiltin := v.builtins[name]; isBuiltin {
		return intent{}, fault.New(fault.NotFound, "the builtin %s is not installed in %s", name, v.ws.paths.Root).
			WithHint("Builtins stay in the list, disabled. `skillctl enable %s` switches it on.", name)
	}
	return v.keep(name)
}

// withdraw takes a skill from some agents, and reports whether any keep it.
func (v *view) withdraw(name string, in *intent, from []string) bool {
	if from == nil || from[0] == agents.Every {
		return false
	}
	all := v.seenBy(name, in.entry, v.records.manifest.Settings)
	rest := slices.DeleteFunc(slices.Clone(all), func(id string) bool { return slices.Contains(from, id) })
	if len(rest) == 0 {
		return false
	}
	if len(rest) < len(all) {
		in.entry.Agents = rest
		in.message = "only for " + strings.Join(from, ", ")
	}
	for _, id := range from {
		if f := v.folderOf[id]; v.serves(f, rest) && !in.entry.Disabled {
			in.warnings = append(in.warnings, id+" still sees "+name+", since it shares "+f.path+" with agents that keep it")
		}
	}
	return true
}

// withAgents adds agents to those that a skill has.
func (v *view) withAgents(name string, entry *manifest.Entry, more []string) []string {
	if slices.Contains(more, agents.Every) || slices.Contains(entry.Agents, agents.Every) {
		return []string{agents.Every}
	}
	return union(v.seenBy(name, entry, v.records.manifest.Settings), more)
}
