package workspace

import (
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// planTier plans the customized tier, and settles what the skill's content is.
func (p *planner) planTier() error {
	in := p.intent
	if old := p.found.record.Lock; in.entry != nil && in.entry.Source == "" && old != nil && !old.IsBuiltin() {
		p.remember(p.view.customized, "") // it becomes hand-written, so its files are all the user's own
	}
	switch {
	case in.entry == nil:
		return p.planRemoval()
	case in.absorb != nil:
		return p.planAbsorption()
	case in.restore != nil && in.restore.tier != "":
		return p.planTierFromHistory()
	case in.restore != nil && in.restore.link != "":
		return p.planLink(in.restore.link)
	case p.onlySwitchesOff():
		if in.entry.Source == "" && p.found.inTier() {
			p.intent.lock = nil
		}
		return p.planBuiltin()
	case in.entry.Link != "":
		return p.planLink(p.ws.pathOf(in.entry.Link))
	case in.entry.Source != "":
		return p.planSourced()
	case in.arrived != nil:
		return p.planHandWritten()
	case p.found.inTier():
		p.intent.lock = nil
		return nil
	}
	if err := p.planBuiltin(); err != nil || p.content.isBuiltin {
		return err
	}
	return p.missingError()
}

// onlySwitchesOff is true where no files are needed, and so no network.
func (p *planner) onlySwitchesOff() bool {
	in := p.intent
	return in.entry.Disabled && !in.entry.OnDemand && in.arrived == nil && !in.exact && !in.reset
}

func (p *planner) missingError() error {
	tier := p.view.customized
	if tier.isLink(p.name) {
		return p.lostLinkError(tier.linkedPath(p.name))
	}
	return fault.New(fault.NotFound, "%s is hand-written, and its folder %s is missing", p.name, tier.at(p.name)).
		WithHint("Commit or copy that folder from the machine that has it. To forget the skill, run `skillctl remove %s`.", p.name)
}

func (p *planner) planRemoval() error {
	p.intent.action = ActionRemove
	found, tier := p.found, p.view.customized
	switch {
	case !tier.has(p.name):
		return p.planBuiltin()
	case p.view.isStowed(p.name) && found.inTier():
		p.warn("its files stay in " + tier.linkedPath(p.name) + "; delete them there, or stow links them in again")
	case tier.isLink(p.name):
	case p.intent.exact && found.hasNoSource() && found.condition != locked:
		// A manifest that was cut short must not cost a skill that nothing can bring back.
		if len(found.record.Written) > 0 || p.view.active.has(p.name) {
			p.warn("it is not in the manifest, and is left untracked in " + tier.at(p.name))
		}
		return nil
	case !found.condition.holdsWork():
	case p.intent.reset, p.intent.exact && found.condition == olderPatch:
		p.nameDisplacedWork()
	case p.intent.exact:
		return fault.New(fault.Edited, "%s is no longer in the manifest, but you edited %s", p.name, found.edits()).
			WithHint("Keep it with `skillctl enable %s`, or move it to the history with `skillctl remove %[1]s --force`.", p.name)
	case found.hasNoSource():
		return fault.New(fault.Edited, "%s is hand-written, and %s may be its only copy", p.name, tier.at(p.name)).
			WithHint("Hide it with `skillctl disable %s`, or move it to the history with `skillctl remove %[1]s --force`.", p.name)
	default:
		return p.editedError()
	}
	return p.putNothing(tier)
}

func (p *planner) editedError() error {
	refusal := fault.New(fault.Edited, "you edited %s in %s", p.found.edits(), p.view.customized.at(p.name))
	if p.found.record.Entry == nil {
		return refusal.WithHint("Keep the edits with `skillctl enable %s`, or add --force to move them to the history.", p.name)
	}
	return refusal.WithHint("See the edits with `skillctl diff %s`, or add --force to move them to the history.", p.name)
}

// nameDisplacedWork says so if the customized folder, which is about to go, holds someone's work.
func (p *planner) nameDisplacedWork() {
	switch found := p.found; {
	case !found.condition.holdsWork():
	case found.condition == olderPatch:
		p.warn("the lockfile no longer accepts your edits to " + found.edits() + ", so they go to the history; " +
			"`skillctl undo` brings them back, and so does a lockfile that accepts them")
	case found.hasNoSource():
		p.warn("your own files go to the history; `skillctl undo` brings them back")
	default:
		p.warn("your edits to " + found.edits() + " go to the history; `skillctl undo` brings them back")
	}
}

// planBuiltin takes the content from the builtin tier, if the skill has no other.
func (p *planner) planBuiltin() error {
	if p.found.inTier() || p.intent.entry != nil && p.intent.entry.Source != "" {
		return nil
	}
	builtin, err := p.view.builtinContent(p.name)
	if err != nil || !builtin.isBuiltin {
		return err
	}
	p.content = builtin
	p.intent.lock = &lockfile.Entry{Source: lockfile.Builtin, Digest: builtin.digest}
	if p.intent.action == ActionInstall {
		p.step.Change.Files = len(builtin.tree)
	}
	switch old := p.found.record.Lock; {
	case old == nil || old.Source != lockfile.Builtin:
	case old.Digest == builtin.digest:
		p.intent.lock.Unknown = old.Unknown
	case p.frozen && builtin.isEmbedded:
		// It follows the binary, and a team may mix releases.
		p.warn("this machine's builtin differs from the one that was locked")
	case p.frozen:
		return fault.New(fault.StaleLock, "%s has changed since %s was locked", p.view.builtins[p.name].Dir, p.name).
			WithHint("Run `skillctl sync` without --frozen, and commit the lockfile.")
	}
	return nil
}

// replaceTier plans to put next in the customized tier.
func (p *planner) replaceTier(next content) error {
	p.keepPrivateAsAtSource(next)
	p.content = next
	p.step.Change.Files = len(next.tree.Since(p.found.tier.tree))
	switch {
	case p.intent.action != ActionRepair && p.intent.action != ActionInstall:
	case !p.found.inTier():
		p.intent.action = ActionInstall
	case p.found.tier.digest != next.digest:
		p.intent.action = ActionUpdate
	}
	return p.putContent(p.view.customized, next)
}

// linkToWriteThrough is the folder that a user's link in the customized tier leads to, as
// one into a dotfiles repository does. It is "" for a link that gives way to a real folder.
func (p *planner) linkToWriteThrough() (string, error) {
	tier := p.view.customized
	link := tier.at(p.name)
	target, err := p.ws.tree.Resolve(tier.wayTo(p.name))
	if err != nil {
		return "", err
	}
	switch {
	case p.isUsedInPlace(), target == p.view.sourceFolder(p.intent.entry.Source), !p.found.inTier() && p.intent.reset:
		p.warn("it is no longer a link to " + target + ", which stays as it is")
		return "", nil
	case !p.found.inTier():
		return "", fault.New(fault.NotFound, "%s is a link to %s, which is gone", link, target).
			WithHint("Bring that folder back, or add --force to put the skill in the link's place.")
	}
	return target, nil
}
