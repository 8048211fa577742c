package inspect

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/format/shell"
	"github.com/skillctl/skillctl/pkg/workspace"
)

const (
	adviceDays = 30
	// mostAdvised is how many skills a command names, so that it can still be read.
	mostAdvised = 5
)

// Advice is the one command that would save the dearest agent most, and takes nothing that was used lately.
type Advice struct {
	Command string `json:"command"`
	Agent   string `json:"agent"`
	Saves   int    `json:"saves_tokens"`
}

// advise needs the report sorted. It is nil if no command would save anything.
func advise(ctx context.Context, a *app.App, v *sight, report ContextCost, serverTokens int) *Advice {
	if len(report.Agents) == 0 {
		return nil
	}
	// One that sends no descriptions pays less than it seems to.
	agent := report.Agents[max(0, slices.IndexFunc(report.Agents, func(sum AgentCost) bool { return !sum.NamesOnly }))]
	uses := readUses(ctx, a, v)
	idle := slices.DeleteFunc(slices.Clone(report.Skills), func(s SkillCost) bool {
		return !slices.Contains(s.Agents, agent.Agent) || uses.usedSince(s.Name, daysAgo(adviceDays))
	})
	verdict := uses.judge(a, v, UnusedQuery{Days: adviceDays})
	best := Advice{Agent: agent.Agent}
	offer := func(command string, saves int) {
		if saves > best.Saves {
			best.Command, best.Saves = command, saves
		}
	}
	inProject := a.Machine(workspace.ScopeProject).Project != ""
	// Skills on demand need the server. Where that would cost more than they do, disabling is what saves.
	offerToHide := func(scope workspace.Scope, which string, skills []SkillCost) {
		start := command(inProject && scope == workspace.ScopeUser)
		saves := listingSum(skills)
		if net := saves - (serverTokens - agent.Server); net > 0 {
			offer(start+"enable --on-demand "+which, net)
		} else {
			offer(start+"disable "+which, saves)
		}
	}
	for _, scope := range []workspace.Scope{workspace.ScopeProject, workspace.ScopeUser} {
		ours := slices.DeleteFunc(slices.Clone(idle), func(s SkillCost) bool { return s.Untracked || s.Scope != scope })
		unused := slices.DeleteFunc(slices.Clone(ours), func(s SkillCost) bool { return !verdict.Has(scope, s.Name) })
		offerToHide(scope, fmt.Sprint("--unused ", adviceDays), unused)
		dearest := ours[:min(len(ours), mostAdvised)]
		var names []string
		for _, s := range dearest {
			names = append(names, s.Name)
		}
		offerToHide(scope, shell.Command(names...), dearest)
	}
	for _, plugin := range v.settings[agent.Agent].Plugins {
		other := func(s SkillCost) bool { return s.Plugin != plugin.Name || !slices.Contains(s.Agents, agent.Agent) }
		skills := slices.DeleteFunc(slices.Clone(idle), other)
		disable := agents.HabitsOf(agent.Agent).DisablePlugin
		if disable != "" && len(skills) == len(slices.DeleteFunc(slices.Clone(report.Skills), other)) {
			offer(disable+" "+shell.Command(plugin.Name), listingSum(skills))
		}
	}
	if best.Saves == 0 {
		return nil
	}
	return &best
}

func listingSum(skills []SkillCost) (sum int) {
	for _, s := range skills {
		sum += s.Listing
	}
	return sum
}
