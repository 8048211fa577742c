package source

import (
	"context"
	"crypto/sha256"
	"fmt"
)

// Fingerprint is the same for two folders of the tree if they install as the same files.
// In a git repository it downloads nothing, unless the folder has links.
func (t *Tree) Fingerprint(ctx context.Context, dir Entry) (string, error) {
	p := t.plan(dir)
	if len(p.links) > 0 {
		plans, err := t.fetch(ctx, []Entry{dir})
		if err != nil {
			return "", err
		}
		p = plans[0]
	}
	// A folder that cannot be read equals no other. Loading it says why.
	unique := "the folder " + dir.Path
	if p.err != nil {
		return unique, nil //nolint:nilerr // as above
	}
	summary := sha256.New()
	for i, entry := range p.entries {
		identity := entry.ID[:]
		if entry.ID == [len(entry.ID)]byte{} {
			content, err := t.store.Read(entry, t.limits.Bytes)
			if err != nil {
				return unique, nil //nolint:nilerr // as above
			}
			sum := content.Sum()
			identity = sum[:]
		}
		fmt.Fprintf(summary, "%x %o %s\n", identity, entry.Mode, p.paths[i])
	}
	return string(summary.Sum(nil)), nil
}
