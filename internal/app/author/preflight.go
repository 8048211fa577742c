package author

import (
	"slices"
	"strings"
	"testing/fstest"

	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/validate"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
)

// preflight is the one check of all that is packed or published.
type preflight struct {
	limits skill.Limits
	// has reports whether a skill of that name will be at the destination.
	has        func(name string) bool
	allowRisky bool
	// onlyWarns is for a zip and for `pack --site`, which promise to stop at nothing.
	onlyWarns bool
}

// gravity is why a finding stops a publish. The gravest one words the refusal.
type gravity int

const (
	harmless gravity = iota
	malformed
	risky
	leaking
)

// check returns what the author should know, and an error if a skill must not go out.
func (p preflight) check(shipments []*shipment) (warnings []string, err error) {
	var stops []string
	gravest := harmless
	for _, s := range shipments {
		judge := func(g gravity, line string) {
			if g == harmless || p.onlyWarns || g == risky && p.allowRisky {
				warnings = append(warnings, s.name+": "+line)
				return
			}
			stops = append(stops, s.name+": "+line)
			gravest = max(gravest, g)
		}
		outline, err := s.outline()
		if err != nil {
			return nil, err
		}
		named := slices.Clone(s.warnings)
		for _, f := range validate.Check(outline, s.name, validate.Options{Limits: p.limits}) {
			if f.Severity != finding.Note {
				judge(gravityOfMistake(f), f.String())
				named = append(named, f.Message)
			}
		}
		for _, f := range slices.Concat(audit.Scan(s.files), audit.Signature(s.files)) {
			if f.Severity != finding.Note {
				judge(gravityOfRisk(f), f.String())
			}
		}
		for _, file := range s.secretsFiles() {
			if p.onlyWarns {
				judge(leaking, file+" is in the archive; if it holds secrets, list it in .gitignore and pack again")
			} else {
				judge(leaking, file+" is a file for secrets, and nothing ignores it")
			}
		}
		for _, line := range slices.Concat(s.warnings, s.advice(string(outline[skill.FileName].Data), p.has, named)) {
			judge(harmless, line)
		}
	}
	return warnings, refusal(gravest, stops)
}

func gravityOfMistake(f finding.Finding) gravity {
	// A link may be to a file that the skill writes when it runs.
	if f.Severity != finding.Error || f.Rule == "broken-link" {
		return harmless
	}
	return malformed
}

func gravityOfRisk(f finding.Finding) gravity {
	switch {
	case f.Rule == secretRule:
		return leaking
	case f.Severity == finding.Error:
		return risky
	}
	return harmless
}

func refusal(gravest gravity, stops []string) error {
	list := "\n  " + strings.Join(stops, "\n  ")
	switch gravest {
	case leaking:
		return fault.New(fault.Risky, "nothing goes out, since that could give away a secret:%s", list).
			WithHint("Remove it, or list its file in .gitignore or .clawhubignore. Write an example as a plain placeholder, such as YOUR_KEY.")
	case risky:
		return fault.New(fault.Risky, "nothing goes out, since the audit would refuse to install it:%s", list).
			WithHint("`skillctl audit` says what to change. If it is meant so, add --allow-risky.")
	case malformed:
		return fault.New(fault.Invalid, "nothing goes out, since agents could not load it as it is:%s", list).
			WithHint("`skillctl validate` says how to correct each mistake.")
	}
	return nil
}

// outline is all that validate reads of what is shipped: SKILL.md, and the names of the other files.
func (s *shipment) outline() (outline fstest.MapFS, err error) {
	outline = fstest.MapFS{}
	for _, file := range s.files {
		outline[file.Path] = &fstest.MapFile{}
	}
	main, _ := s.files.Find(skill.FileName)
	text, err := main.Bytes()
	outline[skill.FileName] = &fstest.MapFile{Data: text}
	return outline, err
}

// secretsFiles include those that only the destination would leave out: the next tool might not.
func (s *shipment) secretsFiles() []string {
	paths := slices.Clone(s.omitted)
	for _, file := range s.files {
		paths = append(paths, file.Path)
	}
	return slices.DeleteFunc(paths, func(file string) bool { return !isSecretsFile(file) })
}
