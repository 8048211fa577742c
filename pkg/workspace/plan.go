package workspace

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// intent is the wanted state of one skill, and how far the planner may go to reach it.
type intent struct {
	action  Action
	message string
	// entry is nil to remove the skill.
	entry *manifest.Entry
	lock  *lockfile.Entry

	// pristine is a bundle that has just arrived, and suspicion its hub's flag on it.
	pristine  skill.Files
	suspicion string
	// absorb is a copy that becomes the customized skill, edits and all.
	absorb *folder
	// takes are folders whose entry import takes over, and imported is the bundle as
	// the other tool installed it.
	takes    []*folder
	imported skill.Files
	// link is a folder to use in place, through a link in the customized tier.
	link string
	// replaceUnpinned lets a new version replace imported files that show no edits.
	replaceUnpinned bool

	// force displaces edited copies, and reset also edits in the customized tier.
	force, reset bool
	// merge carries edits in the customized tier over to a new version.
	merge bool
	// exact is set by sync: everything is to match, not just what the verb is about.
	exact      bool
	allowRisky bool
	warnings   []string
}

// arrive makes a bundle the skill's next version.
func (in *intent) arrive(name string, bundle hub.Bundle, previous *lockfile.Entry) {
	in.pristine, in.suspicion, in.lock = bundle.Files, bundle.Suspicion, nil
	if in.entry.Source != "" {
		in.lock = lockFor(name, in.entry.Source, bundle, previous)
	}
	for _, warning := range bundle.Warnings {
		in.warnings = append(in.warnings, name+": "+warning)
	}
}

// planner works out one skill's step. It only reads.
type planner struct {
	ws       *Workspace
	view     *view
	intent   intent
	name     string
	frozen   bool
	settings manifest.Settings
	before   record
	step     *step

	// tier is the skill in the customized tier, if it is there.
	tier       disk.Tree
	tierDigest string
	// content is what the active tier and the agents are to see.
	content content
}

type content struct {
	tree      disk.Tree
	digest    string
	load      func() (skill.Files, error)
	isBuiltin bool
}

func contentOf(files skill.Files) content {
	tree := disk.TreeOf(files)
	return content{tree: tree, digest: tree.Digest(), load: func() (skill.Files, error) { return files, nil }}
}

// plan is the one planner: every verb's difference between wish and disk comes from here.
func (v *view) plan(name string, in intent, wanted wish) (*step, error) {
	p := v.newPlanner(name, in, wanted)
	if err := p.planTier(); err != nil {
		return nil, err
	}
	if err := p.planPlacements(); err != nil {
		return nil, err
	}
	p.finish()
	return p.step, nil
}

func (v *view) newPlanner(name string, in intent, wanted wish) *planner {
	p := &planner{ws: v.ws, view: v, intent: in, name: name, frozen: wanted.frozen, settings: v.records.manifest.Settings, before: v.records.of(name)}
	if wanted.settings != nil {
		p.settings = *wanted.settings
	}
	p.step = &step{Change: Change{Skill: name}, Before: p.before, After: record{Written: map[string]string{}}, warnings: in.warnings}
	maps.Copy(p.step.After.Written, p.before.Written)
	return p
}

func (p *planner) finish() {
	s := p.step
	if s.After.Entry, s.After.Lock = p.intent.entry, p.intent.lock; p.frozen {
		s.After.Lock = p.before.Lock
	}
	if p.intent.entry == nil {
		s.After.Lock, s.After.Written = nil, nil
	}
	s.Change.Action, s.Change.Message = p.intent.action, p.intent.message
	if lock := p.intent.lock; lock != nil {
		s.Change.Source, s.Change.Resolved, s.Change.Unpinned = lock.Source, lock.Resolved, lock.Unpinned
		if old := p.before.Lock; old != nil && old.Resolved != lock.Resolved {
			s.Change.Previous = old.Resolved
		}
	}
	for _, e := range s.Exchanges {
		s.Change.Paths = append(s.Change.Paths, e.Path)
	}
}

func (p *planner) enabled() bool { return p.intent.entry != nil && !p.intent.entry.Disabled }

func (p *planner) warn(text string) { p.step.warnings = append(p.step.warnings, p.name+": "+text) }

// wrote is what was last written to the skill's place in a folder.
func (p *planner) wrote(f *folder) string { return p.before.Written[p.ws.place(f.at(p.name))] }

func (p *planner) remember(f *folder, what string) {
	if place := p.ws.place(f.at(p.name)); what == "" {
		delete(p.step.After.Written, place)
	} else {
		p.step.After.Written[place] = what
	}
}

// put plans to exchange the skill's entry in a folder; a nil write only removes it.
func (p *planner) put(f *folder, result string, write func(*os.Root, string) error) error {
	if other := f.spellings()[strings.ToLower(p.name)]; other != "" && !f.has(p.name) {
		return fault.New(fault.NameTaken, "%s differs from %s only in letter case", f.at(other), p.name).
			WithHint("Rename that folder, or install under another name with --as.")
	}
	p.step.Exchanges = append(p.step.Exchanges, exchange{Path: f.at(p.name), Displaces: f.has(p.name), Result: result, write: write})
	if f.entries[p.name].IsDir() && f != p.intent.absorb {
		p.warnOfUnhashed(f)
	}
	return nil
}

// warnOfUnhashed names what leaves with a folder, without ever having counted as an edit.
func (p *planner) warnOfUnhashed(f *folder) {
	_ = p.view.inSkill(f, p.name, func(files fs.FS) error { // the plan has read it already
		for _, path := range disk.Unhashed(files) {
			p.warn(filepath.Join(f.at(p.name), path) + " is no part of the skill, and goes to the history with its folder")
		}
		return nil
	})
}

func (p *planner) putContent(f *folder) error {
	files, err := p.content.load()
	if err != nil {
		return err
	}
	files = p.tier.KeepPrivate(p.content.tree.KeepPrivate(files))
	return p.put(f, p.content.digest, func(root *os.Root, staged string) error { return p.ws.tree.WriteFiles(root, staged, files) })
}

func (p *planner) putLink(f *folder, target string) error {
	return p.put(f, linkFingerprint(target), func(root *os.Root, staged string) error {
		return p.ws.tree.Change("link", f.at(p.name), func() error { return root.Symlink(target, staged) })
	})
}

func (v *view) read(f *folder, name string) (files skill.Files, err error) {
	err = v.inSkill(f, name, func(folder fs.FS) error {
		files, err = disk.Read(folder, f.at(name), v.ws.options.Limits)
		return err
	})
	return files, err
}

// edits names the files in which tree differs from base, which may be unknown.
func edits(tree, base disk.Tree) string {
	var paths []string
	if base != nil {
		for _, difference := range tree.Since(base) {
			paths = append(paths, filepath.FromSlash(difference.Path))
		}
	}
	if len(paths) == 0 {
		return "files"
	}
	return strings.Join(abridged(paths, 8), ", ")
}

// storedTree is nil for a digest that is not in the store.
func (v *view) storedTree(digest string) disk.Tree {
	if files := v.ws.store.Get(digest); files != nil {
		return disk.TreeOf(files)
	}
	return nil
}

func abridged(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	return append(items[:limit:limit], fmt.Sprintf("and %d more", len(items)-limit))
}
