package inspect

// A Choice is what an agent does with a name that is both the user's and a project's.
type Choice int

// Unknown is for an agent whose documentation does not say.
const (
	Unknown Choice = iota
	TakesUser
	TakesProject
	TakesBoth
)

// ChoiceOf follows each agent's own documentation.
func ChoiceOf(agent string) Choice {
	switch agent {
	case "claude-code":
		return TakesUser
	case "gemini-cli", "openclaw":
		return TakesProject
	case "codex":
		return TakesBoth
	}
	return Unknown
}

// String follows the agent's name in a sentence.
func (c Choice) String() string {
	return [...]string{"probably takes the project's", "takes the user's", "takes the project's", "lists both"}[c]
}
