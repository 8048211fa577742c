package workspace

import (
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// suspicionKey stands in the accepted findings for a hub's own flag on a skill.
const suspicionKey = "hub-suspicious"

// lockFor is the lock entry of a bundle. previous, which may be nil, passes on
// what the team accepted and what later releases wrote.
func lockFor(name, source string, bundle hub.Bundle, previous *lockfile.Entry) *lockfile.Entry {
	tree := disk.TreeOf(bundle.Files)
	lock := &lockfile.Entry{Source: source, Resolved: bundle.Resolved, Digest: tree.Digest(), Executable: tree.Executables()}
	lock.Folder, lock.Upstream = bundle.Folder, bundle.Upstream
	if bundle.Name != name {
		lock.Name = bundle.Name
	}
	if previous != nil && sameOrigin(previous.Source, source) {
		lock.Accepted, lock.Unknown = previous.Accepted, previous.Unknown
		if previous.Digest == lock.Digest && !previous.Unpinned {
			lock.Patched, lock.Imported = previous.Patched, previous.Imported
		}
	}
	return lock
}

// admit audits files that are about to be installed. It returns the keys of the
// errors that stand accepted, and refuses if there is another.
func (p *planner) admit(files skill.Files, accepted []string) (keys []string, err error) {
	var refused, shown []string
	judge := func(key, text string) {
		keys = append(keys, key)
		if !slices.Contains(accepted, key) {
			refused = append(refused, text)
		}
	}
	if p.intent.suspicion != "" {
		judge(suspicionKey, p.intent.suspicion)
	}
	for _, found := range audit.Scan(files) {
		if found.Severity == finding.Error {
			judge(found.Key, found.String())
		} else if found.Severity == finding.Warning && p.intent.pristine != nil {
			shown = append(shown, found.String())
		}
	}
	if len(refused) > 0 && !p.intent.allowRisky {
		return nil, fault.New(fault.Risky, "%s looks dangerous:\n%s", p.name, strings.Join(abridged(refused, 10), "\n")).
			WithHint("Read it first. If you trust it, run the command again with --allow-risky.")
	}
	for _, text := range slices.Concat(refused, abridged(shown, 5)) {
		p.warn(text)
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}
