package workspace

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
)

// collectionRecord is all that is written down about one collection.
type collectionRecord struct {
	Entry *manifest.Collection `json:"entry,omitempty"`
	Lock  *lockfile.Collection `json:"lock,omitempty"`
}

func (r collectionRecord) equal(other collectionRecord) bool {
	return r.Entry.Equal(other.Entry) && r.Lock.Equal(other.Lock)
}

// collectionEdit is the part of a step that changes a collection's own records.
type collectionEdit struct {
	Name   string           `json:"name"`
	Before collectionRecord `json:"before"`
	After  collectionRecord `json:"after"`
}

// exclusion is the part of a member's step that puts it in its collection's `exclude`, or takes it out.
type exclusion struct {
	Collection string `json:"collection"`
	Excluded   bool   `json:"excluded"`
}

func (r *records) collection(name string) collectionRecord {
	return collectionRecord{Entry: r.manifest.Collections[name], Lock: r.lockfile.Collections[name]}
}

// membersOf are the skills that belong to a collection, or that the lockfile still lists under it.
func (r *records) membersOf(collection string) (members []string) {
	for name, entry := range r.wanted.Skills {
		if entry.From == collection {
			members = append(members, name)
		}
	}
	for name, lock := range r.lockfile.Skills {
		if lock.Collection == collection && r.wanted.Skills[name] == nil {
			members = append(members, name)
		}
	}
	slices.Sort(members)
	return members
}

// groupOf is the name of a collection's step, which its members' steps share as their group.
func groupOf(collection string) string { return manifest.CollectionPrefix + collection }

// collectionStep takes a collection's records to next.
func (v *view) collectionStep(name string, action Action, next collectionRecord) *step {
	return &step{
		Change:     Change{Skill: groupOf(name), Action: action, Collection: name},
		Collection: &collectionEdit{Name: name, Before: v.records.collection(name), After: next},
		Group:      groupOf(name),
	}
}

// failCollection adds a collection that cannot change at all.
func (w *wish) failCollection(name string, err error) {
	w.steps = append(w.steps, &step{Change: Change{Skill: groupOf(name), Collection: name}, err: err})
}

// adjuster gives a skill's intent the verb's flags. isNew says that its files change.
type adjuster func(in *intent, name string, isNew bool)

// following works out how a collection gets to what its source offers now.
type following struct {
	view   *view
	name   string
	entry  *manifest.Collection
	offer  *offering
	adjust adjuster
	// takesOver makes members of the user's own entries from the same source.
	takesOver bool

	leftOut  map[string]*lockfile.Entry
	intents  []intent
	warnings []string
}

// addTo puts the collection's step and its members' intents in a wish. Unless force is set, it
// adds nothing and reports false if the members would all stay as they are, whatever the commit.
func (f *following) addTo(wanted *wish, force bool) bool {
	if err := f.intendMembers(wanted); err != nil {
		wanted.failCollection(f.name, err)
		return true
	}
	if !force && !slices.ContainsFunc(f.intents, func(in intent) bool { return !in.quiet }) {
		return false
	}
	about, action := f.offer.about, ActionUpdate
	if f.view.records.lockfile.Collections[f.name] == nil {
		action = ActionInstall
	}
	s := f.view.collectionStep(f.name, action, collectionRecord{Entry: f.entry, Lock: &lockfile.Collection{
		Source: f.entry.Entry.Source, Plugin: f.entry.Plugin, FullDepth: f.entry.FullDepth, Resolved: about.Resolved, Tag: about.Tag, LeftOut: f.leftOut,
	}})
	s.warnings = slices.Concat(about.Warnings, f.warnings)
	for i := range f.intents {
		f.intents[i].group = s.Group
	}
	wanted.steps = append(wanted.steps, s)
	wanted.intents = append(wanted.intents, f.intents...)
	return true
}

func (f *following) intendMembers(wanted *wish) error {
	renames := f.renames()
	var taken []offered
	var clashes []string
	rival := ""
	claimed := wanted.claimedNames()
	for _, member := range f.offer.members {
		if former := renames[member.name]; former != "" && f.entry.Excludes(former) {
			f.entry = f.entry.Excluding(former, false).Excluding(member.name, true)
		}
		holder := cmp.Or(claimed[member.name], f.view.records.wanted.Skills[member.name])
		switch {
		case f.entry.Excludes(member.name):
			f.leaveOut(member)
		case holder != nil && holder.From != "" && holder.From != f.name:
			clashes = append(clashes, member.name)
			rival = holder.From
		case holder != nil && holder.From == "" && !f.takesPlaceOf(holder, member):
			f.leaveOut(member)
			f.warnings = append(f.warnings, member.name+": your own entry beats the one in "+f.name+"; removing yours brings that one")
		case holder == nil && fault.Is(member.bundle.Err, fault.Invalid):
			f.warnings = append(f.warnings, member.name+" is left out of "+f.name+": "+member.bundle.Err.Error())
		default:
			taken = append(taken, member)
		}
	}
	if clashes != nil {
		return fault.New(fault.NameTaken, "%s and %s both offer %s", rival, f.name, strings.Join(abridged(clashes, 8), ", ")).
			WithHint("%s To take the new one instead, run `skillctl remove %s` first.", f.excludeHint(clashes), strings.Join(clashes, " "))
	}
	names := make([]string, len(taken))
	for i, member := range taken {
		names[i] = member.name
	}
	f.intents = intendEach(names, func(i int) (intent, error) { return f.intendMember(taken[i], renames[names[i]]) })
	f.warnOfExcludedNeeds(taken)
	gone := without(f.view.records.membersOf(f.name), names)
	f.intents = append(f.intents, intendEach(gone, func(i int) (intent, error) { return f.intendDeparture(gone[i], renames) })...)
	return nil
}

// excludeHint says how to take the collection without some of its skills.
func (f *following) excludeHint(skills []string) string {
	exclude := "exclude: [" + strings.Join(slices.Concat(f.entry.Exclude, skills), ", ") + "]"
	if f.view.records.manifest.Collections[f.name] != nil {
		return "To do without, give " + f.name + " `" + exclude + "` in " + f.view.ws.paths.Manifest() + ", and run this again."
	}
	if f.entry.Plugin != "" {
		exclude = "plugin: " + f.entry.Plugin + ", " + exclude
	}
	return "To do without, put `" + f.name + ": {source: '" + f.entry.Entry.Source + "', " + exclude + "}` under `collections:` in " +
		f.view.ws.paths.Manifest() + ", and run `skillctl sync`."
}

// takesPlaceOf reports whether an entry of the user's own gives way to a member of its name.
func (f *following) takesPlaceOf(own *manifest.Entry, member offered) bool {
	if own.Source == "" {
		_, isBuiltin := f.view.builtins[member.name]
		return isBuiltin && !f.view.isCustomized(member.name)
	}
	isNeed := len(own.NeededBy) > 0
	return (f.takesOver || isNeed) && sameRepository(own.Source, f.view.storedSource(member.bundle.Source))
}

func (f *following) leaveOut(member offered) {
	lock, err := f.lockOf(member)
	if err != nil {
		return // it cannot join at this version
	}
	if f.leftOut == nil {
		f.leftOut = map[string]*lockfile.Entry{}
	}
	f.leftOut[member.name] = lock
}

// lockOf is the lock entry that an offered skill would get if it were new.
func (f *following) lockOf(member offered) (*lockfile.Entry, error) {
	lock := &lockfile.Entry{Source: lockfile.Builtin}
	switch source := f.view.storedSource(member.bundle.Source); {
	case member.bundle.Err != nil:
		return nil, member.bundle.Err
	case member.isBuiltin:
		builtin, err := f.view.builtinContent(member.name)
		if err != nil || !builtin.isBuiltin {
			return nil, cmp.Or[error](err, fault.New(fault.NotFound, "%s lists the builtin %s, which this machine lacks", f.name, member.name).
				WithHint("Add its folder to builtin_dirs in config.json. %s", f.excludeHint([]string{member.name})))
		}
		lock.Digest = builtin.digest
	case source == "":
		return nil, f.view.outsideProject(member.bundle.Source)
	default:
		lock = lockFor(member.name, source, member.bundle, nil)
	}
	lock.Collection = f.name
	lock.Defaults = member.defaults
	return lock, nil
}

func (v *view) outsideProject(source string) error {
	return fault.New(fault.Usage, "%s cannot be followed from %s, whose other checkouts could not reach it", source, v.ws.paths.Root).
		WithHint("Follow a remote repository, or a folder inside the project. --all copies skills in from anywhere.")
}

// intendMember brings one skill to the offered version. former is its name until now, if that was another.
func (f *following) intendMember(member offered, former string) (intent, error) {
	v, name := f.view, member.name
	fresh, err := f.lockOf(member)
	if err != nil {
		return intent{}, err
	}
	before := v.records.of(name)
	in := intent{action: ActionUpdate, defaults: &member.defaults, wayOut: f.excludeHint([]string{name})}
	in.entry = resolve.Adjusted(resolve.Plain(f.name, f.entry, fresh), f.settingsOf(cmp.Or(former, name)))
	old := before.Lock
	switch {
	case before.Entry == nil || before.Entry.Source == "" && !member.isBuiltin:
		in.action = ActionInstall
		if former != "" {
			in.message = "renamed from " + former
		}
		if err := v.checkNameIsFree(name, in.entry.Source, member.bundle, false); err != nil && !member.isBuiltin {
			return in, fault.From(err).WithHint("Move it away. %s", in.wayOut)
		}
	case before.Entry.From == "":
		in.message = "now follows " + f.name
	case old != nil && old.Digest == fresh.Digest && old.Defaults.Equal(fresh.Defaults):
		in.quiet = sameOrigin(old.Source, fresh.Source) && !v.hasNewModes(old, fresh.Executable)
	}
	if member.isBuiltin {
		in.lock = fresh
	} else {
		if old != nil && old.Collection == f.name {
			old = old.Clone()
			old.Source = fresh.Source // what was accepted holds for it in another folder too
		}
		in.arrive(name, member.bundle, old)
		if member.bundle.Resolved == f.offer.about.Resolved {
			in.tag = f.offer.about.Tag
			in.previousTag = f.offer.about.KnownTag
		}
	}
	if in.quiet {
		in.warnings = nil
	}
	f.adjust(&in, name, !in.quiet)
	in.quiet = in.quiet && !in.reset
	return in, nil
}

// settingsOf are those that the user has given a skill, which it keeps as a member.
func (f *following) settingsOf(name string) *manifest.Entry {
	written := f.view.records.manifest.Skills[name]
	isBuiltin := written != nil && written.From == "" && written.Source == "" && f.view.records.wanted.Skills[name].From == ""
	if isBuiltin {
		return nil
	}
	return written
}

// intendDeparture removes a member that the source no longer offers. One with edits becomes hand-written.
func (f *following) intendDeparture(name string, renames map[string]string) (intent, error) {
	found, err := f.view.find(name)
	if err != nil {
		return intent{}, err
	}
	in := intent{action: ActionRemove, message: "no longer in " + f.name}
	for renamed, former := range renames {
		if former == name {
			in.message = "renamed to " + renamed
		}
	}
	f.adjust(&in, name, true)
	if entry := found.record.Entry; entry != nil && found.condition.holdsWork() {
		in.action = ActionUpdate
		in.message += "; you edited it, so it stays as your own"
		in.entry = &manifest.Entry{Agents: entry.Agents, Disabled: entry.Disabled, OnDemand: entry.OnDemand, Copy: entry.Copy}
		in.reset = false
	}
	return in, nil
}

// maxRenameTrials bounds the search for a renamed skill by its content.
const maxRenameTrials = 400

// renames maps each new name to the one that it replaces: that of a skill which is gone, and
// stood in the same folder or had the same files but for its name.
func (f *following) renames() map[string]string {
	r := f.view.records
	gone := map[string]*lockfile.Entry{}
	if lock := r.lockfile.Collections[f.name]; lock != nil {
		maps.Copy(gone, lock.LeftOut)
	}
	for _, name := range r.membersOf(f.name) {
		if lock := r.lockfile.Skills[name]; lock != nil {
			gone[name] = lock
		}
	}
	var added []offered
	for _, member := range f.offer.members {
		if gone[member.name] == nil && member.bundle.Files != nil {
			added = append(added, member)
		}
		delete(gone, member.name)
	}
	renames := map[string]string{}
	for _, member := range added {
		for _, former := range slices.Sorted(maps.Keys(gone)) {
			if f.isRenamed(member.bundle, former, gone[former], len(added)*len(gone) <= maxRenameTrials) {
				renames[member.name] = former
				delete(gone, former)
				break
			}
		}
	}
	return renames
}

func (f *following) isRenamed(bundle hub.Bundle, former string, lock *lockfile.Entry, byContent bool) bool {
	if hasOwnFolder(bundle.Source) && sameOrigin(f.view.storedSource(bundle.Source), lock.Source) {
		return true
	}
	if !byContent {
		return false
	}
	asBefore, err := renamed(bundle, former)
	return err == nil && asBefore.Files.Digest() == lock.Digest
}

func (f *following) warnOfExcludedNeeds(members []offered) {
	for _, member := range members {
		for _, need := range member.bundle.Needs {
			if f.entry.Excludes(need) && f.view.records.wanted.Skills[need] == nil {
				f.warnings = append(f.warnings, member.name+" needs "+need+", which you exclude from "+f.name)
			}
		}
	}
}

// latest starts to follow a collection of the manifest to the newest version that it allows.
// Its offer has no members if nothing has changed at the source.
func (v *view) latest(name string, adjust adjuster) (*following, error) {
	r := v.records.collection(name)
	known := ""
	if !slices.Contains(v.records.wanted.Stale, name) {
		known = r.Lock.Resolved
	}
	source := v.records.manifest.WithCredentials(groupOf(name), r.Entry.Entry.Source)
	offer, err := v.offering(hub.Request{Address: source, Plugin: r.Entry.Plugin, FullDepth: r.Entry.FullDepth}, known, r.Entry.Entry.Agents)
	if err != nil {
		return nil, err
	}
	f := &following{view: v, name: name, entry: r.Entry, offer: offer, adjust: adjust}
	if plugin := offer.about.Plugin; plugin != "" && plugin != r.Entry.Plugin && !offer.about.Unchanged {
		entry := *r.Entry
		entry.Plugin = plugin
		f.entry = &entry
		f.warnings = append(f.warnings, "the plugin "+r.Entry.Plugin+" is now called "+plugin)
	}
	return f, nil
}

// advance adds the update of one collection to a wish, and reports whether there is any.
func (v *view) advance(wanted *wish, name string, adjust adjuster) (isNew bool) {
	f, err := v.latest(name, adjust)
	switch {
	case errors.Is(err, errPending):
		return true
	case err != nil:
		wanted.failCollection(name, err)
		return true
	}
	if about := f.offer.about; about.HeldBack != "" {
		wanted.heldBack = append(wanted.heldBack, HeldBack{Name: groupOf(name), Source: f.entry.Entry.Source, Newest: about.HeldBack})
	}
	if f.offer.about.Unchanged {
		return false
	}
	isStale := slices.Contains(v.records.wanted.Stale, name)
	if !f.addTo(wanted, isStale || f.entry.Plugin != v.records.manifest.Collections[name].Plugin) {
		return false
	}
	v.followDependencies(wanted, f, Installation{})
	return true
}

// claimedNames are the entries that a wish's intents ask for so far.
func (w *wish) claimedNames() map[string]*manifest.Entry {
	claimed := map[string]*manifest.Entry{}
	for _, in := range w.intents {
		if in.entry != nil && in.entry.From != "" {
			claimed[in.name] = in.entry
		}
	}
	return claimed
}
