package workspace

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// Needs follow from the steps that a verb asked for, so they are planned after those. One
// that cannot come or go only warns: what was asked for happens all the same.

// needsPlan is the skills as they are to be once the steps planned so far are done.
type needsPlan struct {
	view     *view
	wanted   wish
	steps    []*step
	planned  map[string]*step
	warnings []string
}

// planNeeds adds to steps the skills that new ones need, and takes away those that nothing needs any more.
func (v *view) planNeeds(wanted wish, steps []*step) (all []*step, warnings []string) {
	n := &needsPlan{view: v, wanted: wanted, steps: steps, planned: map[string]*step{}}
	for _, s := range steps {
		if s.err == nil && s.isSkill() {
			n.planned[s.Change.Skill] = s
		}
	}
	n.bring(wanted.needs)
	if !wanted.frozen && wanted.undoes == nil {
		n.release()
		n.warnOfLostNeeds()
	}
	return n.steps, n.warnings
}

func (n *needsPlan) next(name string) record {
	if s := n.planned[name]; s != nil {
		return s.After
	}
	return n.view.records.of(name)
}

// try plans one more intent, in place of any earlier step for its skill. A failure becomes a warning that starts with because.
func (n *needsPlan) try(in intent, because string) {
	s, err := n.view.plan(in, n.wanted)
	if err != nil {
		if !errors.Is(err, errPending) {
			n.warnings = append(n.warnings, because+": "+err.Error())
		}
		return
	}
	n.steps = append(slices.DeleteFunc(n.steps, func(other *step) bool { return other == n.planned[in.name] }), s)
	n.planned[in.name] = s
}

// bring installs each bundle once a skill that needs it is in, at the same version.
func (n *needsPlan) bring(bundles []hub.Bundle) {
	waiting := slices.Clone(bundles)
	for progress := true; progress; {
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, func(bundle hub.Bundle) bool {
			needers := n.needersIn(bundle)
			if len(needers) > 0 {
				n.bringOne(bundle, needers)
			}
			return len(needers) > 0
		})
		progress = len(waiting) < before
	}
	// A skill that came late may need one that came before it.
	for _, bundle := range bundles {
		if s := n.planned[bundle.Name]; s != nil && s.After.Entry != nil && len(s.After.Entry.NeededBy) > 0 {
			s.After.Entry.NeededBy = slices.Sorted(slices.Values(union(s.After.Entry.NeededBy, n.needersIn(bundle))))
		}
	}
}

// needersIn are the names under which the skills that need a bundle are being installed.
func (n *needsPlan) needersIn(bundle hub.Bundle) (needers []string) {
	for name, s := range n.planned {
		lock, upstreamName := s.After.Lock, name
		if lock != nil {
			upstreamName = cmp.Or(lock.Name, name)
		}
		isSameVersion := lock == nil || lock.Resolved == bundle.Resolved || bundle.Err != nil
		if s.After.Entry != nil && s.After.Entry.From == "" && isSameVersion && slices.Contains(bundle.NeededBy, upstreamName) {
			needers = append(needers, name)
		}
	}
	slices.Sort(needers)
	return needers
}

func (n *needsPlan) bringOne(bundle hub.Bundle, needers []string) {
	v, name := n.view, bundle.Name
	because := english.WordSeries(needers, "and") + " will lack " + name
	entry := n.next(name).Entry
	isSibling := entry != nil && sameRepository(entry.Source, v.storedSource(bundle.Source))
	switch excluder := v.excluderOf(name, bundle.Source); {
	case bundle.Err != nil:
		n.warnings = append(n.warnings, because+": "+bundle.Err.Error())
	case entry == nil && excluder != "":
		n.warnings = append(n.warnings, because+", which you exclude from "+excluder)
	case entry != nil && !isSibling && entry.Source != "":
		n.warnings = append(n.warnings, because+": that name is taken by "+entry.Source)
	case entry != nil && len(entry.NeededBy) == 0 && (isSibling || v.isCustomized(name)):
		// It is the user's own choice, or a member, and stays so.
	default:
		in, err := v.installBundle(name, bundle, n.flagsFor(needers[0]))
		in.name = name
		in.err = err
		if err == nil && in.entry.From == "" {
			in.entry.NeededBy = slices.Sorted(slices.Values(union(v.records.neededBy(name), needers)))
			in.message = "needed by " + strings.Join(needers, ", ")
		}
		n.try(in, because)
	}
}

// flagsFor places a need as the skill that needs it is placed. It never forces, or accepts a finding.
func (n *needsPlan) flagsFor(needer string) Installation {
	entry := n.next(needer).Entry
	return Installation{Agents: entry.Agents, Copy: entry.Copy, NoEnable: entry.Disabled}
}

func (r *records) neededBy(name string) []string {
	if entry := r.wanted.Skills[name]; entry != nil {
		return entry.NeededBy
	}
	return nil
}

// excluderOf is the collection from a skill's own source that excludes it, or "".
func (v *view) excluderOf(name, source string) string {
	for _, collection := range v.records.collectionNames() {
		c := v.records.collection(collection)
		if c.Entry.Excludes(name) && c.Lock != nil && c.Lock.LeftOut[name] != nil && sameRepository(c.Lock.LeftOut[name].Source, v.storedSource(source)) {
			return collection
		}
	}
	return ""
}

// release removes the skills that were installed only for ones that are going.
func (n *needsPlan) release() {
	going := map[string]bool{}
	for name, s := range n.planned {
		if s.After.Entry == nil && s.matters() {
			going[name] = true
		}
	}
	if len(going) == 0 {
		return
	}
	needs := map[string]*manifest.Entry{}
	for name := range n.view.records.wanted.Skills {
		if entry := n.next(name).Entry; entry != nil && len(entry.NeededBy) > 0 {
			needs[name] = entry
		}
	}
	orphans := n.orphans(needs, going)
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		left := slices.DeleteFunc(slices.Clone(needs[name].NeededBy), func(needer string) bool { return going[needer] || orphans[needer] })
		switch {
		case orphans[name]:
			n.try(intent{name: name, message: "no longer needed"}, name+" is no longer needed, but stays")
		case len(left) < len(needs[name].NeededBy) && n.planned[name] != nil:
			n.planned[name].After.Entry.NeededBy = left
		case len(left) < len(needs[name].NeededBy):
			before := n.view.records.of(name)
			after, entry := before, *before.Entry
			entry.NeededBy = left
			after.Entry = &entry
			n.steps = append(n.steps, &step{Change: Change{Skill: name, Action: ActionUpdate}, Before: before, After: after, Quiet: true})
		}
	}
}

// orphans are the needs that a skill which is going led to, and no skill of the user's own choice still does.
func (n *needsPlan) orphans(needs map[string]*manifest.Entry, going map[string]bool) map[string]bool {
	reachedFrom := func(isRoot func(string) bool) map[string]bool {
		reached := map[string]bool{}
		for progress := true; progress; {
			progress = false
			for name, entry := range needs {
				if !reached[name] && slices.ContainsFunc(entry.NeededBy, func(needer string) bool { return isRoot(needer) || reached[needer] }) {
					reached[name] = true
					progress = true
				}
			}
		}
		return reached
	}
	orphans := reachedFrom(func(name string) bool { return going[name] })
	for name := range reachedFrom(func(name string) bool { return needs[name] == nil && n.next(name).Entry != nil }) {
		delete(orphans, name)
	}
	return orphans
}

// warnOfLostNeeds names the enabled skills that need one which is being removed or disabled.
func (n *needsPlan) warnOfLostNeeds() {
	isOn := func(r record) bool { return r.Entry != nil && !r.Entry.Disabled }
	needers := map[string][]string{}
	for name, s := range n.planned {
		if isOn(s.Before) && !isOn(s.After) {
			needers[name] = slices.Clone(s.Before.Entry.NeededBy)
		}
	}
	if len(needers) == 0 {
		return
	}
	for name := range n.view.records.wanted.Skills {
		if lock := n.next(name).Lock; lock != nil {
			for _, need := range lock.Needs {
				if _, isLost := needers[need]; isLost {
					needers[need] = union(needers[need], []string{name})
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(needers)) {
		left := slices.DeleteFunc(needers[name], func(needer string) bool { return !isOn(n.next(needer)) })
		slices.Sort(left)
		if len(left) > 0 {
			n.warnings = append(n.warnings, name+" is needed by "+english.WordSeries(abridged(left, 8), "and")+", which may not work without it")
		}
	}
}
