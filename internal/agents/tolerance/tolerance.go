// Package tolerance records what real agents do with a SKILL.md that departs from the format.
// At least one agent loads each of these, so skillctl installs them all.
package tolerance

import (
	"bytes"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Flaw is one way to depart from the format. Up to any slash, its value is the name of a rule in findings.
type Flaw string

// The flaws whose outcome is known.
const (
	BlankStart      Flaw = "front-matter-start"
	ByteOrderMark   Flaw = "byte-order-mark"
	UnquotedColon   Flaw = "unquoted-colon"
	NotYAML         Flaw = "front-matter"
	LongDescription Flaw = "description-length"
	NameCase        Flaw = "key-case/name"
	DescriptionCase Flaw = "key-case/description"
	NoName          Flaw = "missing-name"
	NestedSkill     Flaw = "nested-skill"
)

// Outcome is what one agent does with a skill that has a flaw.
type Outcome int

// The outcomes. Unknown stands for what was not tried.
const (
	Unknown Outcome = iota
	Loads
	Skips
	Misdescribes
	LoadsBoth
)

// agents are the columns of the table.
var agents = [...]struct{ id, name string }{
	{"claude-code", "Claude Code"},
	{"codex", "Codex"},
	{"gemini-cli", "Gemini CLI"},
	{"opencode", "OpenCode"},
	{"github-copilot", "GitHub Copilot"},
}

// table is checked, cell by cell, by scripts/real-agents.
var table = []struct {
	flaw     Flaw
	outcomes [len(agents)]Outcome
}{
	{BlankStart, [...]Outcome{Misdescribes, Skips, Skips, Skips, Skips}},
	{ByteOrderMark, [...]Outcome{Loads, Skips, Loads, Loads, Loads}},
	{UnquotedColon, [...]Outcome{Loads, Loads, Loads, Loads, Skips}},
	{NotYAML, [...]Outcome{Loads, Loads, Loads, Skips, Skips}},
	{LongDescription, [...]Outcome{Loads, Loads, Loads, Loads, Skips}},
	{NameCase, [...]Outcome{Loads, Loads, Loads, Skips, Loads}},
	{DescriptionCase, [...]Outcome{Misdescribes, Skips, Loads, Skips, Misdescribes}},
	{NoName, [...]Outcome{Loads, Loads, Skips, Skips, Loads}},
	{NestedSkill, [...]Outcome{Loads, LoadsBoth, Loads, LoadsBoth, Loads}},
}

// OfStart gives the flaws in the first bytes of a SKILL.md, which the parser reads past.
func OfStart(data []byte) (flaws []Flaw) {
	text, marked := bytes.CutPrefix(data, []byte("\ufeff"))
	if marked {
		flaws = append(flaws, ByteOrderMark)
	}
	if !bytes.HasPrefix(text, []byte("---")) && bytes.HasPrefix(bytes.TrimSpace(text), []byte("---")) {
		flaws = append(flaws, BlankStart)
	}
	return flaws
}

// AtStart describes one of the flaws that OfStart gives.
func (f Flaw) AtStart() string {
	if f == ByteOrderMark {
		return "the file starts with a byte order mark"
	}
	return "blank space stands before the front matter"
}

// Rule is the flaw's name in findings.
func (f Flaw) Rule() string {
	rule, _, _ := strings.Cut(string(f), "/")
	return rule
}

// OfWarning is the flaw whose Consequence ends a parser's warning, and the cause that stands before it.
func OfWarning(rule, message string) (flaw Flaw, cause string, ok bool) {
	for _, f := range Flaws() {
		if cause, ok := strings.CutSuffix(message, "; "+f.Consequence()); ok && f.Rule() == rule {
			return f, cause, true
		}
	}
	return "", "", false
}

// Flaws lists the rows of the table.
func Flaws() (flaws []Flaw) {
	for _, row := range table {
		flaws = append(flaws, row.flaw)
	}
	return flaws
}

// In gives the outcome of the flaw in the agent of that id.
func (f Flaw) In(agent string) Outcome {
	column := slices.IndexFunc(agents[:], func(a struct{ id, name string }) bool { return a.id == agent })
	for _, row := range table {
		if row.flaw == f && column >= 0 {
			return row.outcomes[column]
		}
	}
	return Unknown
}

// Consequence names the agents that the flaw troubles, as in "Codex will not load the skill".
func (f Flaw) Consequence() string {
	var clauses []string
	for _, trouble := range []struct {
		outcome Outcome
		words   string
	}{
		{Skips, "will not load the skill"},
		{Misdescribes, "will show a wrong description"},
		{LoadsBoth, "will load that as a second skill"},
	} {
		if names := f.agentsWith(trouble.outcome); names != "" {
			clauses = append(clauses, names+" "+trouble.words)
		}
	}
	return strings.Join(clauses, ", and ")
}

func (f Flaw) agentsWith(outcome Outcome) string {
	var names []string
	for _, agent := range agents {
		if f.In(agent.id) == outcome {
			names = append(names, agent.name)
		}
	}
	return english.WordSeries(names, "and")
}
