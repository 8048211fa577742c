package inspect

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/needs"
	"github.com/skillctl/skillctl/internal/format/shell"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// neighbours are the skills in sight, among which each enabled skill must find those that it needs.
type neighbours struct {
	limits skill.Limits
	// byName has the enabled skill where the user and the project both have one of a name.
	byName    map[string]app.Skill
	inProject bool
}

func newNeighbours(a *app.App, skills []app.Skill, inProject bool) neighbours {
	n := neighbours{limits: a.Limits, byName: map[string]app.Skill{}, inProject: inProject}
	for _, s := range skills {
		if name := strings.ToLower(s.Name); !n.byName[name].Enabled && s.FS != nil {
			n.byName[name] = s
		}
	}
	return n
}

func (n neighbours) find(name string) (needs.Sibling, bool) {
	s, found := n.byName[name]
	has := func(path string) bool {
		_, err := fs.Stat(s.FS, path)
		return err == nil
	}
	return needs.Sibling{Name: name, Has: has}, found
}

// needsOf names the skills in sight that s needs, in lower case.
func (n neighbours) needsOf(s app.Skill) []string {
	parsed, err := s.Load(n.limits)
	if err != nil {
		return nil
	}
	return needs.Read(parsed, needs.FilesIn(s.FS, n.limits)).Find(n.find, s.Name, parsed.Name).Needs
}

// checkNeeds reports the skills that s needs and that are missing or disabled.
func (n neighbours) checkNeeds(s app.Skill) (findings []finding.Finding) {
	parsed, err := s.Load(n.limits)
	if err != nil {
		return nil // checkSkill reports it
	}
	report := func(rule, message, fix string) {
		findings = append(findings, finding.Finding{Rule: rule, Severity: finding.Warning, File: skill.FileName, Message: message, Fix: fix})
	}
	found := needs.Read(parsed, needs.FilesIn(s.FS, n.limits)).Find(n.find, s.Name, parsed.Name)
	for _, name := range found.Needs {
		if need := n.byName[name]; !need.Enabled && !need.OnDemand {
			report("disabled-need", "it needs the skill "+need.Name+", which is disabled", "Run `"+n.command(need, "enable", need.Name)+"`.")
		}
	}
	for _, name := range slices.Concat(found.Missing, found.Strays) {
		message := "it needs the skill " + name + ", which is not installed"
		if slices.Contains(found.Strays, name) {
			message = "it uses files in ../" + name + ", and no skill of that name is installed"
		}
		fix := "Look for it with `" + shell.Command("skillctl", "search", "--", name) + "`."
		if s.Collection != "" {
			fix = "If you have left it out of " + s.Collection + ", `" + n.command(s, "install", name) + "` brings it back."
		} else if s.Source != "" {
			fix = "If its source has that skill, `" + n.command(s, "install", s.Source) + "` brings it."
		}
		report("missing-need", message, fix)
	}
	return findings
}

// command is one for the workspace that s is in.
func (n neighbours) command(s app.Skill, words ...string) string {
	return command(n.inProject && s.Scope == workspace.ScopeUser) + shell.Command(words...)
}
