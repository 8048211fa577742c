package workspace

import (
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
)

// verifyPolicies finds the breaches by some installed skills and, if whole is set, by those that the manifest lacks.
func (v *view) verifyPolicies(names []string, whole bool) (problems []Problem, err error) {
	policies, err := v.policies()
	switch {
	case fault.Is(err, fault.Integrity):
		return []Problem{{"", "integrity", v.ws.paths.Root, filepath.Base(v.ws.paths.Lockfile()), err.Error(), fault.From(err).Hint}}, nil
	case fault.Is(err, fault.StaleLock):
		return []Problem{{"", "stale-lock", v.ws.paths.Root, filepath.Base(v.ws.paths.Lockfile()), err.Error(), fault.From(err).Hint}}, nil
	case err != nil || len(policies) == 0:
		return nil, err
	}
	found := make([][]Problem, len(names))
	inParallel(len(names), func(i int) {
		if err := v.breachBy(names[i]); err != nil {
			found[i] = []Problem{{names[i], "policy", v.customized.at(names[i]), "", err.Error(), fault.From(err).Hint}}
		}
	})
	problems = slices.Concat(found...)
	if !whole || !v.ws.paths.IsProject {
		return problems, nil
	}
	for _, stranger := range v.strangers() {
		if err := policies.UntrackedBreach(stranger.Name); err != nil {
			problems = append(problems, Problem{stranger.Name, "policy", stranger.Dir, "", err.Error(), fault.From(err).Hint})
		}
	}
	return problems, nil
}
