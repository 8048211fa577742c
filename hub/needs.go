package hub

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/format/address"
)

// loadWithNeeds is load and, if the request asks for that, adds the siblings that the picks need, after them.
func (c *Client) loadWithNeeds(ctx context.Context, tree *source.Tree, picks []pick, request Request) ([]Bundle, error) {
	bundles, tied, err := c.loadWithTies(ctx, tree, picks)
	if err != nil || !request.Needs {
		return bundles, err
	}
	g := &gathering{client: c, request: request, positions: map[string]int{}, asked: len(picks)}
	for i, b := range bundles {
		g.add(gathered{Bundle: b, pick: picks[i], tree: tree, ties: tied[i]})
	}
	for next := 0; next < len(g.skills); {
		level := len(g.skills)
		if err := g.bring(ctx, g.needsOf(ctx, next, level)); err != nil {
			return nil, err
		}
		next = level
	}
	return g.finish(ctx)
}

// gathering grows the skills that were asked for into all that they need, with one download for each level.
type gathering struct {
	client  *Client
	request Request

	// skills start with the asked ones. positions finds each by its name and by its folder's.
	skills    []gathered
	asked     int
	positions map[string]int
	// mentions are what the asked skills only mention.
	mentions []sibling
	// installed is made when it is first needed.
	installed address.NameSet
}

type gathered struct {
	Bundle
	pick pick
	tree *source.Tree
	ties ties
	// needs are the names that it uses for the siblings that it needs.
	needs []string
	// unmet says why a need cannot be had.
	unmet []string
}

func (g *gathering) add(s gathered, otherNames ...string) {
	for _, name := range append(otherNames, s.Name) {
		if _, taken := g.positions[name]; !taken {
			g.positions[name] = len(g.skills)
		}
	}
	g.skills = append(g.skills, s)
}

// needsOf goes through the skills from one position up to another, and gives their needs that are not gathered yet.
func (g *gathering) needsOf(ctx context.Context, from, to int) (wanted []sibling) {
	isWanted := map[string]bool{}
	byOwnName := lookUpMissing(ctx, g.skills[from:to])
	for i := from; i < to; i++ {
		s := &g.skills[i]
		if s.Err != nil {
			continue
		}
		found := s.ties
		s.needs = slices.Concat(found.Needs, g.findMissing(s, byOwnName))
		for _, name := range s.needs {
			if _, isGathered := g.positions[name]; !isGathered && !isWanted[name] {
				isWanted[name] = true
				wanted = append(wanted, found.places[name])
			}
		}
		for _, name := range found.Mentions {
			if i < g.asked {
				g.mentions = append(g.mentions, found.places[name])
			}
		}
	}
	return wanted
}

// nameInTree is a skill's name, and where it is looked for.
type nameInTree struct {
	tree *source.Tree
	name string
}

// lookUpMissing looks for needs that no folder is named after, by the names in the front matter.
// That reads every SKILL.md, so each tree is asked once for all of them.
func lookUpMissing(ctx context.Context, skills []gathered) map[nameInTree]source.Entry {
	missing := map[*source.Tree][]string{}
	for _, s := range skills {
		if s.Err == nil && len(s.ties.Missing) > 0 {
			missing[s.tree] = append(missing[s.tree], s.ties.Missing...)
		}
	}
	dirs := map[nameInTree]source.Entry{}
	for tree, names := range missing {
		names = slices.Compact(slices.Sorted(slices.Values(names)))
		matches, _ := tree.Named(ctx, tree.Root(), names) // what cannot be looked up stays missing
		for i, found := range matches {
			if len(found) > 0 {
				dirs[nameInTree{tree, names[i]}] = found[0].Dir
			}
		}
	}
	return dirs
}

// findMissing gives those of a skill's missing needs that were looked up, and adds them to its places.
func (g *gathering) findMissing(s *gathered, byOwnName map[nameInTree]source.Entry) (names []string) {
	for _, name := range s.ties.Missing {
		if dir, found := byOwnName[nameInTree{s.tree, name}]; found {
			s.ties.places[name] = sibling{name: name, tree: s.tree, from: s.pick.from, dir: dir}
			names = append(names, name)
		} else if !g.isInstalled(name) {
			s.unmet = append(s.unmet, fmt.Sprintf("it needs the skill %s, which %s does not have", name, s.tree.Label))
		}
	}
	return names
}

// isInstalled guesses from the ends of the installed skills' sources.
func (g *gathering) isInstalled(name string) bool {
	if g.installed == nil {
		g.installed = address.NameSet{}
		for _, installed := range g.request.Installed {
			place, _, _ := strings.Cut(installed, "#")
			g.installed.Add(place[strings.LastIndexAny(place, `/\`)+1:])
		}
	}
	return g.installed.Has(name)
}

// bring downloads siblings. One that cannot be had is gathered with its Err.
func (g *gathering) bring(ctx context.Context, wanted []sibling) error {
	for len(wanted) > 0 {
		tree := wanted[0].tree
		var picks []pick
		for _, need := range wanted {
			if need.tree == tree {
				picks = append(picks, pick{from: need.from, dir: need.dir, name: need.name, contested: true})
			}
		}
		bundles, tied, err := g.client.loadWithTies(ctx, tree, picks)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for i, p := range picks {
			s := gathered{Bundle: Bundle{Name: p.name, Err: err}, pick: p, tree: tree}
			if err == nil {
				s.Bundle, s.ties = bundles[i], tied[i]
			}
			if position, isGathered := g.positions[s.Name]; isGathered {
				g.positions[p.name] = position
			} else {
				g.add(s, p.name)
			}
		}
		wanted = slices.DeleteFunc(wanted, func(need sibling) bool { return need.tree == tree })
	}
	return nil
}

// finish ties the skills to each other, and leaves out the needs that failed.
func (g *gathering) finish(ctx context.Context) (bundles []Bundle, err error) {
	if err := g.rewordLeftBehind(ctx); err != nil {
		return nil, err
	}
	for i := range g.skills {
		s := &g.skills[i]
		s.Needs = nil
		for _, name := range s.needs {
			position := g.positions[name]
			need := &g.skills[position]
			s.Needs = append(s.Needs, need.Name)
			switch {
			case position < g.asked:
			case need.Err != nil:
				s.unmet = append(s.unmet, fmt.Sprintf("it needs %s, which cannot be installed: %s", need.Name, need.Err))
			default:
				need.NeededBy = append(need.NeededBy, s.Name)
			}
		}
	}
	for i, s := range g.skills {
		if i < g.asked || s.Err == nil {
			s.Warnings = append(s.Warnings, s.unmet...)
			bundles = append(bundles, s.Bundle)
		}
	}
	g.suggest(bundles)
	return bundles, nil
}

// rewordLeftBehind sees that no skill is said to lack the files of a sibling that has come since.
func (g *gathering) rewordLeftBehind(ctx context.Context) error {
	if len(g.skills) == g.asked {
		return nil
	}
	beside := map[string]bool{}
	for name, position := range g.positions {
		beside[name] = g.skills[position].Err == nil
	}
	for i := range g.skills {
		s := &g.skills[i]
		stale := slices.IndexFunc(s.Warnings, func(warning string) bool { return strings.HasSuffix(warning, leftBehindWarning) })
		if stale < 0 {
			continue
		}
		headers, err := s.tree.Headers(ctx, []source.Entry{s.pick.dir})
		if err != nil {
			return err
		}
		s.Warnings = slices.Replace(s.Warnings, stale, stale+1, leftBehind(s.tree, headers[0], beside, s.pick.from)...)
	}
	return nil
}

// suggest names, in one line, the siblings that were mentioned and are neither gathered nor installed.
func (g *gathering) suggest(bundles []Bundle) {
	var names []string
	for _, mention := range g.mentions {
		if _, isGathered := g.positions[mention.name]; !isGathered && !g.isInstalled(mention.dir.Name) {
			names = append(names, mention.name)
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) == 0 {
		return
	}
	line := fmt.Sprintf("The text also mentions %s from the same source, which you may want to install: %s",
		english.Plural(len(names), "skill", ""), someOf(names))
	if g.request.PassedOver != nil {
		g.request.PassedOver(line)
	} else if i := slices.IndexFunc(bundles, func(b Bundle) bool { return b.Err == nil }); i >= 0 {
		bundles[i].Warnings = append(bundles[i].Warnings, line)
	}
}
