package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
)

// planHandWritten copies in files that have no source to come back from.
func (p *planner) planHandWritten() error {
	arrived := contentOf(p.pristine)
	if arrived.digest == p.tierDigest {
		return nil
	}
	if p.inTier() && !p.tierIsClean() && !p.reset {
		return p.editedError()
	}
	if _, err := p.admit(p.pristine, nil); err != nil {
		return err
	}
	p.remember(p.customized, arrived.digest)
	return p.replaceTier(arrived)
}

// planAbsorption makes a copy the customized skill, with even the files that digests ignore.
func (p *planner) planAbsorption() error {
	tree, err := p.scan(p.absorb, p.name)
	if err != nil {
		return err
	}
	p.step.Change.Files, p.step.Adopts = len(tree.Since(p.tier)), p.before.Entry == nil
	p.content = content{tree: tree, digest: tree.Digest(), load: sync.OnceValues(func() (skill.Files, error) { return p.read(p.absorb, p.name) })}
	if p.entry.Source == "" {
		p.lock = nil
	}
	if p.action == ActionInstall {
		if err := p.planImport(); err != nil || p.absorb == p.customized {
			return err
		}
	}
	return p.put(p.customized, p.content.digest, func(root *os.Root, staged string) error { return p.tree.Copy(p.absorb.root, p.name, root, staged) })
}

// planImport keeps what later merges and audits need of a skill that another tool installed.
func (p *planner) planImport() (err error) {
	lock := p.lock
	if lock == nil {
		return nil
	}
	if p.pristine != nil {
		p.step.base = p.pristine
		lock.Accepted, err = p.admit(p.pristine, nil)
	}
	if lock.Imported != "" {
		p.step.imported = p.imported
	}
	if !lock.Unpinned || lock.Imported != "" {
		p.remember(p.customized, cmp.Or(lock.Imported, lock.Digest))
	}
	return err
}

// planLink uses a folder under development in place.
func (p *planner) planLink() error {
	target, err := filepath.Rel(p.customized.path, p.link)
	if err != nil || !p.paths.IsProject {
		target = p.link
	}
	if p.lock = nil; p.customized.isLink(p.name) && p.customized.linkText(p.name) == target {
		return nil
	}
	files, err := disk.Read(p.tree.FS(p.link), p.link, p.options.Limits)
	if err != nil {
		return err
	}
	if p.content = contentOf(files); p.inTier() && !p.customized.isLink(p.name) && !p.tierIsClean() && !p.reset && p.tierDigest != p.content.digest {
		return p.editedError()
	}
	if _, err := p.admit(files, nil); err != nil {
		return err
	}
	p.remember(p.customized, "")
	return p.putLink(p.customized, target)
}
