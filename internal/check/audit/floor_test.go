package audit

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// This floor needs no corpus, so it runs everywhere.
func TestHonestSkillsRaiseNoFalseAlarm(t *testing.T) {
	checkDeserved(t, "testdata/honest.txtar")
}

func TestWhereACommandStandsDecidesItsSeverity(t *testing.T) {
	checkDeserved(t, "testdata/settings.txtar")
}

// checkDeserved reads an archive in which each file's name is followed by the rules that must find it.
func checkDeserved(t *testing.T, name string) {
	archive, err := txtar.ParseFile(name)
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, file := range archive.Files {
		heading := strings.Fields(file.Name)
		path, deserved := heading[0], heading[1:]
		var got []string
		for _, found := range scanText(path, string(file.Data)) {
			got = append(got, found.Rule)
		}
		if !slices.Equal(got, deserved) {
			t.Errorf("%s: got %v, want %v, in:\n%s", path, got, deserved, file.Data)
		}
	}
}
