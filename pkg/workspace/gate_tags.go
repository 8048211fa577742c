package workspace

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// addTags asks which tag names a commit, where a tag is denied and the commit could have been taken by its hash.
func (j *judged) addTags(origins []policy.Origin) error {
	isClaimed := j.intent.tag == "" && j.view.isBaseline(j.intent.entry.From)
	for i, o := range origins {
		isKnown := len(o.Tags) > 0 && !isClaimed && (j.intent.arrived != nil || j.hasSeenContent())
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

// isBaseline is true for a collection whose members' locked tags are only its own word, which no policy goes by.
func (v *view) isBaseline(collection string) bool {
	lock := v.collectionLocks[collection]
	return lock != nil && address.Stored(lock.Source).IsBaseline()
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
