package workspace

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// planHandWritten copies in files that have no source to come back from.
func (p *planner) planHandWritten() error {
	arrived := contentOf(p.intent.arrived)
	if arrived.digest == p.found.tier.digest {
		return nil
	}
	if p.found.condition.holdsWork() && !p.intent.reset {
		return p.editedError()
	}
	p.nameDisplacedWork()
	p.incoming = p.intent.arrived
	p.remember(p.view.customized, arrived.digest)
	return p.replaceKeepingModes(p.intent.arrived)
}

// planAbsorption makes a copy the customized skill, with even the files that digests ignore.
func (p *planner) planAbsorption() error {
	from := p.intent.absorb
	absorbed, err := p.copyIn(from)
	if err != nil {
		return err
	}
	p.content = absorbed
	p.step.Change.Files = len(absorbed.tree.Since(p.found.tier.tree))
	p.step.Adopts = p.found.record.Entry == nil
	if p.intent.entry.Source == "" {
		p.intent.lock = nil
	}
	if p.intent.action == ActionInstall {
		p.planImport()
	}
	if from == p.view.customized {
		return nil
	}
	if tier := p.found.tier.digest; tier != p.found.wrote(from) && tier != absorbed.digest {
		p.nameDisplacedWork()
	}
	return p.put(p.view.customized, swap.Folder(absorbed.tree), func(root *os.Root, staged string) error {
		return p.ws.tree.Copy(from.root, p.name, root, staged)
	})
}

// planImport keeps what later merges need of a skill that another tool installed.
func (p *planner) planImport() {
	lock := p.intent.lock
	if lock == nil {
		return
	}
	if p.intent.arrived != nil {
		p.receive(p.intent.arrived, true)
	}
	if lock.Imported != "" {
		p.step.imported = p.intent.imported
	}
	if lock.IsProven() {
		p.remember(p.view.customized, cmp.Or(lock.Imported, lock.Digest))
	}
}

// planLink uses a folder under development in place.
func (p *planner) planLink() error {
	tier, dir := p.view.customized, p.intent.link
	target, err := filepath.Rel(tier.path, dir)
	if err != nil || !p.ws.paths.IsProject {
		target = dir
	}
	p.intent.lock = nil
	if tier.isLink(p.name) && tier.linkText(p.name) == target {
		return nil
	}
	files, err := disk.Read(p.ws.tree.FS(dir), dir, p.ws.options.Limits)
	if err != nil {
		return err
	}
	p.content = contentOf(files)
	p.incoming = files
	if !tier.isLink(p.name) && p.found.tier.digest != p.content.digest {
		if p.found.condition.holdsWork() && !p.intent.reset {
			return p.editedError()
		}
		p.nameDisplacedWork()
	}
	p.remember(tier, "")
	return p.putLink(tier, target)
}
