package workspace

import (
	"cmp"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/foreign"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// planSourced brings the customized tier to the wanted version, or keeps or merges its edits.
func (p *planner) planSourced() error {
	if err := p.resolveSource(); err != nil {
		return err
	}
	found, in := p.found, p.intent
	base := found.baseDigest()
	wasUnpinned := found.record.Lock != nil && found.record.Lock.Unpinned
	switch {
	case p.isUsedInPlace() && in.lock.Is(found.tier.digest):
		return p.putWantedVersion() // with the link kept, an update would write to the author's folder
	case found.inTier() && found.tier.digest == in.lock.Patched:
		return p.keepPatch()
	case in.lock.Is(found.tier.digest) && (!in.exact || p.view.acceptedPatch(p.name, in.lock) == nil):
		return p.keepVersion()
	case found.inTier() && wasUnpinned && in.arrived != nil && !in.reset:
		return p.planFirstPin()
	case !found.condition.holdsWork(), in.reset:
		return p.planWantedVersion()
	case found.condition == olderPatch && in.exact && in.arrived == nil:
		return p.planWantedVersion() // another branch's patch, which comes back with that branch
	case base == "", in.lock.Is(base), !in.exact && in.arrived == nil:
		return p.keepEdits()
	case in.merge:
		return p.planMerge(base)
	}
	return p.mergeNeededError()
}

func (p *planner) mergeNeededError() error {
	in := p.intent
	if in.newSource != "" { // the manifest does not ask for that version yet, so no other command would merge it
		return fault.New(fault.Edited, "you edited %s, and %s is different at %s", p.found.edits(), p.name, in.newSource).
			WithHint("To keep your edits, give %s that source in %s, and run `%s`. To drop them, add --force.",
				cmp.Or(in.entry.From, p.name), p.ws.paths.Manifest(), p.view.command("sync", "--merge"))
	}
	verb := "update"
	if in.exact {
		verb = "sync"
	}
	return fault.New(fault.Edited, "you edited %s, and %s has a new version", p.found.edits(), p.name).
		WithHint("See both with `skillctl diff %s`, then keep your edits with `skillctl %s %[1]s --merge`, or drop them with --force.", p.name, verb)
}

// resolveSource downloads the skill unless its lock entry answers to its source.
func (p *planner) resolveSource() error {
	in := &p.intent
	if in.arrived == nil && !in.lock.Satisfies(in.entry.Source) {
		bundle, err := p.view.download(p.name, &lockfile.Entry{Source: in.entry.Source}, true)
		if err != nil {
			return err
		}
		in.arrive(p.name, bundle, in.lock)
	}
	if in.arrived != nil {
		p.receive(in.arrived, true)
	}
	return nil
}

// receive takes in the pristine files of the wanted version: they pass the gate, and become the base of
// later merges. served says that the locked source is known to have served them.
func (p *planner) receive(files skill.Files, served bool) {
	p.incoming = files
	p.step.base = files
	p.step.baseIsServed = served
}

// planFirstPin replaces imported files of no known version, once the user has seen how they differ.
func (p *planner) planFirstPin() error {
	files, err := p.found.tier.load()
	if err != nil {
		return err
	}
	onDisk, upstream := disk.TreeOf(foreign.Content(files)), disk.TreeOf(foreign.Content(p.intent.arrived))
	clean, imported := !p.found.condition.holdsWork(), p.found.record.Lock.Imported
	switch {
	case onDisk.Digest() == upstream.Digest():
		return p.putWantedVersion()
	case clean && p.intent.replaceUnpinned:
		return p.planWantedVersion()
	case clean:
		return fault.New(fault.ChoiceNeeded, "%s is unpinned, and its source differs in %s", p.name, differingFiles(onDisk, upstream)).
			WithHint("It has no edits of yours. Take the new version with `skillctl update %s -y`.", p.name)
	case p.intent.merge && imported != "":
		return p.planMerge(imported)
	}
	return fault.New(fault.Edited, "%s is unpinned and may hold your edits; its source differs in %s", p.name, differingFiles(onDisk, upstream)).
		WithHint("Read `skillctl diff %s`. `skillctl update %[1]s --force` takes the new version, and moves yours to the history.", p.name)
}

func (p *planner) keepEdits() error {
	if p.frozen {
		return fault.New(fault.Edited, "%s differs from the lockfile in %s", p.name, p.found.edits()).
			WithHint("Record the edits with `skillctl verify --accept %s`, or drop them with `skillctl sync %[1]s --force`.", p.name)
	}
	if p.intent.exact {
		p.warn("your edits to " + p.found.edits() + " are kept; `skillctl diff " + p.name + "` shows them")
	}
	return nil
}

// keepPatch is for a folder that holds the patch which the lockfile accepts.
func (p *planner) keepPatch() error {
	lock := p.intent.lock
	p.step.After.Notes.Patch = lock.Patched
	if !p.ws.store.Patched().HasBase(lock.Patched) {
		p.step.patch, _ = p.found.tier.load() // with no stored patch, only its restore is lost
	}
	return p.keepVersion()
}

// keepVersion is for a folder whose files are the wanted ones. Only their modes may need repair.
func (p *planner) keepVersion() error {
	lock, tier := p.intent.lock, p.found.tier
	if lock.Unpinned || lock.Imported != "" && tier.digest != lock.Digest {
		return nil // these are another tool's files, modes and all
	}
	if p.found.wrote(p.view.customized) != lock.Digest && p.intent.arrived == nil && tier.digest == lock.Digest {
		if err := p.adoptCommitted(); err != nil {
			return err
		}
	}
	p.remember(p.view.customized, lock.Digest)
	return p.planModes()
}

// adoptCommitted takes in locked files that skillctl did not put there, as after a clone or a pull.
func (p *planner) adoptCommitted() error {
	if err := p.view.checkClaim(p.name, p.intent.lock); err != nil {
		return err
	}
	if !p.ws.store.HasBase(p.intent.lock.Digest) {
		p.step.base, _ = p.found.tier.load() // a merge can also download its base
	}
	return nil
}

// planWantedVersion replaces whatever the customized tier holds.
func (p *planner) planWantedVersion() error {
	p.nameDisplacedWork()
	return p.putWantedVersion()
}

func (p *planner) putWantedVersion() error {
	lock := p.intent.lock
	p.step.After.Notes.Patch = ""
	if patch := p.view.acceptedPatch(p.name, lock); patch != nil {
		p.remember(p.view.customized, lock.Digest)
		p.step.After.Notes.Patch = lock.Patched
		return p.replaceKeepingModes(withExecutables(patch, lock.Executable))
	}
	files, err := p.wantedFiles()
	if err != nil {
		return err
	}
	if lock.Patched != "" {
		p.warn("the lockfile records an accepted patch, whose files are not here, so this is the skill without it; commit " +
			p.ws.place(p.view.customized.at(p.name)) + " on the machine that has the patch")
	}
	return p.replaceKeepingModes(files)
}

// wantedFiles are the pristine files of the wanted version.
func (p *planner) wantedFiles() (skill.Files, error) {
	lock := p.intent.lock
	p.remember(p.view.customized, lock.Digest)
	if p.intent.arrived != nil {
		return p.intent.arrived, nil
	}
	served, err := p.view.servedFiles(p.name, lock)
	if err != nil {
		return nil, err
	}
	if lock.Upstream != "" && !p.view.isConfirmed(p.name, lock) && !p.view.restsOnOwnRecord(p.name, lock) {
		// While a hub withholds a skill, only the lockfile says where its files are, and the download warns of that.
		bundle, _ := p.view.download(p.name, lock, false) // it has just been made
		for _, warning := range bundle.Warnings {
			p.warn(warning)
		}
	}
	files := withExecutables(served, lock.Executable)
	p.receive(files, !p.view.restsOnOwnRecord(p.name, lock))
	p.step.base = served // against it, an accepted mode still shows as a change to carry over
	return files, nil
}
