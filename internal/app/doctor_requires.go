package app

import (
	"runtime"

	"github.com/skillctl/skillctl/internal/doctor"
	"github.com/skillctl/skillctl/pkg/skill"
)

func machine(a *App) doctor.Machine {
	return doctor.Machine{OS: runtime.GOOS, Getenv: a.Getenv, HasProgram: doctor.OnPath}
}

// UnmetRequirements says what a skill needs and this machine lacks, in words that follow its name.
func UnmetRequirements(a *App, s *skill.Skill) []string {
	var sentences []string
	for _, unmet := range machine(a).Unmet(s) {
		sentences = append(sentences, unmet.Message+". "+unmet.Fix)
	}
	return sentences
}
