package hub_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/pkg/skill"
)

// zipOf packs a skill for each folder, named after the folder or else tide.
func zipOf(folders ...string) string {
	var files skill.Files
	for _, folder := range folders {
		name := "tide"
		parts := strings.Split(folder, "/")
		if folder != "" {
			name = parts[len(parts)-2]
		}
		files = append(files, skill.File{Path: folder + "SKILL.md", Data: []byte(skillText(name))})
	}
	return string(standin.Zip(files))
}

func indexWithDigests(entries ...[4]string) string {
	var listed []string
	for _, e := range entries {
		listed = append(listed, fmt.Sprintf(`{"name":%q,"description":"Listed","type":%q,"url":%q,"digest":"sha256:%x"}`, e[0], e[1], e[2], sha256.Sum256([]byte(e[3]))))
	}
	return `{"$schema":"https://schemas.agentskills.io/discovery/0.2.0/schema.json","skills":[` + strings.Join(listed, ",") + `]}`
}

func siteWorld(t *testing.T) *world {
	w := newWorld(t, &standin.Git{})
	main := fmt.Sprintf("%q", skillText("tide"))
	w.write(map[string]string{
		"site/flat.json":    `{"name":"tide","files":{"SKILL.md":` + main + `,"scripts/run.sh":"x","../up":"x","/abs":"x","n":1}}`,
		"site/trees":        "\ufeff" + `{"skill":{"skillMd":` + main + `,"files":{"references/old.md":"x","a.txt":"x"},"references":{"deep":{"more.md":"x"}}}}`,
		"site/named.json":   `{"name":"Tide","content":"# No front matter"}`,
		"site/raw/SKILL.md": skillText("tide"), "site/tide.skill": zipOf("tide/"), "site/many.zip": zipOf("top/skills/tide/", "top/skills/moon/"),
		"site/page/index.html": "<!doctype html><p>Hello", "site/other.json": `{"files":[{"path":"SKILL.md"}]}`,

		"site/new/.well-known/agent-skills/index.json": indexWithDigests(
			[4]string{"tide", "archive", "../../../tide.skill", zipOf("tide/")}, [4]string{"text", "skill-md", w.site + "/raw/SKILL.md", skillText("tide")},
			[4]string{"wrong", "skill-md", "/raw/SKILL.md", "other bytes"}, [4]string{"../bad", "archive", "x", ""}),
		"site/old/.well-known/skills/index.json":    `{"skills":[{"name":"tide","description":"Listed","files":["SKILL.md","a b/c#.md"]}]}`,
		"site/old/.well-known/skills/tide/SKILL.md": skillText("tide"), "site/old/.well-known/skills/tide/a b/c#.md": "x",
		"site/next/.well-known/skills/index.json": `{"$schema":"https://example.com/9","skills":[]}`,

		"hubs/skills.sh/p/x1/.well-known/agent-skills/index.json": indexWithDigests([4]string{"tide", "archive", w.site + "/tide.skill", zipOf("tide/")}),
		"site/api/v1/skills/ana-tide/download":                    zipOf(""),
		"site/skills/@ana/tide/archive/zip/master":                zipOf("tide/"),
	})
	return w
}

func TestURLsGiveSkills(t *testing.T) {
	t.Parallel()
	w := siteWorld(t)
	w.commit(map[string]string{"skills/tide/SKILL.md": skillText("tide")})
	withSecrets := strings.Replace(w.site, "//", "//me:hunter2@", 1) + "/tide.skill?token=hunter2"
	for typed, want := range map[string]string{
		w.site + "/flat.json":                         "/flat.json: SKILL.md scripts/run.sh, 3 warnings",
		w.site + "/trees":                             "/trees: SKILL.md a.txt references/deep/more.md, 0 warnings",
		w.site + "/named.json":                        "/named.json: SKILL.md, 1 warnings",
		w.site + "/raw/SKILL.md":                      "/raw/SKILL.md: SKILL.md, 0 warnings",
		w.site + "/many.zip#tide":                     "/many.zip#tide: SKILL.md, 0 warnings",
		w.site + "/new#tide":                          "/new#tide: SKILL.md, 0 warnings",
		w.site + "/new/#text":                         "/new#text: SKILL.md, 0 warnings",
		w.site + "/old":                               "/old#tide: SKILL.md a b/c#.md, 0 warnings",
		w.site + "/old/.well-known/skills/index.json": "/old/.well-known/skills/index.json#tide: SKILL.md a b/c#.md, 0 warnings",
		w.site + "/old/.well-known/skills/tide/":      "/old#tide: SKILL.md a b/c#.md, 0 warnings",
		w.site + "/old/.well-known/skills":            "/old#tide: SKILL.md a b/c#.md, 0 warnings",
		withSecrets:                                   "/tide.skill: SKILL.md, 1 warnings",
		"skills.sh/p/x1":                              "https://skills.sh/p/x1#tide: SKILL.md, 0 warnings",
		"lobehub.com/zh/skills/ana-tide?version=1.0":  "https://lobehub.com/skills/ana-tide?version=1.0: SKILL.md, 0 warnings",
		"www.modelscope.cn/skills/@ana/tide/summary":  "https://modelscope.cn/skills/@ana/tide: SKILL.md, 0 warnings",
		w.options.GitHubURL + "/ana/kit":              w.options.GitHubURL + "/ana/kit//skills/tide: SKILL.md, 0 warnings",
	} {
		b, err := w.fetch(typed)
		if err != nil {
			t.Errorf("%s: %v", typed, err)
			continue
		}
		equal(t, typed, fmt.Sprintf("%s %s: %s, %d warnings", b.Name, strings.TrimPrefix(b.Source, w.site), paths(b), len(b.Warnings)), "tide "+want)
		again := w.client().Restore(t.Context(), []hub.Pin{{Source: b.Source, Resolved: b.Resolved, Name: b.Name}})[0]
		equal(t, "restored "+typed, fmt.Sprint(again.Source, again.Files.Digest(), again.Err), fmt.Sprint(b.Source, b.Files.Digest(), nil))
	}
	equal(t, "secrets were used", strings.Contains(strings.Join(w.servers["site"].Log(), "\n"), "/tide.skill?token=hunter2 Basic bWU6aHVudGVyMg=="), true)
}

func TestURLsThatGiveNoSkill(t *testing.T) {
	t.Parallel()
	w := siteWorld(t)
	for path, want := range map[string]struct {
		code fault.Code
		text string
	}{
		"/page":                  {fault.Invalid, "well-known index"},
		"/other.json":            {fault.Invalid, "has no SKILL.md"},
		"/none.zip?token=hunter": {fault.NotFound, "/none.zip answered 404"},
		"/next":                  {fault.Invalid, "unknown schema"},
		"/new#wrong":             {fault.Integrity, "digest"},
		"/new#tyde":              {fault.NotFound, "it has text, tide, wrong"},
		"/new":                   {fault.ChoiceNeeded, "3 skills:\n  tide\n  text\n  wrong"},
		"/many.zip":              {fault.ChoiceNeeded, "2 skills"},
	} {
		_, err := w.fetch(w.site + path)
		fails(t, err, want.code, want.text)
	}
	w.write(map[string]string{"site/.well-known/skills/index.json": `{"skills":[{"name":"tide","files":["SKILL.md"]}]}`})
	_, err := w.fetch(w.site + "/page")
	fails(t, err, fault.NotFound, "its whole site has one")

	equal(t, "listed with its problem", must(w.client().List(t.Context(), hub.Request{Address: w.site + "/new"}))[3].Problem[:7], "entry 4")
	all := must(w.client().Fetch(t.Context(), hub.Request{Address: w.site + "/new", All: true}))
	equal(t, "all", fmt.Sprint(len(all), all[0].Warnings, all[1].Err, all[2].Err != nil), `3 [entry 4 ("../bad") of the index of `+w.site+`/new is not valid, and was left out] <nil> true`)
}

// The site's own page loads, so only the index can say what is wrong.
func TestAnIndexThatIsWithheld(t *testing.T) {
	t.Parallel()
	w := siteWorld(t)
	for failure, code := range map[string]fault.Code{"401": fault.Auth, "empty": fault.Network} {
		w.servers["site"].Fail(failure, "index.json")
		_, err := w.fetch(w.site + "/old")
		fails(t, err, code, w.site+"/old")
	}
}

func TestOlderSkillsMPPages(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	write(t, w.git.Root, map[string]string{"Ana-B/my.kit/.agents/skills/tide/SKILL.md": skillText("tide"), "bo-c/my-kit/x/moon_phase/SKILL.md": skillText("moon")})
	must(standin.Commit(w.git.Root + "/Ana-B/my.kit"))
	must(standin.Commit(w.git.Root + "/bo-c/my-kit"))
	w.write(map[string]string{"hubs/listed.txt": "skillsmp Ana-B/my.kit .agents/skills/tide 1\n"})
	equal(t, "found by search", must(w.fetch("skillsmp.com/skills/ana-b-my-kit-agents-skills-tide-skill-md")).Source, "github.com/Ana-B/my.kit//.agents/skills/tide#main")
	equal(t, "found by splitting", must(w.fetch("skillsmp.com/ja/skills/bo-c-my-kit-x-moon-phase-skill-md")).Source, "github.com/bo-c/my-kit//x/moon_phase")
	_, err := w.fetch("skillsmp.com/skills/bo-c-my-kit-y-skill-md")
	fails(t, err, fault.NotFound, "SkillsMP")

	write(t, w.git.Root, map[string]string{"bo/c-my/kit/x/moon-phase/SKILL.md": skillText("moon")})
	must(standin.Commit(w.git.Root + "/bo/c-my"))
	_, err = w.fetch("skillsmp.com/skills/bo-c-my-kit-x-moon-phase-skill-md")
	fails(t, err, fault.ChoiceNeeded, "github.com/bo/c-my//kit/x/moon-phase", "github.com/bo-c/my-kit//x/moon_phase")
}

func TestFollowedSiteGivesOneSkillOfEachName(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	first, second := skillText("tide"), skillText("tide")+"More.\n"
	w.write(map[string]string{
		"site/first/SKILL.md": first, "site/second/SKILL.md": second,
		"site/.well-known/agent-skills/index.json": indexWithDigests(
			[4]string{"tide", "skill-md", "/first/SKILL.md", first}, [4]string{"tide-2", "skill-md", "/second/SKILL.md", second}),
	})
	for installed, want := range map[string]string{"": "#tide", w.site + "#tide-2": "#tide-2"} {
		got := w.collect(hub.Request{Address: w.site, Installed: []string{installed}}, "")
		equal(t, "skills", bundleNames(got.Bundles), "tide")
		equal(t, "source", got.Bundles[0].Source, w.site+want)
		equal(t, "warnings", len(got.Warnings), 1)
	}
}
