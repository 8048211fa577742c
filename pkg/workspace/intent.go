package workspace

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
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
	// entry is nil to remove the skill.
	entry *manifest.Entry
	lock  *lockfile.Entry

	// arrived is a bundle that has just come from its source, and suspicion its hub's flag on it.
	arrived   skill.Files
	suspicion string
	// localFolder is where it was read, if that is on this machine.
	localFolder string
	// absorb is a folder whose copy of the skill becomes the customized one, edits and all.
	absorb *folder
	// link is a folder to use in place, through a link in the customized tier.
	link string
	// restore brings displaced files back from the history.
	restore *restoration

	// takenOver are the folders in which import replaces another tool's entry.
	takenOver []*folder
	// imported is the bundle as that tool installed it.
	imported skill.Files
	// replaceUnpinned lets a new version replace imported files that show no edits.
	replaceUnpinned bool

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
	in.suspicion = bundle.Suspicion
	if filepath.IsAbs(bundle.Source) {
		in.localFolder = bundle.Source
	}
	in.lock = nil
	if in.entry.Source != "" {
		in.lock = lockFor(name, in.entry.Source, bundle, previous)
	}
	for _, warning := range bundle.Warnings {
		in.warnings = append(in.warnings, name+": "+warning)
	}
}

// keep is the intent to leave a skill as the records have it.
func (v *view) keep(name string) (intent, error) {
	r := v.records.of(name)
	if r.Entry == nil {
		return intent{}, v.unknown(name)
	}
	entry := *r.Entry
	return intent{action: ActionRepair, entry: &entry, lock: r.Lock}, nil
}

// intendTracked asks intend about each name once, or about every skill in the manifest.
func (v *view) intendTracked(names []string, intend func(name string) (intent, error)) []intent {
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(v.records.manifest.Skills))
	}
	names = union(nil, names)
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
