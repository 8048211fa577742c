package inspect

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/tolerance"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/format/shell"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Doctor checks the workspaces in sight, the enabled skills and the MCP servers.
// It changes nothing, starts nothing and stays off the network.
func Doctor(ctx context.Context, a *app.App) ([]finding.Finding, error) {
	looking := *a
	looking.DryRun, looking.Offline = true, true
	all, err := looking.Workspaces()
	if err != nil {
		return nil, err
	}
	looking.Progress = nil // or each later look for the project would repeat its warnings
	serverKeys, findings := checkMCP(&looking)
	readable := true
	leftovers := map[workspace.Scope][]string{}
	for i, ws := range all {
		found, err := checkWorkspace(ctx, &looking, ws, i > 0)
		if err != nil {
			found = []finding.Finding{unreadable("", err)}
			readable = false
		}
		for _, f := range found {
			if f.Rule == "leftover" {
				leftovers[ws.Scope()] = append(leftovers[ws.Scope()], f.Skill)
			}
		}
		findings = append(findings, found...)
	}
	if !readable {
		return findings, ctx.Err()
	}
	skills, _, err := looking.Skills(ctx) // checkSkill reports what cannot be read
	if err != nil {
		return nil, err
	}
	active := activeSkills(&looking, skills)
	installed := newNeighbours(&looking, skills, len(all) > 1)
	for i, s := range active {
		found := append(checkSkill(&looking, s, serverKeys), installed.checkNeeds(s)...)
		if other := twin(active, i); other != nil && s.Scope == workspace.ScopeProject {
			found = append(found, shadowed(s, *other)...)
		}
		findings = append(findings, finding.About(s.Name, s.Dir, found)...)
	}
	isLeftover := func(s app.Skill) bool { return slices.Contains(leftovers[s.Scope], s.Name) } // those have their finding
	findings = append(findings, untracked(a, slices.DeleteFunc(slices.Clone(skills), isLeftover), slices.DeleteFunc(active, isLeftover), len(all) > 1)...)
	return slices.Concat(findings, unreachable(&looking, skills), checkDotfiles(ctx, &looking, skills)), ctx.Err()
}

// untracked reports the skills that no manifest has: those that a list shows, and those that agents load from elsewhere.
func untracked(a *app.App, listed, active []app.Skill, inProject bool) (findings []finding.Finding) {
	isAmong := func(skills []app.Skill, s app.Skill) bool {
		return slices.ContainsFunc(skills, func(other app.Skill) bool { return other.Dir == s.Dir })
	}
	for _, s := range listed {
		if s.Untracked && (!s.Enabled || isAmong(active, s)) {
			findings = append(findings, finding.Finding{
				Skill: s.Name, Dir: s.Dir, Rule: "untracked", Severity: finding.Warning,
				Message: "it is not in the manifest, so it is not locked, audited or updated",
				Fix:     "Adopt it with `" + command(inProject && s.Scope == workspace.ScopeUser) + "enable " + shell.Command(s.Name) + "`, or delete the folder.",
			})
		}
	}
	for _, s := range active {
		if !isAmong(listed, s) {
			findings = append(findings, finding.Finding{
				Skill: s.Name, Dir: s.Dir, Rule: "untracked", Severity: finding.Warning,
				Message: "it is loaded by " + english.WordSeries(s.Agents, "and") + " from " + a.Short(filepath.Dir(s.Dir)) + ", and is not locked or updated",
				Fix:     "Read `skillctl audit " + shell.Command(s.Dir) + "`. Then adopt it with `" + command(inProject && s.Scope == workspace.ScopeUser) + "import`, or delete the folder.",
			})
		}
	}
	return findings
}

// unreachable reports skills on demand that an agent has no way to find.
func unreachable(a *app.App, skills []app.Skill) (findings []finding.Finding) {
	for _, scope := range []workspace.Scope{workspace.ScopeProject, workspace.ScopeUser} {
		if !slices.ContainsFunc(skills, func(s app.Skill) bool { return s.OnDemand && s.Scope == scope }) {
			continue
		}
		if gap := servers.NewList(a).OnDemandGap(scope); gap != nil && gap.IsTotal {
			findings = append(findings, finding.Finding{Rule: "no-server", Severity: finding.Warning, Message: gap.Message, Fix: gap.Fix})
		}
	}
	return findings
}

// Repair does what is safe in the current workspace: it settles an interrupted
// operation and syncs without force. What it cannot repair, Doctor still finds.
func Repair(ctx context.Context, a *app.App) (workspace.Report, error) {
	ws, err := a.Workspace(ctx)
	if err != nil {
		return workspace.Report{}, err
	}
	report, err := ws.Sync(ctx, workspace.SyncOptions{})
	if err != nil && len(report.Changes) == 0 {
		report.Warnings = append(report.Warnings, "nothing was repaired: "+err.Error())
	}
	return report, ctx.Err()
}

// command starts a command for a workspace; away adds -g, for the user's workspace when inside a project.
func command(away bool) string {
	if away {
		return "skillctl -g "
	}
	return "skillctl "
}

func checkWorkspace(ctx context.Context, a *app.App, ws *workspace.Workspace, away bool) ([]finding.Finding, error) {
	repair := "Run `" + command(away) + "doctor --fix`."
	if ws.Interrupted() {
		return []finding.Finding{{
			Rule: "interrupted", Severity: finding.Error, File: ws.Root(), Fix: repair,
			Message: "an operation was cut short, or is still running",
		}}, nil
	}
	problems, err := ws.Verify(ctx)
	if err != nil {
		return nil, err
	}
	var findings []finding.Finding
	reported := map[string]bool{}
	for i := 0; i < len(problems); i++ {
		p := problems[i]
		f := finding.Finding{Skill: p.Skill, Dir: p.Dir, File: p.File, Rule: p.Rule, Severity: finding.Error, Message: p.Message}
		f.Fix = strings.ReplaceAll(p.Fix, "`skillctl ", "`"+command(away))
		if p.Fix == "Run `skillctl sync`." {
			f.Fix = repair
		}
		switch {
		case p.Rule == "stale-lock":
		case p.File != "" || p.Rule == "changed":
			f.Rule, f.Severity = "drifted", finding.Warning
			first := i
			for i+1 < len(problems) && problems[i+1].Dir == p.Dir {
				i++
			}
			if i > first {
				f.Message += ", and " + english.Plural(i-first, "more file differs", "more files differ") + " (see `" + command(away) + "verify`)"
			}
		case p.Rule == "link" || isDangling(p.Dir):
			f.Rule = "broken-link"
		}
		findings = append(findings, f)
		reported[p.Skill] = true
	}
	return append(findings, danglingLinks(a, ws.Scope(), reported)...), nil
}

func isDangling(path string) bool {
	_, asLink := os.Lstat(path)
	_, followed := os.Stat(path)
	return asLink == nil && followed != nil && !errors.Is(followed, fs.ErrPermission)
}

// danglingLinks finds the broken links in agents' folders that skillctl did not make, which Verify skips.
func danglingLinks(a *app.App, scope workspace.Scope, reported map[string]bool) (findings []finding.Finding) {
	seen := map[string]bool{"": true}
	report := func(name, path string) {
		if target, err := os.Readlink(path); err == nil && !reported[name] && isDangling(path) {
			findings = append(findings, finding.Finding{
				Skill: name, File: path, Rule: "broken-link", Severity: finding.Warning,
				Message: "it links to " + target + ", which is not there",
				Fix:     "Bring back its target, or delete the link; skillctl leaves alone what it did not make.",
			})
		}
	}
	for _, agent := range agents.On(a.Machine(scope)) {
		dir, err := filepath.EvalSymlinks(agent.Dir)
		if err != nil {
			dir = agent.Dir
		}
		if agent.Dir == "" || seen[dir] {
			continue
		}
		seen[dir] = true
		report("", dir)
		entries, _ := os.ReadDir(dir) // most agents have no folder
		for _, entry := range entries {
			if entry.Type() == fs.ModeSymlink {
				report(entry.Name(), filepath.Join(dir, entry.Name()))
			}
		}
	}
	return findings
}

func checkSkill(a *app.App, s app.Skill, serverKeys []string) []finding.Finding {
	parsed, err := s.Load(a.Limits)
	invalid := finding.Finding{Rule: "invalid-skill", Severity: finding.Error, File: skill.FileName, Line: 1, Fix: "See `skillctl validate " + shell.Command(s.Name) + "`."}
	if mistake, ok := errors.AsType[*skill.ParseError](err); ok {
		invalid.Line = mistake.Line
		invalid.Message = "agents skip the skill: " + mistake.Reason
		return []finding.Finding{invalid}
	} else if err != nil {
		return []finding.Finding{unreadable(s.Name, err)}
	}
	findings := slices.Concat(machine(a).Unmet(parsed), UnknownServers(parsed, serverKeys), troubles(s, parsed))
	for _, warning := range parsed.Warnings {
		if warning.Rule == "file-name" {
			invalid.Message = warning.Message
			findings = append(findings, invalid)
		}
	}
	return findings
}

// troubles names the flaws for which one of the skill's own agents refuses it, or shows it wrongly.
func troubles(s app.Skill, parsed *skill.Skill) (findings []finding.Finding) {
	for _, flaw := range flawsOf(s, parsed) {
		for _, trouble := range []struct {
			outcome tolerance.Outcome
			words   string
		}{{tolerance.Skips, "is not loaded by "}, {tolerance.Misdescribes, "has a wrong description in "}} {
			ids := slices.DeleteFunc(slices.Clone(s.Agents), func(id string) bool { return flaw.In(id) != trouble.outcome })
			if len(ids) > 0 {
				findings = append(findings, finding.Finding{
					Rule: "not-loaded", Severity: finding.Warning, File: skill.FileName, Line: flaw.line,
					Message: flaw.cause + ", so the skill " + trouble.words + english.WordSeries(ids, "and"),
					Fix:     "See `skillctl validate " + shell.Command(s.Name) + "`.",
				})
			}
		}
	}
	return findings
}

// shadowed says which of a project's skill and the user's each agent takes.
func shadowed(project, user app.Skill) []finding.Finding {
	everyone := slices.Concat(project.Agents, user.Agents)
	slices.Sort(everyone)
	var outcomes []string
	for _, agent := range slices.Compact(everyone) {
		switch {
		case !slices.Contains(user.Agents, agent):
			outcomes = append(outcomes, agent+" sees only the project's")
		case !slices.Contains(project.Agents, agent):
			outcomes = append(outcomes, agent+" sees only the user's")
		default:
			outcomes = append(outcomes, agent+" "+agents.HabitsOf(agent).Twin.String())
		}
	}
	if outcomes == nil {
		return nil
	}
	name := shell.Command(project.Name)
	return []finding.Finding{{
		Rule: "shadowed", Severity: finding.Warning,
		Message: "the project and the user both have a skill of this name: " + english.OxfordWordSeries(outcomes, "and"),
		Fix:     "Keep one: `skillctl disable " + name + "` or `skillctl -g disable " + name + "`.",
	}}
}
