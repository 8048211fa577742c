package policy

import (
	"slices"
	"time"

	"github.com/skillctl/skillctl/internal/format/address"
)

// CheckOrigins gives the first breach of allow or deny by a skill with these origins and digests.
func (s Set) CheckOrigins(name string, origins []Origin, digests ...string) error {
	for _, p := range s {
		for _, pattern := range p.Deny {
			if pattern.digest != "" && slices.Contains(digests, pattern.digest) {
				return p.breach(name, "has files that are denied", "deny: "+pattern.text)
			}
			if i := slices.IndexFunc(origins, pattern.denies); i >= 0 {
				return p.breach(name, origins[i].String(), "deny: "+pattern.text)
			}
		}
	}
	for _, p := range s {
		for _, o := range origins {
			if p.allows(o) {
				continue
			}
			breach := p.breach(name, o.String(), "allow")
			if o.isLocal() {
				return breach.WithHint("Hand-written, edited and local skills need `local` in the `allow` list. Ask whoever keeps that file; no flag overrides a policy.")
			}
			return breach
		}
	}
	return nil
}

func (p *Policy) allows(o Origin) bool {
	return p.Allow == nil || p.isOwn(o) || slices.ContainsFunc(p.Allow, func(pattern Pattern) bool { return pattern.covers(o) })
}

// isOwn is true for what is in the repository of a baseline, which its own policy has no need to list or to wait for.
func (p *Policy) isOwn(o Origin) bool {
	return p.Resolved != "" && address.Stored(p.File).InSameRepository(address.Stored(o.Source))
}

// AllowsAnySource is false if some policy has an allow list.
func (s Set) AllowsAnySource() bool {
	return !slices.ContainsFunc(s, func(p *Policy) bool { return p.Allow != nil })
}

// DeniesTagsOf reports whether it matters which tags name an origin's commit.
func (s Set) DeniesTagsOf(o Origin) bool {
	if address.Stored(o.Source).Kind != address.Git {
		return false
	}
	return slices.ContainsFunc(s, func(p *Policy) bool {
		return slices.ContainsFunc(p.Deny, func(pattern Pattern) bool {
			return pattern.version != "" && !commitForm().MatchString(pattern.version) && pattern.mayCover(o)
		})
	})
}

// DeniesVersionOf reports whether a rule denies the origin's commit or version, as opposed to its whole source.
func (s Set) DeniesVersionOf(o Origin) bool {
	return slices.ContainsFunc(s, func(p *Policy) bool {
		return slices.ContainsFunc(p.Deny, func(pattern Pattern) bool { return !pattern.namesSource() && pattern.denies(o) })
	})
}

// Waiting are the policies whose min_age holds for an origin. A folder or an archive on this machine has no age.
func (s Set) Waiting(o Origin) Set {
	if kind := address.Stored(o.Source).Kind; o.Source == "" || kind == address.Local {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s), func(p *Policy) bool { return p.MinAge.Duration == 0 || p.isOwn(o) })
}

// CheckAge refuses a version that is too young, or whose date is the zero time.
func (s Set) CheckAge(name string, o Origin, date, now time.Time) error {
	p := s.Waiting(o).Strictest()
	if p == nil {
		return nil
	}
	rule, ripe := "min_age: "+p.MinAge.text, date.Add(p.MinAge.Duration)
	switch {
	case date.IsZero():
		return p.breach(name, o.String()+", which has no date", rule).WithHint("Take it from a git repository or from ClawHub, or ask whoever keeps that file.")
	case ripe.After(now):
		return p.breach(name, o.String()+", which is too new", rule).WithHint("Take an earlier version, or wait until %s.", ripe.UTC().Format("2006-01-02 15:04 UTC"))
	}
	return nil
}

// Demand is a root or key that a skill has to be signed under.
type Demand struct {
	// PEM is the text of its file.
	PEM    string
	policy *Policy
	signer Signer
}

// Demands are all that hold for a skill with these origins.
func (s Set) Demands(origins []Origin) (demands []Demand) {
	for _, p := range s {
		for _, signer := range p.Signers {
			if slices.ContainsFunc(origins, signer.Source.mayCover) {
				demands = append(demands, Demand{p.Certificates[signer.Path], p, signer})
			}
		}
	}
	return demands
}

// Breach is the refusal of a skill that does not meet the demand.
func (d Demand) Breach(name, reason string) error {
	return d.policy.breach(name, "is not signed as it must be ("+reason+")", "signers: {"+d.signer.Source.text+": "+d.signer.Path+"}")
}
