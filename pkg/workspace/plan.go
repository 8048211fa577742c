package workspace

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// planner works out the step that takes one skill from how it stands to an intent. It only reads.
type planner struct {
	ws     *Workspace
	view   *view
	name   string
	found  *installed
	intent intent
	// frozen and settings come from the wish.
	frozen   bool
	settings manifest.Settings

	// content is what the active tier and the agents are to see.
	content content
	// incoming are the files that a source supplies for this step, if any.
	incoming skill.Files
	// extras go into each copy beside the content.
	extras extras
	// isTrusted is set once a policy's signer has vouched for the content.
	isTrusted bool
	// agents are those that are to see the skill.
	agents []string
	// copies remembers each copy as it was judged, so that the applier can tell a later change.
	copies map[*folder]content
	step   *step
}

// plan is the one planner: every verb's difference between wish and disk comes from here.
func (v *view) plan(in intent, wanted wish) (*step, error) {
	if in.err != nil {
		return nil, in.err
	}
	found, err := v.find(in.name)
	if err != nil {
		return nil, err
	}
	p := newPlanner(found, in)
	p.frozen = wanted.frozen
	if wanted.settings != nil {
		p.settings = *wanted.settings
	}
	p.noteFormerSource()
	if err := p.planTier(); err != nil {
		return nil, err
	}
	if err := p.planFolding(); err != nil {
		return nil, err
	}
	if err := p.admit(); err != nil {
		return nil, err
	}
	if err := p.planPlacements(); err != nil {
		return nil, err
	}
	p.finish()
	return p.step, nil
}

func newPlanner(found *installed, in intent) *planner {
	after := record{Written: map[string]string{}, Notes: found.record.Notes}
	maps.Copy(after.Written, found.record.Written)
	return &planner{
		ws: found.view.ws, view: found.view, name: found.name, found: found, intent: in,
		settings: found.view.records.manifest.Settings,
		content:  found.content,
		step:     &step{Change: Change{Skill: found.name}, Before: found.record, After: after},
	}
}

// finish completes the step's records, and its line of the report.
func (p *planner) finish() {
	s, in := p.step, &p.intent
	if in.entry == nil {
		s.After = record{}
	} else {
		in.lock = p.lockWithMembership()
		s.After.Entry = in.entry
		s.After.Lock = in.lock
		if p.frozen {
			s.After.Lock = s.Before.Lock
		}
	}
	files := s.Change.Files
	s.Change = in.change(p.view.records, s.Before)
	s.Change.Files = files
	s.Change.Agents = p.agents
	s.Change.NewAbilities = p.newAbilities()
	if in.action == ActionRepair && p.enabled() {
		s.explainRepair()
	}
	if in.standsAlone {
		s.explainEjection(p.view.active)
	}
	p.warnIfGitIgnores()
	s.Group = in.group
	s.Exclusion = in.exclusion
	if in.succeeds != "" {
		s.Rename = &edit[string]{Before: in.succeeds, After: in.name}
	}
	s.Quiet = in.quiet && len(s.Exchanges) == 0
	s.warnings = in.warnings
	for _, e := range s.Exchanges {
		s.Change.Paths = append(s.Change.Paths, e.Path)
	}
}

// lockWithMembership is the intent's lock entry, which says what collection the skill belongs to, if any.
func (p *planner) lockWithMembership() *lockfile.Entry {
	in := p.intent
	lock, defaults := in.lock, lockfile.Defaults{}
	if in.entry.From != "" {
		pin := resolve.Pin(p.view.records.lockfile, p.name, in.entry)
		lock = cmp.Or(lock, pin) // a builtin with an override has no entry of its own
		if in.defaults != nil {
			defaults = *in.defaults
		} else if pin != nil {
			defaults = pin.Defaults
		}
	}
	if lock == nil || lock.Collection == in.entry.From && lock.Defaults.Equal(defaults) {
		return lock
	}
	lock = lock.Clone()
	lock.Collection = in.entry.From
	lock.Defaults = defaults
	return lock
}

func (p *planner) enabled() bool { return p.intent.entry != nil && !p.intent.entry.Disabled }

func (p *planner) warn(text string) { p.intent.warnings = append(p.intent.warnings, p.name+": "+text) }

// remember records what the skill's place in a folder is to hold; "" is nothing.
func (p *planner) remember(f *folder, what string) {
	place := p.ws.place(f.at(p.name))
	if what == "" {
		delete(p.step.After.Written, place)
	} else {
		p.step.After.Written[place] = what
	}
}

// copyIn reads the skill's real folder in f, once.
func (p *planner) copyIn(f *folder) (content, error) {
	if f == p.view.customized {
		return p.found.tier, nil
	}
	if judged, ok := p.copies[f]; ok {
		return judged, nil
	}
	found, err := p.view.contentIn(f, p.name)
	if err != nil {
		return content{}, err
	}
	if p.copies == nil {
		p.copies = map[*folder]content{}
	}
	p.copies[f] = found
	return found, nil
}

// writer creates an entry in a folder, at the relative path staged.
type writer func(folder *os.Root, staged string) error

// put plans to exchange the skill's entry in a folder for result, which write creates.
func (p *planner) put(f *folder, result swap.Entry, write writer) error {
	if other := f.spellings()[strings.ToLower(p.name)]; other != "" && !f.has(p.name) {
		return fault.New(fault.NameTaken, "%s differs from %s only in letter case", f.at(other), p.name).
			WithHint("Rename that folder, or install under another name with --as.")
	}
	path := f.at(p.name)
	found, err := p.entryIn(f)
	if err != nil {
		return err
	}
	if f == p.view.customized && f.isLink(p.name) && result.IsFolder() {
		target, err := p.linkToWriteThrough()
		if err != nil {
			return err
		}
		if target != "" {
			path = target
			found = swap.Folder(p.found.tier.tree)
		}
	}
	e := newExchange(path, found, result)
	e.Tier = f == p.view.customized
	e.write = func(stage *swap.Stage) error { return stage.Put(e.name(), write) }
	p.step.Exchanges = append(p.step.Exchanges, e)
	return nil
}

// exchanges reports whether the step changes the skill's entry in a folder.
func (p *planner) exchanges(f *folder) bool {
	return slices.ContainsFunc(p.step.Exchanges, func(e exchange) bool { return e.Path == f.at(p.name) })
}

// entryIn identifies what stands under the skill's name in a folder.
func (p *planner) entryIn(f *folder) (swap.Entry, error) {
	switch {
	case !f.has(p.name), f.stowed[p.name].isAbsent:
		return swap.Entry{}, nil
	case f.entries[p.name].IsDir():
		found, err := p.copyIn(f)
		return swap.Folder(found.tree), err
	}
	found, err := swap.Identify(f.root, p.name)
	if err != nil {
		return found, fault.Disk("read", f.at(p.name), err)
	}
	return found, nil
}

func (p *planner) putNothing(f *folder) error { return p.put(f, swap.Entry{}, nil) }

func (p *planner) putContent(f *folder, next content) error {
	files, err := next.load()
	if err != nil {
		return err
	}
	files = p.found.tier.tree.KeepPrivate(next.tree.KeepPrivate(files))
	return p.put(f, swap.Folder(next.tree), func(root *os.Root, staged string) error {
		if err := p.ws.tree.WriteFiles(root, staged, files); err != nil {
			return err
		}
		if err := p.ws.tree.SetPermissions(root, staged, p.hiddenModes(f).Permissions); err != nil || f == p.view.active {
			return err
		}
		return p.extras.copyInto(p.ws.tree, root, staged)
	})
}

func (p *planner) putLink(f *folder, target string) error {
	return p.put(f, swap.Link(target), func(root *os.Root, staged string) error {
		return p.ws.tree.Change("link", f.at(p.name), func() error { return root.Symlink(target, staged) })
	})
}
