package address

import (
	"strings"
	"testing"
)

func TestOriginLeavesOutOnlyTheVersion(t *testing.T) {
	groups := [][]string{
		{"github.com/ana/kit//pdf", "Ana/Kit/pdf#v1", "https://github.com/ana/kit.git//pdf#main"},
		{"github.com/ana/kit//PDF"},
		{"github.com/ana/other//pdf"},
		{"clawhub:ana/tide", "clawhub:Ana/tide@^1.2"},
		{"https://git.example.com/kit.git//pdf", "https://git.example.com/kit.git//pdf#v2"},
		{"./skills/pdf", "./skills/pdf/"},
		{"./skills/tide"},
	}
	owner := map[string]int{}
	for i, group := range groups {
		for _, source := range group {
			origin := Stored(source).Origin()
			if first, seen := owner[origin]; seen && first != i || origin != Stored(group[0]).Origin() {
				t.Errorf("%s has the origin %s", source, origin)
			}
			owner[origin] = i
		}
	}
}

func TestAPinAllowsOnlyWhatItNames(t *testing.T) {
	one, other := "1a"+strings.Repeat("0", 38), "2b"+strings.Repeat("0", 38)
	for _, test := range []struct {
		source, resolved string
		want             bool
	}{
		{"ana/kit//pdf#" + one, one, true},
		{"ana/kit//pdf#" + strings.ToUpper(one), one, true},
		{"ana/kit//pdf#" + one, other, false},
		{"ana/kit//pdf#" + one[:7], one, true},
		{"ana/kit//pdf#" + one[:7], other, false},
		{"ana/kit/pdf@" + one, other, false},
		{"https://github.com/ana/kit/tree/" + one + "/pdf", other, false},
		{"ana/kit//pdf#20260101", other, true},
		{"ana/kit//pdf#main", other, true},
		{"clawhub:ana/tide@1.2.0", "1.2.0", true},
		{"clawhub:ana/tide@1.2.0", "1.3.0", false},
		{"clawhub:ana/tide@^1.2", "1.3.0", true},
		{"clawhub:ana/tide@^1.2", "2.0.0", false},
		{"clawhub:ana/tide@beta", "2.0.0", true},
		{"clawhub:ana/tide", one, true},
	} {
		if got := Stored(test.source).Allows(test.resolved); got != test.want {
			t.Errorf("%s allows %s: %v", test.source, test.resolved, got)
		}
	}
}
