// Package tolerance records what real agents do with a SKILL.md that departs from the format.
// At least one agent loads each of these, so skillctl installs them all.
package tolerance

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Flaw is one way to depart from the format. Its value is the name of a rule in findings.
type Flaw string

// The flaws whose outcome is known.
const (
	BlankStart      Flaw = "front-matter-start"
	ByteOrderMark   Flaw = "byte-order-mark"
	UnquotedColon   Flaw = "unquoted-colon"
	NotYAML         Flaw = "front-matter"
	LongDescription Flaw = "description-length"
	KeyCase         Flaw = "key-case"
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

// table was seen with Claude Code 2.1.358, Codex 0.177.3, Gemini CLI 0.72.0, OpenCode 1.19.5 and Copilot 1.0.102.
var table = []struct {
	flaw     Flaw
	outcomes [len(agents)]Outcome
}{
	{BlankStart, [...]Outcome{Misdescribes, Skips, Skips, Skips, Skips}},
	{ByteOrderMark, [...]Outcome{Loads, Skips, Loads, Loads, Loads}},
	{UnquotedColon, [...]Outcome{Loads, Loads, Loads, Loads, Skips}},
	{NotYAML, [...]Outcome{Loads, Loads, Loads, Unknown, Unknown}},
	{LongDescription, [...]Outcome{Loads, Loads, Loads, Loads, Skips}},
	{KeyCase, [...]Outcome{Misdescribes, Skips, Loads, Skips, Loads}},
	{NoName, [...]Outcome{Loads, Loads, Skips, Unknown, Unknown}},
	{NestedSkill, [...]Outcome{Loads, LoadsBoth, Loads, LoadsBoth, Loads}},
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
	if clauses == nil {
		return f.agentsWith(Unknown) + " may not load the skill"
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
