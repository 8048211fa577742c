package workspace

import (
	"cmp"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/check/signature"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
)

// signatureOf checks files as their source served them.
func (p *planner) signatureOf(files skill.Files) signature.Result {
	if _, isSigned := files.Find(signature.FileName); isSigned {
		files = p.underOwnName(files)
	}
	return signature.Check(files)
}

// underOwnName takes back what --as has changed in a skill's files.
func (p *planner) underOwnName(files skill.Files) skill.Files {
	if lock := p.intent.lock; lock != nil && lock.Name != "" {
		if served, err := renamed(hub.Bundle{Name: p.name, Files: files}, lock.Name); err == nil {
			return served.Files
		}
	}
	return files
}

// checkSigners refuses a skill that is not signed under each root which a policy names for it.
func (j *judged) checkSigners(origins []policy.Origin) error {
	// A marketplace or a baseline only lists the files.
	demands := j.policies.Demands(slices.DeleteFunc(slices.Clone(origins), func(o policy.Origin) bool { return o.Role == listedBy }))
	if len(demands) == 0 {
		return nil
	}
	files, err := j.files()
	if err != nil {
		return err
	}
	result := j.signatureOf(files)
	for _, demand := range demands {
		trust, err := signature.ParseTrust([]byte(demand.PEM))
		if err == nil {
			err = result.Under(trust)
		}
		if err != nil {
			return demand.Breach(j.name, err.Error())
		}
	}
	j.isTrusted = true
	return nil
}

// keepSigner locks the signer of a version that has just arrived. Unless a policy trusts
// the new one, a change of signer has to be accepted.
func (p *planner) keepSigner() error {
	if p.intent.arrived == nil {
		return nil
	}
	result := p.signatureOf(p.intent.arrived)
	if result.State == signature.Bad {
		p.warn(signature.FileName + ": " + result.Problem + " (bad-signature)")
	}
	if p.intent.lock == nil {
		return nil
	}
	p.intent.lock.Signer = result.Signer
	old := p.found.record.Lock
	if old == nil || old.Signer == "" || old.Signer == result.Signer || p.isTrusted || !sameRepository(old.Source, p.intent.lock.Source) {
		return nil
	}
	change := "it was signed by " + old.Signer + ", and its new version is signed by " + cmp.Or(result.Signer, "nobody who can be checked")
	policies, _ := p.view.policies() // the gate has just read them
	if err := policies.RiskBreach(p.name, change); err != nil {
		return err
	}
	if !p.intent.allowRisky {
		return fault.New(fault.Risky, "%s has changed hands: %s", p.name, change).
			WithHint("Ask its author. If the change is theirs, run the command again with --allow-risky.")
	}
	p.warn(change)
	return nil
}
