package workspace

import (
	"cmp"
	"errors"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// Action is what happened to a skill.
type Action string

// ActionSkip is a skill that failed or was refused, and is as it was.
const (
	ActionInstall Action = "install"
	ActionUpdate  Action = "update"
	ActionRemove  Action = "remove"
	ActionEnable  Action = "enable"
	ActionDisable Action = "disable"
	ActionRepair  Action = "repair"
	ActionSkip    Action = "skip"
)

// Change is what a verb did to one skill.
type Change struct {
	Skill    string `json:"skill"`
	Action   Action `json:"action"`
	Source   string `json:"source,omitempty"`
	Resolved string `json:"resolved,omitempty"`
	// Previous is the commit or version that Resolved replaced.
	Previous string `json:"previous,omitempty"`
	// Tag and PreviousTag are the git tags that name those two as versions.
	Tag         string `json:"tag,omitempty"`
	PreviousTag string `json:"previous_tag,omitempty"`
	// Collection is the one that the skill belongs to. Where a whole collection fails, or changes while none of its skills does, Skill is collection:NAME.
	Collection string `json:"collection,omitempty"`
	// Files counts the files installed or, in an update, those that changed.
	Files int `json:"files,omitempty"`
	// NewAbilities is what the skill can do that the files which it replaced could not, if anything.
	NewAbilities *Abilities `json:"new_abilities,omitempty"`
	// Agents are those that can see the skill now.
	Agents []string `json:"agents,omitempty"`
	// Paths are the files, folders and links that were written or removed.
	Paths []string `json:"paths,omitempty"`
	// Unpinned is set for an imported skill whose version is not known.
	Unpinned bool `json:"unpinned,omitempty"`
	// Enabled is set for a repair that only gave the skill to agents that lacked it, as on a new machine.
	Enabled bool `json:"enabled,omitempty"`
	// Message says more; for ActionSkip it is the reason, with its Code and a Hint.
	Message string `json:"message,omitempty"`
	Code    string `json:"code,omitempty"`
	Hint    string `json:"hint,omitempty"`
}

// Report is the outcome of a verb.
type Report struct {
	Changes []Change `json:"changes"`
	// Unchanged names the skills that were already as wanted.
	Unchanged []string `json:"unchanged,omitempty"`
	Warnings  []string `json:"warnings"`
	// HeldBack comes from Outdated and Update. It is no change, and no failure.
	HeldBack []HeldBack `json:"held_back,omitempty"`
	// Wrote is set if anything changed, or would have in a dry run.
	Wrote bool `json:"-"`
}

func newReport() Report { return Report{Changes: []Change{}, Warnings: []string{}} }

// skipped is the report's line for a step that failed.
func (s *step) skipped() Change {
	failure := fault.From(s.err)
	change := Change{Skill: s.Change.Skill, Action: ActionSkip, Collection: s.Change.Collection, Message: failure.Message, Code: string(failure.Code), Hint: failure.Hint}
	change.Unpinned = s.Before.Lock != nil && s.Before.Lock.Unpinned
	return change
}

// explainRepair tells apart the two repairs that are routine, where nothing was broken.
func (s *step) explainRepair() {
	var added, refreshed int
	for _, e := range s.Exchanges {
		switch {
		case !e.Displaces:
			added++
		case !e.Tier && e.Expects.IsFolder() && e.result().IsFolder():
			refreshed++
		}
	}
	s.Change.Enabled = added > 0 && added == len(s.Exchanges)
	if refreshed > 0 && refreshed == len(s.Exchanges) {
		s.Change.Message = cmp.Or(s.Change.Message, "its copies are refreshed")
	}
}

// record adds the outcome of an operation's steps, and returns the first failure.
func (r *Report) record(op *operation, steps []*step) error {
	r.Wrote = op.matters() && op.failure == nil
	r.Warnings = append(r.Warnings, op.warnings...)
	first := firstFailure(steps)
	for _, s := range steps {
		if s.matters() {
			s.err = cmp.Or(s.err, op.failure)
		}
		r.add(s)
	}
	r.addLoneCollections(steps)
	return cmp.Or(first, op.failure)
}

// addLoneCollections gives a line to each collection that changes while no skill of it has one.
// One with a message has its line already.
func (r *Report) addLoneCollections(steps []*step) {
	isTold := map[string]bool{}
	for _, s := range steps {
		if s.isSkill() && s.matters() && !s.Quiet {
			isTold[s.Group] = true
		}
	}
	for _, s := range steps {
		if s.Collection != nil && s.Change.Message == "" && s.err == nil && s.matters() && !isTold[s.Group] {
			r.Changes = append(r.Changes, s.Change)
		}
	}
}

func (r *Report) add(s *step) {
	_, isHeldBack := errors.AsType[heldBack](s.err)
	switch {
	case isHeldBack && s.isSkill() && strings.HasPrefix(s.Group, manifest.CollectionPrefix):
		return // its collection has one line for all
	case s.err != nil:
		r.Changes = append(r.Changes, s.skipped())
		return
	case s.Change.Skill == "", s.Collection != nil && s.Change.Message == "":
	case s.matters() && !s.Quiet:
		r.Changes = append(r.Changes, s.Change)
	default:
		r.Unchanged = append(r.Unchanged, s.Change.Skill)
	}
	r.Warnings = append(r.Warnings, s.warnings...)
}
