package audit

import (
	"slices"

	"github.com/skillctl/skillctl/internal/check/finding"
)

// Admission is what a lockfile says of a skill's audit.
type Admission struct {
	// Accepted holds the keys of the errors that someone let through.
	Accepted []string
	// Revision is that of the rules which admitted the skill; 0 stands for the first.
	Revision int
}

// Soften lowers the errors that must not fail a locked skill: an accepted one becomes
// a note, and one from a rule that is newer than the entry a warning.
func (a Admission) Soften(findings []finding.Finding) []finding.Finding {
	softened := slices.Clone(findings)
	for i, found := range softened {
		switch {
		case found.Severity != finding.Error:
		case slices.Contains(a.Accepted, found.Key):
			softened[i].Severity = finding.Note
			softened[i].Accepted = true
			softened[i].Message += "; the lockfile accepts this"
		case found.Revision > max(a.Revision, 1):
			softened[i].Severity = finding.Warning
			softened[i].Message += "; this rule is newer than the locked version"
		}
	}
	return softened
}
