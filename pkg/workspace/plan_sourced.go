package workspace

import (
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/foreign"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// planSourced brings the customized tier to the locked version, or keeps or merges its edits.
func (p *planner) planSourced() error {
	if lock := p.intent.lock; lock == nil || lock.Source != p.intent.entry.Source {
		bundle, err := p.view.download(p.name, &lockfile.Entry{Source: p.intent.entry.Source}, true)
		if err != nil {
			return err
		}
		p.intent.arrive(p.name, bundle, lock)
		p.step.warnings = p.intent.warnings
	}
	if p.intent.pristine != nil {
		var err error
		if p.intent.lock.Accepted, err = p.admit(p.intent.pristine, p.intent.lock.Accepted); err != nil {
			return err
		}
		p.step.base = p.intent.pristine
	}
	lock, base := p.intent.lock, p.baseDigest()
	switch {
	case p.inTier() && p.tierDigest == lock.Patched:
		if !p.ws.store.Patched().Has(lock.Patched) {
			p.step.patch, _ = p.content.load() // with no stored patch, only its restore is lost
		}
		return p.planModes()
	case lock.Is(p.tierDigest) && (!p.intent.exact || p.acceptedPatch() == nil):
		return p.planModes()
	case p.inTier() && p.intent.pristine != nil && !p.intent.reset && p.before.Lock != nil && p.before.Lock.Unpinned:
		return p.planFirstPin()
	case !p.inTier(), p.tierIsClean(), p.intent.reset:
		return p.planRestore()
	case base == "" || lock.Is(base) || !p.intent.exact && p.intent.pristine == nil:
		return p.keepEdits()
	case p.intent.merge:
		return p.planMerge(base)
	}
	verb := "update"
	if p.intent.exact {
		verb = "sync"
	}
	return fault.New(fault.Edited, "you edited %s, and %s has a new version", p.tierEdits(), p.name).
		WithHint("See both with `skillctl diff %s`, then keep your edits with `skillctl %s %[1]s --merge`, or drop them with --force.", p.name, verb)
}

// planFirstPin replaces imported files of no known version, once the user has seen how they differ.
func (p *planner) planFirstPin() error {
	onDisk, err := p.content.load()
	if err != nil {
		return err
	}
	differences := edits(disk.TreeOf(foreign.Content(onDisk)), disk.TreeOf(foreign.Content(p.intent.pristine)))
	switch clean := p.tierIsClean(); {
	case foreign.Content(onDisk).Digest() == foreign.Content(p.intent.pristine).Digest(), clean && p.intent.replaceUnpinned:
		return p.planRestore()
	case clean:
		return fault.New(fault.ChoiceNeeded, "%s is unpinned, and its source differs in %s", p.name, differences).
			WithHint("It has no edits of yours. Take the new version with `skillctl update %s -y`.", p.name)
	case p.intent.merge && p.before.Lock.Imported != "":
		return p.planMerge(p.before.Lock.Imported)
	}
	return fault.New(fault.Edited, "%s is unpinned and may hold your edits; its source differs in %s", p.name, differences).
		WithHint("Read `skillctl diff %s`. `skillctl update %[1]s --force` takes the new version, and moves yours to the history.", p.name)
}

func (p *planner) keepEdits() error {
	if p.frozen {
		return fault.New(fault.Edited, "%s differs from the lockfile in %s", p.name, p.tierEdits()).
			WithHint("Record the edits with `skillctl verify --accept %s`, or drop them with `skillctl sync %[1]s --force`.", p.name)
	}
	if p.intent.exact {
		p.warn("your edits to " + p.tierEdits() + " are kept; `skillctl diff " + p.name + "` shows them")
	}
	return nil
}

// planModes gives back lost executable bits. One that the user added stays, unless forced.
func (p *planner) planModes() error {
	lock := p.intent.lock
	if lock.Unpinned || lock.Imported != "" && p.tierDigest != lock.Digest {
		return nil // these are another tool's files, modes and all
	}
	if p.wrote(p.view.customized) != lock.Digest && p.step.base == nil && p.tierDigest == lock.Digest && !p.ws.store.Has(lock.Digest) {
		p.step.base, _ = p.content.load() // committed files serve as a base; a merge can also download one
	}
	p.remember(p.view.customized, lock.Digest)
	has := p.tier.Executables()
	switch {
	case !disk.HasModes || slices.Equal(has, lock.Executable):
		return nil
	case p.intent.pristine != nil && p.tierDigest == lock.Digest:
		return p.replaceTier(contentOf(p.intent.pristine))
	}
	files, err := p.content.load()
	if err != nil {
		return err
	}
	wanted := lock.Executable
	if !p.intent.reset {
		wanted = slices.Concat(wanted, has)
	}
	if repaired := contentOf(withExecutables(slices.Clone(files), wanted)); !slices.Equal(repaired.tree.Executables(), has) {
		return p.replaceTier(repaired)
	}
	return nil
}

func (p *planner) planRestore() error {
	if patch := p.acceptedPatch(); patch != nil {
		p.remember(p.view.customized, p.intent.lock.Digest)
		return p.replaceTier(contentOf(withExecutables(patch, p.intent.lock.Executable)))
	}
	files, err := p.lockedFiles()
	if err != nil {
		return err
	}
	if p.intent.lock.Patched != "" {
		p.warn("the lockfile records an accepted patch, whose files are not here; commit the skill to share it")
	}
	return p.replaceTier(contentOf(files))
}

// lockedFiles are the audited, pristine files of the wanted version, which become the base.
func (p *planner) lockedFiles() (skill.Files, error) {
	p.remember(p.view.customized, p.intent.lock.Digest)
	if p.intent.pristine != nil {
		return p.intent.pristine, nil
	}
	files, err := p.view.pristineFiles(p.name, p.intent.lock)
	if err != nil {
		return nil, err
	}
	lock := *p.intent.lock
	keys, err := p.admit(files, lock.Accepted)
	if accepted := union(lock.Accepted, keys); len(accepted) > len(lock.Accepted) {
		lock.Accepted = slices.Sorted(slices.Values(accepted))
		p.intent.lock = &lock
	}
	p.step.base = files
	return files, err
}

// acceptedPatch is the files of the lockfile's patch, if this machine has seen them.
func (p *planner) acceptedPatch() skill.Files {
	if p.intent.lock.Patched == "" {
		return nil
	}
	return p.ws.store.Patched().Get(p.intent.lock.Patched)
}
