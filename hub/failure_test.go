package hub_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// Every request of every hub meets every fault. A wrong hash is in each hub's own tests.
func TestEachHubNamesItselfInEachFailure(t *testing.T) {
	t.Parallel()
	usual := map[string]fault.Code{
		"404": fault.NotFound, "401": fault.Auth, "quota": fault.RateLimited, "503": fault.Network,
		"cut": fault.Network, "empty": fault.Network, "endless": fault.Network, "trickle": fault.Network, "hang": fault.Network,
	}
	for _, c := range []struct {
		server, at, address, named string
		endless                    fault.Code
	}{
		{"github", "info/refs", "skills.sh/ana/kit/tide", "github.com/ana/kit", fault.Network},
		{"github", "/git-upload-pack", "ana/kit/tide", "github.com/ana/kit", fault.Network},
		{"github", "/git-upload-pack", "ana/kit#COMMIT", "github.com/ana/kit", fault.Network},
		{"clawhub", "", "@ana/tide", "ClawHub", fault.Network},
		{"clawhub", "/versions?", "@ana/tide@^1", "ClawHub", fault.Network},
		{"clawhub", "/versions/", "@ana/tide", "ClawHub", fault.Network},
		{"clawhub", "/download", "@ana/tide", "ClawHub", fault.Integrity},
		{"skillsmp", "", "skillsmp.com/skills/ana-kit-skills-tide-skill-md", "SkillsMP", fault.Network},
		{"skills.sh", "", "skills.sh/p/x1", "skills.sh", fault.Invalid},
		{"site", "", "SITE/tide.skill", "/tide.skill", fault.Invalid},
		{"site", "tide.skill", "SITE/new#tide", "/new#tide", fault.Invalid},
		{"site", "", "lobehub.com/skills/ana-tide", "LobeHub", fault.Invalid},
		{"site", "", "modelscope.cn/skills/@ana/tide", "ModelScope", fault.Invalid},
	} {
		t.Run(c.address+" "+c.at, func(t *testing.T) {
			t.Parallel()
			w := siteWorld(t)
			w.publish("ana/tide", "", "1.0.0")
			address := strings.NewReplacer("SITE", w.site, "COMMIT", w.commit(map[string]string{"skills/tide/SKILL.md": skillText("tide")})).Replace(c.address)
			w.options.Limits.Bytes, w.options.Limits.Files = 1<<20, 10
			must(w.fetch(address))
			for kind, code := range usual {
				w.options.Timeout = 0
				switch kind {
				case "endless":
					code = c.endless
				case "401":
					if c.at == "/git-upload-pack" { // the first request was answered, so the repository is public
						code = fault.RateLimited
					}
				case "trickle", "hang":
					w.options.Timeout = 100 * time.Millisecond
				}
				w.servers[c.server].Fail(kind, c.at)
				_, err := w.fetch(address)
				if err == nil || strings.Contains(err.Error(), "\x1b") || (w.options.Timeout > 0) != strings.Contains(err.Error(), "timed out") {
					t.Errorf("%s: %q", kind, err)
				} else if w.options.Timeout == 0 { // on a busy machine, an earlier request may be the one that times out
					fails(t, err, code, c.named)
				}
			}
		})
	}
}

func TestRetries(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.publish("ana/tide", "", "1.0.0")
	server := w.servers["clawhub"]
	server.Fail("once:502", "/download")
	must(w.fetch("@ana/tide"))
	equal(t, "requests with one retry", len(server.Log()), 4)

	server.Fail("quota", "")
	_, err := w.fetch("@ana/tide")
	fails(t, err, fault.RateLimited, "again in 2h.", "CLAWHUB_TOKEN")
	equal(t, "requests when the wait is too long", len(server.Log()), 1)

	server.Fail("500", "")
	_, err = w.fetch("@ana/tide")
	fails(t, err, fault.Network, "500")
	equal(t, "requests in all", len(server.Log()), 3)
}

func TestAChangedByteInAPackIsNoticed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.commit(map[string]string{"SKILL.md": skillText("kit")})
	w.servers["github"].Handler = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		w.git.ServeHTTP(reply, r)
		if at := bytes.Index(reply.Body.Bytes(), []byte("PACK\x00\x00\x00\x02\x00\x00\x00\x01")); at >= 0 {
			reply.Body.Bytes()[at+30] ^= 1
		}
		_, _ = reply.Body.WriteTo(out)
	})
	_, err := w.fetch("ana/kit")
	fails(t, err, fault.Integrity, "github.com/ana/kit")
}

func TestOfflineSendsNothing(t *testing.T) {
	t.Parallel()
	w := siteWorld(t)
	w.commit(map[string]string{"SKILL.md": skillText("kit")})
	w.options.Offline = true
	for _, address := range []string{"ana/kit", "ssh://git@127.0.0.1:0/kit", "@ana/tide", w.site + "/tide.skill", "skillsmp.com/skills/a-b-skill-md"} {
		_, err := w.fetch(address)
		fails(t, err, fault.Network, "offline")
	}
	for name, server := range w.servers {
		equal(t, "requests to "+name, len(server.Log()), 0)
	}
	equal(t, "a local repository", must(w.fetch("file://"+w.repo)).Name, "kit")
}

func TestAnInterruptionIsNotANetworkFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.commit(map[string]string{"SKILL.md": skillText("kit")})
	w.servers["github"].Fail("trickle", "/git-upload-pack")
	ctx, cancel := context.WithCancel(t.Context())
	w.options.Progress = func(string) { cancel() }
	c := w.client()
	_, err := c.Fetch(ctx, hub.Request{Address: "ana/kit"})
	equal(t, "canceled", errors.Is(err, context.Canceled), true)
	w.servers["github"].Fail("none", "")
	equal(t, "the same client again", len(must(c.Fetch(t.Context(), hub.Request{Address: "ana/kit"}))), 1)
}
