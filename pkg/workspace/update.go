package workspace

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/shell"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// UpdateOptions shape Update. The zero value updates every skill that is not edited.
type UpdateOptions struct {
	// Names are selectors, as Select takes them. A member stands for its collection.
	Names []string
	// Merge carries edits over to the new version; Force moves them to the history.
	Merge, Force bool
	AllowRisky   bool
	// Unpinned lets a new version replace imported files of no known version, if they show no edits.
	Unpinned bool
}

// Update moves skills to the newest version that their sources allow. A collection moves as a whole or not at all.
func (w *Workspace) Update(ctx context.Context, options UpdateOptions) (Report, error) {
	return w.change(ctx, "update", func(v *view) (wish, error) { return v.wishUpdate(options), nil })
}

func (v *view) wishUpdate(options UpdateOptions) (wanted wish) {
	chosen := v.selectAll(options.Names)
	named := setOf(chosen.skills)
	collections := chosen.collections
	var singles []string
	for _, name := range chosen.skills {
		entry := v.records.wanted.Skills[name]
		switch {
		case entry == nil || entry.From == "":
			singles = append(singles, name)
		case !slices.Contains(collections, entry.From):
			collections = append(collections, entry.From)
			wanted.warnings = append(wanted.warnings, name+" is part of "+entry.From+", which is updated as a whole")
		}
	}
	// --force reaches only the skills that were named or, with no name, those that have a new version.
	adjust := func(in *intent, name string, isNew bool) {
		in.merge = options.Merge
		in.allowRisky = options.AllowRisky
		in.replaceUnpinned = options.Unpinned
		if options.Force && named[name] && (isNew || len(options.Names) > 0) {
			in.dropEdits()
		}
	}
	for _, collection := range collections {
		if !v.advance(&wanted, collection, adjust) {
			singles = append(singles, slices.DeleteFunc(v.records.membersOf(collection), func(name string) bool { return !named[name] })...)
		}
	}
	singles = wanted.withoutIntents(singles)
	intents := intendEach(singles, func(i int) (intent, error) { return v.update(singles[i], adjust) })
	for _, in := range intents {
		wanted.tooNew = append(wanted.tooNew, v.tooNew(in.name, in.tooNew)...)
		if in.heldBack != nil {
			wanted.heldBack = append(wanted.heldBack, *in.heldBack)
		}
	}
	wanted.intents = append(wanted.intents, intents...)
	return wanted
}

// update is for a skill of the user's own choice, or a member of a collection that has nothing new.
func (v *view) update(name string, adjust adjuster) (in intent, err error) {
	if in, err = v.keep(name); err != nil {
		return in, err
	}
	var bundle hub.Bundle
	isNew := false
	if in.entry.From == "" {
		if bundle, isNew, err = v.newer(name); err != nil {
			return in, v.explainLoss(name, err)
		}
	}
	in.tooNew = bundle.TooNew
	if bundle.HeldBack != "" && bundle.HeldBack != bundle.TooNew {
		in.heldBack = v.heldSkill(name, bundle)
	}
	if isNew {
		in.action = ActionUpdate
	}
	if isNew && in.entry.Source != "" {
		previous := in.lock
		if v.moved(previous, bundle) {
			previous = previous.Clone()
			previous.Source = bundle.Source
			in.entry.Source = bundle.Source
		}
		in.arrive(name, bundle, previous)
		if in.lock.Renamed && !previous.Renamed {
			in.message = "its source now calls it " + bundle.Name + "; `" + v.command("install", in.entry.Source) + "` renames it here too"
		}
	}
	adjust(&in, name, isNew)
	if !isNew && !in.reset {
		return in, errAlreadySo
	}
	return in, nil
}

// explainLoss gives the one command that settles a skill which its source no longer has.
func (v *view) explainLoss(name string, err error) error {
	if !fault.Is(err, fault.NotFound) || !v.isCustomized(name) {
		return err
	}
	return fault.From(err).WithHint("Keep it as your own with `%s`, or drop it with `%s`.",
		v.command("install", v.customized.at(name), "--force"), v.command("remove", name))
}

// command is a command line for this workspace, which can be pasted wherever the failing one was run.
func (v *view) command(words ...string) string {
	if root, _ := FindProject(v.ws.options.WorkDir, v.ws.options); root != "" && !v.ws.paths.IsProject {
		words = append(words, "-g")
	}
	return "skillctl " + shell.Command(words...)
}

// newer asks a skill's source for its latest version, and reports whether the skill's
// own files differ there. A commit that changed only other folders is nothing new.
func (v *view) newer(name string) (bundle hub.Bundle, isNew bool, err error) {
	r := v.records.of(name)
	if r.Entry.Source == "" {
		builtin, ok := v.builtins[name]
		if !ok || r.Lock == nil || v.isCustomized(name) {
			return bundle, false, nil
		}
		bundle.Files, err = builtin.Files(v.ws.options.Limits)
		return bundle, err == nil && bundle.Files.Digest() != r.Lock.Digest, err
	}
	lock := r.Lock
	if !lock.Satisfies(r.Entry.Source) {
		lock = &lockfile.Entry{Source: r.Entry.Source}
	}
	if r.Entry.From != "" {
		bundle, err = v.offeredMember(name, r.Entry.From)
	} else {
		bundle, err = v.download(name, lock, true)
	}
	if err != nil || bundle.Files == nil {
		return bundle, false, err
	}
	if mustLeave, err := v.mustLeave(name, lock, bundle.Resolved); mustLeave || err != nil {
		return bundle, mustLeave, err
	}
	tree := disk.TreeOf(bundle.Files)
	// The files take the name that they are installed under, so a new name alone leaves the digest as it was.
	isRenamed := bundle.Name != "" && bundle.Name != cmp.Or(lock.Name, name)
	return bundle, tree.Digest() != lock.Digest || isRenamed || lock.Unpinned || v.hasNewModes(lock, tree.Executables()) || v.moved(lock, bundle), nil
}

// offeredMember is a member as its collection has it now. It has no files if the collection is unchanged.
func (v *view) offeredMember(name, collection string) (hub.Bundle, error) {
	f, err := v.latest(collection, nil)
	if err != nil || f.offer.about.Unchanged {
		return hub.Bundle{}, err
	}
	for _, member := range f.offer.members {
		if member.name == name {
			return member.bundle, member.bundle.Err
		}
	}
	return hub.Bundle{Resolved: f.offer.about.Resolved, Files: skill.Files{}}, nil // every file is gone
}

// hasNewModes reports whether a source's executable bits have changed. The lockfile's may be ones that the team accepted.
func (v *view) hasNewModes(lock *lockfile.Entry, upstream []string) bool {
	if slices.Equal(upstream, lock.Executable) || lock.Patched != "" {
		return false
	}
	base := v.storedTree(lock.Digest)
	return base == nil || !slices.Equal(upstream, base.Executables())
}
