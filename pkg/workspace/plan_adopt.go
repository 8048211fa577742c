package workspace

import (
	"cmp"
	"os"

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
	if repository := p.view.repositoryLeftBy(from, p.name); repository != "" && p.step.Adopts {
		p.warn("its files leave the git repository " + repository + " for " + p.view.customized.at(p.name) + "; `skillctl undo` puts them back")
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
