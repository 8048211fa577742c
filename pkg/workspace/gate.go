package workspace

import (
	"errors"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/fault"
)

// suspicionKey stands in the accepted findings for a hub's own flag on a skill.
const suspicionKey = "hub-suspicious"

// errMustRead ends a glance at a skill that the gate has not seen.
var errMustRead = errors.New("the skill has to be read")

// admit is the one gate. Every skill passes it between the customized tier and the agents'
// folders, whether its files were just downloaded, come from the cache or were there already.
func (p *planner) admit() error {
	in := p.intent
	if in.entry == nil {
		return nil
	}
	isHiding := (in.entry.Disabled || in.action == ActionDisable) && !in.entry.OnDemand
	if p.incoming != nil || !isHiding && p.content.digest != "" && !p.content.isEmbedded {
		if err := p.obeyPolicies(); err != nil {
			return err
		}
	}
	switch {
	case p.incoming != nil:
		if err := p.keepSigner(); err != nil {
			return err
		}
		return p.admitIncoming()
	case p.content.digest == "" || p.content.isEmbedded || p.onlySwitchesOff() || p.hasSeenContent():
		return nil
	case p.view.memo != nil:
		return errMustRead
	}
	p.reviewPresent()
	return nil
}

// admission is what the lock entry lets through.
func (p *planner) admission() audit.Admission {
	if lock := p.intent.lock; lock != nil {
		return audit.Admission{Accepted: lock.Accepted, Revision: lock.Audit}
	}
	return audit.Admission{Revision: audit.Revision}
}

// admitIncoming refuses files from a source that have an error which nobody has accepted.
func (p *planner) admitIncoming() error {
	findings := audit.Scan(p.incoming)
	if p.intent.bundle.Suspicion != "" {
		findings = slices.Insert(findings, 0, finding.Finding{Rule: suspicionKey, Key: suspicionKey, Severity: finding.Error, Message: p.intent.bundle.Suspicion})
	}
	var keys, refused, accepted, warnings []string
	for i, found := range p.admission().Soften(findings) {
		switch {
		case found.Accepted:
			keys = append(keys, found.Key)
			accepted = append(accepted, found.String())
		case found.Severity == finding.Error:
			keys = append(keys, found.Key)
			refused = append(refused, found.String())
		case found.Severity == finding.Warning && (p.intent.arrived != nil || findings[i].Severity == finding.Error):
			warnings = append(warnings, found.String())
		}
	}
	if len(refused) > 0 && !p.intent.allowRisky {
		return fault.New(fault.Risky, "%s looks dangerous:\n%s", p.name, strings.Join(abridged(refused, 10), "\n")).
			WithHint("%s", strings.TrimSpace("Read it first. If you trust it, run the command again with --allow-risky. "+p.intent.wayOut))
	}
	p.showAccepted(accepted)
	for _, text := range slices.Concat(refused, abridged(warnings, 5)) {
		p.warn(text)
	}
	p.lockAccepted(keys)
	return nil
}

// lockAccepted stores the keys of the errors that stand accepted. A restore drops none,
// since it does not ask the hub for its flag.
func (p *planner) lockAccepted(keys []string) {
	if p.intent.lock == nil {
		return
	}
	lock := p.intent.lock.Clone()
	if p.intent.arrived == nil {
		if len(without(keys, lock.Accepted)) == 0 {
			return
		}
		keys = append(keys, lock.Accepted...)
	}
	lock.Accepted = slices.Compact(slices.Sorted(slices.Values(keys)))
	p.intent.lock = lock
}

// hasSeenContent reports whether these very files have been through the gate in this workspace.
func (p *planner) hasSeenContent() bool {
	digest := p.content.digest
	if p.content.isBuiltin {
		return digest == p.found.wrote(p.view.active) || digest == p.found.record.Notes.Reviewed
	}
	return digest == p.found.wrote(p.view.customized) || digest == p.found.record.Notes.Reviewed
}

// reviewPresent shows the errors in files that are in the workspace already: committed, edited
// or hand-written ones. It refuses none, since whoever put them there can also reach the agents' folders.
func (p *planner) reviewPresent() {
	if p.step.After.Written[p.ws.place(p.view.customized.at(p.name))] != p.content.digest {
		p.step.After.Notes.Reviewed = p.content.digest
	}
	files, err := p.content.load()
	if err != nil {
		p.warn("it was not audited: " + err.Error())
		return
	}
	findings := audit.Scan(files)
	var accepted, others []string
	for i, found := range p.admission().Soften(findings) {
		switch {
		case found.Accepted:
			accepted = append(accepted, found.String())
		case findings[i].Severity == finding.Error:
			others = append(others, found.String())
		}
	}
	p.showAccepted(accepted)
	for _, text := range abridged(others, 10) {
		p.warn(text)
	}
}

// showAccepted tells of what the lockfile accepts, unless this workspace has had that version before.
func (p *planner) showAccepted(findings []string) {
	old := p.found.record.Lock
	if old == nil || old.Is(p.found.wrote(p.view.customized)) {
		return
	}
	if p.intent.arrived == nil && slices.Contains(old.Accepted, suspicionKey) {
		findings = append(findings, "its hub flagged it as suspicious; the lockfile accepts this ("+suspicionKey+")")
	}
	for _, text := range findings {
		p.warn(text)
	}
}
