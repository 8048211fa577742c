package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"maps"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/pristine"
)

// policy is the baseline's own, with those of its inner baselines. floats is set if its lockfile does not pin one of those.
func (b *baseline) policy(ctx context.Context) (p *policy.Policy, floats bool, err error) {
	p, err = withCertificates(cmp.Or(b.manifest.Policy, &policy.Policy{}), func(path string) ([]byte, error) {
		files, err := b.read(ctx, path)
		return files[path], err
	})
	if err != nil {
		return nil, false, err
	}
	file := b.at
	file.Version = ""
	p.File = file.String()
	p.Resolved = b.resolved
	for _, name := range slices.Sorted(maps.Keys(b.manifest.Collections)) {
		c, lock, resolved := b.manifest.Collections[name], b.lockfile.Collections[name], ""
		if !address.Stored(c.Entry.Source).IsBaseline() {
			continue
		}
		if lock.Satisfies(c.Entry.Source, c.Plugin, c.FullDepth) {
			resolved = lock.PolicyCommit()
		}
		pin, err := b.pin(c.Entry.Source, resolved)
		if err != nil {
			return nil, false, err
		}
		inner, err := b.openInner(ctx, pin)
		if err != nil {
			return nil, false, err
		}
		innerPolicy, innerFloats, err := inner.policy(ctx)
		if err != nil {
			return nil, false, err
		}
		if innerPolicy.HasRules() {
			p.Inner = append(p.Inner, innerPolicy)
		}
		floats = floats || innerFloats || pin.Resolved == ""
	}
	return p, floats, nil
}

// policyClaim is how the cache remembers that a baseline has had a policy at a commit.
func policyClaim(source, commit string, p *policy.Policy) (digest string, origin pristine.Origin) {
	sum := sha256.Sum256([]byte(p.Rules()))
	return "h1:" + base64.StdEncoding.EncodeToString(sum[:]), pristine.Origin{Source: address.Stored(source).Origin(), Resolved: commit}
}

// knowsPolicy reports whether this machine has seen a collection's locked policy at its source, or has no need to.
func (v *view) knowsPolicy(lock *lockfile.Collection) bool {
	at := address.Stored(lock.Source)
	return !at.IsBaseline() || at.Kind == address.Local || v.ws.store.Check(policyClaim(lock.Source, lock.PolicyCommit(), lock.Policy)) == pristine.Confirmed
}

// confirmPolicy compares a locked policy with its commit, once on each machine, so that an edit
// to the lockfile cannot loosen it. A source that cannot be reached proves nothing, and so fails nothing.
func (v *view) confirmPolicy(name string, lock *lockfile.Collection) error {
	if v.knowsPolicy(lock) {
		return nil
	}
	if _, err := v.localSource(lock.Source); err != nil {
		return err
	}
	pin := hub.Pin{Source: v.records.manifest.WithCredentials(groupOf(name), lock.Source), Resolved: lock.PolicyCommit()}
	found, err := v.downloads.offering(offeringKey{address: pin.Source, policyAt: pin.Resolved}, func(ctx context.Context, client *hub.Client) (*offering, error) {
		b, err := (&baseline{ws: v.ws, client: client}).openInner(ctx, pin)
		if err != nil {
			return nil, err
		}
		atSource, floats, err := b.policy(ctx)
		if floats {
			atSource.Inner = cmp.Or(lock.Policy, &policy.Policy{}).Inner
		}
		return &offering{about: hub.Collection{Source: lock.Source}, policy: atSource}, err
	})
	switch {
	case isUnreachable(err), fault.Is(err, fault.Auth):
		return nil
	case errors.Is(err, errPending):
		return err
	case err != nil:
		return fault.New(fault.Integrity, "the policy of %s cannot be checked: %w", name, err).WithHint("Run `skillctl update %s`.", groupOf(name))
	case found.policy.Rules() != lock.Policy.Rules():
		return fault.New(fault.Integrity, "%s does not have the policy that %s has at the locked commit", v.ws.paths.Lockfile(), lock.Source).
			WithHint("Bring the lockfile back from version control, or run `skillctl update %s`.", groupOf(name))
	}
	return nil
}

func isUnreachable(err error) bool {
	return fault.Is(err, fault.Network) || fault.Is(err, fault.RateLimited)
}

// rememberPolicies notes in the cache each policy that was read at its source.
func (v *view) rememberPolicies() {
	for _, result := range v.downloads.offerings {
		if o := result.offering; result.err == nil && o.policy != nil && o.policy.Resolved != "" {
			v.ws.store.Remember(policyClaim(o.about.Source, o.policy.Resolved, o.policy))
		}
	}
}

// hasNewPolicy reports whether a baseline offers other rules than the locked ones.
func (f *following) hasNewPolicy() bool {
	lock := f.view.records.lockfile.Collections[f.name]
	return lock != nil && f.offer.policy.Rules() != lock.Policy.Rules()
}

const newPolicyMessage = "its policy has changed"

// policyStep advances a baseline's policy alone, for when its members are held back. It is nil if there is no new one.
func (f *following) policyStep() *step {
	if !f.hasNewPolicy() {
		return nil
	}
	next := f.view.records.collection(f.name)
	lock := *next.Lock
	lock.Policy = f.offer.policy
	next.Lock = &lock
	s := f.view.collectionStep(f.name, ActionUpdate, next)
	s.Group = ""
	s.Change.Message = newPolicyMessage
	return s
}

// withFallbacks adds the steps that stand in for ones which failed.
func withFallbacks(steps []*step) []*step {
	for _, s := range slices.Clone(steps) {
		if s.err != nil && s.fallback != nil {
			steps = append(steps, s.fallback)
		}
	}
	return steps
}

// newlyForbidden names the installed skills that break a policy which the steps bring.
func (v *view) newlyForbidden(steps []*step) (warnings []string) {
	bringsPolicy := slices.ContainsFunc(steps, func(s *step) bool {
		c := s.Collection
		return s.err == nil && c != nil && c.After.Lock != nil && c.After.Lock.Policy.Rules() != cmp.Or(c.Before.Lock, &lockfile.Collection{}).Policy.Rules()
	})
	if !bringsPolicy {
		return nil
	}
	v.usePolicies(steps) // a baseline that is held back stays at its installed version
	isAdmitted, refusals := map[string]bool{}, map[string]string{}
	for _, s := range steps {
		isAdmitted[s.Change.Skill] = s.err == nil && s.matters()
		if s.err != nil {
			refusals[s.Change.Skill] = s.err.Error()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.records.wanted.Skills)) {
		if isAdmitted[name] {
			continue
		}
		// A refusal of the next version says nothing of the installed one.
		if err := v.breachBy(name); fault.Is(err, fault.Policy) && err.Error() != refusals[name] {
			warnings = append(warnings, err.Error()+"; update or remove it, or `skillctl verify` will fail")
		}
	}
	return warnings
}
