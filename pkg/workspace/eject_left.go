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
	// Kind is only_copy, file, history, ignored, denied, link, stowed, mention, on_demand, disabled, linked, builtin, profile or project.
	Kind  string   `json:"kind"`
	Names []string `json:"names"`
	// Message says what they are, and Hint how to keep them.
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// leftBehind starts with what cannot be had again. denied are the skills that a policy kept from being ejected.
func (w *Workspace) leftBehind(ctx context.Context, denied []string) (left []LeftBehind, err error) {
	err = w.withView(ctx, false, func(v *view) error {
		skills := v.sortSkillsLeft(denied)
		ownLinks, deniedLinks := v.linksIntoWorkspace(denied)
		enableFirst := "To keep one, run `" + v.command("enable", "NAME") + "` and eject again."
		left = []LeftBehind{
			{"only_copy", skills.onlyCopies, "Skills that you wrote or edited, and that no agent has", "Their only copy may be in " + v.customized.path + ". " + enableFirst},
			{"only_copy", skills.deniedWork, "Skills that you wrote or edited, and that a policy denies", "Their only copy may be in " + v.customized.path + ". Move them out before you delete it."},
			{"file", v.filesOfTheUser(), "Other files of yours", "Move them out before you delete " + w.paths.Data() + "."},
			{"history", w.workInHistory(), "Work of yours that a change set aside in the history", "`" + v.command("history", "restore", "ID", "NAME") + "` puts one back where it was."},
			{"ignored", v.ignoredAgentFolders(), "Agents' folders that git ignores, so that other checkouts would get no skills", "Take them out of git's ignore rules, such as .gitignore, before you commit."},
			{"denied", denied, "Skills that a policy denies, which got no new copies", "`" + v.command("disable", "NAME") + "` takes one away from the agents."},
			{"link", deniedLinks, "Links to denied skills, which will lead nowhere", "Disable those skills before you delete " + w.paths.Data() + "."},
			{"link", ownLinks, "Links of your own that lead into " + w.paths.Data(), "Point them at an agent's new folder."},
			{"stowed", v.leftInStowPackages(), "Links and copies in your dotfiles that no agent reads", "Delete them there. The links will lead nowhere, and stow would clash with the agents' new folders."},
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
type skillsLeft struct{ onlyCopies, deniedWork, onDemand, disabled, linked, builtin []string }

func (v *view) sortSkillsLeft(denied []string) (left skillsLeft) {
	all := union(v.customized.names(), slices.Collect(maps.Keys(v.records.wanted.Skills)))
	slices.Sort(all)
	for _, name := range all {
		entry := v.records.wanted.Skills[name]
		isEnabled := entry != nil && !entry.Disabled
		builtin, isBuiltin := v.builtins[name]
		isDenied := slices.Contains(denied, name)
		switch {
		case isDenied && v.mayBeOnlyCopy(name):
			left.deniedWork = append(left.deniedWork, name)
		case isDenied:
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

// linksIntoWorkspace are those that ejecting leaves in the agents' folders: the user's own, and those of denied skills.
func (v *view) linksIntoWorkspace(denied []string) (own, ofDenied []string) {
	for _, dir := range agents.PrivateDirs(v.ws.machine()) {
		v.addDir(dir)
	}
	for _, f := range v.agentFolders {
		for _, name := range f.names() {
			entry := v.records.wanted.Skills[name]
			switch {
			case !f.isLink(name), !v.leadsIntoWorkspace(f.wayTo(name)) && !v.isOwnFolder(f.linkedPath(name)):
			case slices.Contains(denied, name):
				ofDenied = append(ofDenied, f.at(name))
			case entry != nil && !entry.Disabled && (v.ws.options.DryRun || v.placedByUs(f, name)):
				// Ejecting that skill replaces it, or says why it cannot.
			default:
				own = append(own, f.at(name))
			}
		}
	}
	return own, ofDenied
}

func (v *view) leadsIntoWorkspace(path string) bool {
	target, _ := v.ws.tree.Resolve(path) // "" is no folder of the workspace
	return v.isOwnFolder(target)
}

// workInHistory names each skill with the operation that set it aside.
func (w *Workspace) workInHistory() (found []string) {
	_ = w.eachOperation(func(op *operation, undone bool) bool { // `history` reports one that cannot be read
		if op.Undoes != 0 {
			return true
		}
		withWork := slices.Clone(op.Stopped)
		for _, s := range op.Steps {
			if !undone && w.displacedWork(op, s) {
				withWork = append(withWork, s)
			}
		}
		for _, s := range withWork {
			if s.isSkill() && s.displaces() {
				found = append(found, fmt.Sprintf("%s (%s, ID %d)", s.Change.Skill, op.Command, op.ID))
			}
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
