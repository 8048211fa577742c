// Package policy reads the rules that say which skills may be used, and judges skills by them.
// It reads no file and asks no source: callers bring the facts.
package policy

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
)

// Policy is the rules of one file. As JSON it is how a lockfile keeps a baseline's,
// so its fields are in the order of their keys.
type Policy struct {
	// Allow is nil where any source may be used. An empty list allows none.
	Allow []Pattern `json:"allow,omitzero"`
	// AllowRisky is nil where the file does not say.
	AllowRisky *bool `json:"allow_risky,omitempty"`
	// Certificates has the text of each file that Signers names.
	Certificates map[string]string `json:"certificates,omitempty"`
	Deny         []Pattern         `json:"deny,omitempty"`
	// File is the path or the address where the policy stands.
	File string `json:"file"`
	// Inner are the policies of the baselines that a baseline lists.
	Inner  []*Policy `json:"inner,omitempty"`
	MinAge Age       `json:"min_age,omitzero"`
	// Resolved is the commit of a baseline that the policy was read at.
	Resolved string   `json:"resolved,omitempty"`
	Signers  []Signer `json:"signers,omitempty"`
	// Untracked is "deny" or "".
	Untracked string `json:"untracked,omitempty"`
}

// Signer says that the skills of a source must be signed under the root or key in a file.
type Signer struct {
	Path   string  `json:"path"`
	Source Pattern `json:"source"`
}

// Equal compares two policies, either of which may be absent.
func (p *Policy) Equal(other *Policy) bool {
	if p == nil || other == nil {
		return p == other
	}
	return p.Resolved == other.Resolved && p.Rules() == other.Rules()
}

// Rules spells what a policy demands, at whatever commit it was read. It is "" for nothing.
func (p *Policy) Rules() string {
	if !p.HasRules() {
		return ""
	}
	own := *p
	own.Resolved = ""
	own.Inner = nil
	data, _ := json.Marshal(own) // it holds only text
	for _, inner := range p.Inner {
		data = append(data, inner.Rules()...)
	}
	return string(data)
}

// HasRules is false for a policy that lets everything pass, and for nil.
func (p *Policy) HasRules() bool {
	if p == nil {
		return false
	}
	judgesSources := p.Allow != nil || len(p.Deny)+len(p.Signers) > 0 || p.MinAge.Duration > 0
	return judgesSources || p.forbidsRisk() || p.Untracked != "" || slices.ContainsFunc(p.Inner, (*Policy).HasRules)
}

func (p *Policy) forbidsRisk() bool { return p.AllowRisky != nil && !*p.AllowRisky }

// breach names the rule and its file.
func (p *Policy) breach(name, what, rule string) *fault.Error {
	return fault.New(fault.Policy, "%s %s, against `%s` in %s", name, what, rule, p.File).
		WithHint("No flag overrides a policy. Take another version or skill, or ask whoever keeps that file.")
}

// Set is all the policies in force. A skill has to pass each, so one can only tighten another.
type Set []*Policy

// With adds a policy, which may be nil, and its inner ones.
func (s Set) With(p *Policy) Set {
	if !p.HasRules() {
		return s
	}
	s = append(slices.Clip(s), p)
	for _, inner := range p.Inner {
		s = s.With(inner)
	}
	return s
}

// Strictest is the policy with the greatest min_age, or nil if none has one.
func (s Set) Strictest() (strictest *Policy) {
	var longest time.Duration
	for _, p := range s {
		if p.MinAge.Duration > longest {
			strictest = p
			longest = p.MinAge.Duration
		}
	}
	return strictest
}

// ForbidsRisk is true if no audit error may be accepted.
func (s Set) ForbidsRisk() bool { return slices.ContainsFunc(s, (*Policy).forbidsRisk) }

// RiskBreach is the refusal of a skill's audit errors, or nil if they may be accepted.
func (s Set) RiskBreach(name, findings string) error {
	i := slices.IndexFunc(s, (*Policy).forbidsRisk)
	if i < 0 {
		return nil
	}
	breach := s[i].breach(name, "looks dangerous", "allow_risky: false")
	return fault.New(fault.Policy, "%w:\n%s", breach, findings).WithHint("%s", breach.Hint)
}

// UntrackedBreach is the refusal of a skill that the manifest lacks, or nil if such skills may be there.
func (s Set) UntrackedBreach(name string) error {
	for _, p := range s {
		if p.Untracked == "" {
			continue
		}
		breach := p.breach(name, "is not in the manifest", "untracked: deny")
		if s.CheckOrigins(name, []Origin{{}}) != nil { // an origin with no source is a hand-written skill's
			return breach.WithHint("Delete it, and install it from an allowed source if it has one. The policy allows no hand-written skill.")
		}
		return breach.WithHint("Delete it, or take it over with `skillctl import %s`.", name)
	}
	return nil
}
