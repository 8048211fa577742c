package audit

import (
	"testing"

	"github.com/skillctl/skillctl/internal/check/finding"
)

func TestOnlyAcceptedErrorsAndNewerRulesAreSoftened(t *testing.T) {
	for name, test := range map[string]struct {
		locked Admission
		rule   int
		want   finding.Severity
	}{
		"a first rule, with no revision locked": {Admission{}, 0, finding.Error},
		"a later rule, with no revision locked": {Admission{}, 2, finding.Warning},
		"a rule as old as the entry":            {Admission{Revision: 2}, 2, finding.Error},
		"a rule newer than the entry":           {Admission{Revision: 2}, 3, finding.Warning},
		"an accepted finding":                   {Admission{Accepted: []string{"key"}}, 0, finding.Note},
		"another accepted finding":              {Admission{Accepted: []string{"other"}}, 0, finding.Error},
	} {
		got := test.locked.Soften([]finding.Finding{{Severity: finding.Error, Key: "key", Revision: test.rule}})
		if got[0].Severity != test.want {
			t.Errorf("%s: got %s, want %s", name, got[0].Severity, test.want)
		}
	}
}
