package inspect

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// SkillUsage is how much one skill is used, and what it costs.
type SkillUsage struct {
	Name string `json:"name"`
	// Uses and Agents count from the report's Since on. LastUsed may be earlier, and is nil for never.
	Uses     int            `json:"uses"`
	LastUsed *time.Time     `json:"last_used"`
	Agents   map[string]int `json:"agents"`
	// Tokens is what listing it costs on every turn; 0 if no agent lists it.
	Tokens   int    `json:"tokens"`
	Source   string `json:"source"`
	Enabled  bool   `json:"enabled"`
	OnDemand bool   `json:"on_demand"`
}

// SourceUsage sums the skills of one source.
type SourceUsage struct {
	Source string `json:"source"`
	Skills int    `json:"skills"`
	// Used is how many of the skills were used at all.
	Used   int `json:"used"`
	Uses   int `json:"uses"`
	Tokens int `json:"tokens"`
}

// UsageReport has the most used first, and among equals the dearest.
type UsageReport struct {
	// Since is where counting starts: the oldest record, or the first of the days asked for. It is nil with no records.
	Since   *time.Time    `json:"since"`
	Skills  []SkillUsage  `json:"skills"`
	Sources []SourceUsage `json:"sources"`
	// Records says how far back each agent's reach.
	Records  map[string]time.Time `json:"records"`
	Warnings []string             `json:"warnings"`
}

// Usage counts the uses of the last days, or with 0 all that are recorded.
func Usage(ctx context.Context, a *app.App, days int) (UsageReport, error) {
	v, err := look(ctx, a)
	if err != nil {
		return UsageReport{}, err
	}
	recorded := readUses(ctx, a, v)
	report := UsageReport{Skills: []SkillUsage{}, Records: recorded.since, Warnings: append([]string{}, recorded.gaps()...)}
	var since time.Time
	if days > 0 {
		since = daysAgo(days).UTC().Truncate(time.Second)
	}
	if len(recorded.since) > 0 {
		if oldest := slices.MinFunc(slices.Collect(maps.Values(recorded.since)), time.Time.Compare); oldest.After(since) {
			since = oldest
		}
		report.Since = &since
	}
	for _, row := range v.usageRows() {
		row.count(recorded, since)
		if row.Enabled || row.OnDemand || row.LastUsed != nil {
			report.Skills = append(report.Skills, row)
		}
	}
	slices.SortFunc(report.Skills, func(a, b SkillUsage) int {
		return cmp.Or(cmp.Compare(b.Uses, a.Uses), cmp.Compare(b.Tokens, a.Tokens), strings.Compare(a.Name, b.Name))
	})
	report.Sources = sumSources(report.Skills)
	return report, ctx.Err()
}

// usageRows has one row for each name, since a record does not say which scope's skill was used.
func (v *sight) usageRows() map[string]SkillUsage {
	rows := map[string]SkillUsage{}
	listers := v.listers()
	for i, s := range v.seen {
		if row, taken := rows[s.Name]; !s.isCommand && (!taken || row.Tokens == 0) {
			rows[s.Name] = SkillUsage{Name: s.Name, Tokens: s.listingTokens(listers[i]), Source: sourceLabel(s), Enabled: true}
		}
	}
	for _, s := range v.all {
		if _, taken := rows[s.Name]; !taken {
			rows[s.Name] = SkillUsage{Name: s.Name, Source: sourceLabel(seen{Skill: s}), Enabled: s.Enabled, OnDemand: s.OnDemand}
		}
	}
	return rows
}

func (row *SkillUsage) count(recorded uses, since time.Time) {
	row.Agents = map[string]int{}
	for _, use := range recorded.byName[row.Name] {
		if row.LastUsed == nil || use.Time.After(*row.LastUsed) {
			row.LastUsed = &use.Time
		}
		if !use.Time.Before(since) {
			row.Uses++
			row.Agents[use.Agent]++
		}
	}
}

// sourceLabel is the same for all skills of one repository, plugin or folder.
func sourceLabel(s seen) string {
	switch {
	case s.plugin != "":
		return "plugin " + s.plugin
	case s.Tier == workspace.TierBuiltin:
		return "builtin"
	case s.Untracked:
		return "untracked"
	case s.Source == "":
		return "hand-written"
	}
	source := address.Stored(s.Source)
	switch source.Kind {
	case address.Git:
		return source.Location
	case address.ClawHub:
		owner, _ := path.Split(source.Location)
		return "clawhub:" + owner + "*"
	case address.Local:
		return filepath.Dir(source.Location)
	}
	return source.Origin()
}

func sumSources(skills []SkillUsage) []SourceUsage {
	sums := map[string]SourceUsage{}
	for _, s := range skills {
		sum := sums[s.Source]
		sums[s.Source] = SourceUsage{Source: s.Source, Skills: sum.Skills + 1, Used: sum.Used + min(s.Uses, 1), Uses: sum.Uses + s.Uses, Tokens: sum.Tokens + s.Tokens}
	}
	sorted := slices.AppendSeq([]SourceUsage{}, maps.Values(sums))
	slices.SortFunc(sorted, func(a, b SourceUsage) int {
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), strings.Compare(a.Source, b.Source))
	})
	return sorted
}
