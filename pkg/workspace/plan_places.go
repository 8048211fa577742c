package workspace

import (
	"cmp"
	"io/fs"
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
	var now, earlier []string
	var detected bool
	if p.enabled() {
		now = p.view.seenBy(p.name, p.intent.entry, p.settings)
		_, detected = p.view.audience(p.intent.entry, p.settings)
		if p.intent.absorb != nil && slices.Contains(p.view.agentFolders, p.intent.absorb) && detected && !p.view.serves(p.intent.absorb, now) {
			now = append(now, p.intent.absorb.representative())
		}
		for _, id := range now {
			if p.view.folderOf[id] == nil {
				p.warn(id + " will not see it, having no skills folder in a " + string(p.ws.Scope()) + " workspace")
			} else {
				p.step.Change.Agents = append(p.step.Change.Agents, id)
			}
		}
	}
	if p.before.Entry != nil {
		earlier = p.view.seenBy(p.name, p.before.Entry, p.view.records.manifest.Settings)
	} else if p.intent.entry == nil && len(p.before.Written) == 0 {
		// With no record left, as after a rename, its copies are sought in the usual places.
		earlier, _ = p.view.audience(&manifest.Entry{}, p.view.records.manifest.Settings)
	}
	origin, serving := p.origin(), []*folder{p.view.active}
	for _, id := range now {
		serving = append(serving, p.view.folderOf[id])
	}
	for _, f := range p.view.placements() {
		how := asNothing
		if p.enabled() && slices.Contains(serving, f) {
			how = p.placementIn(f, now, detected)
		}
		if how == asNothing && !f.has(p.name) && !f.wasWritten || f.at(p.name) == origin {
			continue
		}
		if err := p.planPlacement(f, how, f == p.view.active || p.view.serves(f, earlier)); err != nil {
			return err
		}
	}
	return nil
}

// origin is the folder that a local skill is installed from. It may be an agent's, and is never touched.
func (p *planner) origin() string {
	var source string
	if entry := cmp.Or(p.intent.entry, p.before.Entry); entry != nil {
		source = entry.Source
	} else if p.before.Lock != nil {
		source = p.before.Lock.Source
	}
	path, _ := p.view.localSource(source) // a path that is refused is no folder of ours
	return path
}

func (p *planner) placementIn(f *folder, audience []string, detected bool) placement {
	switch {
	case p.ws.linkless, p.intent.entry.Copy, f == p.view.active && p.content.isBuiltin, f.copiesFor(audience):
		return asCopy
	case detected && f.copiesFor(nil) && f.entries[p.name].IsDir() && p.ws.paths.IsProject && p.before.Entry != nil && !p.before.Entry.Copy:
		return asCopy // a teammate's agent needs it
	}
	return asLink
}

// planPlacement plans one folder; expected says that the skill belonged there before.
func (p *planner) planPlacement(f *folder, how placement, expected bool) error {
	if f.err != nil && how != asNothing {
		return f.err
	}
	var settled bool
	var err error
	switch kind := f.entries[p.name]; {
	case !f.has(p.name):
		settled = how == asNothing
	case slices.Contains(p.intent.takes, f):
		settled, err = p.takeEntry(f, how)
	case kind.IsDir():
		settled, err = p.judgeCopy(f, how, expected)
	default:
		settled, err = p.judgeLink(f, how, expected)
	}
	if how == asNothing {
		p.remember(f, "")
	}
	switch {
	case err != nil || settled:
		return err
	case how == asLink:
		p.remember(f, wroteLink)
		return p.putLink(f, p.view.linkTarget(f, p.name))
	case how == asCopy:
		p.remember(f, p.content.digest)
		return p.putContent(f)
	}
	return p.put(f, "", nil)
}

// takeEntry reports whether an imported entry is already the copy that belongs there.
func (p *planner) takeEntry(f *folder, how placement) (settled bool, err error) {
	if how != asCopy || f.isLink(p.name) {
		return false, nil
	}
	tree, err := p.view.scan(f, p.name)
	if settled = err == nil && tree.Digest() == p.content.digest; settled {
		p.remember(f, p.content.digest)
	}
	return settled, err
}

// judgeLink reports whether a link or file can stay, and refuses one that is in the way.
func (p *planner) judgeLink(f *folder, how placement, expected bool) (settled bool, err error) {
	target := f.linkText(p.name)
	switch isLink := f.isLink(p.name); {
	case isLink && how == asLink && target == p.view.linkTarget(f, p.name):
		p.remember(f, wroteLink)
		return true, nil
	case p.view.isOurLink(f, p.name, target):
		return false, nil
	case isLink && (expected || p.wrote(f) != "") && p.before.Entry != nil && (f == p.view.active || dangles(f.at(p.name))):
		return false, nil
	case isLink && p.wrote(f) != "" && p.leadsToOwnPlace(f, target):
		return false, nil // the skills tool, run again, links its agents to the shared folder
	case how == asNothing:
		return true, nil
	case isLink && (dangles(f.at(p.name)) || p.intent.absorb != nil && disk.LinkPath(f.path, target) == p.intent.absorb.at(p.name)):
		return false, nil
	}
	return false, p.inTheWay(f)
}

// leadsToOwnPlace reports whether a link's target is where the skill was placed for another agent.
func (p *planner) leadsToOwnPlace(f *folder, target string) bool {
	path := disk.LinkPath(f.path, target)
	return slices.ContainsFunc(p.view.agentFolders, func(other *folder) bool { return other.at(p.name) == path && p.wrote(other) != "" })
}

// judgeCopy reports whether a real folder can stay, and refuses to displace edits.
func (p *planner) judgeCopy(f *folder, how placement, expected bool) (settled bool, err error) {
	wrote := p.wrote(f)
	if how == asNothing && wrote == "" && !expected {
		return true, nil
	}
	tree, err := p.view.scan(f, p.name)
	if err != nil {
		return false, err
	}
	digest := tree.Digest()
	switch {
	case how == asCopy && digest == p.content.digest:
		p.remember(f, digest)
		return !disk.HasModes || slices.Equal(tree.Executables(), p.content.tree.Executables()), nil
	case p.copyIsClean(digest, wrote):
		return false, nil
	case !p.ownsCopy(f, expected) && how == asNothing:
		return true, nil
	case !p.ownsCopy(f, expected):
		return false, p.inTheWay(f)
	case p.intent.force:
		return false, nil
	case how == asCopy && !p.intent.exact && wrote == p.content.digest:
		return true, nil
	}
	base := p.view.storedTree(wrote)
	if base == nil {
		base = p.content.tree
	}
	return false, fault.New(fault.Edited, "you edited %s in the copy %s", edits(tree, base), f.at(p.name)).
		WithHint("Keep the edits with `skillctl sync %s --from active`, or add --force to move them to the history.", p.name)
}

// copyIsClean reports whether a copy's files also exist, or once existed, somewhere else.
func (p *planner) copyIsClean(digest, wrote string) bool {
	if lock := p.before.Lock; lock != nil && (lock.Is(digest) || digest == lock.Patched) {
		return true
	}
	return digest == wrote || digest == p.tierDigest || digest == p.content.digest ||
		(p.before.Entry != nil || wrote != "") && p.ws.store.Has(digest)
}

// ownsCopy decides about a folder whose digest says nothing. With no record of this
// skill on this machine, as in a fresh clone, one in the expected place is ours.
func (p *planner) ownsCopy(f *folder, expected bool) bool {
	return p.wrote(f) != "" || expected && p.before.Entry != nil && len(p.before.Written) == 0
}

func (p *planner) inTheWay(f *folder) error {
	hint := "Move it away, then run the command again."
	if p.before.Entry == nil {
		hint = "Take it over with `skillctl import " + p.name + "`, move it away, or install under another name with --as."
	}
	return fault.New(fault.NameTaken, "%s is in the way, and skillctl did not put it there", f.at(p.name)).WithHint("%s", hint)
}

// linkTarget is the relative link from a folder to the tier before it.
func (v *view) linkTarget(f *folder, name string) string {
	to := v.active
	if f == v.active {
		to = v.customized
	}
	if rel, err := filepath.Rel(f.path, to.at(name)); err == nil {
		return rel
	}
	return to.at(name)
}

// linkText is a link's target. Where git cannot make links it writes that text to a file.
func (f *folder) linkText(name string) string {
	if f.isLink(name) {
		target, _ := f.root.Readlink(name) // "" matches no link of ours
		return target
	}
	if info, err := f.root.Lstat(name); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	text, _ := fs.ReadFile(f.root.FS(), name)
	return filepath.FromSlash(string(text))
}

func (v *view) isOurLink(f *folder, name, target string) bool {
	path := disk.LinkPath(f.path, target)
	return target != "" && (path == v.active.at(name) || path == v.customized.at(name))
}

// placedByUs knows our links by their target, and our copies by the record of them.
// A project's shared folder may also hold a copy that a teammate committed.
func (v *view) placedByUs(f *folder, name string) bool {
	r := v.records.of(name)
	if !f.entries[name].IsDir() {
		return v.isOurLink(f, name, f.linkText(name))
	}
	if r.Written[v.ws.place(f.at(name))] != "" {
		return true
	}
	if r.Entry == nil || f != v.active && (!v.ws.paths.IsProject || f != v.folderOf[agents.Universal]) {
		return false
	}
	tree, err := v.scan(f, name)
	if err == nil && r.Lock != nil {
		return tree.Digest() == r.Lock.Digest || tree.Digest() == r.Lock.Patched
	}
	if err != nil || !v.isCustomized(name) {
		return false
	}
	original, err := v.scan(v.customized, name)
	return err == nil && original.Digest() == tree.Digest()
}
