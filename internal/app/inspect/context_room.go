package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/tokens"
)

// entry is the size of one skill in one agent's list.
type entry struct{ tokens, characters int }

func (v *sight) entryFor(agent string, s seen) entry {
	habits := agents.HabitsOf(agent)
	description := []rune(s.parsed.Description)
	var when string
	if habits.Listing.AddsWhenToUse && json.Unmarshal(s.parsed.Extra["when_to_use"], &when) == nil {
		description = append(description, []rune(" - "+when)...)
	}
	if habits.Listing.Longest > 0 {
		description = description[:min(len(description), habits.Listing.Longest)]
	}
	if !v.settings[agent].Describes(s.Name) {
		description = nil
	}
	size := entry{tokens: tokens.Estimate(s.parsed.Name + ": " + string(description)), characters: len(s.Name) + habits.Listing.Markup}
	if !v.settings[agent].OmitsDescriptions {
		size.characters += len(description)
	}
	return size
}

// fit sets an agent's list against its budget.
func (v *sight) fit(sum *AgentCost) []finding.Finding {
	listing := agents.HabitsOf(sum.Agent).Listing
	chosen := v.settings[sum.Agent].Budget
	sum.Room = cmp.Or(chosen, listing.Budget)
	if sum.Room == 0 {
		sum.Characters = 0
		return nil
	}
	sum.Characters += listing.Bundled
	sum.Dropping = sum.Characters > sum.Room
	number := func(n int) string { return humanize.Comma(int64(n)) }
	f := finding.Finding{Rule: "descriptions-dropped", Fix: "Put some skills on demand, with `skillctl enable --on-demand NAME`."}
	switch {
	case sum.Dropping:
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("%s has room for %s characters of skills and needs %s, so it %s", sum.Agent, number(sum.Room), number(sum.Characters), listing.Overflow)
	case chosen == 0 && listing.SmallBudget > 0 && sum.Characters > listing.SmallBudget:
		f.Severity = finding.Note
		f.Message = fmt.Sprintf("the list fits the budget above, but not that of a smaller model: with a window of 200,000 tokens, %s has room for %s characters of the %s, and %s",
			sum.Agent, number(listing.SmallBudget), number(sum.Characters), listing.Overflow)
	default:
		return nil
	}
	return []finding.Finding{f}
}
