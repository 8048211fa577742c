package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/check/abilities"
	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// comparison is a skill then and now.
type comparison struct {
	name          string
	before, after side
}

// side is a skill at one time. Its lock is nil if it was hand-written, or not there.
type side struct {
	exists bool
	lock   *lockfile.Entry
	files  skill.Files
	err    error
}

func sideIn(r *records, name string) side {
	found := r.of(name)
	return side{exists: found.Entry != nil || found.Lock != nil, lock: found.Lock}
}

// compare reads no files for a skill whose lock entry is the same, or that is gone.
func (v *view) compare(name string, then *records, past Past) comparison {
	c := comparison{name: name, before: sideIn(then, name), after: sideIn(v.records, name)}
	if !c.after.exists || c.after.lock != nil && c.after.lock.Equal(c.before.lock) {
		return c
	}
	if entry := v.records.of(name).Entry; c.after.lock == nil && entry.Source != "" {
		c.after.err = fault.New(fault.StaleLock, "%s is not in the lockfile", name).WithHint("Run `skillctl sync`, and commit the lockfile.")
		return c
	}
	var present skill.Files
	if v.isCustomized(name) {
		present, c.after.err = v.read(v.customized, name)
	}
	c.after.files = present
	if c.after.lock != nil {
		c.after.files, c.after.err = v.filesOfVersion(name, c.after.lock, present)
	}
	if !c.before.exists {
		return c
	}
	c.before.files, c.before.err = past.folder(v.ws.place(v.customized.at(name)))
	if lock := c.before.lock; lock != nil {
		var atSource skill.Files
		if strings.HasPrefix(lock.Source, "./") {
			atSource, _ = past.folder(path.Clean(lock.Source)) // it is only one of the places to look in
		}
		c.before.files, c.before.err = v.filesOfVersion(name, lock, c.before.files, atSource)
	}
	return c
}

// filesOfVersion takes the first of atHand that has the digest which agents are to see.
func (v *view) filesOfVersion(name string, lock *lockfile.Entry, atHand ...skill.Files) (skill.Files, error) {
	if lock.Source == lockfile.Builtin {
		return nil, nil
	}
	for _, files := range atHand {
		if digest := files.Digest(); digest == lock.Patched || lock.Patched == "" && lock.Is(digest) {
			return withExecutables(files, lock.Executable), nil
		}
	}
	if lock.Patched == "" {
		return v.lockedFiles(name, lock)
	}
	if patch := v.acceptedPatch(name, lock); patch != nil {
		return withExecutables(patch, lock.Executable), nil
	}
	return nil, fault.New(fault.NotFound, "the lockfile accepts edits to %s, whose files are not here", name).WithHint("Commit the skill to share them.")
}

func (s side) version() Version {
	if s.lock == nil {
		return Version{}
	}
	return Version{
		Source: s.lock.Source, Resolved: s.lock.Resolved, Tag: s.lock.Tag,
		Collection: s.lock.Collection, Signer: s.lock.Signer, Patched: s.lock.Patched != "",
	}
}

func (s side) accepted() []string {
	if s.lock == nil {
		return nil
	}
	return s.lock.Accepted
}

// revision is nil if there is nothing to tell.
func (c comparison) revision() *Revision {
	r := &Revision{Name: c.name, Action: actionBetween(c.before.exists, c.after.exists), Before: c.before.version(), After: c.after.version()}
	if c.after.err != nil {
		r.Problem = "its files cannot be read, so they are not reviewed: " + c.after.err.Error()
		return r
	}
	if c.before.err != nil {
		r.Problem = "its earlier files cannot be read, so all of it counts as new: " + c.before.err.Error()
	}
	r.Files = diffFiles(c.before.files, c.after.files, "")
	newlyAccepted := without(c.after.accepted(), c.before.accepted())
	if len(r.Files)+len(newlyAccepted) > 0 {
		r.NewAbilities = abilities.Added(c.before.files, c.after.files)
		r.Findings = c.newFindings(newlyAccepted)
	}
	unmoved := r.Before
	if unmoved.Collection != "" { // its collection's line tells of a new commit that leaves it as it was
		unmoved.Resolved = r.After.Resolved
		unmoved.Tag = r.After.Tag
	}
	if r.Action == ActionUpdate && unmoved == r.After && len(r.Files)+len(r.Findings) == 0 && r.Problem == "" {
		return nil
	}
	return r
}

func (c comparison) newFindings(newlyAccepted []string) (findings []finding.Finding) {
	if slices.Contains(newlyAccepted, suspicionKey) {
		findings = append(findings, finding.Finding{
			Skill: c.name, Rule: suspicionKey, Severity: finding.Error, Message: "its hub flagged it as suspicious", Accepted: true,
		})
	}
	type identity struct{ rule, key string }
	known := map[identity]bool{}
	for _, found := range audit.Scan(c.before.files) {
		known[identity{found.Rule, found.Key}] = true
	}
	for _, found := range audit.Scan(c.after.files) {
		isNew := !known[identity{found.Rule, found.Key}] || slices.Contains(newlyAccepted, found.Key)
		if isNew && found.Severity != finding.Note {
			found.Skill = c.name
			found.Accepted = slices.Contains(c.after.accepted(), found.Key)
			findings = append(findings, found)
		}
	}
	return findings
}
