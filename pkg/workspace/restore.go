package workspace

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strconv"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// restoration says where the history has the files that an intent brings back.
type restoration struct {
	// link is where the customized tier led, if it had a link for the skill.
	link string
	// tier is the displaced customized folder, and base the version that it had started from.
	tier, base string
	// copies are the displaced copies that held edits, by the folder that they stood in.
	copies map[*folder]displacedCopy
}

// displacedCopy is a copy in the history, and the digest of the files that it was made from.
type displacedCopy struct{ path, madeFrom string }

// copyFor has no path where nothing comes back; r may be nil.
func (r *restoration) copyFor(f *folder) displacedCopy {
	if r == nil {
		return displacedCopy{}
	}
	return r.copies[f]
}

// Restore brings back what one operation of the history displaced, whatever came after it: all of it,
// or the named skills. It is an operation of its own, so what stands in the way goes to the history in turn.
func (w *Workspace) Restore(ctx context.Context, id int, names ...string) (Report, error) {
	return w.change(ctx, "history restore "+strconv.Itoa(id), func(v *view) (wanted wish, err error) {
		if !exists(w.entryFile(id)) {
			return wish{}, fault.New(fault.NotFound, "there is no operation %d in the history of %s", id, w.paths.Root).
				WithHint("`skillctl history` lists them. Add -g for your own workspace.")
		}
		past, err := w.readOperation(w.entryFile(id))
		if err != nil {
			return wish{}, err
		}
		steps, err := past.displacing(names)
		if err != nil {
			return wish{}, err
		}
		if len(names) == 0 {
			wanted.settings = past.settingsRestored(v.records.manifest.Settings)
		}
		if len(steps) == 0 && wanted.settings == nil {
			return wish{}, fault.New(fault.NotFound, "operation %d, `%s`, displaced nothing", id, past.Command).WithHint("`skillctl history` lists the others.")
		}
		collections := map[string]*lockfile.Collection{}
		if len(names) == 0 {
			collections = v.restoreCollections(&wanted, past)
		}
		for _, done := range steps {
			if done.isFile() {
				s, err := w.revertFile(past, done, true)
				if err != nil {
					return wish{}, err
				}
				wanted.steps = append(wanted.steps, s)
				continue
			}
			in, err := v.intendRestore(past, done)
			v.settleMembership(&in, done, collections)
			in.name = done.Change.Skill
			in.err = err
			wanted.intents = append(wanted.intents, in)
		}
		return wanted, nil
	})
}

// restoreCollections brings back the collections that an operation removed, and gives their lock entries.
func (v *view) restoreCollections(wanted *wish, past *operation) map[string]*lockfile.Collection {
	restored := map[string]*lockfile.Collection{}
	for _, done := range past.Steps {
		if c := done.Collection; c != nil && c.Before.Entry != nil && c.After.Entry == nil && v.records.manifest.Collections[c.Name] == nil {
			wanted.steps = append(wanted.steps, v.collectionStep(c.Name, ActionInstall, c.Before))
			restored[c.Name] = c.Before.Lock
		}
	}
	return restored
}

// settleMembership lets a skill come back as a member only at the version that its collection has.
// At any other it is an entry of the user's own, since members never mix versions.
func (v *view) settleMembership(in *intent, done *step, restored map[string]*lockfile.Collection) {
	name, r := done.Change.Skill, v.records
	if in.lock == nil {
		in.entry.From = ""
		return
	}
	collection := in.lock.Collection
	in.entry.From = collection
	in.defaults = &in.lock.Defaults
	switch pin := resolve.Pin(r.lockfile, name, in.entry); {
	case collection == "":
	case restored[collection] != nil:
		in.group = groupOf(collection)
	case r.manifest.Collections[collection] == nil || pin == nil || pin.Digest != in.lock.Digest:
		in.entry.From = ""
		in.warnings = append(in.warnings, name+" comes back as an entry of your own, since "+collection+" does not have that version of it")
	default:
		lock := pin.Clone()
		lock.Patched = in.lock.Patched
		lock.Accepted = in.lock.Accepted
		in.lock = lock
		in.entry.Source = resolve.Plain(collection, r.manifest.Collections[collection], lock).Source
		if r.manifest.Collections[collection].Excludes(name) {
			in.exclusion = &exclusion{Collection: collection}
		}
	}
}

// displaces reports whether a step took away any file, link or entry of the manifest.
func (s *step) displaces() bool {
	removes := s.Before.Entry != nil && s.After.Entry == nil
	return s.Change.Skill != "" && (removes || slices.ContainsFunc(s.Exchanges, func(e exchange) bool { return e.Displaces }))
}

// displacing picks the steps that displaced something: all, or those of the names.
func (op *operation) displacing(names []string) ([]*step, error) {
	steps := slices.DeleteFunc(slices.Concat(op.Steps, op.Stopped), func(s *step) bool { return !s.displaces() })
	if len(names) == 0 {
		return steps, nil
	}
	var there []string
	for _, s := range steps {
		there = append(there, s.Change.Skill)
	}
	if missing := without(names, there); missing != nil {
		return nil, fault.New(fault.NotFound, "operation %d, `%s`, displaced nothing of %s", op.ID, op.Command, missing[0]).
			WithHint("%s", fault.DidYouMean(missing[0], there, "`skillctl history` lists the skills of each."))
	}
	return slices.DeleteFunc(steps, func(s *step) bool { return !slices.Contains(names, s.Change.Skill) }), nil
}

// settingsRestored is now, with the profiles and agents that the operation replaced; nil if it replaced none.
func (op *operation) settingsRestored(now manifest.Settings) *manifest.Settings {
	if op.Settings == nil {
		return nil
	}
	before, after := op.Settings.Before, op.Settings.After
	restored, replacedAny := now.Clone(), false
	if before.Agents != nil && !slices.Equal(before.Agents, after.Agents) {
		restored.Agents = before.Agents
		replacedAny = true
	}
	for name, skills := range before.Profiles {
		if next, stayed := after.Profiles[name]; !stayed || !slices.Equal(next, skills) {
			restored.Profiles[name] = skills
			replacedAny = true
		}
	}
	if !replacedAny {
		return nil
	}
	return &restored
}

func (v *view) intendRestore(past *operation, done *step) (intent, error) {
	now := v.records.of(done.Change.Skill)
	in := intent{action: ActionUpdate, entry: restoredEntry(done, now.Entry), lock: now.Lock, force: true}
	in.message = "as it was before `" + past.Command + "`"
	in.restore = &restoration{copies: map[*folder]displacedCopy{}}
	if now.Entry == nil {
		in.action = ActionInstall
		in.lock = done.Before.Lock
	}
	for _, e := range done.Exchanges {
		kept := v.ws.inHistory(past, e, swap.AreaOld)
		displaced, err := identify(v.ws.state, kept)
		switch {
		case err != nil:
			return in, err
		case !e.Displaces:
		case v.ws.isTier(done, e):
			if err := v.restoreTier(&in, done, kept, displaced); err != nil {
				return in, err
			}
		case displaced.IsFolder() && v.ws.isWork(done, e, kept):
			f := v.addDir(e.folder())
			in.restore.copies[f] = displacedCopy{path: kept, madeFrom: done.Before.Written[v.ws.place(e.Path)]}
			if audience := v.seenBy(done.Change.Skill, in.entry, v.records.manifest.Settings); f != v.active && !v.serves(f, audience) {
				in.entry.Agents = append(slices.Clone(audience), f.representative())
			}
			in.entry.Disabled = false
		}
	}
	return in, nil
}

// restoreTier adds the displaced customized folder to an intent, with the source and version that it had.
func (v *view) restoreTier(in *intent, done *step, kept string, displaced swap.Entry) error {
	if displaced.Fingerprint == "" {
		return nil // a step that stopped had not got that far
	}
	in.reset = true
	in.lock = done.Before.Lock
	in.entry.Source = formerEntry(done).Source
	in.entry.Link = formerEntry(done).Link
	in.restore.base = done.Before.Written[v.ws.place(v.customized.at(done.Change.Skill))]
	if displaced.IsFolder() {
		in.restore.tier = kept
		return nil
	}
	target, err := os.Readlink(kept)
	if err != nil {
		return fault.Disk("read", kept, err)
	}
	in.restore.link = disk.LinkPath(v.customized.path, target)
	return nil
}

// formerEntry is the skill's entry before a step. One that the manifest had lost already is made from its lock entry.
func formerEntry(done *step) manifest.Entry {
	switch before := done.Before; {
	case before.Entry != nil:
		return *before.Entry
	case before.Lock != nil && !before.Lock.IsBuiltin():
		return manifest.Entry{Source: before.Lock.Source}
	}
	return manifest.Entry{}
}

// restoredEntry takes back only the settings that the step itself changed.
func restoredEntry(done *step, now *manifest.Entry) *manifest.Entry {
	before := formerEntry(done)
	if now == nil || done.After.Entry == nil {
		if now != nil {
			before.Source = now.Source // until its files come back too
			before.Link = now.Link
		}
		return &before
	}
	entry, after := *now, done.After.Entry
	if before.Disabled != after.Disabled {
		entry.Disabled = before.Disabled
	}
	if before.Copy != after.Copy {
		entry.Copy = before.Copy
	}
	if done.Before.Entry != nil && !slices.Equal(before.Agents, after.Agents) {
		entry.Agents = before.Agents
	}
	return &entry
}

func (p *planner) planTierFromHistory() error {
	restore, tier := p.intent.restore, p.view.customized
	kept, err := p.ws.contentInHistory(restore.tier)
	if err != nil {
		return err
	}
	p.content = kept
	p.remember(tier, restore.base)
	if p.intent.entry.Source == "" {
		p.intent.lock = nil
	}
	if kept.digest == p.found.tier.digest && len(disk.Unhashed(p.ws.state.FS(restore.tier))) == 0 {
		return nil
	}
	if kept.digest != p.found.tier.digest {
		p.nameDisplacedWork()
	}
	p.step.Change.Files = len(kept.tree.Since(p.found.tier.tree))
	return p.putFromHistory(tier, restore.tier, kept)
}

// putCopyFromHistory puts an edited copy back where it stood, where it counts as edited again.
func (p *planner) putCopyFromHistory(f *folder, displaced displacedCopy) error {
	kept, err := p.ws.contentInHistory(displaced.path)
	if err != nil {
		return err
	}
	// Were it noted as made from the present tier, carrying it back would quietly undo the tier's own edits.
	p.remember(f, cmp.Or(displaced.madeFrom, p.content.digest))
	return p.putFromHistory(f, displaced.path, kept)
}

func (p *planner) putFromHistory(f *folder, path string, kept content) error {
	return p.put(f, swap.Folder(kept.tree), func(root *os.Root, staged string) error { return p.ws.copyFromHistory(path, root, staged) })
}

func (w *Workspace) contentInHistory(path string) (content, error) {
	tree, err := disk.Scan(w.state.FS(path))
	if err != nil {
		return content{}, fault.Disk("read", path, err)
	}
	load := func() (skill.Files, error) { return disk.Read(w.state.FS(path), path, w.options.Limits) }
	return content{tree: tree, digest: tree.Digest(), load: load}, nil
}
