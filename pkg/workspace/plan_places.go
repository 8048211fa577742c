package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// placement is how a skill is to stand in one folder.
type placement int

const (
	asNothing placement = iota
	asLink
	asCopy
)

// planPlacements plans the active tier and the agents' folders, in one way for both.
func (p *planner) planPlacements() error {
	if err := p.planStandingAlone(); err != nil {
		return err
	}
	v := p.view
	now, detected := p.nextAudience()
	earlier := p.earlierAudience()
	serving := []*folder{v.active}
	for _, id := range now {
		serving = append(serving, v.folderOf[id])
	}
	source := v.sourceFolder(p.anySource())
	for _, f := range v.placements() {
		how := asNothing
		if p.enabled() && slices.Contains(serving, f) {
			how = p.placementIn(f, now, detected)
		}
		hasNoPart := how == asNothing && !f.has(p.name) && !f.wasWritten
		if hasNoPart || f.at(p.name) == source {
			continue
		}
		if err := p.planPlacement(f, how, f == v.active || v.serves(f, earlier)); err != nil {
			return err
		}
	}
	return nil
}

// nextAudience is the agents that are to see the skill. detected is set where no manifest names them.
func (p *planner) nextAudience() (ids []string, detected bool) {
	if !p.enabled() {
		return nil, false
	}
	v, absorbed := p.view, p.intent.absorb
	ids = v.seenBy(p.name, p.intent.entry, p.settings)
	_, detected = v.audience(p.intent.entry, p.settings)
	if detected && slices.Contains(v.agentFolders, absorbed) && !v.serves(absorbed, ids) {
		ids = append(ids, absorbed.representative())
	}
	for _, id := range ids {
		switch {
		case v.folderOf[id] != nil:
			p.agents = append(p.agents, id)
		case agents.Check(id) == nil: // the manifest's warnings name an unknown one
			p.warn(id + " will not see it, having no skills folder in a " + string(p.ws.Scope()) + " workspace")
		}
	}
	return ids, detected
}

// earlierAudience is the agents in whose folders the skill belonged until now.
func (p *planner) earlierAudience() []string {
	before, settings := p.found.record, p.view.records.manifest.Settings
	switch {
	case before.Entry != nil:
		return p.view.seenBy(p.name, before.Entry, settings)
	case p.intent.entry == nil && len(before.Written) == 0:
		// With no record left, its copies are sought in the usual places.
		ids, _ := p.view.audience(&manifest.Entry{}, settings)
		return ids
	}
	return nil
}

// anySource is the skill's next source or, if it is leaving, its last.
func (p *planner) anySource() string {
	before := p.found.record
	if entry := cmp.Or(p.intent.entry, before.Entry); entry != nil {
		return entry.Source
	}
	if before.Lock != nil {
		return before.Lock.Source
	}
	return ""
}

func (p *planner) placementIn(f *folder, audience []string, detected bool) placement {
	if p.ws.linkless || p.intent.entry.Copy || f.copiesFor(audience) || f == p.view.active && p.content.isBuiltin {
		return asCopy
	}
	before := p.found.record.Entry
	wasCopiedUnasked := f.entries[p.name].IsDir() && before != nil && !before.Copy
	if wasCopiedUnasked && detected && p.ws.paths.IsProject && f.copiesFor(nil) {
		return asCopy // a teammate's agent needs it
	}
	return asLink
}

// planPlacement plans one folder; expected says that the skill belonged there before.
func (p *planner) planPlacement(f *folder, how placement, expected bool) error {
	if f.err != nil && how != asNothing {
		return f.err
	}
	if how == asNothing {
		p.remember(f, "")
	} else {
		p.noteHiddenModes(f, copyModes{})
	}
	stays, err := p.judgeEntry(f, how, expected)
	if err != nil {
		return err
	}
	if kept := p.intent.restore.copyFor(f); kept.path != "" && how != asNothing {
		return p.putCopyFromHistory(f, kept)
	}
	switch {
	case stays:
		return nil
	case how == asLink:
		p.remember(f, wroteLink)
		return p.putLink(f, p.view.linkTarget(f, p.name))
	case how == asCopy:
		p.remember(f, p.content.digest)
		next, err := p.contentForCopy(f)
		if err != nil {
			return err
		}
		return p.putContent(f, next)
	}
	if err := p.setModesAside(f); err != nil {
		return err
	}
	return p.putNothing(f)
}

// judgeEntry reports whether the folder can stay as it is, and refuses to displace what is not ours.
func (p *planner) judgeEntry(f *folder, how placement, expected bool) (stays bool, err error) {
	switch {
	case !f.has(p.name):
		return how == asNothing, nil
	case slices.Contains(p.intent.takenOver, f):
		return p.judgeImported(f, how)
	case f.entries[p.name].IsDir():
		return p.judgeCopy(f, how, expected)
	}
	return p.judgeLink(f, how, expected)
}

// judgeImported lets another tool's entry stay only if it is the copy that belongs there.
func (p *planner) judgeImported(f *folder, how placement) (stays bool, err error) {
	if how != asCopy || f.isLink(p.name) {
		return false, nil
	}
	current, err := p.copyIn(f)
	if err != nil || current.digest != p.content.digest {
		return false, err
	}
	p.remember(f, current.digest)
	return true, nil
}

// judgeLink is for a link, or a file such as git writes where it cannot make links.
func (p *planner) judgeLink(f *folder, how placement, expected bool) (stays bool, err error) {
	target := f.linkText(p.name)
	tier := p.view.tierLinkedBy(f, p.name, target)
	isRight := tier == p.view.tierBefore(f) && (!filepath.IsAbs(target) || target == p.view.linkTarget(f, p.name))
	switch {
	case f.isLink(p.name) && how == asLink && isRight:
		p.remember(f, wroteLink)
		return true, nil
	case tier != nil:
		return false, nil
	case !f.isLink(p.name):
	case p.found.wrote(f) != "" && p.leadsToOwnPlace(f, target):
		return false, nil // the skills tool, run again, links its agents to the shared folder
	case how == asLink && p.leadsToTier(f):
		return true, nil // the user's own link, as through a dotfiles repository, does the job
	case how == asCopy && p.intent.standsAlone && p.leadsToTier(f):
		return false, nil
	case p.standsForOurLink(f, expected):
		return false, nil
	case how != asNothing && dangles(f.wayTo(p.name)):
		return false, nil
	case how != asNothing && p.intent.absorb != nil && disk.LinkPath(f.path, target) == p.intent.absorb.at(p.name):
		return false, nil
	}
	if how == asNothing {
		return true, nil
	}
	return false, p.view.inTheWay(f, p.name)
}

// standsForOurLink is true for a link in a tracked skill's own place that is broken, or is in the active tier.
func (p *planner) standsForOurLink(f *folder, expected bool) bool {
	isOwnPlace := p.found.record.Entry != nil && (expected || p.found.wrote(f) != "")
	return isOwnPlace && (f == p.view.active || dangles(f.wayTo(p.name)))
}

// leadsToOwnPlace reports whether a link's target is where the skill was placed for another agent.
func (p *planner) leadsToOwnPlace(f *folder, target string) bool {
	path := disk.LinkPath(f.path, target)
	return slices.ContainsFunc(p.view.agentFolders, func(other *folder) bool {
		return other.at(p.name) == path && p.found.wrote(other) != ""
	})
}

// leadsToTier reports whether a link ends, by whatever way, at the skill's customized folder.
func (p *planner) leadsToTier(f *folder) bool {
	linked, err := os.Stat(f.wayTo(p.name))
	if err != nil {
		return false
	}
	tier, err := os.Stat(p.view.customized.wayTo(p.name))
	return err == nil && os.SameFile(linked, tier)
}

// judgeCopy is for a real folder.
func (p *planner) judgeCopy(f *folder, how placement, expected bool) (stays bool, err error) {
	wrote := p.found.wrote(f)
	if how == asNothing && wrote == "" && !expected {
		return true, nil
	}
	current, err := p.copyIn(f)
	if err != nil {
		return false, err
	}
	switch {
	case how == asCopy && current.digest == p.content.digest:
		p.remember(f, current.digest)
		next, err := p.contentForCopy(f)
		hasModes := !disk.HasModes || slices.Equal(current.tree.Executables(), next.tree.Executables())
		return hasModes && p.hasExtras(f), err
	case current.digest == p.content.digest, p.found.copyIsClean(f, current.digest):
		return false, nil
	case !p.found.ownsCopy(f, expected) && how == asNothing:
		return true, nil
	case !p.found.ownsCopy(f, expected):
		return false, p.view.inTheWay(f, p.name)
	case p.intent.standsAlone && f == p.view.active: // its edits would go with the workspace
	case how == asCopy && !p.intent.exact && !p.intent.force && wrote == p.content.digest:
		if p.intent.standsAlone {
			p.warn("the copy " + f.at(p.name) + " stays as you edited it; `skillctl sync " + p.name + " --from active` gives the edits to all agents")
		}
		return true, nil // it is edited, but there is nothing new to put there
	}
	base := p.view.storedTree(wrote)
	if base == nil {
		base = p.content.tree
	}
	edits := differingFiles(current.tree, base) + " in the copy " + f.at(p.name)
	if p.intent.force {
		p.warn("your edits to " + edits + " go to the history; `skillctl undo` brings them back")
		return false, nil
	}
	refusal := fault.New(fault.Edited, "you edited %s", edits)
	if p.intent.standsAlone {
		return false, refusal.WithHint("Keep the edits with `skillctl sync %s --from active`, or drop them with `skillctl sync %[1]s --force`.", p.name)
	}
	return false, refusal.WithHint("Keep the edits with `skillctl sync %s --from active`, or add --force to move them to the history.", p.name)
}

func (v *view) inTheWay(f *folder, name string) error {
	hint := "Move it away, then run the command again."
	if v.records.of(name).Entry == nil {
		hint = "Take it over with `skillctl import " + name + "`, move it away, or install under another name with --as."
	}
	return fault.New(fault.NameTaken, "%s is in the way, and skillctl did not put it there", f.at(name)).WithHint("%s", hint)
}
