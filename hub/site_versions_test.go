package hub_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// writeVersions serves tide at /v, with the first of the versions as the current one. One that ends in ! is yanked.
func writeVersions(w *world, versions ...string) {
	var listed []string
	for _, written := range versions {
		version, yanked := strings.CutSuffix(written, "!")
		text := skillText("tide") + version
		w.write(map[string]string{"site/v/" + version + ".md": text})
		listed = append(listed, fmt.Sprintf(`"version":%q,"type":"skill-md","url":"/v/%s.md","digest":"sha256:%x","yanked":%t`, version, version, sha256.Sum256([]byte(text)), yanked))
	}
	w.write(map[string]string{"site/v/.well-known/agent-skills/index.json": `{"$schema":"https://schemas.agentskills.io/discovery/0.2.0/schema.json",` +
		`"skills":[{"name":"tide",` + listed[0] + `,"versions":[{` + strings.Join(listed, "},{") + `}]}]}`})
}

func TestASiteWithVersions(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	writeVersions(w, "2.0.0", "1.2.0", "1.10.0", "1.11.0!", "3.0.0-rc.1", "nonsense")
	for fragment, want := range map[string]string{
		"": "#tide 2.0.0", "#tide@latest": "#tide 2.0.0", "#tide@^1.2": "#tide@^1.2 1.10.0", "#tide@v1.2.0": "#tide@v1.2.0 1.2.0",
		"#tide@>=1 <1.5": "#tide@>=1 <1.5 1.2.0", "#tide@*": "#tide@* 2.0.0", "#tide@3.0.0-rc.1": "#tide@3.0.0-rc.1 3.0.0-rc.1",
	} {
		b := must(w.fetch(w.site + "/v" + fragment))
		equal(t, fragment, strings.TrimPrefix(b.Source, w.site+"/v")+" "+b.Resolved, want)
		equal(t, fragment+" has its own files", string(must(b.Files[0].Bytes())), skillText("tide")+b.Resolved)
	}
	_, err := w.fetch(w.site + "/v#tide@^4")
	fails(t, err, fault.NotFound, "has no version ^4; it has 3.0.0-rc.1, 2.0.0, 1.10.0, 1.2.0")
	_, err = w.fetch(w.site + "/v#tide@1.11.0")
	fails(t, err, fault.NotFound, "has yanked version 1.11.0")

	source := w.site + "/v#tide"
	old := must(w.fetch(source + "@1.2.0"))
	restored := w.client().Restore(t.Context(), []hub.Pin{
		{Source: source, Resolved: "1.11.0"}, {Source: source, Digest: old.Files.Digest()}, {Source: source, Digest: "h1:never"}, {Source: source, Resolved: "0.9.0"},
	})
	equal(t, "a yanked version, a digest alone, and a digest that was never there", restored[0].Resolved+" "+restored[1].Resolved+" "+restored[2].Resolved, "1.11.0 1.2.0 2.0.0")
	fails(t, restored[3].Err, fault.NotFound, "no longer lists the locked version")

	latest := w.client().Latest(t.Context(), []hub.Pin{{Source: source + "@^1.2", Resolved: "1.2.0"}})[0]
	equal(t, "the latest in a range", latest.Resolved+" "+latest.HeldBack, "1.10.0 2.0.0")
}

func TestAPrivateSiteTakesStoredLogins(t *testing.T) {
	t.Parallel()
	const helper = "[credential]\nhelper = \"!f() { echo username=me; echo password=%s; }; f\"\n"
	const netrc = "# mine\nmachine other.example login x password y\n\nmachine 127.0.0.1\n  login me\n  password s3cret\n"
	for name, c := range map[string]struct{ gitconfig, netrc, hint string }{
		"git's helper":            {gitconfig: fmt.Sprintf(helper, "s3cret")},
		".netrc":                  {netrc: netrc},
		".netrc from Windows":     {netrc: "\ufeff" + strings.ReplaceAll(netrc, "\n", "\r\n")},
		".netrc after the helper": {gitconfig: fmt.Sprintf(helper, "stale"), netrc: netrc},
		"none":                    {hint: "Store a login for"},
		"a default":               {netrc: "default login me password s3cret\n", hint: "Store a login for"},
		"a wrong one":             {gitconfig: fmt.Sprintf(helper, "stale"), hint: "It refused the login in git's credential helper"},
		"a broken .netrc":         {netrc: "machine 127.0.0.1 login me s3cret", hint: ".netrc is not made of"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, &standin.Git{})
			writeVersions(w, "1.0.0")
			w.write(map[string]string{"home/.gitconfig": c.gitconfig, "home/.netrc": c.netrc})
			files := http.FileServer(http.Dir(filepath.Join(w.root, "site")))
			private := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
				if user, password, _ := r.BasicAuth(); user != "me" || password != "s3cret" {
					http.Error(reply, "Sign in", http.StatusUnauthorized)
					return
				}
				files.ServeHTTP(reply, r)
			}))
			defer private.Close()
			b, err := w.fetch(private.URL + "/v#tide")
			if c.hint == "" {
				equal(t, "source", fmt.Sprint(b.Source, " ", err), private.URL+"/v#tide <nil>")
				return
			}
			fails(t, err, fault.Auth, "401")
			if hint := fault.From(err).Hint; !strings.Contains(hint, c.hint) || strings.Contains(hint, "s3cret") {
				t.Errorf("the hint is %q", hint)
			}
		})
	}
}

func TestAProxyThatPassesOnOnlyTheIndexWithTheWrongHost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	routes := http.NewServeMux()
	routes.HandleFunc("/.well-known/", func(reply http.ResponseWriter, _ *http.Request) {
		http.Error(reply, `{"error":{"message":"the Host header does not name this machine"}}`, http.StatusForbidden)
	})
	_, err := w.fetch(w.serve(routes) + "#tide")
	fails(t, err, fault.Auth, "send `Host: localhost`")
}

func TestJSONThatWouldTakeTooMuchMemory(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	start := fmt.Sprintf(`{"content":%q,"files":{"a":`, skillText("tide"))
	w.write(map[string]string{
		"site/long.json":  start + `"` + strings.Repeat("x", 12<<20) + `"}}`,
		"site/dense.json": start + "[" + strings.Repeat("{},", 100_000) + "{}]}}",
		"site/fits.json":  start + `"` + strings.Repeat("{},", 300_000) + `"}}`,
	})
	for _, name := range []string{"long", "dense"} {
		_, err := w.fetch(w.site + "/" + name + ".json")
		fails(t, err, fault.Invalid, "more than 12 MiB")
	}
	equal(t, "brackets in a text", paths(must(w.fetch(w.site+"/fits.json"))), "SKILL.md a")
}
