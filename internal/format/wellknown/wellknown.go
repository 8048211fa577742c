// Package wellknown is what the reader and the writer of a site's index agree on: the
// Agent Skills discovery draft, and the list of versions that skillctl adds to each entry.
package wellknown

import (
	"slices"

	"github.com/Masterminds/semver/v3"
)

// Schema names the shape of index that has digests.
const Schema = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"

// MaxIndexBytes is the size of the largest index that skillctl reads.
const MaxIndexBytes = 8 << 20

// Version is one download that a skill has had. It never changes, except that it can be yanked.
type Version struct {
	// Number is empty for a download that was packed, not published.
	Number string `json:"version,omitempty"`
	// Type is archive or skill-md.
	Type      string `json:"type"`
	URL       string `json:"url"`
	Digest    string `json:"digest"`
	Changelog string `json:"changelog,omitempty"`
	// Yanked leaves a version to the lockfiles that have it already.
	Yanked bool `json:"yanked,omitempty"`
}

// Versions is an entry's `versions`, in the order in which they were added.
type Versions []Version

// Index is the place of the version with that number, or -1.
func (all Versions) Index(number string) int {
	return slices.IndexFunc(all, func(v Version) bool { return number != "" && v.Number == number })
}

// Numbers lists the versions that can be installed, highest first.
func (all Versions) Numbers() []*semver.Version {
	var numbers []*semver.Version
	for _, v := range all {
		if number, err := semver.StrictNewVersion(v.Number); err == nil && !v.Yanked {
			numbers = append(numbers, number)
		}
	}
	slices.SortFunc(numbers, func(a, b *semver.Version) int { return b.Compare(a) })
	return numbers
}
