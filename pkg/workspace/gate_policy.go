package workspace

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// judged is a skill before the policies, with what its source has said of it.
type judged struct {
	*planner
	policies policy.Set
	// lock is nil for a skill that has no source.
	lock *lockfile.Entry
	// served is the locked version as its source gave it, if that was asked in this command.
	served hub.Bundle
}

// obeyPolicies is the part of the gate that no flag opens.
func (p *planner) obeyPolicies() error {
	policies, err := p.view.policies()
	if err != nil || len(policies) == 0 {
		return err
	}
	j := &judged{planner: p, policies: policies, served: p.intent.bundle}
	if lock := p.intent.lock; p.intent.entry.Source != "" && lock != nil {
		j.lock = lock
	}
	// What the records admit to is refused before any source is asked.
	if err := policies.CheckOrigins(p.name, j.origins(), j.digests()...); err != nil {
		return err
	}
	if err := j.askSource(); err != nil {
		return err
	}
	origins := j.origins()
	if err := j.addTags(origins); err != nil {
		return err
	}
	if err := policies.CheckOrigins(p.name, origins); err != nil {
		return err
	}
	if err := j.checkAge(origins[0]); err != nil {
		return err
	}
	if err := j.checkSigners(origins); err != nil {
		return err
	}
	return j.checkRisk()
}

// breachBy puts an installed skill before the policies, as it stands.
func (v *view) breachBy(name string) error {
	if policies, err := v.policies(); err != nil || len(policies) == 0 {
		return err
	}
	found, err := v.inspect(name)
	if err != nil || found.content.isEmbedded || found.content.digest == "" {
		return err
	}
	return newPlanner(found, intent{entry: found.record.Entry, lock: found.record.Lock}).obeyPolicies()
}

// askSource makes sure of what a lock entry claims, unless this machine has seen the source serve it.
// Otherwise any files could be committed under the name of an allowed source.
func (j *judged) askSource() error {
	lock := j.lock
	if lock == nil || lock.Unpinned || j.intent.arrived != nil || address.Stored(lock.Source).Kind == address.Local {
		return nil
	}
	if served, ok := j.view.downloaded(j.name, lock); ok && served.Err == nil {
		j.served = served
	}
	lacksDate := lock.Date.IsZero() && !j.hasSeenContent() && len(j.policies.Waiting(j.origins()[0])) > 0
	if j.view.isConfirmed(j.name, lock) && !lacksDate {
		return nil
	}
	files, err := j.view.downloadLocked(j.name, lock)
	switch {
	case errors.Is(err, errPending):
		return err
	case isUnreachable(err), fault.Is(err, fault.Auth) && j.policies.AllowsAnySource():
		if !j.hasSeenContent() {
			j.warn("its source could not be reached, so the policy goes by the lockfile's word")
		}
		return nil
	case err != nil:
		return fault.New(fault.From(err).Code, "the policy needs %s to be checked against its source: %w", j.name, err).WithHint("%s", fault.From(err).Hint)
	}
	j.step.base = files
	j.step.baseIsServed = true
	return nil
}

// checkRisk goes by today's rules and by no acceptance, whatever the lockfile says.
func (j *judged) checkRisk() error {
	if !j.policies.ForbidsRisk() {
		return nil
	}
	files, err := j.files()
	if err != nil {
		return err
	}
	var errorTexts []string
	if j.intent.bundle.Suspicion != "" || j.intent.arrived == nil && j.lock != nil && slices.Contains(j.lock.Accepted, suspicionKey) {
		errorTexts = append(errorTexts, cmp.Or(j.intent.bundle.Suspicion, "its hub flagged it as suspicious"))
	}
	for _, found := range audit.Scan(files) {
		if found.Severity == finding.Error {
			errorTexts = append(errorTexts, found.String())
		}
	}
	if errorTexts == nil {
		return nil
	}
	return j.policies.RiskBreach(j.name, strings.Join(abridged(errorTexts, 10), "\n"))
}

// files are those that the agents are to see.
func (j *judged) files() (skill.Files, error) {
	if j.view.memo != nil {
		return nil, errMustRead
	}
	return j.content.load()
}
