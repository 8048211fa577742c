package hub_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/internal/testkit/testenv"
)

// BenchmarkCorpusRepository reads the corpus, as one packed repository, beside git.
func BenchmarkCorpusRepository(b *testing.B) {
	w := newWorld(b, &standin.Git{})
	if err := os.CopyFS(filepath.Join(w.repo, "skills"), os.DirFS(testenv.Corpus(b))); err != nil {
		b.Fatal(err)
	}
	w.commit(nil)
	w.run("repack", "-adq")
	b.Run("git clone --bare --depth 1", func(b *testing.B) {
		for b.Loop() {
			must(standin.RunGit(b.TempDir(), "clone", "-q", "--bare", "--depth", "1", w.options.GitHubURL+"/ana/kit.git"))
		}
	})
	for name, request := range map[string]hub.Request{
		"one by path": {Address: "ana/kit//skills/anthropics/skills/skills/brand-guidelines"},
		"one by name": {Address: "ana/kit@scanpy"},
		"all":         {Address: "ana/kit", All: true, FullDepth: true},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c := hub.New(w.options)
				must(c.Fetch(b.Context(), request))
				_ = c.Close()
			}
		})
	}
}
