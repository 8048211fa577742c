package workspace

import (
	"cmp"
	"time"

	"github.com/skillctl/skillctl/internal/check/policy"
)

// agePolicy is the one with the greatest min_age, or nil. A failure to read the policies shows at the gate.
func (v *view) agePolicy() *policy.Policy {
	set, _ := v.recordedPolicies()
	return set.Strictest()
}

// notAfter is the date of the newest version that is old enough, or the zero time for any.
func (v *view) notAfter() time.Time {
	if p := v.agePolicy(); p != nil {
		return v.downloads.began.Add(-p.MinAge.Duration)
	}
	return time.Time{}
}

// tooNew says what min_age has held back, if version is not "".
func (v *view) tooNew(name, version string) []string {
	if version == "" {
		return nil
	}
	p := v.agePolicy()
	if p == nil {
		return nil
	}
	return []string{name + ": " + version + " is held back by `min_age: " + p.MinAge.String() + "` in " + p.File}
}

// checkAge lets a version stay that was here before the policy asked for its date.
func (j *judged) checkAge(own policy.Origin) error {
	if j.lock == nil || len(j.policies.Waiting(own)) == 0 {
		return nil
	}
	date := cmp.Or(j.served.Date, j.lock.Date)
	if date.IsZero() && j.hasSeenContent() {
		return nil
	}
	old := j.found.record.Lock
	if j.intent.arrived != nil {
		if old != nil && old.Digest == j.lock.Digest && j.hasSeenContent() && date.After(j.view.notAfter()) {
			date = old.Date // a later commit has left its files alone
		}
		j.intent.lock.Date = date
		if date.IsZero() && j.hasSeenContent() {
			return nil
		}
	}
	return j.policies.CheckAge(j.name, own, date, j.view.downloads.began)
}
