package workspace

import (
	"testing"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

func TestEveryConditionOfAFolder(t *testing.T) {
	const found = "found"
	for name, test := range map[string]struct {
		lock      *lockfile.Entry
		wrote     string
		lastPatch string
		want      condition
	}{
		"the locked version":            {lock: &lockfile.Entry{Digest: found}, want: locked},
		"as another tool installed it":  {lock: &lockfile.Entry{Digest: "v1", Imported: found}, want: locked},
		"imported with no proof":        {lock: &lockfile.Entry{Digest: found, Unpinned: true}, want: edited},
		"imported, and proven unedited": {lock: &lockfile.Entry{Digest: found, Imported: found, Unpinned: true}, want: locked},
		"the accepted patch":            {lock: &lockfile.Entry{Digest: "v1", Patched: found}, wrote: "v1", want: patched},
		"a patch accepted before":       {lock: &lockfile.Entry{Digest: "v1"}, wrote: "v1", lastPatch: found, want: olderPatch},
		"the version before a pull":     {lock: &lockfile.Entry{Digest: "v2"}, wrote: found, want: older},
		"hand-written, as created":      {wrote: found, want: older},
		"edited":                        {lock: &lockfile.Entry{Digest: "v1"}, wrote: "v1", want: edited},
		"with no record":                {want: edited},
	} {
		r := record{Lock: test.lock, Notes: notes{Patch: test.lastPatch}}
		if got := classify(disk.Tree{{Path: "SKILL.md"}}, found, r, test.wrote); got != test.want {
			t.Errorf("%s: got condition %d, want %d", name, got, test.want)
		}
	}
}
