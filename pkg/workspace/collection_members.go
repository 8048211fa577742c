package workspace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
)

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
		wanted.steps = append(wanted.steps, &step{Change: Change{Skill: groupOf(f.name), Collection: f.name}, err: err, fallback: f.policyStep()})
		return true
	}
	if !force && !f.hasNewPolicy() && !slices.ContainsFunc(f.intents, func(in intent) bool { return !in.quiet }) {
		return false
	}
	about, action := f.offer.about, ActionUpdate
	if f.view.records.lockfile.Collections[f.name] == nil {
		action = ActionInstall
	}
	s := f.view.collectionStep(f.name, action, collectionRecord{Entry: f.entry, Lock: &lockfile.Collection{
		Offered: f.sumOffered(),
		Source:  f.entry.Entry.Source, Plugin: f.entry.Plugin, FullDepth: f.entry.FullDepth, Resolved: about.Resolved, Tag: about.Tag, LeftOut: f.leftOut,
	}})
	if f.offer.policy.HasRules() {
		s.Collection.After.Lock.Policy = f.offer.policy
	}
	if s.fallback = f.policyStep(); s.fallback != nil {
		s.Change.Message = newPolicyMessage
	}
	s.warnings = slices.Concat(about.Warnings, f.warnings)
	for i := range f.intents {
		f.intents[i].group = s.Group
	}
	wanted.steps = append(wanted.steps, s)
	wanted.intents = append(wanted.intents, f.intents...)
	return true
}

func (f *following) sumOffered() string {
	skills := map[string]*lockfile.Entry{}
	maps.Copy(skills, f.leftOut)
	for _, in := range f.intents {
		if in.lock != nil {
			skills[in.name] = in.lock
		}
	}
	return lockfile.SumOffered(skills)
}

func (f *following) intendMembers(wanted *wish) error {
	if f.offer.failure != nil {
		return f.offer.failure
	}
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
		member.lockClaimedTag(lock)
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
	if fault.Is(err, fault.Invalid) {
		return intent{}, fault.From(err).WithHint("Tell the owner of %s. %s", f.entry.Entry.Source, f.excludeHint([]string{name}))
	}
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
			in.succeeds = former
		}
		if err := v.checkNameIsFree(name, in.entry.Source, member.bundle, false); err != nil && !member.isBuiltin {
			return in, fault.From(err).WithHint("Move it away. %s", in.wayOut)
		}
	case before.Entry.From == "":
		in.message = "now follows " + f.name
	case old != nil && old.Digest == fresh.Digest && old.Defaults.Equal(fresh.Defaults):
		mustLeave, err := v.mustLeave(name, old, fresh.Resolved)
		if err != nil {
			return in, err
		}
		in.quiet = !mustLeave && sameOrigin(old.Source, fresh.Source) && !v.hasNewModes(old, fresh.Executable)
	}
	if member.isBuiltin {
		in.lock = fresh
	} else {
		if old != nil && old.Collection == f.name {
			old = old.Clone()
			old.Source = fresh.Source // what was accepted holds for it in another folder too
		}
		in.arrive(name, member.bundle, old)
		member.lockClaimedTag(in.lock)
		if member.bundle.Resolved == f.offer.about.Resolved {
			in.tag = f.offer.about.Tag
			in.previousTag = cmp.Or(f.offer.about.KnownTag, f.lockedTag(old))
		}
	}
	if in.quiet {
		in.warnings = nil
	}
	f.adjust(&in, name, !in.quiet)
	in.quiet = in.quiet && !in.reset
	return in, nil
}

// lockedTag is the tag that the collection is locked at, if a member's lock entry is at that commit.
func (f *following) lockedTag(member *lockfile.Entry) string {
	lock := f.view.records.lockfile.Collections[f.name]
	if lock == nil || member == nil || member.Resolved != lock.Resolved {
		return ""
	}
	return lock.Tag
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

func (f *following) warnOfExcludedNeeds(members []offered) {
	for _, member := range members {
		for _, need := range member.bundle.Needs {
			if f.entry.Excludes(need) && f.view.records.wanted.Skills[need] == nil {
				f.warnings = append(f.warnings, member.name+" needs "+need+", which you exclude from "+f.name)
			}
		}
	}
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
