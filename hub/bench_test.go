package hub_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/internal/testkit/testenv"
)

// BenchmarkCarriers fetches one small skill with no git, with a git that has no settings, and through git.
func BenchmarkCarriers(b *testing.B) {
	for _, carrier := range []struct {
		name  string
		setUp func(*world)
	}{
		{"no git", (*world).withoutPrograms},
		{"git installed", func(*world) {}},
		{"git set up", func(w *world) { w.configure("http.userAgent", "git/configured") }},
	} {
		w := newWorld(b, &standin.Git{})
		w.kit()
		carrier.setUp(w)
		b.Run(carrier.name, func(b *testing.B) {
			w.git.Requests.Store(0)
			w.git.BytesSent.Store(0)
			for b.Loop() {
				c := hub.New(w.options)
				must(c.Fetch(b.Context(), hub.Request{Address: "ana/kit/tide"}))
				_ = c.Close()
			}
			b.ReportMetric(float64(w.git.Requests.Load())/float64(b.N), "requests/op")
			b.ReportMetric(float64(w.git.BytesSent.Load())/float64(b.N), "sent-B/op")
		})
	}
}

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

// BenchmarkPackedRefs reads a repository on this machine. The time should grow no faster than the number of branches.
func BenchmarkPackedRefs(b *testing.B) {
	for _, branches := range []int{1000, 4000} {
		w := newWorld(b, &standin.Git{})
		commit := w.kit()
		var refs strings.Builder
		for i := range branches {
			fmt.Fprintf(&refs, "%s refs/heads/b%05d\n", commit, i)
		}
		write(b, w.repo, map[string]string{".git/packed-refs": refs.String()})
		b.Run(fmt.Sprint(branches), func(b *testing.B) {
			for b.Loop() {
				must(w.fetch("file://" + filepath.ToSlash(w.repo) + "#b00999"))
			}
		})
	}
}
