package hub

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
)

// A message lists this many skills at most.
const maxListed = 40

// pick is a folder to load, or why a name led to none.
type pick struct {
	from     *source.Release
	dir      source.Entry
	name     string
	warnings []string
	err      error
}

// pick settles which skills are meant. whole says that their files will be wanted too.
func (s *shelf) pick(ctx context.Context, request Request, whole bool) ([]pick, error) {
	all := request.All || slices.Contains(request.Skills, "*")
	wanted := request.Skills
	if slices.Contains(wanted, "*") {
		wanted = nil
	}
	if s.name != "" && !slices.ContainsFunc(wanted, func(name string) bool { return address.SameName(name, s.name) }) {
		wanted = append([]string{s.name}, wanted...)
	}
	if len(wanted) > 0 {
		return s.pickNamed(ctx, wanted, request.Choose)
	}
	dirs, err := s.tree.Discover(ctx, s.top, request.FullDepth)
	if err != nil {
		return nil, err
	}
	if len(dirs) == 0 {
		return nil, fault.New(fault.NotFound, "%s holds no skill: no SKILL.md is there", s.Address).
			WithHint("Name the skill's folder, or add --full-depth to look at every level.")
	}
	if len(dirs) == 1 {
		return []pick{{from: s.Release, dir: dirs[0]}}, nil
	}
	if all && whole {
		if err := s.tree.Prefetch(ctx, dirs); err != nil {
			return nil, err
		}
	}
	skills, err := s.tree.Headers(ctx, dirs)
	if err != nil {
		return nil, err
	}
	skills, picks := s.offered(skills, whole)
	if all || len(picks) == 1 {
		return picks, nil
	}
	chosen, err := choose(s.Address.String(), s.candidates(skills), request.Choose)
	return at(picks, chosen), err
}

// offered leaves out the skills that their author hides. If they are to be
// installed, the first of each name stands for the others, with a warning.
func (s *shelf) offered(skills []*source.Skill, oneOfEachName bool) (kept []*source.Skill, picks []pick) {
	hidden := func(found *source.Skill) bool { return found.Parsed != nil && found.Parsed.Internal }
	anyShown := slices.ContainsFunc(skills, func(found *source.Skill) bool { return !hidden(found) })
	first := map[string]int{}
	for _, found := range skills {
		if hidden(found) && anyShown {
			continue
		}
		if i, taken := first[found.Name]; taken && oneOfEachName && found.Err == nil {
			picks[i].warnings = append(picks[i].warnings, fmt.Sprintf("%s is also named %s, and was left out", found.Dir.Path, found.Name))
			continue
		}
		if found.Err == nil {
			first[found.Name] = len(picks)
		}
		kept, picks = append(kept, found), append(picks, pick{from: s.Release, dir: found.Dir})
	}
	return kept, picks
}

func (s *shelf) pickNamed(ctx context.Context, wanted []string, picker func([]Candidate) ([]int, error)) ([]pick, error) {
	if len(wanted) == 1 && address.SameName(wanted[0], s.DefaultName) && s.DefaultName != "" && s.tree.IsSkill(s.top) {
		return []pick{{from: s.Release, dir: s.top}}, nil
	}
	matches, err := s.tree.Named(ctx, s.top, wanted)
	if err != nil {
		return nil, err
	}
	var picks []pick
	seen := map[string]bool{}
	for i, skills := range matches {
		if len(skills) > 1 && picker != nil {
			chosen, err := picker(s.candidates(skills))
			if err != nil {
				return nil, err
			}
			skills = at(skills, chosen)
		} else if p := s.only(ctx, wanted[i], skills); p.err != nil {
			picks = append(picks, p)
			continue
		}
		for _, found := range skills {
			if !seen[found.Dir.Path] {
				picks, seen[found.Dir.Path] = append(picks, pick{from: s.Release, dir: found.Dir}), true
			}
		}
	}
	return picks, nil
}

// only picks the one skill that matched a name.
func (s *shelf) only(ctx context.Context, name string, matches []*source.Skill) pick {
	p := pick{from: s.Release, name: name}
	switch len(matches) {
	case 0:
		p.err = s.notThere(ctx, "skill named", name)
	case 1:
		p.dir = matches[0].Dir
	default:
		dirs := make([]source.Entry, len(matches))
		for i, found := range matches {
			dirs[i] = found.Dir
		}
		p.err = s.ambiguous(name, dirs)
	}
	return p
}

func (s *shelf) ambiguous(name string, dirs []source.Entry) error {
	sources := make([]string, len(dirs))
	for i, dir := range dirs {
		if sources[i] = s.Source(&source.Skill{Dir: dir}); !strings.Contains(sources[i], dir.Name) {
			sources[i] += " (" + dir.Path + ")"
		}
	}
	return fault.New(fault.ChoiceNeeded, "%d skills in %s match %s:%s", len(dirs), s.tree.Label, name, listed(sources)).
		WithHint("Install one of them by its address.")
}

// notThere lists what is there instead.
func (s *shelf) notThere(ctx context.Context, what, name string) error {
	dirs, err := s.tree.Everywhere(ctx, s.top)
	if err != nil {
		return err
	}
	return noSuch(s.tree.Label, what, name, s.tree.KnownNames(dirs))
}

func noSuch(where, what, name string, there []string) error {
	if len(there) == 0 {
		return fault.New(fault.NotFound, "%s has no %s %s, nor any other skill", where, what, name).WithHint("Check the address.")
	}
	there = slices.Compact(slices.Sorted(slices.Values(there)))
	return fault.New(fault.NotFound, "%s has no %s %s; it has %s", where, what, name, strings.Join(firstFew(there), ", ")).
		WithHint("%s", fault.DidYouMean(path.Base(name), there, "Add --list to see every skill at an address."))
}

func choose(where string, candidates []Candidate, picker func([]Candidate) ([]int, error)) ([]int, error) {
	if picker != nil {
		return picker(candidates)
	}
	names := make([]string, len(candidates))
	for i, candidate := range candidates {
		names[i] = candidate.Name
	}
	return nil, fault.New(fault.ChoiceNeeded, "%s has %d skills:%s", where, len(names), listed(firstFew(names))).
		WithHint("Choose with --skill NAME, take them all with --all, or read about them with --list.")
}

func firstFew(items []string) []string {
	if len(items) <= maxListed {
		return items
	}
	return append(items[:maxListed:maxListed], fmt.Sprintf("and %d more", len(items)-maxListed))
}

// at gives the items at the chosen positions, once each.
func at[T any](items []T, chosen []int) (picked []T) {
	for _, i := range slices.Compact(slices.Sorted(slices.Values(chosen))) {
		if 0 <= i && i < len(items) {
			picked = append(picked, items[i])
		}
	}
	return picked
}

// listed puts each item on a line of its own, for a message.
func listed(items []string) string { return "\n  " + strings.Join(items, "\n  ") }
