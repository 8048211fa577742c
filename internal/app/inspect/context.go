package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skillctl/skillctl/internal/app"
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

// SkillCost is what one enabled skill takes of an agent's context.
type SkillCost struct {
	Name  string          `json:"name"`
	Scope workspace.Scope `json:"scope"`
	Cost
	Agents []string `json:"agents"`
	// SimilarTo names a skill that says nearly the same.
	SimilarTo string `json:"similar_to,omitempty"`
}

// AgentCost sums the skills that one agent sees.
type AgentCost struct {
	Agent  string `json:"agent"`
	Skills int    `json:"skills"`
	Cost
}

// ContextCost has both lists with the largest first.
type ContextCost struct {
	Agents   []AgentCost       `json:"agents"`
	Skills   []SkillCost       `json:"skills"`
	Findings []finding.Finding `json:"findings"`
	Warnings []string          `json:"warnings"`
}

// Context estimates what the enabled skills cost. An agent whose listing is above
// budget is an error; a negative budget is none.
func Context(ctx context.Context, a *app.App, budget int) (ContextCost, error) {
	all, warnings, err := a.Skills(ctx)
	if err != nil {
		return ContextCost{}, err
	}
	report := ContextCost{[]AgentCost{}, []SkillCost{}, []finding.Finding{}, append([]string{}, warnings...)}
	active := activeSkills(a, all)
	var descriptions, bodies []string
	var dirs []string
	for i, s := range active {
		parsed, err := s.Load(a.Limits)
		if err != nil {
			continue // agents skip it, and the warnings say why
		}
		cost := Cost{tokens.Estimate(parsed.Name + ": " + parsed.Description), tokens.Estimate(parsed.Body)}
		report.Skills = append(report.Skills, SkillCost{Name: s.Name, Scope: s.Scope, Cost: cost, Agents: takers(s, twin(active, i))})
		descriptions = append(descriptions, parsed.Description)
		bodies = append(bodies, parsed.Body)
		dirs = append(dirs, s.Dir)
	}
	byDescription := similar.Earlier(descriptions, 1, 4)
	byBody := similar.Earlier(bodies, 3, 30)
	for i := range report.Skills {
		s := &report.Skills[i]
		other := byDescription[i]
		part := "description"
		if other < 0 {
			other = byBody[i]
			part = "body"
		}
		if other >= 0 && report.Skills[other].Name != s.Name {
			s.SimilarTo = report.Skills[other].Name
			report.Findings = append(report.Findings, finding.Finding{
				Skill: s.Name, Dir: dirs[i], Rule: "near-duplicate", Severity: finding.Warning, File: skill.FileName, Line: 1,
				Message: "its " + part + " is nearly that of " + s.SimilarTo, Fix: "Disable one of the two.",
			})
		}
	}
	slices.SortStableFunc(report.Skills, func(a, b SkillCost) int { return largerFirst(a.Cost, b.Cost) })
	report.sumAgents(budget)
	return report, nil
}

func largerFirst(a, b Cost) int {
	return cmp.Or(cmp.Compare(b.Listing, a.Listing), cmp.Compare(b.Body, a.Body))
}

// takers are the agents that load s. Those that prefer twin, the skill of that name in the other scope, are left out.
func takers(s app.Skill, twin *app.Skill) []string {
	return slices.DeleteFunc(append([]string{}, s.Agents...), func(agent string) bool {
		choice := ChoiceOf(agent)
		return twin != nil && slices.Contains(twin.Agents, agent) && choice != TakesBoth &&
			(choice == TakesUser) != (s.Scope == workspace.ScopeUser)
	})
}

func (r *ContextCost) sumAgents(budget int) {
	sums := map[string]AgentCost{}
	for _, s := range r.Skills {
		for _, agent := range s.Agents {
			sum := sums[agent]
			sums[agent] = AgentCost{agent, sum.Skills + 1, Cost{sum.Listing + s.Listing, sum.Body + s.Body}}
		}
	}
	r.Agents = slices.AppendSeq(r.Agents, maps.Values(sums))
	slices.SortFunc(r.Agents, func(a, b AgentCost) int { return cmp.Or(largerFirst(a.Cost, b.Cost), cmp.Compare(a.Agent, b.Agent)) })
	for _, sum := range r.Agents {
		if budget >= 0 && sum.Listing > budget {
			r.Findings = append(r.Findings, finding.Finding{
				Rule: "over-budget", Severity: finding.Error, Fix: "Disable skills, or shorten the longest descriptions.",
				Message: fmt.Sprintf("the skills cost %s about %d tokens on every turn, and the budget is %d", sum.Agent, sum.Listing, budget),
			})
		}
	}
}
