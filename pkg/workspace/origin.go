package workspace

import (
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// sameOrigin compares two sources apart from their ref or version.
func sameOrigin(a, b string) bool {
	originA, _ := splitSource(a)
	originB, _ := splitSource(b)
	return originA == originB
}

// isLocked reports whether a bundle is the locked skill, however the manifest spells its source.
func isLocked(lock *lockfile.Entry, bundle hub.Bundle) bool {
	origin, version := splitSource(bundle.Source)
	lockedOrigin, lockedVersion := splitSource(lock.Source)
	if version != lockedVersion || origin == lockedOrigin {
		return version == lockedVersion
	}
	// A source such as owner/repo/pdf names no folder, so the files have to tell.
	identity := address.Identity(bundle.Source, bundle.Name)
	return !strings.Contains(lock.Source, "//") && bundle.Files.Digest() == lock.Digest &&
		identity != "" && identity == address.Identity(lock.Source, bundle.Name)
}

// splitSource parts a source from its ref or version. A GitHub repository gets one
// spelling: its name has no letter case, though its folders and refs do.
func splitSource(source string) (origin, version string) {
	if strings.HasPrefix(source, "clawhub:") {
		origin, version, _ = strings.Cut(source, "@")
		return origin, version
	}
	origin, version, _ = strings.Cut(source, "#")
	if owner, _, ok := strings.Cut(origin, "/"); ok && owner != "" && !strings.ContainsAny(owner, `.:~\`) {
		origin = "github.com/" + origin
	}
	for _, host := range []string{"github.com/", "https://github.com/", "git@github.com:", "ssh://git@github.com/"} {
		if len(origin) < len(host) || !strings.EqualFold(origin[:len(host)], host) {
			continue
		}
		if parts := strings.FieldsFunc(origin[len(host):], func(r rune) bool { return r == '/' }); len(parts) >= 2 {
			repo := strings.TrimSuffix(strings.ToLower(parts[0]+"/"+parts[1]), ".git")
			return strings.TrimPrefix(host, "https://") + repo + "//" + strings.Join(parts[2:], "/"), version
		}
	}
	return origin, version
}
