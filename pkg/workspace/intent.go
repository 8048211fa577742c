package workspace

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
)

// errAlreadySo is an intent's way to say that there is nothing to plan.
var errAlreadySo = errors.New("already as wanted")

// intent is the wanted state of one skill, and how far the planner may go to reach it.
type intent struct {
	name string
	// err is why the verb cannot say what it wants of this skill.
	err error

	action   Action
	message  string
	warnings []string
	// tag and previousTag name the next and the installed commit as versions.
	tag, previousTag string
	// heldBack is a newer version that the source's pin keeps out.
	heldBack *HeldBack
	// tooNew is a newer version that min_age keeps out.
	tooNew string
	// quiet is set where only the records change, which is not worth a line of the report.
	quiet bool
	// group is shared by the intents that succeed or fail together. wayOut says how to do without this one.
	group, wayOut string

	// succeeds is the name that the skill had until its source renamed it.
	succeeds string

	// newSource is set where install is to replace the source that the manifest has for the skill, or for its collection.
	newSource string

	// entry is nil to remove the skill.
	entry *manifest.Entry
	lock  *lockfile.Entry
	// defaults are a collection's settings for a member; nil keeps those that are locked.
	defaults  *lockfile.Defaults
	exclusion *exclusion

	// arrived are files that have just come from their source, and bundle is all that it said of them.
	arrived skill.Files
	bundle  hub.Bundle
	// absorb is a folder whose copy of the skill becomes the customized one, edits and all.
	absorb *folder
	// restore brings displaced files back from the history.
	restore *restoration

	// takenOver are the folders in which import replaces another tool's entry.
	takenOver []*folder
	// imported is the bundle as that tool installed it.
	imported skill.Files
	// replaceUnpinned lets a new version replace imported files that show no edits.
	replaceUnpinned bool

	// standsAlone asks for copies that still work once the workspace is deleted.
	standsAlone bool

	// force displaces edited copies, and reset also edits in the customized tier.
	force, reset bool
	// merge carries edits in the customized tier over to a new version.
	merge bool
	// exact is set by sync: everything is to match, not just what the verb is about.
	exact      bool
	allowRisky bool
}

// arrive makes a bundle the skill's next version. previous is the lock entry that it replaces, or nil.
func (in *intent) arrive(name string, bundle hub.Bundle, previous *lockfile.Entry) {
	in.arrived = bundle.Files
	in.bundle = bundle
	in.tag = bundle.Tag
	in.previousTag = bundle.PinnedTag
	in.lock = nil
	if in.entry.Source != "" {
		in.lock = lockFor(name, in.entry.Source, bundle, previous)
	}
	for _, warning := range bundle.Warnings {
		in.warnings = append(in.warnings, name+": "+warning)
	}
}

// localFolder is where the files that arrived were read, if that is on this machine.
func (in *intent) localFolder() string {
	if filepath.IsAbs(in.bundle.Source) {
		return in.bundle.Source
	}
	return ""
}

// dropEdits lets the intent displace all of the user's edits, an accepted patch included.
func (in *intent) dropEdits() {
	in.force = true
	in.reset = true
	if in.lock != nil {
		in.lock = in.lock.Clone()
		in.lock.Patched = ""
	}
}

func (in *intent) isAlreadySo() bool { return errors.Is(in.err, errAlreadySo) }

// change is the intent's line of the report, as far as that is known without the disk.
func (in *intent) change(r *records, before record) Change {
	change := Change{Skill: in.name, Action: in.action, Message: in.message, Tag: in.tag}
	if entry := cmp.Or(in.entry, before.Entry); entry != nil {
		change.Collection = entry.From
	}
	if lock := in.lock; lock != nil {
		change.Source = lock.Source
		change.Resolved = lock.Resolved
		change.Tag = cmp.Or(in.tag, r.tagOf(lock))
		change.Unpinned = lock.Unpinned
		if old := before.Lock; old != nil && old.Resolved != lock.Resolved {
			change.Previous = old.Resolved
			change.PreviousTag = cmp.Or(in.previousTag, r.tagOf(old))
		}
	}
	return change
}

// tagOf is the git tag that the records have for a locked commit, or "".
func (r *records) tagOf(lock *lockfile.Entry) string {
	if version := r.versionOf(lock); version != lock.Resolved {
		return version
	}
	return ""
}

// keep is the intent to leave a skill as the records have it.
func (v *view) keep(name string) (intent, error) {
	r := v.records.of(name)
	if r.Entry == nil {
		return intent{}, v.unknown(name)
	}
	entry := *r.Entry
	return intent{action: ActionRepair, entry: &entry, lock: resolve.Pin(v.records.lockfile, name, r.Entry)}, nil
}

// intendTracked asks intend about each skill that the selectors stand for, or about all that are wanted.
func (v *view) intendTracked(selectors []string, intend func(name string) (intent, error)) []intent {
	return intendNamed(v.selectAll(selectors).skills, intend)
}

func intendNamed(names []string, intend func(name string) (intent, error)) []intent {
	return intendEach(names, func(i int) (intent, error) { return intend(names[i]) })
}

// intendEach gives one intent for each name; intend gets the name's position.
func intendEach(names []string, intend func(i int) (intent, error)) []intent {
	intents := make([]intent, len(names))
	inParallel(len(names), func(i int) {
		in, err := intend(i)
		in.name = names[i]
		in.err = err
		intents[i] = in
	})
	return intents
}
