package lockfile

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/skillctl/skillctl/pkg/skill"
)

func entryAt(name string, version int) *Entry {
	files := skill.Files{{Path: name, Data: fmt.Append(nil, version)}}
	entry := &Entry{Source: "github.com/acme/kit//" + name, Resolved: fmt.Sprint(version), Digest: files.Digest()}
	if name > "c" {
		entry.Executable = []string{"run.sh"}
	}
	return entry
}

// Two branches add and update skills at random, and git merges their lockfiles.
func TestAConflictIsSettledFromBothSides(t *testing.T) {
	random, conflicts := rand.New(rand.NewPCG(3, 5)), 0
	for round := range 60 {
		sides := [3]map[string]*Entry{{}, {}, {}} // ours, base, theirs
		want, contested := map[string]*Entry{}, map[string]bool{}
		for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
			if random.IntN(2) == 0 {
				for _, side := range sides {
					side[name] = entryAt(name, 0)
				}
				want[name] = entryAt(name, 0)
			}
			ours, theirs := random.IntN(3) == 0, random.IntN(3) == 0
			if ours {
				sides[0][name], want[name] = entryAt(name, 1), entryAt(name, 1)
			}
			if theirs {
				sides[2][name], want[name] = entryAt(name, 2), entryAt(name, 2)
			}
			contested[name] = ours && theirs
		}
		conflict := ParseConflict("skillctl.lock", gitMerge(t, sides, round%2 == 0))
		if conflict == nil {
			continue
		}
		conflicts++
		data, err := conflict.Settle(nil, func(name string, _, _ *Entry) (bool, error) {
			if !contested[name] {
				t.Errorf("round %d: asked about %s, which only one side changed", round, name)
			}
			return false, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		settled, err := Parse("skillctl.lock", data)
		if err != nil {
			t.Fatal(err)
		}
		for name := range contested {
			if !settled.Skills[name].Equal(want[name]) {
				t.Errorf("round %d: %s is %+v, want %+v", round, name, settled.Skills[name], want[name])
			}
		}
	}
	if conflicts < 20 {
		t.Errorf("only %d merges had a conflict that could be read", conflicts)
	}
}

func gitMerge(t *testing.T, sides [3]map[string]*Entry, withBase bool) []byte {
	t.Helper()
	args := []string{"merge-file", "--stdout"}
	if withBase {
		args = append(args, "--diff3")
	}
	for _, entries := range sides {
		empty, _ := Parse("", nil)
		data, err := empty.Edit(entries, nil)
		path := filepath.Join(t.TempDir(), "skillctl.lock")
		if err != nil || os.WriteFile(path, data, 0o644) != nil {
			t.Fatalf("cannot write a side: %v", err)
		}
		args = append(args, path)
	}
	merged, err := exec.Command("git", args...).Output() // it exits with the number of conflicts
	if len(merged) == 0 {
		t.Fatalf("git merge-file: %v", err)
	}
	if _, broken := Parse("", merged); err != nil && broken != nil && ParseConflict("", merged) == nil {
		t.Errorf("a conflict cannot be read:\n%s", merged)
	}
	return merged
}
