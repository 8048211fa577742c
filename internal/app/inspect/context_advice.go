package inspect

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/format/shell"
	"github.com/skillctl/skillctl/pkg/workspace"
)

const (
	adviceDays = 30
	// mostAdvised is how many skills a command names, so that it can still be read.
	mostAdvised = 5
	// worthAServer is the least saving, in tokens a turn, for which it is worth adding skillctl's server to an agent.
	worthAServer = 100
)

// Advice is the one command that would save the dearest agent most, and takes nothing that was used lately.
type Advice struct {
	Command string `json:"command"`
	Agent   string `json:"agent"`
	Saves   int    `json:"saves_tokens"`
	// AddServer is the command to run first, if Command needs skillctl's server and the agent lacks it. Saves allows for its cost.
	AddServer string `json:"add_server,omitempty"`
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
	var best Advice
	offer := func(next Advice) {
		if next.Saves > best.Saves {
			best = next
		}
	}
	inProject := a.Machine(workspace.ScopeProject).Project != ""
	// Skills on demand need the server. Where that would cost about as much as they do, disabling is what saves.
	offerToHide := func(scope workspace.Scope, which string, skills []SkillCost) {
		start := command(inProject && scope == workspace.ScopeUser)
		saves := listingSum(skills)
		onDemand := start + "enable --on-demand " + which
		switch {
		case agent.Server > 0:
			offer(Advice{Command: onDemand, Saves: saves})
		case saves-serverTokens >= worthAServer && slices.Contains(mcpfile.IDs(), agent.Agent):
			offer(Advice{Command: onDemand, Saves: saves - serverTokens, AddServer: start + "mcp export --self -a " + agent.Agent})
		default:
			offer(Advice{Command: start + "disable " + which, Saves: saves})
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
			offer(Advice{Command: disable + " " + shell.Command(plugin.Name), Saves: listingSum(skills)})
		}
	}
	if best.Saves == 0 {
		return nil
	}
	best.Agent = agent.Agent
	return &best
}

func listingSum(skills []SkillCost) (sum int) {
	for _, s := range skills {
		sum += s.Listing
	}
	return sum
}
