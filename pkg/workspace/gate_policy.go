package workspace

import (
	"cmp"
	"context"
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

const listedBy = "is listed by"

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

// origin spells a source as policies do: where a mirror stands for GitHub, its addresses count as GitHub's.
func (w *Workspace) origin(role, source, resolved, name string) policy.Origin {
	mirror := strings.TrimRight(w.options.Hub.GitHubURL, "/") + "/"
	if mirror != "/" && strings.HasPrefix(strings.ToLower(source), strings.ToLower(mirror)) {
		source = address.GitHubHost + source[len(mirror):]
	}
	if path, isLocal := w.localPath(source); source != "" && isLocal && address.Stored(source).Kind == address.Local {
		source = path
	}
	return policy.Origin{Role: role, Source: source, Resolved: resolved, Name: name}
}

// origins are all the places that the skill's files came from, its own source first.
func (j *judged) origins() (origins []policy.Origin) {
	w, lock := j.ws, j.lock
	if lock == nil {
		origins = []policy.Origin{{Role: "is hand-written or local"}}
		if former := j.step.After.Notes.Former; former.Source != "" {
			origins = append(origins, w.origin("came from", former.Source, former.Resolved, j.name))
		}
		return origins
	}
	name := cmp.Or(lock.Name, j.name)
	own := w.origin("comes from", cmp.Or(j.served.Source, lock.Source), lock.Resolved, name)
	own.Tags = without([]string{j.intent.tag, lock.Tag}, []string{""})
	origins = append(origins, own)
	for _, other := range union(append([]string{lock.Upstream}, lock.Origins...), j.served.Origins) {
		if other != "" {
			origins = append(origins, w.origin("has files from", other, cmp.Or(address.Stored(other).Version, lock.Resolved), name))
		}
	}
	if c := j.view.collectionLocks[j.intent.entry.From]; c != nil && !sameRepository(c.Source, lock.Source) && address.Stored(c.Source).Kind != address.Local {
		origins = append(origins, w.origin(listedBy, c.Source, c.Resolved, ""))
	}
	if !j.isAsServed() {
		origins = append(origins, policy.Origin{Role: "holds local edits, or files of no known version"})
	}
	return origins
}

// isAsServed is false for a skill with edits, accepted or not.
func (j *judged) isAsServed() bool {
	lock, digest := j.lock, j.content.digest
	if lock == nil || lock.Unpinned {
		return false
	}
	// Only this workspace's own import can say that other files are that version.
	return digest == lock.Digest || digest == lock.Imported && (j.step.imported != nil || j.ws.store.HasBase(digest))
}

func (j *judged) digests() []string {
	digests := []string{j.content.digest}
	if j.lock != nil {
		digests = append(digests, j.lock.Digest)
	}
	if j.lock != nil && j.lock.Name != "" && j.incoming != nil {
		// --as has changed the name in the files, and so their digest.
		served, _ := renamed(hub.Bundle{Name: j.name, Files: j.incoming}, j.lock.Name)
		digests = append(digests, served.Files.Digest())
	}
	return digests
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

// addTags asks which tag names a commit, where a tag is denied and the commit could have been taken by its hash.
func (j *judged) addTags(origins []policy.Origin) error {
	for i, o := range origins {
		isKnown := len(o.Tags) > 0 && (j.intent.arrived != nil || j.hasSeenContent())
		if isKnown || !j.policies.DeniesTagsOf(o) {
			continue
		}
		tagged, err := j.view.withTag(o)
		if err != nil {
			return err
		}
		origins[i] = tagged
	}
	return nil
}

// withTag adds the release tag that names an origin's commit, if its repository can be reached and has one.
func (v *view) withTag(o policy.Origin) (policy.Origin, error) {
	at := address.Stored(o.Source)
	request := hub.Request{Address: address.Address{Kind: address.Git, Location: at.Location, Path: at.Path}.String()}
	commit, _, _ := strings.Cut(o.Resolved, "+")
	found, err := v.downloads.offering(offeringKey{address: request.Address, tagOf: commit}, func(ctx context.Context, client *hub.Client) (*offering, error) {
		about, err := client.Locate(ctx, request, commit)
		return &offering{about: about}, err
	})
	if errors.Is(err, errPending) {
		return o, err
	}
	if err == nil && found.about.KnownTag != "" {
		o.Tags = append([]string{found.about.KnownTag}, o.Tags...)
	}
	return o, nil
}

// mustLeave reports whether a locked commit or version is denied, and another is on offer.
// An update then moves on even though the skill's files are the same in both.
func (v *view) mustLeave(name string, lock *lockfile.Entry, offered string) (bool, error) {
	if lock == nil || lock.Resolved == "" || lock.Resolved == offered {
		return false, nil
	}
	policies, _ := v.policies() // a failure to read them shows at the gate
	locked := v.ws.origin("", lock.Source, lock.Resolved, cmp.Or(lock.Name, name))
	locked.Tags = without([]string{lock.Tag}, []string{""})
	var err error
	if policies.DeniesTagsOf(locked) {
		locked, err = v.withTag(locked)
	}
	return policies.DeniesVersionOf(locked), err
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
	if old := j.found.record.Lock; j.intent.arrived != nil {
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
	if j.intent.suspicion != "" || j.intent.arrived == nil && j.lock != nil && slices.Contains(j.lock.Accepted, suspicionKey) {
		errorTexts = append(errorTexts, cmp.Or(j.intent.suspicion, "its hub flagged it as suspicious"))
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

// formerSource is where a hand-written skill once came from.
type formerSource struct {
	Source   string `json:"source"`
	Resolved string `json:"resolved,omitempty"`
}

// noteFormerSource keeps a skill from shedding its origin by becoming hand-written.
func (p *planner) noteFormerSource() {
	old, notes := p.found.record.Lock, &p.step.After.Notes
	switch {
	case p.intent.entry == nil:
	case p.intent.entry.Source != "":
		notes.Former = formerSource{}
	case old != nil && !old.IsBuiltin():
		notes.Former = formerSource{old.Source, old.Resolved}
	}
}
