package workspace

import (
	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// sameOrigin compares two sources apart from their ref or version.
func sameOrigin(a, b string) bool { return address.Stored(a).Origin() == address.Stored(b).Origin() }

// isLocked reports whether a bundle is the locked skill, however the manifest spells its source.
func isLocked(lock *lockfile.Entry, bundle hub.Bundle) bool {
	fetched, locked := address.Stored(bundle.Source), address.Stored(lock.Source)
	switch {
	case fetched.Version != locked.Version:
		return false
	case fetched.Origin() == locked.Origin():
		return locked.Kind != address.Site || fetched.Name == locked.Name
	case locked.Path != "" && !locked.PathOrName:
		return false
	}
	// A source such as owner/repo/pdf may name no folder, so the files have to tell.
	identity := address.Identity(bundle.Source, bundle.Name)
	return bundle.Files.Digest() == lock.Digest && identity != "" && identity == address.Identity(lock.Source, bundle.Name)
}

// moved reports whether a git skill was found in another folder than the locked one.
func (v *view) moved(lock *lockfile.Entry, bundle hub.Bundle) bool {
	if lock == nil || lock.Resolved == "" || v.storedSource(bundle.Source) != bundle.Source {
		return false
	}
	locked := address.Stored(lock.Source)
	return locked.Path != "" && !locked.PathOrName && locked.Path != address.Stored(bundle.Source).Path
}

// sameRepository reports whether two skills come from one repository, folder of skills, archive or site.
func sameRepository(a, b string) bool {
	first, second := address.Stored(a), address.Stored(b)
	switch {
	case a == "" || b == "":
		return false
	case first.Kind == address.Git:
		return first.InSameRepository(second)
	}
	return first.Origin() == second.Origin()
}

// hasOwnFolder is false for a source that several skills can share, as an archive or a site.
func hasOwnFolder(source string) bool {
	a := address.Stored(source)
	return a.Kind == address.Git || a.Kind == address.Local && !address.IsArchive(a.Location)
}
