// Package finding is what every check reports: audit, validate, verify and doctor.
package finding

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
)

// Severity says how much a finding matters.
type Severity string

// An error fails every check, a warning fails only a strict one, and a note never fails.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Finding is one thing that a check found. Its text may quote a skill, so it is untrusted.
type Finding struct {
	Skill    string   `json:"skill"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// File is relative to the skill's folder with forward slashes, or else absolute.
	File string `json:"file"`
	// Line counts from 1; 0 stands for the whole file.
	Line    int    `json:"line"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Dir is the skill's absolute folder, if it is on this machine.
	Dir string `json:"dir,omitempty"`
	// Key identifies an audit finding in the lockfile. It survives a move to
	// another line, changes with the offending text, and holds none of that text.
	Key string `json:"-"`
	// Revision is the audit.Revision that brought this finding's rule; 0 stands for the first.
	Revision int `json:"-"`
	// Accepted marks an error that the lockfile lets through. Its severity is then a note.
	Accepted bool `json:"accepted,omitempty"`
}

// Path is the file's absolute path if that is known, and File otherwise.
func (f Finding) Path() string {
	if f.Dir == "" || filepath.IsAbs(f.File) {
		return f.File
	}
	return filepath.Join(f.Dir, f.File)
}

// String is the finding on one line, without its skill or its fix.
func (f Finding) String() string {
	place := f.File
	if f.Line > 0 {
		place = fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	if place != "" {
		place += ": "
	}
	return fmt.Sprintf("%s%s (%s)", place, f.Message, f.Rule)
}

// About fills in the skill that the findings belong to, and returns them.
func About(skill, dir string, findings []Finding) []Finding {
	for i := range findings {
		findings[i].Skill, findings[i].Dir = skill, dir
	}
	return findings
}

// Count is the number of findings of one severity.
func Count(findings []Finding, severity Severity) (n int) {
	for _, f := range findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Fails reports whether there is an error or, if strict, a warning.
func Fails(findings []Finding, strict bool) bool {
	return Count(findings, Error) > 0 || strict && Count(findings, Warning) > 0
}

// Sort orders findings by skill, file and line.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Skill, b.Skill), cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.File, b.File),
			cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule))
	})
}
