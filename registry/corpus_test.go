package registry_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/testenv"
	"github.com/skillctl/skillctl/registry"
)

type labelled struct {
	Kind, Query string
	Relevant    []string
}

func readLabelled(t testing.TB, name string) (queries []labelled) {
	data, err := os.ReadFile(filepath.Join(testenv.CorpusFiles(t), name))
	check(t, err)
	for line := range bytes.Lines(data) {
		var query labelled
		check(t, json.Unmarshal(line, &query))
		queries = append(queries, query)
	}
	return queries
}

func nDCG(hits []registry.Hit, relevant []string) float64 {
	var gain, ideal float64
	for rank := range 10 {
		worth := 1 / math.Log2(float64(rank+2))
		if rank < len(hits) && slices.Contains(relevant, hits[rank].Path) {
			gain += worth
		}
		if rank < len(relevant) {
			ideal += worth
		}
	}
	return gain / ideal
}

func TestCorpusRelevanceDoesNotDrop(t *testing.T) {
	r, summary := open(t, t.TempDir(), registry.Source{Dir: testenv.Corpus(t)})
	if summary.Skills != 1674 || len(summary.Warnings) > 0 {
		t.Errorf("the corpus has 1674 skills, but the index has %+v", summary)
	}
	for file, floor := range map[string]float64{"queries.jsonl": 0.825, "tasks.jsonl": 0.865} {
		checkFloor(t, r, file, readLabelled(t, file), floor)
	}
}

func checkFloor(t *testing.T, r *registry.Registry, name string, queries []labelled, floor float64) {
	t.Helper()
	if len(queries) == 0 {
		t.Fatalf("%s has no queries", name)
	}
	mean := 0.0
	for _, q := range queries {
		mean += nDCG(search(t, r, registry.Query{Text: q.Query, Limit: 10}), q.Relevant) / float64(len(queries))
	}
	t.Logf("%s: nDCG@10 %.3f", name, mean)
	if mean < floor {
		t.Errorf("%s scores %.3f, below %.3f", name, mean, floor)
	}
}

func BenchmarkWarmQuery(b *testing.B) {
	r, _ := open(b, b.TempDir(), registry.Source{Dir: testenv.Corpus(b)})
	for _, kind := range []string{"keyword", "typo", "need", "task"} {
		b.Run(kind, func(b *testing.B) { benchmarkKind(b, r, kind) })
	}
}

func BenchmarkWarmQueryOnTenCopies(b *testing.B) {
	var copies []registry.Source
	corpus := testenv.Corpus(b)
	for _, name := range strings.Split("0123456789", "") {
		copies = append(copies, registry.Source{Name: name, CacheKey: name, Dir: corpus})
	}
	r, _ := open(b, b.TempDir(), copies...)
	benchmarkKind(b, r, "keyword")
}

func benchmarkKind(b *testing.B, r *registry.Registry, kind string) {
	queries := slices.Concat(readLabelled(b, "queries.jsonl"), readLabelled(b, "tasks.jsonl"))
	queries = slices.DeleteFunc(queries, func(q labelled) bool { return q.Kind != kind })
	for i := 0; b.Loop(); i++ {
		search(b, r, registry.Query{Text: queries[i%len(queries)].Query, Limit: 10})
	}
}

func BenchmarkIndex(b *testing.B) {
	source := registry.Source{Dir: testenv.Corpus(b)}
	for b.Loop() {
		open(b, b.TempDir(), source)
	}
}
