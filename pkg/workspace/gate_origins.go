package workspace

import (
	"cmp"
	"strings"

	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/format/address"
)

// listedBy is the role of a marketplace or a baseline, which names a skill but does not supply its files.
const listedBy = "is listed by"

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
		digests = append(digests, j.underOwnName(j.incoming).Digest())
	}
	return digests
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
