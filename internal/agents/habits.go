package agents

import (
	"path/filepath"
	"slices"
)

// Habits are how an agent finds skills and lists them to its model. Those of the five
// agents that scripts/real-agents runs are checked there; the rest follow their documentation.
type Habits struct {
	id string
	// client is the name that the agent gives to an MCP server.
	client string
	// alsoInProject and alsoForUser are the folders that it reads besides the one in the table.
	alsoInProject, alsoForUser []string
	// Groups is set if it also finds a skill in a subfolder, as in skills/office/pdf.
	Groups bool
	// Twin is what it does with a name that is both the user's and a project's.
	Twin Choice
	// HidesManual is set if it does not list a skill that has disable-model-invocation.
	HidesManual bool
	// TrustsForSkills and TrustsForServers are set if it loads those of a project
	// only once the user has trusted the folder, or approved them.
	TrustsForSkills, TrustsForServers bool
	// DisablePlugin is its own command that switches a plugin off, without the name.
	DisablePlugin string
	Listing       Listing
}

// Listing is the room that an agent gives its list of skills, in characters.
type Listing struct {
	// Budget holds for the agent's default model, and is 0 if there is no limit.
	Budget int
	// SmallBudget holds for a model with a window of 200,000 tokens, if that differs.
	SmallBudget int
	// Bundled is what the agent's own skills take of the budget.
	Bundled int
	// Markup is what stands around each name and description.
	Markup int
	// Longest is where one description is cut; 0 if it never is.
	Longest int
	// AddsWhenToUse is set if the field when_to_use follows the description.
	AddsWhenToUse bool
	// Overflow says what the agent does past its budget. It follows the agent's name.
	Overflow string
}

const claudeInProject = ".claude/skills"

func habitsTable() []Habits {
	return []Habits{{
		id: "claude-code", client: "claude-code", Twin: TakesUser, HidesManual: true, TrustsForServers: true, DisablePlugin: "claude plugin disable",
		Listing: Listing{Budget: 30_000, SmallBudget: 8_000, Bundled: 6_450, Markup: 5, Longest: 1536, AddsWhenToUse: true, Overflow: "drops the descriptions of the least used"},
	}, {
		id: "codex", client: "codex-mcp-client", Twin: TakesBoth, Groups: true, TrustsForServers: true,
		alsoInProject: []string{".codex/skills"}, alsoForUser: []string{"HOME/skills"},
		Listing: Listing{Budget: 21_760, Bundled: 2_000, Markup: 38, Longest: 1024, Overflow: "shortens descriptions, and then leaves skills out"},
	}, {
		id: "cursor", client: "cursor-vscode",
		alsoInProject: []string{".cursor/skills"}, alsoForUser: []string{"HOME/skills"},
	}, {
		id: "gemini-cli", client: "gemini-cli-mcp-client", Twin: TakesProject, TrustsForSkills: true, TrustsForServers: true,
		alsoInProject: []string{".gemini/skills"}, alsoForUser: []string{"HOME/skills"}, DisablePlugin: "gemini extensions disable",
	}, {
		id: "github-copilot", client: "copilot-cli", Twin: TakesProject, Groups: true, HidesManual: true, TrustsForServers: true,
		alsoInProject: []string{".github/skills", claudeInProject}, alsoForUser: []string{"HOME/skills"},
		Listing: Listing{Budget: 15_000, Markup: 92, Overflow: "gives only the names of the last ones"},
	}, {
		id: "openclaw", Twin: TakesProject,
	}, {
		id: "opencode", client: "opencode", Twin: TakesEither, Groups: true,
		alsoInProject: []string{".opencode/skills", ".opencode/skill", claudeInProject},
		alsoForUser:   []string{"HOME/skills", "HOME/skill", "~/.opencode/skills", "~/.opencode/skill", "~/.claude/skills"},
	}}
}

// HabitsOf gives the zero Habits for an agent of which only the folder is known.
func HabitsOf(id string) Habits {
	for _, h := range habitsTable() {
		if h.id == id {
			return h
		}
	}
	return Habits{}
}

// TrustAdvice is for an agent with TrustsForSkills.
func TrustAdvice(id string) string {
	return id + " loads this project's skills only once you have trusted the folder in it"
}

// OfClient is the agent that gives this name to an MCP server, or "".
func OfClient(name string) string {
	for _, h := range habitsTable() {
		if h.client == name && name != "" {
			return h.id
		}
	}
	return ""
}

// AlsoReads lists the folders that an agent reads in m's scope besides its Dir. They need not exist.
func (m Machine) AlsoReads(id string) (dirs []string) {
	habits := HabitsOf(id)
	if m.Project != "" {
		for _, dir := range habits.alsoInProject {
			dirs = append(dirs, filepath.Join(m.Project, dir))
		}
		return dirs
	}
	for _, dir := range habits.alsoForUser {
		dirs = append(dirs, m.expand(dir, m.HomeOf(id)))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

// A Choice is what an agent does with a name that is both the user's and a project's.
type Choice int

// ChoiceUnknown is for an agent whose documentation does not say.
const (
	ChoiceUnknown Choice = iota
	TakesUser
	TakesProject
	TakesBoth
	TakesEither
)

// String follows the agent's name in a sentence.
func (c Choice) String() string {
	return [...]string{"probably takes the project's", "takes the user's", "takes the project's", "lists both", "takes either, from run to run"}[c]
}
