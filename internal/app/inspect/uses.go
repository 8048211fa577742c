package inspect

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/transcripts"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// uses is all that the records on this machine say.
type uses struct {
	// byName has the uses under each skill's name in the workspace, with their Agent set.
	byName map[string][]transcripts.Use
	// since is how far back each agent's records reach; an agent with none is absent.
	since map[string]time.Time
	// unread says why an agent's records, or some of them, were not read.
	unread map[string]error
}

// ownServer stands in the place of an agent for skillctl's own record.
const ownServer = "skillctl serve"

func daysAgo(days int) time.Time { return time.Now().AddDate(0, 0, -days) }

func readUses(ctx context.Context, a *app.App, v *sight) uses {
	u := uses{byName: map[string][]transcripts.Use{}, since: map[string]time.Time{}, unread: map[string]error{}}
	reader := transcripts.Reader{Machine: a.Machine(workspace.ScopeUser), CacheDir: a.Home.UsageCache()}
	owners := v.ownersOfNames()
	keep := func(source string, records transcripts.Records, err error) {
		if err != nil {
			u.unread[source] = err
		}
		if !records.Since.IsZero() {
			u.since[source] = records.Since
		}
		for _, use := range records.Uses {
			if use.Agent == "" {
				use.Agent = source
			}
			for _, name := range owners[use.Skill] {
				u.byName[name] = append(u.byName[name], use)
			}
		}
	}
	ids := transcripts.Agents()
	for _, s := range v.seen {
		ids = append(ids, s.Agents...)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		records, err := reader.Read(ctx, id)
		keep(id, records, err)
	}
	records, err := reader.ReadServed(ctx, a.Home.ServedReads())
	keep(ownServer, records, err)
	return u
}

// ownersOfNames gives the skills that a recorded name can mean. Most agents record the name in
// the front matter, which need not be the folder's, and which two skills can share.
func (v *sight) ownersOfNames() map[transcripts.NameHash][]string {
	owners := map[transcripts.NameHash][]string{}
	add := func(recorded, owner string) {
		key := transcripts.HashName(recorded)
		if !slices.Contains(owners[key], owner) {
			owners[key] = append(owners[key], owner)
		}
	}
	for _, s := range v.all {
		add(s.Name, s.Name)
	}
	for _, s := range v.seen {
		add(s.Name, s.Name)
		if s.plugin == "" {
			add(s.parsed.Name, s.Name)
		}
		if s.within != "" { // it would go with the skill around it
			add(s.Name, s.within)
			add(s.parsed.Name, s.within)
		}
	}
	return owners
}

func (u uses) usedSince(name string, since time.Time) bool {
	return slices.ContainsFunc(u.byName[name], func(use transcripts.Use) bool { return !use.Time.Before(since) })
}

// gaps names the agents whose uses are not counted.
func (u uses) gaps() (warnings []string) {
	for _, id := range slices.Sorted(maps.Keys(u.unread)) {
		switch err := u.unread[id]; {
		case id == agents.Universal:
		case errors.Is(err, transcripts.ErrUnknownFormat), u.since[id].IsZero():
			warnings = append(warnings, id+" is not counted: "+err.Error())
		default:
			warnings = append(warnings, id+" is counted only in part: "+err.Error())
		}
	}
	return warnings
}
