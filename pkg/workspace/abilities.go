package workspace

import (
	"github.com/skillctl/skillctl/internal/check/abilities"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Abilities are what a skill can do: its hooks, commands, allowed tools, scripts, hosts and variables.
type Abilities = abilities.Set

// newAbilities is what a source's files add to those that they replace. For a
// skill that a followed collection has gained, which nobody asked for by name, that is all.
func (p *planner) newAbilities() *Abilities {
	if p.incoming == nil || p.content.digest == p.found.tier.digest {
		return nil
	}
	var before skill.Files
	switch {
	case p.found.inTier():
		before, _ = p.found.tier.load() // with none, all counts as new
	case p.found.record.Lock != nil, p.view.records.lockfile.Collections[p.intent.entry.From] == nil:
		return nil
	}
	return abilities.Added(before, p.incoming)
}
