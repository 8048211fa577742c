package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/similar"
	"github.com/skillctl/skillctl/internal/check/tokens"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Cost is in estimated tokens.
type Cost struct {
	// Listing is what names and descriptions take on every turn, and Body what reading takes.
	Listing int `json:"listing_tokens"`
	Body    int `json:"body_tokens"`
}

// SkillCost is what one skill takes of an agent's context.
type SkillCost struct {
	Name  string          `json:"name"`
	Scope workspace.Scope `json:"scope"`
	Cost
	// Agents are those that list it to their model.
	Agents []string `json:"agents"`
	// SimilarTo names a skill that says nearly the same.
	SimilarTo string `json:"similar_to,omitempty"`
	// Plugin names the agent's plugin that brought it.
	Plugin    string `json:"plugin,omitempty"`
	Untracked bool   `json:"untracked,omitempty"`
	// Command is set for one of an agent's own commands, which it lists as it does skills.
	Command bool `json:"command,omitempty"`
}

// AgentCost sums what one agent lists.
type AgentCost struct {
	Agent  string `json:"agent"`
	Skills int    `json:"skills"`
	Cost
	// Server is the part of Listing that skillctl's own server takes.
	Server int `json:"server_tokens"`
	// Characters is the length of the agent's list, with its own skills, and Room its
	// budget for that. Both are 0 if no budget is known.
	Characters int `json:"listing_characters"`
	Room       int `json:"budget_characters"`
	// Dropping is set if the list does not fit.
	Dropping bool `json:"dropping"`
	// NamesOnly is set if its current release leaves out the descriptions, which Listing still counts.
	NamesOnly bool `json:"names_only,omitempty"`
}

// ContextCost has both lists with the largest first.
type ContextCost struct {
	Agents   []AgentCost       `json:"agents"`
	Skills   []SkillCost       `json:"skills"`
	Findings []finding.Finding `json:"findings"`
	Warnings []string          `json:"warnings"`
	Advice   *Advice           `json:"advice,omitempty"`
}

// ContextOptions shape the report.
type ContextOptions struct {
	// Budget is the most tokens that an agent may pay on every turn; negative for no limit.
	Budget int
	// ServerTokens is what skillctl's own server costs an agent that has it.
	ServerTokens int
}

// Context estimates what the agents' lists of skills cost.
func Context(ctx context.Context, a *app.App, options ContextOptions) (ContextCost, error) {
	v, err := look(ctx, a)
	if err != nil {
		return ContextCost{}, err
	}
	report := ContextCost{Agents: []AgentCost{}, Skills: []SkillCost{}, Findings: []finding.Finding{}, Warnings: append([]string{}, v.warnings...)}
	listers := v.listers()
	for i, s := range v.seen {
		report.Skills = append(report.Skills, SkillCost{
			Name: s.Name, Scope: s.Scope, Agents: listers[i], Plugin: s.plugin, Untracked: s.Untracked, Command: s.isCommand,
			Cost: Cost{s.listingTokens(listers[i]), tokens.Estimate(s.parsed.Body)},
		})
	}
	report.markDuplicates(v.seen)
	report.sumAgents(v, servers.NewList(a).Reaching(workspace.ScopeUser), options)
	slices.SortStableFunc(report.Skills, func(a, b SkillCost) int { return largerFirst(a.Cost, b.Cost) })
	report.Advice = advise(ctx, a, v, report, options.ServerTokens)
	return report, ctx.Err()
}

func largerFirst(a, b Cost) int {
	return cmp.Or(cmp.Compare(b.Listing, a.Listing), cmp.Compare(b.Body, a.Body))
}

// listers gives for each seen skill the agents that list it to their model. Most take one skill of a name.
func (v *sight) listers() [][]string {
	listers := make([][]string, len(v.seen))
	chosen := map[[2]string]int{}
	for i, s := range v.seen {
		for _, agent := range s.Agents {
			key := [2]string{agent, s.Name}
			// A project's come first.
			if _, taken := chosen[key]; !taken || agents.HabitsOf(agent).Twin == agents.TakesUser {
				chosen[key] = i
			}
		}
	}
	for i, s := range v.seen {
		listers[i] = slices.DeleteFunc(append([]string{}, s.Agents...), func(agent string) bool {
			habits := agents.HabitsOf(agent)
			return habits.Twin != agents.TakesBoth && chosen[[2]string{agent, s.Name}] != i || habits.HidesManual && s.isManual()
		})
	}
	return listers
}

// isManual reports whether only the user may call the skill up.
func (s seen) isManual() bool {
	return strings.EqualFold(strings.Trim(string(s.parsed.Extra["disable-model-invocation"]), `"`), "true")
}

func (s seen) listingTokens(listers []string) int {
	if len(listers) == 0 {
		return 0
	}
	return tokens.Estimate(s.parsed.Name + ": " + s.parsed.Description)
}

func (r *ContextCost) markDuplicates(all []seen) {
	var descriptions, bodies []string
	for _, s := range all {
		descriptions = append(descriptions, s.parsed.Description)
		bodies = append(bodies, s.parsed.Body)
	}
	byDescription := similar.Earlier(descriptions, 1, 4)
	byBody := similar.Earlier(bodies, 3, 30)
	for i := range r.Skills {
		s := &r.Skills[i]
		other := byDescription[i]
		part := "description"
		if other < 0 {
			other = byBody[i]
			part = "body"
		}
		if other < 0 || r.Skills[other].Name == s.Name {
			continue
		}
		// One plugin, installed in two agents, is no duplicate to either.
		if s.Plugin != "" && s.Plugin == r.Skills[other].Plugin && !slices.Equal(s.Agents, r.Skills[other].Agents) {
			continue
		}
		s.SimilarTo = r.Skills[other].Name
		r.Findings = append(r.Findings, finding.Finding{
			Skill: s.Name, Dir: all[i].Dir, Rule: "near-duplicate", Severity: finding.Warning, File: skill.FileName, Line: 1,
			Message: "its " + part + " is nearly that of " + s.SimilarTo, Fix: "Disable one of the two.",
		})
	}
}

// sumAgents needs r.Skills in the order of v.seen.
func (r *ContextCost) sumAgents(v *sight, served []string, options ContextOptions) {
	sums := map[string]AgentCost{}
	for i, s := range r.Skills {
		for _, agent := range s.Agents {
			sum := sums[agent]
			entry := v.entryFor(agent, v.seen[i])
			sum.Skills++
			sum.Listing += entry.tokens
			sum.Characters += entry.characters
			sum.Body += s.Body
			sums[agent] = sum
		}
	}
	for _, agent := range served {
		sum := sums[agent]
		sum.Server = options.ServerTokens
		sum.Listing += sum.Server
		sums[agent] = sum
	}
	var tooLong []finding.Finding
	for _, agent := range slices.Sorted(maps.Keys(sums)) {
		sum := sums[agent]
		sum.Agent = agent
		sum.NamesOnly = v.settings[agent].OmitsDescriptions
		tooLong = append(tooLong, v.fit(&sum)...)
		r.Agents = append(r.Agents, sum)
	}
	slices.SortStableFunc(r.Agents, func(a, b AgentCost) int { return largerFirst(a.Cost, b.Cost) })
	for _, sum := range r.Agents {
		if options.Budget >= 0 && sum.Listing > options.Budget {
			r.Findings = append(r.Findings, finding.Finding{
				Rule: "over-budget", Severity: finding.Error, Fix: "Disable skills, or shorten the longest descriptions.",
				Message: fmt.Sprintf("the skills cost %s about %d tokens on every turn, and the budget is %d", sum.Agent, sum.Listing, options.Budget),
			})
		}
	}
	r.Findings = append(r.Findings, tooLong...)
}
