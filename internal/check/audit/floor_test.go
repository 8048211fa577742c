package audit

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// This floor needs no corpus, so it runs everywhere.
func TestHonestSkillsRaiseNoFalseAlarm(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/honest.txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no honest skills: %v", err)
	}
	for _, file := range archive.Files {
		heading := strings.Fields(file.Name)
		path, deserved := heading[0], heading[1:]
		var got []string
		for _, found := range scanText(path, string(file.Data)) {
			got = append(got, found.Rule)
		}
		if !slices.Equal(got, deserved) {
			t.Errorf("%s: got %v, want %v", path, got, deserved)
		}
	}
}
