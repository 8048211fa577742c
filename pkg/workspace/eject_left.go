package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

// LeftBehind is one kind of thing that Eject does not carry over.
type LeftBehind struct {
	// Kind is only_copy, file, history, link, mention, on_demand, disabled, linked, builtin, profile or project.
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
			{"file", v.filesOfTheUser(), "Other files of yours", "Move them out before you delete " + w.paths.Data() + "."},
			{"history", w.operationsWithWork(), "Work of yours that only the history holds", "`" + v.command("history", "restore", "ID") + "` brings it back."},
			{"link", v.linksIntoWorkspace(), "Links of your own that lead into " + w.paths.Data(), "Point them at an agent's new folder."},
			{"mention", v.skillsThatNameWorkspace(), "Skills whose text has a path into " + w.paths.Data(), "Change that path in the agents' folders."},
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
		case isEnabled && entry.Source == "" && v.customized.isLink(name) && v.isCustomized(name) && !v.isStowed(name):
			left.linked = append(left.linked, name)
		case isEnabled && isBuiltin && builtin.Dir == "" && !v.isCustomized(name):
			left.builtin = append(left.builtin, name)
		case isEnabled:
		case entry == nil && !v.isSkillFolder(name): // filesOfTheUser names it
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

func (v *view) isSkillFolder(name string) bool {
	return names.Safe(name) && v.isCustomized(name) && v.holdsSkill(v.customized, name)
}

// mayBeOnlyCopy is true for a folder of the customized tier that no source has as it is.
func (v *view) mayBeOnlyCopy(name string) bool {
	if !v.customized.entries[name].IsDir() && !v.isStowed(name) {
		return false
	}
	found, err := v.find(name)
	return err != nil || found.hasNoSource() || found.condition.holdsWork() || found.record.Lock != nil && v.ws.isLostSource(found.record.Lock.Source)
}

// filesOfTheUser are those in the workspace that are no part of a skill: what skillctl did not put there, and drafts of merges.
func (v *view) filesOfTheUser() []string {
	paths := v.ws.paths
	found := slices.DeleteFunc(pathsIn(paths.Data()), paths.IsOwnEntry)
	for _, f := range []*folder{v.customized, v.active} {
		for _, name := range f.names() {
			isSkill := v.records.wanted.Skills[name] != nil || f == v.customized && v.isSkillFolder(name)
			if !isSkill && !f.isLink(name) {
				found = append(found, f.at(name))
			}
		}
	}
	found = append(found, pathsIn(paths.Merges())...)
	return slices.DeleteFunc(found, func(path string) bool { return filepath.Base(path) == ".DS_Store" })
}

func pathsIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // no folder, no files
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

// skillsThatNameWorkspace are the enabled ones that may send an agent to a file which is about to go.
func (v *view) skillsThatNameWorkspace() (found []string) {
	namesWorkspace := func(file skill.File) bool {
		data, _ := file.Bytes() // it has just been read
		return v.ws.paths.IsNamedIn(string(data))
	}
	for _, name := range slices.Sorted(maps.Keys(v.records.wanted.Skills)) {
		if v.records.wanted.Skills[name].Disabled || !v.isCustomized(name) {
			continue
		}
		files, _ := v.read(v.customized, name) // ejecting it has reported what cannot be read
		if slices.ContainsFunc(files, namesWorkspace) {
			found = append(found, name)
		}
	}
	return found
}

// linksIntoWorkspace are those of the user's own that stand in an agent's folder.
func (v *view) linksIntoWorkspace() (links []string) {
	for _, dir := range agents.PrivateDirs(v.ws.machine()) {
		v.addDir(dir)
	}
	for _, f := range v.agentFolders {
		for _, name := range f.names() {
			entry := v.records.wanted.Skills[name]
			if !f.isLink(name) || entry != nil && !entry.Disabled && (v.ws.options.DryRun || v.placedByUs(f, name)) {
				continue // ejecting that skill replaces it, or says why it cannot
			}
			target, _ := v.ws.tree.Resolve(f.wayTo(name)) // "" is no folder of the workspace
			if v.isOwnFolder(target) || v.isOwnFolder(f.linkedPath(name)) {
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
