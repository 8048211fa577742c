// Package promise holds the program to what its releases promised. A record in
// testdata/promised has one fact on each line, such as a flag or an exported
// function. A test lists today's facts, and fails if a recorded one is missing.
package promise

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// addVariable, when set, makes Check add today's facts to the record. Nothing ever takes one out.
const addVariable = "SKILLCTL_TEST_ADD_PROMISES"

// Check fails the test for each line of the record at path that is not among facts.
func Check(t testing.TB, path string, facts []string) {
	t.Helper()
	adding := os.Getenv(addVariable) != ""
	data, err := os.ReadFile(path)
	isNewRecord := adding && errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNewRecord {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	if len(promised) == 0 && !adding {
		t.Fatalf("%s is empty", path)
	}
	facts = slices.Sorted(slices.Values(facts))
	for _, line := range promised {
		if _, kept := slices.BinarySearch(facts, line); !kept {
			t.Errorf("a release promised this, and it is gone or changed (%s):\n%s", path, line)
		}
	}
	if adding && !t.Failed() {
		if err := os.WriteFile(path, []byte(strings.Join(slices.Compact(facts), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
