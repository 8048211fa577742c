package workspace

import (
	"cmp"
	"errors"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/pristine"
)

// A lock entry claims that a source served a digest at some version. Stored files answer
// to it only if that very source and version brought them.

// lockFor is the lock entry of a bundle. previous, which may be nil, passes on what the team accepted.
func lockFor(name, source string, bundle hub.Bundle, previous *lockfile.Entry) *lockfile.Entry {
	tree := disk.TreeOf(bundle.Files)
	lock := &lockfile.Entry{Source: source, Resolved: bundle.Resolved, Digest: tree.Digest(), Executable: tree.Executables()}
	lock.Folder = bundle.Folder
	lock.Upstream = bundle.Upstream
	lock.Needs = bundle.Needs
	lock.Origins = without(bundle.Origins, []string{bundle.Upstream})
	if address.Stored(source).IsTagRange() {
		lock.Tag = bundle.Tag // the first release, which would let it go stale, refuses such a file
	}
	lock.SetAudit(audit.Revision)
	if bundle.Name != name {
		lock.Name = bundle.Name
	}
	if previous == nil || !sameOrigin(previous.Source, source) {
		return lock
	}
	lock.Renamed = lock.Name != "" && (previous.Renamed || cmp.Or(previous.Name, name) != lock.Name)
	// A finding's key holds a hash of the offending text. A hub's flag is about one version only.
	lock.Accepted = without(previous.Accepted, []string{suspicionKey})
	if previous.Digest != lock.Digest {
		return lock
	}
	lock.Accepted = previous.Accepted
	lock.Audit = previous.Audit
	lock.Unknown = previous.Unknown
	if !previous.Unpinned {
		lock.Patched = previous.Patched
		lock.Imported = previous.Imported
	}
	return lock
}

func originOf(name string, lock *lockfile.Entry) pristine.Origin {
	return pristine.Origin{Source: address.Stored(lock.Source).Origin() + lock.Upstream + strings.Join(lock.Origins, " "), Resolved: lock.Resolved, Name: cmp.Or(lock.Name, name)}
}

// lockedFiles are the pristine files of a lock entry: stored ones if possible, else downloaded and checked.
func (v *view) lockedFiles(name string, lock *lockfile.Entry) (skill.Files, error) {
	files, err := v.servedFiles(name, lock)
	return withExecutables(files, lock.Executable), err
}

// servedFiles is lockedFiles with the source's executable bits, which a team may have changed in the lockfile.
func (v *view) servedFiles(name string, lock *lockfile.Entry) (skill.Files, error) {
	if v.isConfirmed(name, lock) || v.restsOnOwnRecord(name, lock) {
		if files := v.ws.store.Get(lock.Digest); files != nil {
			return files, nil
		}
	}
	return v.downloadLocked(name, lock)
}

func (v *view) isConfirmed(name string, lock *lockfile.Entry) bool {
	return v.ws.store.Check(lock.Digest, originOf(name, lock)) == pristine.Confirmed
}

// restsOnOwnRecord is true for locked files that this workspace has had as that skill, with no
// word of their origin: they were committed, or stored by the first release.
func (v *view) restsOnOwnRecord(name string, lock *lockfile.Entry) bool {
	wrote := v.records.of(name).Written[v.ws.place(v.customized.at(name))]
	return lock.Is(wrote) && v.ws.store.HasBase(lock.Digest) && v.ws.store.Check(lock.Digest, originOf(name, lock)) == pristine.Unknown
}

func (v *view) downloadLocked(name string, lock *lockfile.Entry) (skill.Files, error) {
	bundle, err := v.download(name, lock, false)
	if err != nil {
		return nil, err
	}
	if digest := bundle.Files.Digest(); digest != lock.Digest {
		hint := "If you expected the source to change, take its new files with `skillctl update %s`."
		if isInPackage(lock) {
			hint = "Install the package's version that the project locks, or follow the installed one with `skillctl update %s`."
		}
		return nil, fault.New(fault.Integrity, "%s no longer has the files that are locked for %s: their digest is %s, not %s", lock.Source, name, digest, lock.Digest).
			WithHint(hint, name)
	}
	return bundle.Files, nil
}

// isInPackage is true for a skill that one of the project's dependencies ships.
func isInPackage(lock *lockfile.Entry) bool {
	return address.Stored(lock.Source).Kind == address.Dependency
}

// checkClaim asks the locked source about files that this machine knows only from another one.
// A source that cannot be reached proves nothing, and so fails nothing.
func (v *view) checkClaim(name string, lock *lockfile.Entry) error {
	if lock.Unpinned || v.ws.store.Check(lock.Digest, originOf(name, lock)) != pristine.Doubted {
		return nil
	}
	if _, isLocal := v.ws.localPath(lock.Source); isLocal && lock.Resolved == "" || isInPackage(lock) {
		return nil // a folder has no versions, so it may simply have changed
	}
	_, err := v.downloadLocked(name, lock)
	if errors.Is(err, errPending) || fault.Is(err, fault.Integrity) {
		return err
	}
	return nil
}

// acceptedPatch is the files of a lock entry's patch, if this machine has seen them for that skill.
func (v *view) acceptedPatch(name string, lock *lockfile.Entry) skill.Files {
	if lock.Patched == "" {
		return nil
	}
	patches := v.ws.store.Patched()
	verdict := patches.Check(lock.Patched, originOf(name, lock))
	isOwn := verdict == pristine.Unknown && patches.HasBase(lock.Patched)
	if verdict == pristine.Confirmed || isOwn || lock.Patched == v.records.of(name).Notes.Patch {
		return patches.Get(lock.Patched)
	}
	return nil
}

// storeVersions keeps the files that a step has brought, for later restores and merges.
func (w *Workspace) storeVersions(s *step) error {
	if s.base == nil && s.imported == nil && s.patch == nil {
		return nil
	}
	lock := s.After.Lock
	origin := originOf(s.Change.Skill, lock)
	versions := []struct {
		store  pristine.Store
		digest string
		files  skill.Files
		served bool
	}{
		{w.store, lock.Digest, s.base, s.baseIsServed},
		{w.store, lock.Imported, s.imported, false},
		{w.store.Patched(), lock.Patched, s.patch, true},
	}
	return w.state.Change("write in", w.paths.Bases(), func() error {
		for _, version := range versions {
			if version.files == nil {
				continue
			}
			if err := version.store.Put(version.digest, version.files); err != nil {
				return err
			}
			if !version.served {
				continue
			}
			if err := version.store.Confirm(version.digest, origin); err != nil {
				return err
			}
		}
		return nil
	})
}
