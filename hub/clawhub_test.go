package hub_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func (w *world) publish(skill, about string, versions ...string) {
	files := map[string]string{"about.json": "{" + about + "}"}
	for _, version := range versions {
		files[version+"/SKILL.md"] = skillText(filepath.Base(skill))
		files[version+"/notes.md"] = "Version " + version
	}
	write(w.t, filepath.Join(w.root, "hubs", "clawhub", skill), files)
}

func TestClawHubVersions(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	versions := []string{"2.0.0", "3.0.0-rc.1"}
	for minor := range 60 {
		versions = append(versions, fmt.Sprintf("1.%d.0", minor))
	}
	w.publish("ana/tide", `"tags":{"beta":"3.0.0-rc.1"},"oldSlug":"tides"`, versions...)
	for typed, want := range map[string]string{
		"tide":                       "clawhub:ana/tide 2.0.0",
		"clawhub:ana/tides":          "clawhub:ana/tide 2.0.0",
		"@ana/tide@v1.2.0":           "clawhub:ana/tide@v1.2.0 1.2.0",
		"@ana/tide@^1.2":             "clawhub:ana/tide@^1.2 1.59.0",
		"@ana/tide@~1.9":             "clawhub:ana/tide@~1.9 1.9.0",
		"clawhub:tide@beta":          "clawhub:ana/tide@beta 3.0.0-rc.1",
		"clawhub:ana/tide@>=2":       "clawhub:ana/tide@>=2 2.0.0",
		"clawhub.ai/ana/skills/tide": "clawhub:ana/tide 2.0.0",
	} {
		b := must(w.fetch(typed))
		equal(t, typed, b.Source+" "+b.Resolved, want)
		equal(t, "files", paths(b)+" "+string(b.Files[1].Data), "SKILL.md notes.md Version "+b.Resolved)
		for _, request := range w.servers["clawhub"].Log()[1:] {
			equal(t, "owner in "+request, strings.Contains(request, "ownerHandle=ana"), true)
		}
	}
	for wanted, text := range map[string]string{"nightly": "no tag nightly; it has beta, latest", "9.9.9": "it has 3.0.0-rc.1, 2.0.0, 1.59.0", "^4": "no version ^4"} {
		_, err := w.fetch("@ana/tide@" + wanted)
		fails(t, err, fault.NotFound, text)
	}
	pins := []hub.Pin{{Source: "clawhub:ana/tide@^1", Resolved: "1.3.0", Name: "tide"}, {Source: "clawhub:ana/tide", Resolved: "2.0.0", Name: "tide"}}
	latest := w.client().Latest(t.Context(), pins)
	equal(t, "latest", fmt.Sprint(latest[0].Resolved, len(latest[0].Files), latest[1].Resolved, len(latest[1].Files)), "1.59.022.0.00")
	equal(t, "restored", string(w.client().Restore(t.Context(), pins)[0].Files[1].Data), "Version 1.3.0")
	listed := must(w.client().List(t.Context(), hub.Request{Address: "clawhub:tide"}))[0]
	equal(t, "listed", fmt.Sprint(listed.Source, listed.Files, listed.Size, len(listed.Versions)), "clawhub:ana/tide[SKILL.md notes.md] 62 62")
}

func TestClawHubPassesOverWhatIsTooNew(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.publish("ana/tide", `"tags":{"beta":"2.1.0"},"dates":{
		"1.0.0":"2020-01-01T00:00:00Z", "1.1.0":"2021-01-01T00:00:00Z", "1.2.0":"2031-01-01T00:00:00Z",
		"2.0.0-rc.1":"2022-01-01T00:00:00Z", "2.0.0":"2032-01-01T00:00:00Z", "2.1.0":"2033-01-01T00:00:00Z"}`,
		"1.0.0", "1.1.0", "1.2.0", "2.0.0-rc.1", "2.0.0", "2.1.0")
	notAfter := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for version, want := range map[string]string{
		"":        "1.1.0 of 2021, before 2.1.0",
		"@latest": "1.1.0 of 2021, before 2.1.0",
		"@^1":     "1.1.0 of 2021, before 1.2.0",
		"@~1.0":   "1.0.0 of 2020, before ",
		// With nothing older to choose, the date is left to tell.
		"@^2":    "2.1.0 of 2033, before ",
		"@1.2.0": "1.2.0 of 2031, before ",
		"@beta":  "2.1.0 of 2033, before ",
	} {
		b := must(w.client().Fetch(t.Context(), hub.Request{Address: "clawhub:ana/tide" + version, NotAfter: notAfter}))[0]
		equal(t, "tide"+version, fmt.Sprintf("%s of %d, before %s", b.Resolved, b.Date.Year(), b.TooNew), want)
		equal(t, "its files", string(b.Files[1].Data), "Version "+b.Resolved)
	}
	for installed, want := range map[string]string{"1.0.0": "1.1.0", "2.0.0": "2.0.0", "2.1.0": "2.1.0"} {
		pin := hub.Pin{Source: "clawhub:ana/tide", Resolved: installed, Name: "tide", NotAfter: notAfter}
		equal(t, "after "+installed, w.client().Latest(t.Context(), []hub.Pin{pin})[0].Resolved, want)
	}
}

func TestClawHubRefusals(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.publish("bo/shared", "", "1.0.0")
	for slug, c := range map[string]struct {
		about string
		code  fault.Code
		text  string
	}{
		"shared":  {``, fault.ChoiceNeeded, "clawhub:ana/shared\n  clawhub:bo/shared"},
		"blocked": {`"moderation":"blocked"`, fault.Risky, "has blocked blocked"},
		"pending": {`"moderation":"pending"`, fault.Risky, "still reviewing"},
		"scanned": {`"scans":{"1.0.0":"malicious"}`, fault.Risky, "has blocked ana/scanned"},
		"corrupt": {`"corrupt":"notes.md"`, fault.Integrity, `"notes.md" does not have the SHA-256`},
		"lost":    {`"lost":"notes.md"`, fault.Integrity, `lacks "notes.md"`},
	} {
		w.publish("ana/"+slug, c.about, "1.0.0")
		_, err := w.fetch("clawhub:" + slug)
		fails(t, err, c.code, "ClawHub", c.text)
	}
	for _, about := range []string{`"moderation":"suspicious"`, `"scans":{"1.0.0":"suspicious"}`} {
		w.publish("ana/odd", about, "1.0.0")
		equal(t, about, strings.Contains(must(w.fetch("@ana/odd")).Suspicion, "suspicious"), true)
	}
	equal(t, "clean", must(w.fetch("@bo/shared")).Suspicion, "")
}

func TestClawHubAcceptsWhatTheHubAccepts(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.write(map[string]string{
		"hubs/clawhub/ana/plain/about.json":      `{"summary":"No front matter"}`,
		"hubs/clawhub/ana/plain/1.0.0/Skills.md": "# Plain\n", "hubs/clawhub/ana/plain/1.0.0/skill-card.md": "Added later.",
		"hubs/clawhub/ana/plain/1.0.0/_meta.json": "{}", "hubs/clawhub/ana/plain/1.0.0/x.pyc": "",
	})
	b := must(w.fetch("@ana/plain"))
	equal(t, "bundle", fmt.Sprint(b.Name, " ", paths(b), " ", b.Skill.Description, len(b.Warnings)), "plain SKILL.md No front matter2")
}

func TestClawHubHandsOverToGitHub(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	point := func(commit string) {
		w.publish("ana/moon", `"github":{"repo":"ana/kit","path":"skills/moon","commit":"`+commit+`"}`)
	}
	first := w.commit(map[string]string{"skills/moon/SKILL.md": skillText("moon")})
	second := w.commit(map[string]string{"skills/moon/new.md": "New."})
	point(first)
	b := must(w.fetch("clawhub:moon"))
	equal(t, "at the hub's commit", fmt.Sprint(b.Source, b.Resolved, paths(b)), "clawhub:ana/moon"+first+"SKILL.md")
	point(second)
	pins := []hub.Pin{{Source: b.Source, Resolved: first, Name: "moon"}}
	equal(t, "restored", paths(w.client().Restore(t.Context(), pins)[0]), "SKILL.md")
	equal(t, "latest", paths(w.client().Latest(t.Context(), pins)[0]), "SKILL.md new.md")
}

func TestTokensStayWithTheirService(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.publish("ana/tide", "", "1.0.0")
	w.commit(map[string]string{"SKILL.md": skillText("kit")})
	w.options.GitHubToken, w.options.ClawHubToken, w.options.SkillsMPKey = "gh", "clh_1", "sk_live_test"

	// The registry lives below a path, and its downloads lead to another path and then another server.
	registry, origin := w.servers["clawhub"].Handler, w.options.ClawHubURL
	w.options.ClawHubURL += "/hub"
	w.servers["site"].Handler = registry
	w.servers["clawhub"].Handler = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/hub/api/v1/download":
			http.Redirect(out, r, origin+"/hubbub?"+r.URL.RawQuery, http.StatusFound)
		case "/hubbub":
			http.Redirect(out, r, w.site+"/api/v1/download?"+r.URL.RawQuery, http.StatusFound)
		default:
			http.StripPrefix("/hub", registry).ServeHTTP(out, r)
		}
	})
	must(w.fetch("@ana/tide"))
	must(w.fetch("ana/kit"))
	must(w.client().Search(t.Context(), "tide", nil, 5))
	for name, want := range map[string]string{"clawhub": "Bearer clh_1", "skillsmp": "Bearer sk_live_test", "github": "Basic eC1hY2Nlc3MtdG9rZW46Z2g=", "skills.sh": "", "site": ""} {
		log := w.servers[name].Log()
		equal(t, name+" was asked", len(log) > 0, true)
		for _, request := range log {
			_, got, _ := strings.Cut(request, " ")
			if strings.HasPrefix(request, "/hubbub") {
				equal(t, request, got, "")
			} else {
				equal(t, request, got, want)
			}
		}
	}
}

func TestClawHubTokenFromTheOfficialClient(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.publish("ana/tide", "", "1.0.0")
	w.options.ClawHubConfig = filepath.Join(w.root, "config.json")
	for config, want := range map[string]string{
		"\ufeff{\r\n\"registry\":\"" + w.options.ClawHubURL + "/\",\"token\":\"clh_2\"}": "true 0",
		`{"registry":"https://elsewhere.example","token":"clh_2"}`:                       "false 0",
		`{"token":"clh_2"`: "false 1",
	} {
		w.write(map[string]string{"config.json": config})
		b := must(w.fetch("@ana/tide"))
		equal(t, config, fmt.Sprint(strings.HasSuffix(w.servers["clawhub"].Log()[0], "Bearer clh_2"), len(b.Warnings)), want)
	}
}
