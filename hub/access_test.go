package hub_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func TestPrivateRepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{Token: "right"})
	commit := w.commit(map[string]string{"SKILL.md": skillText("kit")})
	_, err := w.fetch("ana/kit")
	fails(t, err, fault.NotFound, "is private", "GITHUB_TOKEN")
	fails(t, w.client().Latest(t.Context(), []hub.Pin{{Source: "github.com/ana/kit", Resolved: commit}})[0].Err, fault.Auth, "GITHUB_TOKEN")
	equal(t, "a token in the URL", must(w.fetch("https://right@github.com/ana/kit")).Source, "github.com/ana/kit")
	w.options.GitHubToken = "wrong"
	_, err = w.fetch("ana/kit")
	fails(t, err, fault.Auth, "refused your credentials")
	w.options.GitHubToken = "right\n"
	equal(t, "with the token", must(w.fetch("ana/kit")).Resolved, commit)
}

func TestStaleTokenAndRenamedRepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.commit(map[string]string{"SKILL.md": skillText("kit")})
	w.options.GitHubToken = "expired"
	w.servers["github"].Handler = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			http.Error(out, "Bad credentials", http.StatusUnauthorized)
		} else if rest, ok := strings.CutPrefix(r.URL.String(), "/ana/old.git"); ok {
			http.Redirect(out, r, "/ana/kit.git"+rest, http.StatusMovedPermanently)
		} else {
			w.git.ServeHTTP(out, r)
		}
	})
	equal(t, "source", must(w.fetch("ana/old")).Source, "github.com/ana/old")
}
