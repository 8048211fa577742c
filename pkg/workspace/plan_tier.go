package workspace

import (
	"cmp"
	"sync"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// planTier plans the customized tier, and settles what the skill's content is.
func (p *planner) planTier() error {
	if err := p.readTier(); err != nil {
		return err
	}
	switch {
	case p.intent.entry == nil:
		return p.planRemoval()
	case p.intent.link != "":
		return p.planLink()
	case p.intent.absorb != nil:
		return p.planAbsorption()
	case p.intent.entry.Disabled && p.intent.pristine == nil && !p.intent.exact && !p.intent.reset:
		return p.planBuiltin(false) // switching off needs no files, and so no network
	case p.intent.entry.Source != "":
		return p.planSourced()
	case p.intent.pristine != nil:
		return p.planHandWritten()
	case p.inTier():
		p.intent.lock = nil
		return nil
	}
	return p.planBuiltin(true)
}

func (p *planner) readTier() (err error) {
	if !p.view.isCustomized(p.name) {
		if p.view.customized.has(p.name) && !p.view.customized.isLink(p.name) {
			return p.inTheWay(p.view.customized)
		}
		return nil
	}
	if p.tier, err = p.view.scan(p.view.customized, p.name); err != nil {
		return err
	}
	p.tierDigest = p.tier.Digest()
	p.content = content{tree: p.tier, digest: p.tierDigest, load: sync.OnceValues(func() (skill.Files, error) { return p.view.read(p.view.customized, p.name) })}
	return nil
}

func (p *planner) inTier() bool { return p.tierDigest != "" }

// baseDigest is the pristine version that the customized tier started from, if known.
func (p *planner) baseDigest() string {
	if wrote := p.wrote(p.view.customized); wrote != "" {
		return wrote
	}
	if lock := p.before.Lock; lock != nil && lock.Source != lockfile.Builtin {
		return cmp.Or(lock.Imported, lock.Digest)
	}
	return ""
}

// tierIsClean reports whether the customized tier holds nothing that exists only there.
func (p *planner) tierIsClean() bool {
	if lock := p.before.Lock; lock != nil && lock.Unpinned && lock.Imported == "" {
		return len(p.tier) == 0 || p.ws.store.Has(p.tierDigest)
	}
	return len(p.tier) == 0 || p.tierDigest == p.baseDigest() || p.ws.store.Has(p.tierDigest) ||
		p.before.Lock != nil && p.before.Lock.Is(p.tierDigest) ||
		p.intent.exact && p.intent.pristine == nil && p.ws.store.Patched().Has(p.tierDigest) // another branch's patch, which comes back with it
}

func (p *planner) tierEdits() string { return edits(p.tier, p.view.storedTree(p.baseDigest())) }

func (p *planner) planRemoval() error {
	p.intent.action = ActionRemove
	if !p.view.customized.has(p.name) {
		return p.planBuiltin(false)
	}
	switch {
	case p.view.customized.isLink(p.name), p.tierIsClean():
	case p.intent.exact && p.baseDigest() == "":
		if len(p.before.Written) > 0 || p.view.active.has(p.name) {
			p.warn("it is not in the manifest, and is left untracked in " + p.view.customized.at(p.name))
		}
		return nil
	case p.intent.reset:
	case p.intent.exact:
		return fault.New(fault.Edited, "%s is no longer in the manifest, but you edited %s", p.name, p.tierEdits()).
			WithHint("Keep it with `skillctl enable %s`, or move it to the history with `skillctl remove %[1]s --force`.", p.name)
	case p.baseDigest() == "", p.before.Entry != nil && p.before.Entry.Source == "":
		return fault.New(fault.Edited, "%s is hand-written, and %s may be its only copy", p.name, p.view.customized.at(p.name)).
			WithHint("Hide it with `skillctl disable %s`, or move it to the history with `skillctl remove %[1]s --force`.", p.name)
	default:
		return p.editedError()
	}
	return p.put(p.view.customized, "", nil)
}

func (p *planner) editedError() error {
	edited := fault.New(fault.Edited, "you edited %s in %s", p.tierEdits(), p.view.customized.at(p.name))
	if p.before.Entry == nil {
		return edited.WithHint("Keep the edits with `skillctl enable %s`, or add --force to move them to the history.", p.name)
	}
	return edited.WithHint("See the edits with `skillctl diff %s`, or add --force to move them to the history.", p.name)
}

// planBuiltin takes the content from the builtin tier, unless the skill is customized.
func (p *planner) planBuiltin(required bool) error {
	if p.inTier() || p.intent.entry != nil && p.intent.entry.Source != "" {
		return nil
	}
	found, ok := p.view.builtins[p.name]
	switch {
	case !ok && required && p.view.customized.isLink(p.name):
		return fault.New(fault.NotFound, "%s is linked to %s, which is gone", p.name, disk.LinkPath(p.view.customized.path, p.view.customized.linkText(p.name))).
			WithHint("If it moved, run `skillctl install --link` on its new folder. To forget it, run `skillctl remove %s`.", p.name)
	case !ok && required:
		return fault.New(fault.NotFound, "%s has no source, is no builtin, and is not in %s", p.name, p.view.customized.path).
			WithHint("A hand-written skill has to be committed or copied there. To forget it, run `skillctl remove %s`.", p.name)
	case !ok:
		return nil
	}
	files, err := found.Files(p.ws.options.Limits)
	if err != nil {
		return err
	}
	p.content = contentOf(files)
	p.content.isBuiltin = true
	old := p.before.Lock
	p.intent.lock = &lockfile.Entry{Source: lockfile.Builtin, Digest: p.content.digest}
	if old != nil && old.Source == lockfile.Builtin {
		p.intent.lock.Unknown = old.Unknown
		if p.frozen && old.Digest != p.content.digest {
			p.warn("this machine's builtin differs from the one that was locked")
		}
	}
	if p.intent.action == ActionInstall {
		p.step.Change.Files = len(files)
	}
	return nil
}

func (p *planner) replaceTier(next content) error {
	p.content, p.step.Change.Files = next, len(next.tree.Since(p.tier))
	switch {
	case p.intent.action != ActionRepair && p.intent.action != ActionInstall:
	case !p.inTier():
		p.intent.action = ActionInstall
	case p.tierDigest != next.digest:
		p.intent.action = ActionUpdate
	}
	return p.putContent(p.view.customized)
}
