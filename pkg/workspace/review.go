package workspace

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
)

// Past is the workspace's folder at an earlier time, such as a commit.
type Past struct {
	// Name stands for that time in messages.
	Name string
	// Files gives the files that were at or below a place, or none. Places and
	// paths start at the workspace's root, and have forward slashes.
	Files func(place string) (skill.Files, error)
}

// Review is what has changed since a Past. Its text is untrusted.
type Review struct {
	Since string `json:"since"`
	// Loosened has a sentence for each way in which a policy lets more pass.
	Loosened    []string   `json:"loosened"`
	Collections []Revision `json:"collections"`
	Skills      []Revision `json:"skills"`
}

// Revision is the change to one skill. A collection's has only a name, an action and versions.
type Revision struct {
	Name string `json:"name"`
	// Action is install, update or remove.
	Action Action  `json:"action"`
	Before Version `json:"before,omitzero"`
	After  Version `json:"after,omitzero"`

	NewAbilities *Abilities `json:"new_abilities,omitempty"`
	// Findings are the audit's errors and warnings that are new, or newly accepted.
	Findings []finding.Finding `json:"findings,omitempty"`
	Files    []FileDiff        `json:"files,omitempty"`
	// Problem says which side could not be read.
	Problem string `json:"problem,omitempty"`
}

// Version is what a lockfile says of a skill or a collection. A hand-written skill has no Source.
type Version struct {
	Source     string `json:"source,omitempty"`
	Resolved   string `json:"resolved,omitempty"`
	Tag        string `json:"tag,omitempty"`
	Collection string `json:"collection,omitempty"`
	Signer     string `json:"signer,omitempty"`
	// Patched is set where the team's own edits are accepted.
	Patched bool `json:"patched,omitempty"`
}

// Since compares the manifest and the lockfile with those of an earlier time. It takes each
// version's files from wherever they have the locked digest, and else from their source.
// With an error for a present version that cannot be read, the rest of the review is whole.
func (w *Workspace) Since(ctx context.Context, past Past) (review Review, err error) {
	then, err := w.recordsAt(past)
	if err != nil {
		return review, err
	}
	err = w.withView(ctx, false, func(v *view) error {
		names := sortedKeys(maps.Keys(then.wanted.Skills), maps.Keys(then.lockfile.Skills), maps.Keys(v.records.wanted.Skills), maps.Keys(v.records.lockfile.Skills))
		pairs := make([]comparison, len(names))
		inParallel(len(names), func(i int) { pairs[i] = v.compare(names[i], then, past) })
		if v.downloads.pending() {
			return errPending
		}
		revisions := make([]*Revision, len(pairs))
		inParallel(len(pairs), func(i int) { revisions[i] = pairs[i].revision() })
		review = Review{Since: past.Name, Collections: revisedCollections(then, v.records), Skills: []Revision{}}
		before := then.ownPolicies(past.file)
		after := v.records.ownPolicies(besideOnDisk(w.tree, w.paths.Root))
		review.Loosened = append([]string{}, policy.Loosenings(before, after)...)
		var failure error
		for i, revision := range revisions {
			if revision != nil {
				review.Skills = append(review.Skills, *revision)
			}
			failure = cmp.Or(failure, pairs[i].after.err)
		}
		return failure
	})
	return review, err
}

func (w *Workspace) recordsAt(past Past) (*records, error) {
	r := &records{}
	data, err := past.file(layout.ManifestName)
	if err != nil {
		return nil, err
	}
	if r.manifest, err = w.parseManifest(past.Name+":"+layout.ManifestName, data); err != nil {
		return nil, err
	}
	if data, err = past.file(layout.LockfileName); err != nil {
		return nil, err
	}
	if r.lockfile, err = w.parseLockfile(past.Name+":"+layout.LockfileName, data); err != nil {
		return nil, err
	}
	r.wanted = resolve.Skills(r.manifest, r.lockfile)
	return r, nil
}

// file is nil for one that was missing.
func (past Past) file(place string) ([]byte, error) {
	files, err := past.Files(place)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	return files[0].Bytes()
}

func (past Past) folder(place string) (skill.Files, error) {
	files, err := past.Files(place)
	for i := range files {
		files[i].Path = strings.TrimPrefix(files[i].Path, place+"/")
	}
	return files, err
}

// ownPolicies are those of the manifest and its baselines. The manifest's goes by
// its file's name alone, which is the same at all times and on every machine.
func (r *records) ownPolicies(read fileReader) policy.Set {
	baselines := baselinePolicies(r.manifest, r.lockfile)
	if r.manifest.Policy == nil {
		return baselines
	}
	own := *r.manifest.Policy
	own.File = layout.ManifestName
	if whole, err := withCertificates(&own, read); err == nil { // without them, it differs from a side that has them
		own = *whole
	}
	return slices.Concat(policy.Set{}.With(&own), baselines)
}

// sortedKeys has each key of several maps once.
func sortedKeys(all ...iter.Seq[string]) (keys []string) {
	for _, some := range all {
		keys = slices.AppendSeq(keys, some)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func revisedCollections(then, now *records) []Revision {
	versionIn := func(r *records, name string) Version {
		c := r.lockfile.Collections[name]
		if c == nil {
			return Version{}
		}
		return Version{Source: c.Source, Resolved: c.Resolved, Tag: c.Tag}
	}
	revisions := []Revision{}
	for _, name := range sortedKeys(maps.Keys(then.lockfile.Collections), maps.Keys(now.lockfile.Collections)) {
		before, after := versionIn(then, name), versionIn(now, name)
		if before != after {
			revisions = append(revisions, Revision{Name: name, Action: actionBetween(before.Source != "", after.Source != ""), Before: before, After: after})
		}
	}
	return revisions
}

func actionBetween(was, is bool) Action {
	switch {
	case !was:
		return ActionInstall
	case !is:
		return ActionRemove
	}
	return ActionUpdate
}
