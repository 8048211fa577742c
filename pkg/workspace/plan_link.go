package workspace

import (
	"os"
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/shell"
)

// planLink uses a folder under development in place, through a link in the customized tier.
func (p *planner) planLink(path string) error {
	tier := p.view.customized
	dir, err := p.view.linkTo(path, p.name)
	if err != nil {
		return err
	}
	if p.intent.entry.Source == "" {
		p.intent.lock = nil
	}
	if disk.MainFile(os.DirFS(dir)) == "" {
		return p.lostLinkError(dir)
	}
	if now, _ := p.ws.tree.Resolve(tier.wayTo(p.name)); now == dir { // a link that is refused leads elsewhere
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
	target := dir
	if p.ws.paths.IsProject || tier.isMirroredBy(p.name, dir) { // stow knows only a relative link as its own
		target = relativeLink(tier.path, dir)
	}
	base := ""
	if p.intent.restore != nil {
		base = p.intent.restore.base
	}
	p.remember(tier, base)
	return p.putLink(tier, target)
}

// isUsedInPlace is true for a skill that `install --link` has linked to its author's folder.
func (p *planner) isUsedInPlace() bool {
	tier, entry := p.view.customized, p.found.record.Entry
	return tier.isLink(p.name) && entry != nil && entry.Source == "" && p.found.wrote(tier) == "" && !p.view.isStowed(p.name)
}

func (p *planner) lostLinkError(dir string) error {
	why := "which is not on this machine"
	if exists(dir) {
		why = "which has no SKILL.md"
	}
	return fault.New(fault.NotFound, "%s is linked to %s, %s", p.name, dir, why).
		WithHint("Put the skill there, or run `skillctl install --link` on the folder that has it now. To forget it, run `skillctl remove %s`.", shell.Command(p.name))
}

// linkTo is the real path of a folder that a skill is to be used from. One that skillctl itself fills would make a loop.
func (v *view) linkTo(path, name string) (string, error) {
	dir, err := v.ws.tree.Resolve(path)
	if err != nil {
		return "", err
	}
	if within(v.customized.path, dir) || slices.ContainsFunc(v.placements(), func(f *folder) bool { return f.at(name) == dir }) {
		return "", fault.New(fault.Usage, "%s is in a folder that skillctl places skills in", dir).WithHint("Adopt it with `skillctl enable %s`.", name)
	}
	return dir, nil
}
