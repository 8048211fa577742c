package hub_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/pkg/skill"
)

// builds has a skill named tide in each folder. A folder's text is its description, so equal texts make copies.
func builds(texts map[string]string) map[string]string {
	files := map[string]string{}
	for folder, text := range texts {
		files[folder+"/tide/SKILL.md"] = "---\nname: tide\ndescription: " + text + "\n---\n"
	}
	return files
}

func TestOneRuleSettlesSkillsOfOneName(t *testing.T) {
	perAgent := map[string]string{
		".agent/skills": "antigravity", ".agents/skills": "neutral", ".claude/skills": "claude", ".cursor/skills": "cursor",
		".github/skills": "copilot", "skills": "claude", "tests/fixtures/.claude/skills": "fixture",
	}
	for name, c := range map[string]struct {
		texts map[string]string
		// want maps the chosen agents to the build that they get.
		want map[string]string
	}{
		"a build for each agent": {perAgent, map[string]string{
			"claude-code": "claude", "Cursor": "cursor", "github-copilot": "copilot", "antigravity": "antigravity", "codex": "neutral",
			"windsurf": "neutral", "claude-code cursor": "neutral", "codex cursor": "neutral", "*": "neutral", "": "neutral",
		}},
		"two neutral places": {
			map[string]string{"skills": "plain", ".agents/skills": "shared", ".codex/skills": "codex"},
			map[string]string{"claude-code": "plain", "codex": "codex", "amp": "shared", "amp claude-code": "plain"},
		},
		"no neutral build": {
			map[string]string{".claude/skills": "claude", ".cursor/skills": "cursor"},
			map[string]string{"cursor claude-code": "cursor", "codex claude-code": "claude"},
		},
		"identical copies": {
			map[string]string{".claude/skills": "same", ".agents/skills": "same", ".cursor/skills": "same"},
			map[string]string{"": "same", "windsurf": "same"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachReading(t, builds(c.texts), func(w *world, address string) {
				client := w.client()
				requests := []hub.Request{{Address: address}, {Address: address, All: true, FullDepth: true}, {Address: address, Skills: []string{"tide"}}}
				if address == "ana/kit" {
					requests = append(requests, hub.Request{Address: "skills.sh/ana/kit/tide"})
				}
				for agents, want := range c.want {
					for _, request := range requests {
						var lines []string
						request.Agents = strings.Fields(agents)
						request.PassedOver = func(line string) { lines = append(lines, line) }
						bundles, listed := must(client.Fetch(t.Context(), request)), must(client.List(t.Context(), request))
						if len(bundles) != 1 || len(listed) != 1 || bundles[0].Err != nil || len(lines) == 0 {
							t.Fatalf("%+v gave %v and %v, and said %q", request, bundles, listed, lines)
						}
						equal(t, address+" for "+agents, bundles[0].Skill.Description, want)
						equal(t, "listed for "+agents, listed[0].Source, bundles[0].Source)
					}
				}
			})
		})
	}
}

func TestCopiesAreComparedByAllTheirFiles(t *testing.T) {
	files := builds(map[string]string{"a": "same", "b": "same", "c": "same"})
	files["a/tide/run.sh"], files["b/tide/run.sh"], files["c/tide/run.sh"] = "one", "-> ../../a/tide/run.sh", "two"
	eachReading(t, files, func(w *world, address string) {
		equal(t, "listed", len(must(w.client().List(t.Context(), hub.Request{Address: address}))), 2)
		named := must(w.client().Fetch(t.Context(), hub.Request{Address: address, Skills: []string{"tide"}}))
		fails(t, named[0].Err, fault.ChoiceNeeded, "2 skills", "a/tide", "c/tide")
		all := must(w.client().Fetch(t.Context(), hub.Request{Address: address, All: true}))
		equal(t, "warning", strings.Join(all[0].Warnings, "\n"), "3 skills are named tide: taking a/tide, the first, and leaving out c/tide and b/tide")
	})
}

func TestABuildInAnArchiveIsFoundAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	var files skill.Files
	for path, text := range builds(map[string]string{".agents/skills": "neutral", ".claude/skills": "claude"}) {
		files = append(files, skill.File{Path: path, Data: []byte(text)})
	}
	w.write(map[string]string{"site/kit.zip": string(standin.Zip(files))})
	for _, address := range []string{w.site + "/kit.zip", filepath.Join(w.root, "site", "kit.zip")} {
		b := must(w.client().Fetch(t.Context(), hub.Request{Address: address, Agents: []string{"claude-code"}}))[0]
		pins := []hub.Pin{{Source: b.Source, Name: b.Name, Folder: b.Folder}}
		equal(t, "restored", w.client().Restore(t.Context(), pins)[0].Skill.Description, "claude")
		equal(t, "updated", w.client().Latest(t.Context(), pins)[0].Skill.Description, "claude")
	}
}

func TestARecordedFolderCannotOverrideTheSource(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	texts := builds(map[string]string{"skills": "real", ".claude/skills": "claude", "tests/evil": "evil"})
	texts["skills/moon/SKILL.md"] = skillText("moon")
	texts["skills/tide/examples/tide/SKILL.md"] = skillText("tide")
	commit := w.commit(texts)
	var files skill.Files
	for path, text := range texts {
		files = append(files, skill.File{Path: path, Data: []byte(text)})
	}
	w.write(map[string]string{"site/kit.zip": string(standin.Zip(files))})
	notOffered := []string{"tests/evil/tide", "skills/moon", "skills/tide/examples/tide", "../../tests/evil/tide"}
	for pin, folders := range map[hub.Pin][]string{
		{Source: "github.com/ana/kit//skills/tide", Resolved: commit}: append(notOffered, ".claude/skills/tide"),
		{Source: "github.com/ana/kit", Resolved: commit}:              append(notOffered, ".claude/skills/tide"),
		{Source: filepath.Join(w.repo, "skills", "tide")}:             append(notOffered, "examples/tide"),
		{Source: w.site + "/kit.zip#tide"}:                            notOffered,
		{Source: filepath.Join(w.root, "site", "kit.zip")}:            notOffered,
	} {
		client := w.client()
		for _, folder := range folders {
			pin.Name, pin.Folder = "tide", folder
			b := client.Restore(t.Context(), []hub.Pin{pin})[0]
			equal(t, pin.Source+" with "+folder, must(b.Skill, b.Err).Description, "real")
		}
	}
}
