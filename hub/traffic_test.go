package hub_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gliderssh "github.com/gliderlabs/ssh"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// inWaves gives a function that checks how many requests a job sends in each round trip.
func (w *world) inWaves() func(what string, job func(), sizes ...int) {
	waves := &standin.Waves{Handler: w.git}
	w.servers["github"].Handler = waves
	return func(what string, job func(), sizes ...int) {
		w.t.Helper()
		waves.Expect(sizes...)
		job()
		equal(w.t, what, fmt.Sprint(waves.Seen()), fmt.Sprint(sizes))
	}
}

// manyRepositories serves ana/kit under more names, and pins its three skills in each. base starts their addresses.
func (w *world) manyRepositories(base string, count int) (pins []hub.Pin) {
	names, files := []string{"moon", "sand", "tide"}, map[string]string{}
	for _, name := range names {
		files["skills/"+name+"/SKILL.md"] = skillText(name)
	}
	commit := w.commit(files)
	for i := range count {
		if err := os.Symlink(w.repo, fmt.Sprint(w.repo, i)); err != nil {
			w.t.Skip("needs links")
		}
		for _, name := range names {
			pins = append(pins, hub.Pin{Source: fmt.Sprintf("%s/ana/kit%d//skills/%s", base, i, name), Resolved: commit, Name: name})
		}
	}
	return pins
}

// withFiles counts the bundles that have files. None may have failed.
func withFiles(t testing.TB, bundles []hub.Bundle) (count int) {
	t.Helper()
	for _, b := range bundles {
		equal(t, b.Source, b.Err, nil)
		count += min(1, len(b.Files))
	}
	return count
}

// The tests that need all of a host's 32 places are not parallel: a port that another test had
// just given up could still be slowed down by that test's 429.

func TestRoundTripsForManyRepositories(t *testing.T) {
	w := newWorld(t, public())
	pins := w.manyRepositories("github.com", 20)
	takes := w.inWaves()
	takes("a restore", func() { equal(t, "restored", withFiles(t, w.client().Restore(t.Context(), pins)), 60) }, 20, 20, 20)
	takes("nothing new", func() { equal(t, "new", withFiles(t, w.client().Latest(t.Context(), pins)), 0) }, 32, 8)

	pins = pins[:30]
	head := w.commit(map[string]string{"skills/tide/new.md": "New."})
	for i := 9; i < len(pins); i++ {
		pins[i].Resolved = head
	}
	takes("three of ten have moved on", func() {
		latest := w.client().Latest(t.Context(), pins)
		equal(t, "new", withFiles(t, latest), 9)
		equal(t, "changed", latest[2].Resolved+" "+paths(latest[2]), head+" SKILL.md new.md")
	}, 20, 3, 3)
}

func TestRoundTripsForOneRepository(t *testing.T) {
	t.Parallel()
	for layout, folder := range map[string]string{"skills at the top": "", "a folder for each plugin": "plugins/sea/"} {
		w := newWorld(t, public())
		commit := w.commit(map[string]string{
			folder + "skills/tide/SKILL.md": skillText("tide"), folder + "skills/tide/notes.md": "Notes.", folder + "skills/moon/SKILL.md": skillText("moon"),
			".claude-plugin/marketplace.json": `{"name":"kit","plugins":[{"name":"sea","source":"./` + folder + `"}]}`, "large.bin": noise(0, 1<<20),
		})
		takes := w.inWaves()
		fetch := func(request hub.Request, skills int) func() {
			request.Needs, request.PassedOver = true, func(string) {}
			return func() { equal(t, "skills", withFiles(t, must(w.client().Fetch(t.Context(), request))), skills) }
		}
		takes(layout+", by path", fetch(hub.Request{Address: "ana/kit//" + folder + "skills/tide"}, 1), 2, 1, 1)
		takes(layout+", by name", fetch(hub.Request{Address: "ana/kit", Skills: []string{"tide"}}, 1), 2, 1, 1)
		takes(layout+", at a commit", fetch(hub.Request{Address: "ana/kit/tide#" + commit}, 1), 1, 1, 1)
		takes(layout+", all", fetch(hub.Request{Address: "ana/kit", All: true}, 2), 2, 1, 1)
		equal(t, "the large file stayed there", w.git.BytesSent.Load() < 20<<10, true)
	}
}

func TestAServerThatWantsTheAdvertisementReadFirst(t *testing.T) {
	t.Parallel()
	for _, failure := range []string{"400", "401", "403", "404", "405", "500", "empty", "html", "cut"} {
		w := newWorld(t, public())
		head := w.kit()
		w.servers["github"].Fail("once:"+failure, "/git-upload-pack")
		b, err := w.fetch("ana/kit/tide")
		equal(t, failure, fmt.Sprint(b.Resolved, err), head+"<nil>")
	}
}

func TestAnEmptyEarlyListOfRefsIsAskedForAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	head := w.kit()
	var posts atomic.Int64
	w.servers["github"].Handler = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && posts.Add(1) == 1 {
			_, _ = out.Write([]byte("0000"))
		} else {
			w.git.ServeHTTP(out, r)
		}
	})
	equal(t, "commit", must(w.fetch("ana/kit/tide")).Resolved, head)
}

func TestRefsFromBeforeARedirectAreNotUsed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.kit()
	w.run("clone", "-q", ".", filepath.Join(w.git.Root, "ana", "old"))
	head := w.commit(map[string]string{"notes.md": "Newer."})
	w.servers["github"].Handler = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/ana/old.git/info/refs") {
			http.Redirect(out, r, strings.Replace(r.URL.String(), "/old", "/kit", 1), http.StatusMovedPermanently)
		} else {
			w.git.ServeHTTP(out, r)
		}
	})
	equal(t, "commit", must(w.fetch("ana/old/tide")).Resolved, head)
}

func TestAWrongPasswordIsSentOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, private())
	w.kit()
	w.withoutPrograms()
	url := w.serve(w.servers["github"])
	_, err := w.fetch(withLogin(url, "me:wrong") + "/ana/kit.git")
	equal(t, "refused", err != nil, true)
	equal(t, "logins", strings.Count(strings.Join(w.servers["github"].Log(), "\n"), "Basic"), 1)
}

func TestGhIsAskedOnceForManyRepositories(t *testing.T) {
	t.Parallel()
	w := newWorld(t, private())
	w.program("gh", "echo asked >>"+w.root+"/gh; echo s3cret")
	withFiles(t, w.client().Latest(t.Context(), w.manyRepositories("github.com", 4)))
	equal(t, "runs of gh", w.read("gh"), "asked\n")
}

func TestGitCarriesAtMost32RequestsAtOnce(t *testing.T) {
	w := newWorld(t, public())
	w.configure("http.userAgent", "git/configured")
	pins := w.manyRepositories("github.com", 40)
	waves := &standin.Waves{Handler: w.git}
	waves.Expect(32)
	distant := &standin.Distant{Handler: waves}
	distant.SetRoundTrip(200 * time.Millisecond)
	w.servers["github"].Handler = distant
	var both sync.WaitGroup
	for _, half := range [][]hub.Pin{pins[:60], pins[60:]} {
		both.Go(func() { withFiles(t, w.client().Latest(t.Context(), half)) })
	}
	both.Wait()
	equal(t, "at once", distant.Traffic().MostAtOnce, 32)
}

func TestA429SlowsTheOtherRepositoriesDown(t *testing.T) {
	t.Parallel()
	eachCarrier(t, public, func(t *testing.T, w *world) {
		pins := w.manyRepositories("github.com", 12)
		distant := &standin.Distant{Handler: w.git}
		w.servers["github"].Handler = distant
		w.servers["github"].Fail("once:429", "")
		must(w.fetch("ana/kit/tide"))
		distant.SetRoundTrip(200 * time.Millisecond)
		withFiles(t, w.client().Latest(t.Context(), pins))
		equal(t, "at most 8 at once", distant.Traffic().MostAtOnce <= 8, true)
	})
}

func TestAHostThatKeepsRefusingIsNotAskedForEachRepository(t *testing.T) {
	t.Parallel()
	eachCarrier(t, public, func(t *testing.T, w *world) {
		pins := w.manyRepositories("github.com", 20)
		distant := &standin.Distant{Handler: http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
			out.WriteHeader(http.StatusTooManyRequests)
		})}
		w.servers["github"].Handler = distant
		for _, b := range w.client().Latest(t.Context(), pins) {
			equal(t, "rate-limited", fault.Is(b.Err, fault.RateLimited), true)
		}
		equal(t, "fewer than three tries for each", distant.Traffic().Requests < 3*20, true)
	})
}

func TestAtMost8SSHLoginsAtOnce(t *testing.T) {
	t.Parallel()
	for _, client := range []string{"system", "own"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, public())
			// Each login is counted as a request to this, while it waits to be greeted.
			logins := &standin.Distant{Handler: http.NotFoundHandler()}
			logins.SetRoundTrip(500 * time.Millisecond)
			s := w.serveSSH(func(server *gliderssh.Server) {
				server.ConnCallback = func(_ gliderssh.Context, connection net.Conn) net.Conn {
					logins.ServeHTTP(httptest.NewRecorder(), nil)
					return connection
				}
			})
			w.trust(s.at, s.host)
			key := w.saveKey("home/.ssh/id_ed25519", s.userKey)
			if client == "own" {
				w.withoutPrograms()
			} else {
				w.sshConfig("IdentityFile " + key)
			}
			withFiles(t, w.client().Latest(t.Context(), w.manyRepositories("ssh://git@"+s.at, 12)))
			got := logins.Traffic()
			equal(t, "logins", got.Requests, 12)
			equal(t, "at most 8 at once", got.MostAtOnce <= 8, true)
		})
	}
}
