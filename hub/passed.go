package hub

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/hub/internal/source"
)

// passedOver collects the folders of the skills that discovery leaves out, by the reason.
type passedOver struct {
	copies, internal, elsewhere, submodules []string
	// unreadable are the submodules that could not be looked into.
	unreadable []error
	// namesakes has a whole line for each name that different skills have.
	namesakes []string
}

// noteElsewhere records the skills below the shelf's folder that are not among those offered.
func (p *passedOver) noteElsewhere(ctx context.Context, s *shelf, offered []source.Entry) {
	isOffered := map[string]bool{}
	for _, dir := range offered {
		isOffered[dir.Path] = true
	}
	p.submodules, p.unreadable = s.tree.ClosedSubmodules(ctx, s.top)
	all, _ := s.tree.Everywhere(ctx, s.top) // a folder that nobody asked for fails nothing
	for _, dir := range all {
		if !isOffered[dir.Path] {
			p.elsewhere = append(p.elsewhere, dir.Path)
		}
	}
}

// tell gives the request one line for each reason.
func (p *passedOver) tell(request Request) {
	if request.PassedOver == nil {
		return
	}
	for _, line := range p.namesakes {
		request.PassedOver(line)
	}
	for _, err := range p.unreadable {
		request.PassedOver(err.Error())
	}
	for _, reason := range []struct {
		folders           []string
		one, many, advice string
	}{
		{p.copies, "identical copy was left out", "identical copies were left out", ""},
		{p.internal, "skill that its author marks internal was left out", "skills that their author marks internal were left out", "; ask by name with --skill"},
		{p.elsewhere, "more skill is outside the usual places", "more skills are outside the usual places", "; add --full-depth, or ask by name with --skill"},
		{p.submodules, "submodule was not looked into", "submodules were not looked into", "; add --full-depth, or ask by name with --skill"},
	} {
		if len(reason.folders) > 0 {
			request.PassedOver(english.Plural(len(reason.folders), reason.one, reason.many) + ": " + someOf(reason.folders) + reason.advice)
		}
	}
}

// someOf names the first few items, so that a line stays short.
func someOf(items []string) string {
	const shown = 4
	if len(items) > shown+1 {
		items = append(slices.Clone(items[:shown]), fmt.Sprint(len(items)-shown, " more"))
	}
	return english.WordSeries(items, "and")
}
