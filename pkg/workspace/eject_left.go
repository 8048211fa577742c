package workspace

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/internal/format/names"
)

// LeftBehind is one kind of thing that Eject does not carry over.
type LeftBehind struct {
	// Kind is only_copy, disabled, on_demand, linked, builtin, link, profile, history or project.
	Kind  string   `json:"kind"`
	Names []string `json:"names"`
	// Message says what they are, and Hint how to keep them.
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// leftBehind starts with what cannot be had again.
func (w *Workspace) leftBehind(ctx context.Context) (left []LeftBehind, err error) {
	err = w.withView(ctx, false, func(v *view) error {
		skills := v.sortSkillsLeft()
		enableFirst := "To keep one, run `" + v.command("enable", "NAME") + "` and eject again."
		left = []LeftBehind{
			{"only_copy", skills.onlyCopies, "Skills that you wrote or edited, and that no agent has", "Their only copy may be in " + v.customized.path + ". " + enableFirst},
			{"history", w.operationsWithWork(), "Work of yours that only the history holds", "`" + v.command("history", "restore", "ID") + "` brings it back."},
			{"link", v.linksIntoWorkspace(), "Links of your own that lead into " + w.paths.Data(), "Point them at an agent's new folder."},
			{"on_demand", skills.onDemand, "Skills on demand, which only skillctl's server offered", enableFirst},
			{"disabled", skills.disabled, "Disabled skills", enableFirst},
			{"linked", skills.linked, "The links to folders of yours; agents now have copies of", "Later edits in those folders do not reach the agents."},
			{"builtin", skills.builtin, "The skillctl commands that these skills tell agents to run", "Take them away with `" + v.command("remove", "NAME") + "`."},
			{"profile", slices.Sorted(maps.Keys(v.records.manifest.Profiles)), "Profiles", ""},
			{"project", w.projectsInUse(), "Projects, which have their own skills and servers", "Run `skillctl eject` in each."},
		}
		return nil
	})
	return slices.DeleteFunc(left, func(l LeftBehind) bool { return len(l.Names) == 0 }), err
}

// skillsLeft are the skills that ejecting does not take along, or not whole.
type skillsLeft struct{ onlyCopies, onDemand, disabled, linked, builtin []string }

func (v *view) sortSkillsLeft() (left skillsLeft) {
	all := union(v.customized.names(), slices.Collect(maps.Keys(v.records.wanted.Skills)))
	slices.Sort(all)
	for _, name := range all {
		entry := v.records.wanted.Skills[name]
		isEnabled := entry != nil && !entry.Disabled
		builtin, isBuiltin := v.builtins[name]
		switch {
		case isEnabled && v.customized.isLink(name) && entry.Source == "":
			left.linked = append(left.linked, name)
		case isEnabled && isBuiltin && builtin.Dir == "" && !v.isCustomized(name):
			left.builtin = append(left.builtin, name)
		case isEnabled:
		case v.mayBeOnlyCopy(name):
			left.onlyCopies = append(left.onlyCopies, name)
		case entry == nil:
		case entry.OnDemand:
			left.onDemand = append(left.onDemand, name)
		default:
			left.disabled = append(left.disabled, name)
		}
	}
	return left
}

// mayBeOnlyCopy is true for a real folder in the customized tier that no source has as it is.
func (v *view) mayBeOnlyCopy(name string) bool {
	if !names.Safe(name) || !v.customized.entries[name].IsDir() {
		return false
	}
	found, err := v.find(name)
	return err != nil || found.hasNoSource() || found.condition.holdsWork() || found.record.Lock != nil && v.ws.isLostSource(found.record.Lock.Source)
}

// linksIntoWorkspace are those that still stand in an agent's folder.
func (v *view) linksIntoWorkspace() (links []string) {
	for _, dir := range agents.PrivateDirs(v.ws.machine()) {
		v.addDir(dir)
	}
	for _, f := range v.agentFolders {
		for _, name := range f.names() {
			if !f.isLink(name) || v.ws.options.DryRun && v.records.wanted.Skills[name] != nil {
				continue // a real run would have replaced it
			}
			target, _ := v.ws.tree.Resolve(f.wayTo(name)) // "" is no folder of the workspace
			if v.isOwnFolder(target) || v.isOwnFolder(disk.LinkPath(f.path, f.linkText(name))) {
				links = append(links, f.at(name))
			}
		}
	}
	return links
}

// operationsWithWork names each by its number and command.
func (w *Workspace) operationsWithWork() (found []string) {
	_ = w.eachOperation(func(op *operation, undone bool) bool { // `history` reports one that cannot be read
		displacesSkill := slices.ContainsFunc(slices.Concat(op.Steps, op.Stopped), func(s *step) bool { return s.isSkill() && s.displaces() })
		if displacesSkill && op.Undoes == 0 && w.holdsWork(op, undone) {
			found = append(found, fmt.Sprintf("%d (%s)", op.ID, op.Command))
		}
		return true
	})
	return found
}

// projectsInUse are those that this home has worked in. A project's workspace has none.
func (w *Workspace) projectsInUse() (roots []string) {
	if w.paths.IsProject {
		return nil
	}
	for _, card := range projectCards(layout.Home(w.paths.Root).Projects()) {
		if card.Root != "" && exists(filepath.Join(card.Root, layout.ManifestName)) {
			roots = append(roots, card.Root)
		}
	}
	slices.Sort(roots)
	return roots
}
