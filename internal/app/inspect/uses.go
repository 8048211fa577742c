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
	folderOf := v.folderNames()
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
			if name, renamed := folderOf[use.Skill]; renamed {
				use.Skill = name
			}
			u.byName[use.Skill] = append(u.byName[use.Skill], use)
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

// folderNames maps the name in a skill's front matter, by which most agents record it, to its folder's where they differ.
func (v *sight) folderNames() map[string]string {
	names := map[string]string{}
	for _, s := range v.seen {
		if s.plugin == "" {
			names[s.parsed.Name] = s.Name
		}
	}
	for _, s := range v.seen {
		delete(names, s.Name)
	}
	return names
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
