package registry_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/skillctl/skillctl/registry"
)

// This floor needs no corpus, so it runs everywhere. Each kind of query has its own,
// at today's score, so that a gain in one cannot hide a loss in another.
func TestRelevanceOnOurOwnSkills(t *testing.T) {
	floors := map[string]float64{
		"names": 1, "keywords": 1, "word forms": 1, "unfinished words": 1, "slips": 1,
		"other spellings": 1, "Chinese": 0.75, "words of the body": 1, "needs": 0.9,
	}
	archive, err := txtar.ParseFile(filepath.Join("testdata", "floor.txtar"))
	check(t, err)
	dir := t.TempDir()
	queries := map[string][]labelled{}
	for _, section := range archive.Files {
		for line := range strings.Lines(string(section.Data)) {
			fields := strings.Split(strings.TrimSpace(line), " | ")
			if section.Name != "skills" {
				queries[section.Name] = append(queries[section.Name], labelled{Query: fields[0], Relevant: strings.Fields(fields[1])})
				continue
			}
			name, description, body := fields[0], fields[1], fields[2]
			// The opening pushes the body past the part that is indexed with the description.
			opening := strings.Repeat("Read all of this before you begin. ", 15)
			text := "---\nname: " + name + "\ndescription: " + description + "\n---\n" + opening + body + "\n"
			check(t, os.Mkdir(filepath.Join(dir, name), 0o755))
			check(t, os.WriteFile(filepath.Join(dir, name, "SKILL.md"), []byte(text), 0o644))
		}
	}
	r, summary := open(t, t.TempDir(), registry.Source{Dir: dir})
	if len(summary.Warnings) > 0 || len(queries) != len(floors) {
		t.Fatalf("%d kinds of query for %d floors; the index has %+v", len(queries), len(floors), summary)
	}
	for kind, floor := range floors {
		checkFloor(t, r, kind, queries[kind], floor)
	}
}
