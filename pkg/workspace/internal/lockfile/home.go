package lockfile

import (
	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/format/address"
)

// UseHome makes the file a user's own. Its sources then have whole paths, and Edit writes them from ~.
func (l *Lockfile) UseHome(home address.Home) {
	if home == "" {
		return
	}
	l.home = home
	l.Skills = respellSkills(l.Skills, home.Expand)
	l.Collections = respellCollections(l.Collections, home.Expand)
}

// respellSkills is a copy of the entries in which every source has been through spell.
func respellSkills(entries map[string]*Entry, spell func(string) string) map[string]*Entry {
	respelled := make(map[string]*Entry, len(entries))
	for name, entry := range entries {
		if source := spell(entry.Source); source != entry.Source {
			entry = entry.Clone()
			entry.Source = source
		}
		respelled[name] = entry
	}
	return respelled
}

func respellCollections(collections map[string]*Collection, spell func(string) string) map[string]*Collection {
	respelled := make(map[string]*Collection, len(collections))
	for name, c := range collections {
		copied := *c
		copied.Source = spell(c.Source)
		copied.LeftOut = respellSkills(c.LeftOut, spell)
		copied.Policy = respellPolicy(c.Policy, spell)
		respelled[name] = &copied
	}
	return respelled
}

func respellPolicy(p *policy.Policy, spell func(string) string) *policy.Policy {
	if p == nil {
		return nil
	}
	copied := *p
	copied.File = spell(p.File)
	copied.Inner = nil
	for _, inner := range p.Inner {
		copied.Inner = append(copied.Inner, respellPolicy(inner, spell))
	}
	return &copied
}

// UseHome is the same for every side of a conflict.
func (c *Conflict) UseHome(home address.Home) {
	for _, side := range []*Lockfile{c.Ours, c.Theirs, c.Base} {
		if side != nil {
			side.UseHome(home)
		}
	}
}
