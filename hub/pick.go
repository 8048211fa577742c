package hub

import (
	"cmp"
	"context"
	"fmt"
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
	// contested is set where other skills of the source have the same name.
	contested bool
	skipNeeds bool
}

// folderToRecord is the skill's folder, if its address alone would not find it again.
func (p pick) folderToRecord(s *source.Skill) string {
	if p.contested && !sourceSaysFolder(p.from, *s) {
		return cmp.Or(s.Dir.Path, ".")
	}
	return ""
}

// sourceSaysFolder reports whether a skill would have another address if it lay in another folder.
func sourceSaysFolder(release *source.Release, s source.Skill) bool {
	moved := s
	moved.Dir.Path += "/elsewhere"
	return release.Source(&s) != release.Source(&moved)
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
		return s.pickNamed(ctx, wanted, request)
	}
	if all && whole {
		if err := s.tree.PrefetchOffered(ctx, s.top); err != nil {
			return nil, err
		}
	}
	dirs, err := s.tree.Discover(ctx, s.top, request.FullDepth)
	if err != nil {
		return nil, err
	}
	if len(dirs) == 0 {
		if _, unreadable := s.tree.ClosedSubmodules(ctx, s.top); unreadable != nil {
			return nil, unreadable[0]
		}
		return nil, s.pointToBaseline(fault.New(fault.NotFound, "%s holds no skill: no SKILL.md is there", s.Address).
			WithHint("Name the skill's folder, or add --full-depth to look at every level."))
	}
	var passed passedOver
	if request.PassedOver != nil {
		passed.noteElsewhere(ctx, s, dirs)
	}
	if len(dirs) == 1 {
		passed.tell(request)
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
	skills, picks, err := s.offered(ctx, withoutInternal(skills, &passed), request, all && whole, &passed)
	if err != nil {
		return nil, err
	}
	passed.tell(request)
	if all || len(picks) == 1 {
		return picks, nil
	}
	chosen, err := choose(s.Address.String(), s.candidates(skills), request.Choose)
	return at(picks, chosen), err
}

// withoutInternal leaves out the skills that their author hides, unless there are no others.
func withoutInternal(skills []*source.Skill, passed *passedOver) (shown []*source.Skill) {
	var hidden []*source.Skill
	for _, found := range skills {
		if found.Parsed != nil && found.Parsed.Internal {
			hidden = append(hidden, found)
		} else {
			shown = append(shown, found)
		}
	}
	if len(shown) == 0 {
		return hidden
	}
	passed.internal = pathsOf(hidden)
	return shown
}

// offered settles the skills of each name. Those that the rule cannot tell apart all
// stay on offer, unless only one of each name can be taken: that is then the first.
func (s *shelf) offered(ctx context.Context, skills []*source.Skill, request Request, oneOfEachName bool, passed *passedOver) (kept []*source.Skill, picks []pick, err error) {
	byName := map[string][]*source.Skill{}
	for _, found := range skills {
		byName[found.Name] = append(byName[found.Name], found)
	}
	for _, found := range skills {
		namesakes := byName[found.Name]
		if found != namesakes[0] {
			continue
		}
		settled, err := s.settle(ctx, namesakes, request)
		if err != nil {
			return nil, nil, err
		}
		taken := settled.best
		if oneOfEachName {
			taken = taken[:1]
		}
		for _, n := range taken {
			kept = append(kept, n.Skill)
		}
		picks = append(picks, s.take(taken, settled, request, passed)...)
	}
	return kept, picks, nil
}

// take picks some of the best skills of one name, and records the others as passed over.
func (s *shelf) take(taken []namesake, settled settlement, request Request, passed *passedOver) []pick {
	others := slices.DeleteFunc(slices.Concat(settled.best, settled.rest), func(other namesake) bool {
		return slices.ContainsFunc(taken, func(n namesake) bool { return n.Skill == other.Skill })
	})
	contested := len(settled.best)+len(settled.rest) > 1
	picks := make([]pick, len(taken))
	for i, n := range taken {
		picks[i] = pick{from: s.Release, dir: n.Dir, contested: contested}
		switch {
		case i > 0 || len(others) == 0:
			passed.copies = append(passed.copies, pathsOf(n.copies)...)
		case request.PassedOver == nil:
			picks[i].warnings = []string{explain(n, others, request)}
		default:
			passed.namesakes = append(passed.namesakes, explain(n, others, request))
		}
	}
	return picks
}

func (s *shelf) pickNamed(ctx context.Context, wanted []string, request Request) ([]pick, error) {
	if len(wanted) == 1 && address.SameName(wanted[0], s.DefaultName) && s.DefaultName != "" && s.tree.IsSkill(s.top) {
		return []pick{{from: s.Release, dir: s.top}}, nil
	}
	matches, err := s.tree.Named(ctx, s.top, wanted)
	if err != nil {
		return nil, err
	}
	var picks []pick
	var passed passedOver
	seen := map[string]bool{}
	for i, skills := range matches {
		named, err := s.pickAmong(ctx, wanted[i], skills, request, &passed)
		if err != nil {
			return nil, err
		}
		for _, p := range named {
			if p.err != nil {
				p.err = s.pointToPlugin(ctx, p.name, p.err)
				picks = append(picks, p)
			} else if !seen[p.dir.Path] {
				seen[p.dir.Path] = true
				picks = append(picks, p)
			}
		}
	}
	passed.tell(request)
	return picks, nil
}

// pickAmong picks from the skills that matched a name. With no Choose it gives exactly one pick, which may have failed.
func (s *shelf) pickAmong(ctx context.Context, name string, matches []*source.Skill, request Request, passed *passedOver) ([]pick, error) {
	if len(matches) == 0 {
		return []pick{{from: s.Release, name: name, err: s.notThere(ctx, name)}}, nil
	}
	settled, err := s.settle(ctx, matches, request)
	if err != nil {
		return nil, err
	}
	if len(settled.best) == 1 {
		return s.take(settled.best, settled, request, passed), nil
	}
	var tied []*source.Skill
	var dirs []source.Entry
	for _, n := range settled.best {
		tied = append(tied, n.Skill)
		dirs = append(dirs, n.Dir)
	}
	if request.Choose == nil {
		return []pick{{from: s.Release, name: name, err: s.ambiguous(name, dirs)}}, nil
	}
	chosen, err := request.Choose(s.candidates(tied))
	if err != nil {
		return nil, err
	}
	return s.take(at(settled.best, chosen), settled, request, passed), nil
}

func (s *shelf) ambiguous(name string, dirs []source.Entry) error {
	sources := make([]string, len(dirs))
	for i, dir := range dirs {
		sources[i] = s.Source(&source.Skill{Dir: dir})
		if !strings.Contains(sources[i], dir.Name) {
			sources[i] += " (" + dir.Path + ")"
		}
	}
	return fault.New(fault.ChoiceNeeded, "%d skills in %s match %s:%s", len(dirs), s.tree.Label, name, listed(sources)).
		WithHint("Install one of them by its address.")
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
		WithHint("Choose with --skill NAME, take them all with --all, follow them as one collection with --follow, or read about them with --list.")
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
