package merge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillctl/skillctl/pkg/skill"
)

func TestText(t *testing.T) {
	const base = "a\nb\nc\n"
	for name, test := range map[string]struct{ ours, theirs, want string }{
		"apart":          {"A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"},
		"the same":       {"a\nB\nc\nd\n", "a\nB\nc\nd\n", "a\nB\nc\nd\n"},
		"our CRLF":       {"A\r\nb\r\nc\r\n", "a\nb\nC\n", "A\r\nb\r\nC\r\n"},
		"their CRLF":     {"A\nb\nc\n", "a\r\nb\r\nC\r\n", "A\r\nb\r\nC\r\n"},
		"one line":       {"a\n1\nc\n", "a\n2\nc\n", "a\n<<<<<<< yours\n1\n=======\n2\n>>>>>>> upstream\nc\n"},
		"two insertions": {base + "1", base + "2\n", base + "<<<<<<< yours\n1\n=======\n2\n>>>>>>> upstream\n"},
	} {
		got, clean := Text(base, test.ours, test.theirs)
		if got != test.want || clean == strings.Contains(test.want, markOurs) {
			t.Errorf("%s: got %q, clean %v", name, got, clean)
		}
	}
}

func TestNoAddedLineIsEverLost(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		var base, added []string
		for range random.IntN(12) {
			base = append(base, fmt.Sprintln(random.IntN(5)))
		}
		change := func(side string) string {
			lines := slices.Clone(base)
			if at := random.IntN(len(lines) + 1); at < len(lines) {
				lines = slices.Delete(lines, at, at+1)
			}
			for i := range random.IntN(3) {
				added = append(added, fmt.Sprintln(side, i))
				lines = slices.Insert(lines, random.IntN(len(lines)+1), added[len(added)-1])
			}
			return strings.Join(lines, "")
		}
		original, ours, theirs := strings.Join(base, ""), change("ours"), change("theirs")
		merged, _ := Text(original, ours, theirs)
		for _, line := range added {
			if strings.Count(merged, line) != 1 {
				t.Fatalf("%q is not once in %q, from %q, %q and %q", line, merged, original, ours, theirs)
			}
		}
		if alone, clean := Text(original, ours, original); alone != ours || !clean {
			t.Fatalf("merging %q with no change gave %q", ours, alone)
		}
	}
}

func files(pairs ...string) (all skill.Files) {
	for pair := range slices.Chunk(pairs, 2) {
		all = append(all, skill.File{Path: pair[0], Mode: 0o644, Data: []byte(pair[1])})
	}
	return all
}

func TestFiles(t *testing.T) {
	base := files("bin", "\x000", "dropped", "0", "gone", "0", "kept", "0", "run", "0", "x", "0")
	ours := files("bin", "\x001", "gone", "0", "kept", "1", "notes", "1", "run", "1", "x", "0", "y", "1")
	theirs := files("bin", "\x002", "dropped", "2", "new", "2", "run", "0", "x/in", "2", "y/in", "2")
	theirs[3].Mode = 0o755
	want := files("bin", "\x001", "bin.upstream", "\x002", "dropped.upstream", "2", "kept", "1", "kept.upstream", "Upstream deleted kept.\n",
		"new", "2", "notes", "1", "run", "1", "x/in", "2", "y", "1", "y.upstream/in", "2")
	want[7].Mode = 0o755
	got, conflicts := Files(base, ours, theirs)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	settled := slices.DeleteFunc(slices.Clone(got), func(f skill.File) bool { return strings.Contains(f.Path, SideSuffix) })
	var paths []string
	for _, conflict := range conflicts {
		paths = append(paths, conflict.Path)
		if conflict.Settled(got) || !conflict.Settled(settled) {
			t.Errorf("%s is settled at the wrong time", conflict.Path)
		}
	}
	if want := []string{"bin", "dropped", "kept", "y"}; !slices.Equal(paths, want) {
		t.Errorf("conflicts in %v", paths)
	}
}

func TestHalfRemovedMarkersDoNotSettleAConflict(t *testing.T) {
	_, conflicts := Files(files("a", "0\n"), files("a", "1\n"), files("a", "2\n"))
	if conflicts[0].Settled(files("a", "1\n=======\n2\n")) || !conflicts[0].Settled(files("a", "1\n2\n")) {
		t.Error("only a file with no marker left is settled")
	}
}

func TestATextTooLargeToMergeKeepsBothSides(t *testing.T) {
	text := strings.Repeat("line\n", maxText/5)
	ours, theirs := files("a", "mine\n"+text), files("a", text+"upstream\n")
	got, conflicts := Files(files("a", text), ours, theirs)
	if len(conflicts) != 1 || len(got) != 2 || got[0].Sum() != ours[0].Sum() || got[1].Sum() != theirs[0].Sum() {
		t.Errorf("%d files, and the conflicts %v", len(got), conflicts)
	}
}
