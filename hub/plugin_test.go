package hub_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

const claudeMarket = ".claude-plugin/marketplace.json"

func marketOf(entries ...string) string {
	return `{"name":"kit","renames":{"older":"old","old":"tools","gone":null,"ping":"pong","pong":"ping"},"plugins":[` + strings.Join(entries, ",") + `]}`
}

// withSkills adds a skill to files for each folder, named as the folder is.
func withSkills(files map[string]string, folders ...string) map[string]string {
	for _, folder := range folders {
		files[folder+"/SKILL.md"] = skillText(filepath.Base(folder))
	}
	return files
}

// commitFar commits to the repository bo/far.
func (w *world) commitFar(files map[string]string) string {
	repo := filepath.Join(w.git.Root, "bo", "far")
	write(w.t, repo, files)
	return must(standin.Commit(repo))
}

func pluginOf(name string) hub.Request { return hub.Request{Address: "ana/kit", Plugin: name} }

func TestPluginsHaveTheSkillsThatTheirFormatGivesThem(t *testing.T) {
	for name, c := range map[string]struct {
		files   map[string]string
		folders []string
		want    string
	}{
		"listed paths add to skills/": {
			map[string]string{claudeMarket: marketOf(`{"name":"tools","source":"./p","skills":"./more/b"}`), "p/.claude-plugin/plugin.json": `{"skills":["./extra"]}`},
			[]string{"p/skills/a", "p/more/b", "p/more/no", "p/extra/c", "p/skills/deep/no", "skills/no"}, "c b a",
		},
		"at the root they replace it": {
			map[string]string{claudeMarket: marketOf(`{"name":"tools","source":"./","skills":["./skills/a"]}`)}, []string{"skills/a", "skills/no"}, "a",
		},
		"unless none exists": {
			map[string]string{claudeMarket: marketOf(`{"name":"tools","source":"./","skills":["./skills/x"]}`)}, []string{"skills/a"}, "a",
		},
		"without strict the manifest does not count": {
			map[string]string{claudeMarket: marketOf(`{"name":"tools","source":"./p","strict":false,"skills":["./b"]}`), "p/.claude-plugin/plugin.json": `{"skills":"./no"}`},
			[]string{"p/b", "p/no"}, "b",
		},
		"a bare name is under pluginRoot": {
			map[string]string{claudeMarket: `{"metadata":{"pluginRoot":"./all"},"plugins":[{"name":"tools","source":"p"}]}`}, []string{"all/p/skills/a", "p/skills/no"}, "a",
		},
		"a path is not": {
			map[string]string{claudeMarket: `{"metadata":{"pluginRoot":"./all"},"plugins":[{"name":"tools","source":"./p"}]}`}, []string{"all/p/skills/no", "p/skills/a"}, "a",
		},
		"one skill, and a link": {
			map[string]string{claudeMarket: "\ufeff" + marketOf(`{"name":"tools","source":"./p"}`), "p/skills/a": "-> ../../shared/a"}, []string{"shared/a"}, "a",
		},
		"a plugin that is a skill": {map[string]string{claudeMarket: marketOf(`{"name":"tools","source":"./a"}`)}, []string{"a"}, "a"},
		"Codex": {
			map[string]string{
				".agents/plugins/marketplace.json": marketOf(`{"name":"tools","source":{"source":"local","path":"./p"}}`),
				"p/.codex-plugin/plugin.json":      `{"skills":"./skills/"}`, claudeMarket: marketOf(),
			}, []string{"p/skills/a", "p/skills/deep/b"}, "a b",
		},
		"Cursor": {
			map[string]string{".cursor-plugin/marketplace.json": marketOf(`{"name":"tools","source":"p"}`), "p/.cursor-plugin/plugin.json": `{"skills":"x/*/SKILL.md"}`},
			[]string{"p/x/a", "p/y/no"}, "a",
		},
		"Agent Plugins": {
			map[string]string{"plugin.json": `{"$schema":"https://agent-plugins.org/schemas/1.0.0/plugin.schema.json","name":"tools"}`},
			[]string{"skills/a", "skills/deep/no"}, "a",
		},
		"a repository that is one plugin": {
			map[string]string{".claude-plugin/plugin.json": `{"name":"tools","skills":"./more"}`}, []string{"skills/a", "more/b"}, "b a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, &standin.Git{})
			write(t, w.repo, withSkills(c.files, c.folders...))
			got := w.collect(hub.Request{Address: w.repo, Plugin: "tools"}, "")
			equal(t, "skills", bundleNames(got.Bundles), c.want)
			w.restores(got.Bundles)
		})
	}
}

func TestRemotePluginsComeAtTheirPins(t *testing.T) {
	w := newWorld(t, &standin.Git{})
	pinned := w.commitFar(withSkills(map[string]string{}, "skills/a", "sub/skills/b"))
	zip := filepath.Join(w.root, "site", "far.zip")
	w.write(map[string]string{"site/index.html": ""})
	must(standin.RunGit(filepath.Join(w.git.Root, "bo", "far"), "archive", "-o", zip, "HEAD", "skills"))
	w.commitFar(withSkills(map[string]string{}, "skills/later"))
	market := w.commit(map[string]string{claudeMarket: marketOf(
		`{"name":"tools","source":{"source":"url","url":"https://github.com/bo/far.git","ref":"deleted","sha":"`+pinned+`"}}`,
		`{"name":"sub","source":{"source":"git-subdir","url":"bo/far","path":"sub","sha":"`+pinned+`"}}`,
		`{"name":"loose","source":{"source":"github","repo":"bo/far"}}`,
		fmt.Sprintf(`{"name":"zip","source":{"source":"archive","url":"%s/far.zip","sha256":"%X"}}`, w.site, sha256.Sum256(must(os.ReadFile(zip)))),
		fmt.Sprintf(`{"name":"swapped","source":{"source":"archive","url":"%s/far.zip","sha256":"%064d"}}`, w.site, 0),
	)})

	listed := must(w.client().Marketplace(t.Context(), hub.Request{Address: "ana/kit"}))
	equal(t, "listed", fmt.Sprint(len(listed.Plugins), " ", listed.Plugins[1].Source), "5 github.com/bo/far//sub#"+pinned)
	if asked := strings.Join(append(w.servers["github"].Log(), w.servers["site"].Log()...), " "); strings.Contains(asked, "far") {
		t.Errorf("listing fetched a plugin: %s", asked)
	}
	for name, want := range map[string]string{"tools": "a", "older": "a", "sub": "b", "zip": "a"} {
		got := w.collect(pluginOf(name), "")
		equal(t, name, got.Source+" "+got.Resolved+" "+bundleNames(got.Bundles), "github.com/ana/kit "+market+" "+want)
		w.restores(got.Bundles)
		equal(t, name+" unchanged", w.collect(pluginOf(name), got.Resolved).Unchanged, true)
	}
	equal(t, "renamed", w.collect(pluginOf("older"), "").Plugin, "tools")
	_, err := w.client().Collect(t.Context(), pluginOf("swapped"), "")
	fails(t, err, fault.Integrity, "swapped", "sha256")

	loose := w.collect(pluginOf("loose"), "")
	equal(t, "unpinned, unchanged", w.collect(pluginOf("loose"), loose.Resolved).Unchanged, true)
	w.commitFar(withSkills(map[string]string{}, "skills/newest"))
	equal(t, "unpinned, moved", bundleNames(w.collect(pluginOf("loose"), loose.Resolved).Bundles), "a later newest")

	one := must(w.client().Fetch(t.Context(), hub.Request{Address: "ana/kit", Plugin: "loose", Skills: []string{"later", "b"}}))
	equal(t, "one skill", one[0].Source, "github.com/bo/far//skills/later")
	fails(t, one[1].Err, fault.NotFound, "the plugin loose has no skill named b")
	_, err = w.client().Fetch(t.Context(), hub.Request{Address: "ana/kit", All: true})
	fails(t, err, fault.NotFound, "5 of the marketplace's 5 plugins", "--plugin NAME")
}

func TestPluginDependenciesGoByTheirOwnTags(t *testing.T) {
	w := newWorld(t, &standin.Git{})
	w.commitFar(withSkills(map[string]string{}, "skills/one"))
	must(standin.RunGit(filepath.Join(w.git.Root, "bo", "far"), "tag", "far--v1.4.0"))
	newer := w.commitFar(withSkills(map[string]string{}, "skills/two"))
	w.commit(withSkills(map[string]string{
		claudeMarket: marketOf(`{"name":"app","source":"./app","dependencies":["old",{"name":"x","marketplace":"other"}]}`, `{"name":"tools","source":"./tools"}`,
			`{"name":"vault","source":"./vault"}`, `{"name":"far","source":{"source":"github","repo":"bo/far","sha":"`+newer+`"}}`),
		"app/.claude-plugin/plugin.json": `{"dependencies":[{"name":"vault","version":"~2.1.0"},{"name":"far","version":"1"}]}`,
	}, "tools/skills/t", "vault/skills/v2"))
	w.run("tag", "vault--v2.1.3")
	w.commit(withSkills(map[string]string{}, "vault/skills/v3"))
	w.run("tag", "vault--v3.0.0")
	w.run("tag", "tools--v2.1.9")
	w.run("tag", "v9.0.0")

	app := w.collect(pluginOf("app"), "")
	var got []string
	for _, request := range app.Dependencies {
		dependency := w.collect(request, "")
		got = append(got, dependency.Plugin+": "+bundleNames(dependency.Bundles))
		w.restores(dependency.Bundles)
	}
	equal(t, "dependencies", strings.Join(got, ", "), "tools: t, vault@~2.1.0: v2, far@1: one")
	equal(t, "another marketplace's", strings.Contains(app.Warnings[0], `"x" of the marketplace "other"`), true)
	untagged := w.collect(pluginOf("vault@^9"), "")
	equal(t, "no tag of its own", bundleNames(untagged.Bundles)+": "+untagged.Warnings[0][:27], "v2 v3: the plugin vault has no tag")
}

func TestBadPluginsAreRefused(t *testing.T) {
	w := newWorld(t, &standin.Git{})
	w.commitFar(withSkills(map[string]string{}, "skills/a"))
	far := filepath.ToSlash(filepath.Join(w.git.Root, "bo", "far"))
	cases := []struct {
		name, rest string
		code       fault.Code
		text       string
	}{
		{"command", `"source":{"source":"command","command":"true"}`, fault.Invalid, "runs nothing"},
		{"npm", `"source":{"source":"npm","package":"p"}`, fault.Invalid, "npm package"},
		{"new-kind", `"source":{"source":"pip"}`, fault.Invalid, `unknown kind "pip"`},
		{"mistyped", `"source":"./p","strict":"no"`, fault.Invalid, "is not valid"},
		{"no-folder", `"source":"./nothing"`, fault.NotFound, "no folder nothing"},
		{"no-commit", `"source":{"source":"github","repo":"bo/far","sha":"` + strings.Repeat("a", 40) + `"}`, fault.NotFound, "no commit"},
		{"short-sha", `"source":{"source":"github","repo":"bo/far","sha":"abc"}`, fault.Invalid, "not a full commit"},
		{"file-url", `"source":{"source":"url","url":"file:///` + strings.TrimPrefix(far, "/") + `"}`, fault.Invalid, "on this machine"},
		{"path-url", `"source":{"source":"git-subdir","url":"` + far + `","path":"."}`, fault.Invalid, "on this machine"},
		{"file-zip", `"source":{"source":"archive","url":"file://` + far + `.zip"}`, fault.Invalid, "on this machine"},
		{"absolute", `"source":"` + far + `"`, fault.Invalid, "leads outside"},
		{"above", `"source":"./p/../../../bo/far"`, fault.Invalid, "leads outside"},
		{"url-above", `"source":{"source":"url","url":"../../bo/far"}`, fault.Invalid, "leads outside"},
		{"skills-above", `"source":"./p","skills":"../q"`, fault.Invalid, "leads outside the plugin"},
		{"hen", `"source":"./p","dependencies":["egg"]`, fault.Invalid, "hen → egg → hen"},
		{"egg", `"source":"./p","dependencies":["hen"]`, fault.Invalid, "cycle"},
		{"orphan", `"source":"./p","dependencies":["gone"]`, fault.NotFound, "orphan depends on gone, but the plugin gone was removed"},
	}
	var entries []string
	for _, c := range cases {
		entries = append(entries, `{"name":"`+c.name+`",`+c.rest+`}`)
	}
	w.commit(withSkills(map[string]string{claudeMarket: marketOf(entries...)}, "p/skills/a"))
	client := w.client()
	for _, c := range cases {
		_, err := client.Collect(t.Context(), pluginOf(c.name), "")
		fails(t, err, c.code, c.name, c.text)
	}
	_, err := client.Collect(t.Context(), pluginOf("ping"), "")
	fails(t, err, fault.Invalid, "circle")
	_, err = client.Collect(t.Context(), pluginOf("comand"), "")
	fails(t, err, fault.NotFound, "Did you mean command")
	_, err = client.Collect(t.Context(), hub.Request{Address: "bo/far", Plugin: "x"}, "")
	fails(t, err, fault.NotFound, "no marketplace and no plugin")
	equal(t, "from this machine", bundleNames(w.collect(hub.Request{Address: w.repo, Plugin: "file-url"}, "").Bundles), "a")
}

func TestPluginsSayWhatIsLeftOut(t *testing.T) {
	w := newWorld(t, &standin.Git{})
	write(t, w.repo, withSkills(map[string]string{
		claudeMarket:                   marketOf(`{"name":"tools","source":"./p","hooks":{"Stop":[]},"agents":[]}`),
		"p/.claude-plugin/plugin.json": `{"mcpServers":{"--force":{"command":"x","args":["it's $(a)"],"env":{"K":"${K}"}},"lines":{"command":"a\nb"}}}`,
		"p/.mcp.json":                  `{"web":{"type":"sse","url":"https://mcp.example/a?b&c","headers":{"A":"B c"}},"own":{"command":"${CLAUDE_PLUGIN_ROOT}/x"}}`,
		"p/commands/go.md":             "",
	}, "p/skills/a"))
	got := w.collect(hub.Request{Address: w.repo, Plugin: "tools"}, "").Warnings
	equal(t, "warnings", strings.Join(got, "\n"), `the plugin tools has hooks and commands, which are not installed: skillctl takes only skills
the plugin tools has the MCP server force, which is not added. To add it, disabled, run:
    skillctl mcp add force --disabled --env 'K=${K}' -- x 'it'\''s $(a)'
the plugin tools has the MCP server lines, which is not added: its settings cannot be written as a command
the plugin tools has the MCP server own, which is not added: it runs from the plugin's own files, and only skills are installed
the plugin tools has the MCP server web, which is not added. To add it, disabled, run:
    skillctl mcp add web --disabled --transport sse --url 'https://mcp.example/a?b&c' --header 'A: B c'`)
}
