package workspace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// condition says what a skill's folder in the customized tier holds. It follows from what
// this workspace recorded for that skill, and never from the cache.
type condition int

const (
	// absent: there is no folder.
	absent condition = iota
	// locked: the version in the lockfile.
	locked
	// older: what skillctl last wrote there, which the lockfile no longer names. An empty folder counts too.
	older
	// patched: the edits that the lockfile accepts.
	patched
	// olderPatch: edits that the lockfile accepted before, as on another branch.
	olderPatch
	// edited: anything else.
	edited
)

// holdsWork is true for a folder that may be the only copy of what someone wrote.
func (c condition) holdsWork() bool { return c >= patched }

// classify is the one place that decides whether a folder in the customized tier is clean.
// wrote is the digest that skillctl last put there.
func classify(tree disk.Tree, digest string, r record, wrote string) condition {
	switch {
	case len(tree) == 0:
		return older
	case r.Lock != nil && r.Lock.Patched == digest:
		return patched
	case r.Lock != nil && !r.Lock.IsProven():
		return edited
	case r.Lock != nil && r.Lock.Is(digest):
		return locked
	case digest == wrote:
		return older
	case digest == r.Notes.Patch:
		return olderPatch
	}
	return edited
}

// installed is one skill as it stands: its records, and its folder in the customized tier.
type installed struct {
	view   *view
	name   string
	record record

	condition condition
	// tier is the content of the customized folder, and is empty while that is absent.
	tier content
	// content is what agents should see: the tier's, or else a builtin's.
	content content
	// pulled is set where git, not skillctl, brought the locked version that was then edited.
	pulled skill.Files
}

// content is a skill's files, which are read only when they are needed.
type content struct {
	tree   disk.Tree
	digest string
	load   func() (skill.Files, error)
	// isBuiltin is set for the builtin tier, and isEmbedded for the part of it in the binary.
	isBuiltin, isEmbedded bool
}

func contentOf(files skill.Files) content {
	tree := disk.TreeOf(files)
	return content{tree: tree, digest: tree.Digest(), load: func() (skill.Files, error) { return files, nil }}
}

// contentIn is the skill of that name in a folder.
func (v *view) contentIn(f *folder, name string) (content, error) {
	tree, err := v.scan(f, name)
	if err != nil {
		return content{}, err
	}
	load := sync.OnceValues(func() (skill.Files, error) { return v.read(f, name) })
	return content{tree: tree, digest: tree.Digest(), load: load}, nil
}

// builtinContent is empty for a name that is no builtin.
func (v *view) builtinContent(name string) (content, error) {
	builtin, ok := v.builtins[name]
	if !ok {
		return content{}, nil
	}
	files, err := builtin.Files(v.ws.options.Limits)
	if err != nil {
		return content{}, err
	}
	found := contentOf(files)
	found.isBuiltin = true
	found.isEmbedded = builtin.Dir == ""
	return found, nil
}

// find reads what the customized tier has under a name.
func (v *view) find(name string) (*installed, error) {
	s := &installed{view: v, name: name, record: v.records.of(name)}
	if !v.isCustomized(name) {
		if v.customized.has(name) && !v.customized.isLink(name) {
			return nil, v.inTheWay(v.customized, name)
		}
		return s, nil
	}
	tier, err := v.contentIn(v.customized, name)
	if err != nil {
		return nil, err
	}
	s.tier = tier
	s.content = tier
	s.condition = classify(tier.tree, tier.digest, s.record, s.wrote(v.customized))
	if s.lag() == behindWithEdits {
		s.pulled = s.filesPulledWithLock()
	}
	return s, nil
}

// inspect is find for a skill of the manifest, which may be a builtin.
func (v *view) inspect(name string) (*installed, error) {
	if v.records.of(name).Entry == nil {
		return nil, v.unknown(name)
	}
	s, err := v.find(name)
	if err != nil || s.inTier() || s.record.Entry.Source != "" {
		return s, err
	}
	s.content, err = v.builtinContent(name)
	return s, err
}

func (s *installed) inTier() bool { return s.condition != absent }

// wrote is what was last written to the skill's place in a folder.
func (s *installed) wrote(f *folder) string { return s.record.Written[s.view.ws.place(f.at(s.name))] }

// baseDigest is the pristine version that the customized tier started from, if known.
func (s *installed) baseDigest() string {
	if wrote := s.wrote(s.view.customized); wrote != "" && s.pulled == nil {
		return wrote
	}
	if lock := s.record.Lock; lock != nil && lock.Source != lockfile.Builtin {
		return cmp.Or(lock.Imported, lock.Digest)
	}
	return ""
}

// hasNoSource is true unless the records show a source that the skill can come back from.
func (s *installed) hasNoSource() bool {
	switch {
	case s.record.Entry != nil:
		return s.record.Entry.Source == ""
	case s.record.Lock != nil && s.record.Lock.Source != lockfile.Builtin:
		return false
	}
	// The manifest and the lockfile have both dropped it, but only a source's files are kept as a base.
	return !s.view.ws.store.HasBase(s.baseDigest())
}

// base gives the files of a version that the skill started from.
func (s *installed) base(digest string) (skill.Files, error) {
	if files := s.baseAtHand(digest); files != nil {
		return files, nil
	}
	if lock := s.record.Lock; lock != nil && lock.Is(digest) && !lock.Unpinned {
		return s.view.lockedFiles(s.name, lock)
	}
	return nil, fault.New(fault.NotFound, "the version of %s that you edited is no longer in %s", s.name, s.view.ws.paths.Bases()).
		WithHint("Copy your edits aside, take the new version with --force, and make them again.")
}

// baseAtHand is nil for a version that would have to be downloaded.
func (s *installed) baseAtHand(digest string) skill.Files {
	if s.pulled != nil && s.pulled.Digest() == digest {
		return s.pulled
	}
	return s.view.ws.store.Get(digest)
}

// baseTree describes the version that the customized tier started from, or is nil.
func (s *installed) baseTree() disk.Tree {
	if files := s.baseAtHand(s.baseDigest()); files != nil {
		return disk.TreeOf(files)
	}
	return nil
}

// edits names the files of the customized tier that differ from the version it started from.
func (s *installed) edits() string {
	return differingFiles(s.tier.tree, s.baseTree())
}

// differingFiles names the files in which tree differs from base, which may be unknown.
func differingFiles(tree, base disk.Tree) string {
	var paths []string
	if base != nil {
		for _, difference := range tree.Since(base) {
			paths = append(paths, filepath.FromSlash(difference.Path))
		}
	}
	if len(paths) == 0 {
		return "some files"
	}
	return strings.Join(abridged(paths, 8), ", ")
}

// storedTree is nil for a digest that is not in the store.
func (v *view) storedTree(digest string) disk.Tree {
	if files := v.ws.store.Get(digest); files != nil {
		return disk.TreeOf(files)
	}
	return nil
}

func abridged(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	return append(items[:limit:limit], fmt.Sprintf("and %d more", len(items)-limit))
}
