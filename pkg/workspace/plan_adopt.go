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
	arrived := contentOf(p.intent.pristine)
	if arrived.digest == p.tierDigest {
		return nil
	}
	if p.inTier() && !p.tierIsClean() && !p.intent.reset {
		return p.editedError()
	}
	if _, err := p.admit(p.intent.pristine, nil); err != nil {
		return err
	}
	p.remember(p.view.customized, arrived.digest)
	return p.replaceTier(arrived)
}

// planAbsorption makes a copy the customized skill, with even the files that digests ignore.
func (p *planner) planAbsorption() error {
	tree, err := p.view.scan(p.intent.absorb, p.name)
	if err != nil {
		return err
	}
	p.step.Change.Files, p.step.Adopts = len(tree.Since(p.tier)), p.before.Entry == nil
	p.content = content{tree: tree, digest: tree.Digest(), load: sync.OnceValues(func() (skill.Files, error) { return p.view.read(p.intent.absorb, p.name) })}
	if p.intent.entry.Source == "" {
		p.intent.lock = nil
	}
	if p.intent.action == ActionInstall {
		if err := p.planImport(); err != nil || p.intent.absorb == p.view.customized {
			return err
		}
	}
	return p.put(p.view.customized, p.content.digest, func(root *os.Root, staged string) error {
		return p.ws.tree.Copy(p.intent.absorb.root, p.name, root, staged)
	})
}

// planImport keeps what later merges and audits need of a skill that another tool installed.
func (p *planner) planImport() (err error) {
	lock := p.intent.lock
	if lock == nil {
		return nil
	}
	if p.intent.pristine != nil {
		p.step.base = p.intent.pristine
		lock.Accepted, err = p.admit(p.intent.pristine, nil)
	}
	if lock.Imported != "" {
		p.step.imported = p.intent.imported
	}
	if !lock.Unpinned || lock.Imported != "" {
		p.remember(p.view.customized, cmp.Or(lock.Imported, lock.Digest))
	}
	return err
}

// planLink uses a folder under development in place.
func (p *planner) planLink() error {
	target, err := filepath.Rel(p.view.customized.path, p.intent.link)
	if err != nil || !p.ws.paths.IsProject {
		target = p.intent.link
	}
	if p.intent.lock = nil; p.view.customized.isLink(p.name) && p.view.customized.linkText(p.name) == target {
		return nil
	}
	files, err := disk.Read(p.ws.tree.FS(p.intent.link), p.intent.link, p.ws.options.Limits)
	if err != nil {
		return err
	}
	if p.content = contentOf(files); p.inTier() && !p.view.customized.isLink(p.name) && !p.tierIsClean() && !p.intent.reset && p.tierDigest != p.content.digest {
		return p.editedError()
	}
	if _, err := p.admit(files, nil); err != nil {
		return err
	}
	p.remember(p.view.customized, "")
	return p.putLink(p.view.customized, target)
}
