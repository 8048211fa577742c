package inspect

import (
	"runtime"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/pkg/skill"
)

func machine(a *app.App) Machine {
	return Machine{OS: runtime.GOOS, Getenv: a.Getenv, HasProgram: OnPath}
}

// UnmetRequirements says what a skill needs and this machine lacks, in words that follow its name.
func UnmetRequirements(a *app.App, s *skill.Skill) []string {
	var sentences []string
	for _, unmet := range machine(a).Unmet(s) {
		sentences = append(sentences, unmet.Message+". "+unmet.Fix)
	}
	return sentences
}
