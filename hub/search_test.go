package hub_test

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func searchWorld(t *testing.T) *world {
	w := newWorld(t, &standin.Git{})
	w.commit(map[string]string{"skills/tt/SKILL.md": skillText("Tide Tables"), "skills/riptide/SKILL.md": skillText("riptide")})
	w.write(map[string]string{
		"hubs/clawhub/bo/moon/1.0.0/SKILL.md": skillText("moon"),
		"hubs/clawhub/bo/moon/about.json":     `{"downloads":41,"meaning":"tide"}`,
		"hubs/listed.txt": "skills.sh ana/kit skills/tt 120\nclawhub ana/kit skills/tt 100\nskillsmp ana/kit skills/tt 7\n" +
			"skillsmp ana/kit skills/riptide 7\n",
	})
	return w
}

func TestSearchMergesHubsIntoInstallableHits(t *testing.T) {
	t.Parallel()
	w := searchWorld(t)
	answers := must(w.client().Search(t.Context(), "tide", []string{"*"}, 20))
	equal(t, "answers", fmt.Sprint(answers), "{["+
		"{moon About moon clawhub:bo/moon [clawhub] 41 0 1} "+
		"{tide-tables About Tide Tables skills.sh/ana/kit/tide-tables [clawhub skills.sh skillsmp] 120 7 1} "+
		"{riptide About riptide github.com/ana/kit/tree/main/skills/riptide [skillsmp] 0 7 2}] [clawhub skills.sh skillsmp] []}")
	for i, hit := range answers.Hits {
		b := must(w.fetch(hit.Source))
		for j, other := range answers.Hits {
			equal(t, other.Source+" is "+b.Source, address.Identity(other.Source, other.Name) == address.Identity(b.Source, b.Name), i == j)
		}
	}
}

func TestSearchChoosesHubs(t *testing.T) {
	t.Parallel()
	w := searchWorld(t)
	asked := func(hubs ...string) string {
		answers := must(w.client().Search(t.Context(), "x* "+strings.Repeat("long ", 500), hubs, 1000))
		return fmt.Sprint(answers.Asked, answers.Failures)
	}
	equal(t, "default", asked(), "[clawhub skills.sh] []")
	equal(t, "named", asked("SkillsMP", "skills-sh"), "[skills.sh skillsmp] []")
	_, err := w.client().Search(t.Context(), "tide", []string{"clawhob"}, 20)
	fails(t, err, fault.Usage, "Did you mean clawhub?")
	w.options.SkillsMPKey = "sk_live_test"
	equal(t, "with a key", asked(), "[clawhub skills.sh skillsmp] []")
	w.options.Offline = true
	equal(t, "offline", asked("*"), "[] []")
}

// Each hub answers only once all three have been asked.
func TestSearchAsksHubsAtTheSameTime(t *testing.T) {
	t.Parallel()
	w := searchWorld(t)
	var arrived sync.WaitGroup
	arrived.Add(3)
	for _, name := range hub.Searchable() {
		inner := w.servers[name].Handler
		w.servers[name].Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			arrived.Done()
			arrived.Wait()
			inner.ServeHTTP(w, r)
		})
	}
	equal(t, "failures", len(must(w.client().Search(t.Context(), "tide", []string{"*"}, 20)).Failures), 0)
}

func TestSearchKeepsAnswersForAnHour(t *testing.T) {
	t.Parallel()
	w := searchWorld(t)
	w.options.CacheDir = t.TempDir()
	requests := func() int {
		equal(t, "hits", len(must(w.client().Search(t.Context(), "tide", []string{"clawhub"}, 20)).Hits), 2)
		return len(w.servers["clawhub"].Log())
	}
	equal(t, "first", requests(), 1)
	equal(t, "again", requests(), 0)
	file := must(filepath.Glob(filepath.Join(w.options.CacheDir, "*")))[0]
	equal(t, "ageing", os.Chtimes(file, time.Time{}, time.Now().Add(-61*time.Minute)), nil)
	equal(t, "an hour later", requests(), 1)
	equal(t, "damaging", os.Truncate(file, 9), nil)
	equal(t, "damaged", requests(), 1)
}

func TestSearchOutlivesAFailingHub(t *testing.T) {
	t.Parallel()
	codes := map[string]fault.Code{"401": fault.Auth, "quota": fault.RateLimited}
	for _, kind := range []string{"404", "401", "quota", "503", "cut", "endless", "empty", "html"} {
		w := searchWorld(t)
		for name, label := range map[string]string{"clawhub": "ClawHub", "skills.sh": "skills.sh", "skillsmp": "SkillsMP"} {
			w.servers[name].Fail(kind, "")
			answers := must(w.client().Search(t.Context(), "tide", []string{"*"}, 20))
			w.servers[name].Fail("none", "")
			if len(answers.Failures) != 1 || len(answers.Hits) < 2 {
				t.Fatalf("%s with %s: %v", name, kind, answers)
			}
			fails(t, answers.Failures[0], cmp.Or(codes[kind], fault.Network), label)
		}
	}
}

func TestSearchGivesUpOnASilentHub(t *testing.T) {
	t.Parallel()
	w := searchWorld(t)
	w.servers["clawhub"].Fail("hang", "")
	answers := must(w.client().Search(t.Context(), "tide", nil, 20))
	equal(t, "answers", fmt.Sprint(len(answers.Hits), answers.Failures), "1 [ClawHub timed out]")
}
