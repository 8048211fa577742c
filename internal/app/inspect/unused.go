package inspect

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// UnusedQuery asks for the enabled skills that no agent has used for Days.
type UnusedQuery struct {
	Days int
	// Agents, if set, are the only ones whose records must be readable. A use by any agent still counts.
	Agents []string
	// Among, if set, says which skills the caller would switch off. The others stay, and so does what they need.
	Among func(scope workspace.Scope, name string) bool
}

// Verdict is the unused skills. The warnings say which were spared for lack of proof.
type Verdict struct {
	unused   map[scopedName]app.Skill
	Warnings []string
}

type scopedName struct {
	scope workspace.Scope
	name  string
}

// Has reports whether a skill is unused.
func (v Verdict) Has(scope workspace.Scope, name string) bool {
	_, found := v.unused[scopedName{scope, name}]
	return found
}

// Tracked names the unused skills that are in a workspace's manifest, sorted.
func (v Verdict) Tracked(scope workspace.Scope) (names []string) {
	for _, s := range v.unused {
		if s.Scope == scope && !s.Untracked {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Unused spares a skill that is newer than the query's days, one for an agent whose
// records cannot be read, and one that a skill which stays needs.
func Unused(ctx context.Context, a *app.App, query UnusedQuery) (Verdict, error) {
	for i, id := range query.Agents {
		query.Agents[i] = agents.Normalize(id)
		if err := agents.Check(query.Agents[i]); err != nil {
			return Verdict{}, err
		}
	}
	v, err := look(ctx, a)
	if err != nil {
		return Verdict{}, err
	}
	return readUses(ctx, a, v).judge(a, v, query), ctx.Err()
}

func (u uses) judge(a *app.App, v *sight, query UnusedQuery) Verdict {
	since := daysAgo(query.Days)
	verdict := Verdict{unused: map[scopedName]app.Skill{}}
	doubts := map[string]int{}
	witnesses := map[string]bool{}
	for _, s := range v.seen {
		readers := slices.DeleteFunc(slices.Clone(s.Agents), func(id string) bool {
			return len(query.Agents) > 0 && !slices.Contains(query.Agents, id) && !slices.Contains(query.Agents, agents.Every)
		})
		if s.isCommand || !s.Enabled || len(readers) == 0 || u.usedSince(s.Name, since) {
			continue
		}
		if query.Among != nil && !query.Among(s.Scope, s.Name) {
			continue
		}
		doubt := u.doubt(readers)
		if doubt == "" && v.arrival(s).After(since) {
			doubt = "enabled or changed in the last " + english.Plural(query.Days, "day", "")
		}
		if doubt != "" {
			if !s.Untracked { // no command would take it anyway
				doubts[doubt]++
			}
			continue
		}
		verdict.unused[scopedName{s.Scope, s.Name}] = s.Skill
		for _, id := range readers {
			witnesses[id] = true
		}
	}
	if needed := verdict.spareNeeds(a, v.all, func(name string) bool { return u.usedSince(name, since) }); needed > 0 {
		doubts["needed by one that stays"] = needed
	}
	for _, doubt := range slices.Sorted(maps.Keys(doubts)) {
		verdict.Warnings = append(verdict.Warnings, fmt.Sprintf("--unused leaves out %s with no recorded use: %s", english.Plural(doubts[doubt], "skill", ""), doubt))
	}
	for _, id := range slices.Sorted(maps.Keys(witnesses)) {
		// A day's leeway, since an agent that keeps 30 days of records never has quite that.
		if u.since[id].After(since.AddDate(0, 0, 1)) {
			verdict.Warnings = append(verdict.Warnings, fmt.Sprintf("the records of %s reach back only to %s", id, u.since[id].Local().Format(time.DateOnly)))
		}
	}
	return verdict
}

// spareNeeds takes out of the verdict what the skills that stay enabled, or were used, need in turn.
func (v Verdict) spareNeeds(a *app.App, all []app.Skill, used func(name string) bool) (spared int) {
	if len(v.unused) == 0 {
		return 0
	}
	installed := newNeighbours(a, all, false)
	reached := make([]bool, len(all))
	var waiting []app.Skill
	for i, s := range all {
		leaves := v.Has(s.Scope, s.Name) && !s.Untracked
		if s.Enabled && !leaves || used(s.Name) {
			reached[i] = true
			waiting = append(waiting, s)
		}
	}
	for len(waiting) > 0 {
		needer := waiting[0]
		waiting = waiting[1:]
		if needer.FS == nil {
			continue
		}
		needed := installed.needsOf(needer)
		// A chain of needs may pass through a skill that is on demand already.
		for i, s := range all {
			if !slices.Contains(needed, strings.ToLower(s.Name)) && !slices.Contains(s.NeededBy, needer.Name) {
				continue
			}
			if v.Has(s.Scope, s.Name) {
				delete(v.unused, scopedName{s.Scope, s.Name})
				spared++
			}
			if !reached[i] {
				reached[i] = true
				waiting = append(waiting, s)
			}
		}
	}
	return spared
}

// doubt says why the records cannot show that none of the agents used a skill, or is "".
func (u uses) doubt(readers []string) string {
	if err := u.unread[ownServer]; err != nil {
		return ownServer + " is not counted, since " + err.Error()
	}
	if at := slices.IndexFunc(readers, func(id string) bool { return u.unread[id] != nil }); at >= 0 {
		return readers[at] + " is not counted, since " + u.unread[readers[at]].Error() + "; -a names the agents to go by"
	}
	if !slices.ContainsFunc(readers, func(id string) bool { return !u.since[id].IsZero() }) {
		return "there are no records of " + english.WordSeries(readers, "or")
	}
	return ""
}

// arrival is when a skill was last installed, updated or enabled: each makes its folder, or its entry in the active tier, anew.
func (v *sight) arrival(s seen) (at time.Time) {
	for _, path := range []string{s.Dir, filepath.Join(v.paths[s.Scope].Active(), s.Name)} {
		if info, err := os.Lstat(path); err == nil && info.ModTime().After(at) {
			at = info.ModTime()
		}
	}
	return at
}
