package audit

import (
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/signature"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Signature reports a signature that is bad or cannot be checked. It is no part of Scan,
// because the gate scans files after a rename or a merge, which no signature survives.
func Signature(files skill.Files) []finding.Finding {
	switch result := signature.Check(files); result.State {
	case signature.Bad:
		return []finding.Finding{{
			Rule: "bad-signature", Severity: finding.Warning, File: signature.FileName,
			Message: "is a bad signature: " + result.Problem,
			Fix:     "Unless you changed the files yourself, ask the author why they differ. If the skill is yours, run `skillctl sign` again.",
		}}
	case signature.Unchecked:
		return []finding.Finding{{
			Rule: "unchecked-signature", Severity: finding.Note, File: signature.FileName,
			Message: "signed, not checked: " + result.Problem,
			Fix:     "Treat the skill as unsigned, unless a policy names its key.",
		}}
	default:
		return nil
	}
}
