package realagents

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/tolerance"
)

// installSome installs skills in both scopes: linked, copied, disabled, and one name in both.
func (w *world) installSome() {
	w.run("skillctl", "init")
	for scope, flag := range map[string]string{"user": "--global", "project": "--project"} {
		for _, name := range []string{"linked", "copied", "disabled"} {
			w.writeSkill("~/source/"+scope+"/zz-"+scope+"-"+name, "A test.")
		}
		w.writeSkill("~/source/"+scope+"/zz-twin", "The twin of the "+scope+".")
		from := w.path("~/source/" + scope + "/zz-")
		w.run("skillctl", "install", flag, "-a", w.id, from+scope+"-linked", from+scope+"-disabled", from+"twin")
		w.run("skillctl", "install", flag, "-a", w.id, "--copy", from+scope+"-copied")
	}
	w.run("skillctl", "disable", "zz-project-disabled")
	w.run("skillctl", "disable", "--global", "zz-user-disabled")
}

// scatter puts a skill in every folder that any of the agents reads, and in some that none does.
func (w *world) scatter() {
	name := strings.NewReplacer("/", "-", ".", "", "~", "home").Replace
	for _, folder := range strings.Fields(`.agents/skills .claude/skills .codex/skills .copilot/skills .cursor/skills .gemini/skills .github/skills
		.opencode/skills .opencode/skill .agents/skills/group .claude/skills/group`) {
		w.writeSkill(folder+"/zz-"+name(folder), "A test.")
		w.writeSkill("~/"+folder+"/zz-home-"+name(folder), "A test.")
	}
	for _, folder := range []string{"~/.config/opencode/skills", "~/.config/opencode/skill", "~/.config/agents/skills"} {
		w.writeSkill(folder+"/zz-"+name(folder), "A test.")
	}
	own := "~/.agents/skills/"
	if w.id == claude.id {
		own = "~/.claude/skills/"
		w.write("~/.claude/commands/zz-command.md", "---\ndescription: A test.\n---\nDo it.\n")
	}
	w.writeSkill(own+"zz-manual", "A test.", "disable-model-invocation: true")
	w.writeSkill(own+"zz-off", "A test.")
}

// addPlugins has the agent itself install one plugin and switch one skill off, where it has commands for that.
func (w *world) addPlugins() {
	w.writeSkill("~/market/kit/skills/zz-plugin", "A test.")
	w.write("~/market/kit/commands/zz-plugin-command.md", "---\ndescription: A test.\n---\nDo it.\n")
	w.write("~/market/kit/.claude-plugin/plugin.json", `{"name":"kit","version":"1.0.0"}`)
	w.write("~/market/.claude-plugin/marketplace.json", `{"name":"market","owner":{"name":"test"},"plugins":[{"name":"kit","source":"./kit"}]}`)
	switch w.id {
	case claude.id:
		w.write("~/.claude/settings.json", `{"skillOverrides":{"zz-off":"off"}}`)
	case copilot.id:
		w.write("~/.copilot/settings.json", `{"disabledSkills":["zz-off"]}`)
	case codex.id:
		w.write("~/.codex/config.toml", fmt.Sprintf("model = 'mock'\n[features]\nomit_skill_descriptions = false\n[[skills.config]]\npath = %q\nenabled = false\n", w.path("~/.agents/skills/zz-off/SKILL.md")))
	case gemini.id:
		w.write("~/market/kit/gemini-extension.json", `{"name":"kit","version":"1.0.0"}`)
		w.check(os.CopyFS(w.path("~/.gemini/extensions/kit"), os.DirFS(w.path("~/market/kit"))))
		w.run("gemini", "skills", "disable", "zz-off", "--scope", "user")
		return
	default:
		return
	}
	install := "install"
	if w.id == codex.id {
		install = "add"
	}
	w.run(w.ask[0], "plugin", "marketplace", "add", w.path("~/market"))
	w.run(w.ask[0], "plugin", install, "kit@market")
}

func TestEachSeesWhatWeSay(t *testing.T) {
	forEach(t, func(w *world) {
		w.installSome()
		w.scatter()
		w.addPlugins()
		w.run("skillctl", "mcp", "export", "--self", "--global", "-a", w.id)
		request := w.prompt("hi")[0]
		if !strings.Contains(request, "skills_search") {
			w.Error("it did not start our server")
		}
		listed := w.listed(request)
		if diff := gocmp.Diff(w.claimed("context"), listed); diff != "" {
			w.Errorf("- only in `context`, + only in the request:\n%s", diff)
		}
		seen := w.claimed("list", "-a", w.id)
		for _, name := range listed {
			if !slices.Contains(seen, name) && !strings.HasSuffix(name, "command") {
				w.Errorf("`list -a` lacks %s", name)
			}
		}
		for _, scope := range []string{"user", "project"} {
			if !slices.Contains(listed, "zz-"+scope+"-linked") || !slices.Contains(listed, "zz-"+scope+"-copied") || slices.Contains(listed, "zz-"+scope+"-disabled") {
				w.Errorf("of the skills of the %s, it lists the wrong ones: %q", scope, listed)
			}
		}
		if strings.Count(request, "The twin of the user") > 1 {
			w.Error("our server lists a skill that the agent already has")
		}
		users, projects := strings.Contains(request, "twin of the user"), strings.Contains(request, "twin of the project")
		holds := map[agents.Choice]bool{
			agents.TakesUser: users && !projects, agents.TakesProject: projects && !users,
			agents.TakesBoth: users && projects, agents.TakesEither: users != projects,
		}
		if choice := agents.HabitsOf(w.id).Twin; !holds[choice] {
			w.Errorf("we say that it %s; it has the user's: %v, the project's: %v", choice, users, projects)
		}
	})
}

func TestAnUntrustedFolderIsNotRead(t *testing.T) {
	forEach(t, func(w *world) {
		w.installSome()
		w.env = slices.DeleteFunc(w.env, func(variable string) bool { return strings.HasPrefix(variable, "GEMINI_CLI_TRUST_WORKSPACE=") })
		for _, trusted := range []bool{false, true} {
			if trusted {
				w.write("~/.gemini/trustedFolders.json", fmt.Sprintf(`{%q:"TRUST_PARENT"}`, w.home))
			}
			listed := string(w.run("sh", "-c", "gemini skills list 2>&1"))
			warned := slices.Contains(w.report("context").Warnings, agents.TrustAdvice(w.id))
			if !strings.Contains(listed, "zz-user-linked") || strings.Contains(listed, "zz-project-linked") != trusted || warned == trusted {
				w.Errorf("trusted: %v, and we warn: %v; it lists:\n%s", trusted, warned, listed)
			}
		}
	}, gemini)
}

// oddFiles has a SKILL.md for each flaw, with NAME and TEXT for its name and description.
var oddFiles = map[tolerance.Flaw]string{
	tolerance.BlankStart:      "\n\n---\nname: NAME\ndescription: TEXT\n---\nBody.\n",
	tolerance.ByteOrderMark:   "\ufeff---\nname: NAME\ndescription: TEXT\n---\nBody.\n",
	tolerance.UnquotedColon:   "---\nname: NAME\ndescription: TEXT Use when: it rains\n---\nBody.\n",
	tolerance.NotYAML:         "---\nname: NAME\ndescription: TEXT\nargument-hint: [a] [b]\n---\nBody.\n",
	tolerance.LongDescription: "---\nname: NAME\ndescription: TEXT" + strings.Repeat(" word", 220) + "\n---\nBody.\n",
	tolerance.NameCase:        "---\nName: NAME\ndescription: TEXT\n---\nBody.\n",
	tolerance.DescriptionCase: "---\nname: NAME\nDescription: TEXT\n---\nBody.\n",
	tolerance.NoName:          "---\ndescription: TEXT\n---\nBody.\n",
	tolerance.NestedSkill:     "---\nname: NAME\ndescription: TEXT\n---\nBody.\n",
}

func TestEachCellOfTheOddFiles(t *testing.T) {
	forEach(t, func(w *world) {
		install := []string{"skillctl", "install", "--global", "-a", w.id}
		for _, flaw := range tolerance.Flaws() {
			name := "zz-" + strings.ReplaceAll(string(flaw), "/", "-")
			w.write("~/source/"+name+"/SKILL.md", strings.NewReplacer("NAME", name, "TEXT", "About "+name+".").Replace(oddFiles[flaw]))
			install = append(install, w.path("~/source/"+name))
		}
		w.writeSkill("~/source/zz-nested-skill/zz-inner", "A test.")
		w.run(install...)
		if w.id == codex.id {
			w.write("~/.codex/config.toml", "model = 'mock'\n[features]\nomit_skill_descriptions = false\n")
		}
		request := w.prompt("hi")[0]
		listed := w.listed(request)
		for _, flaw := range tolerance.Flaws() {
			name := "zz-" + strings.ReplaceAll(string(flaw), "/", "-")
			outcome := tolerance.Loads
			switch {
			case !slices.Contains(listed, name):
				outcome = tolerance.Skips
			case !strings.Contains(request, "About "+name+"."):
				outcome = tolerance.Misdescribes
			case flaw == tolerance.NestedSkill && slices.Contains(listed, "zz-inner"):
				outcome = tolerance.LoadsBoth
			}
			if outcome != flaw.In(w.id) {
				w.Errorf("%s: the outcome is %d, and the table has %d", flaw, outcome, flaw.In(w.id))
			}
		}
		if diff := gocmp.Diff(w.claimed("list", "-a", w.id), listed); diff != "" {
			w.Errorf("- only in `list -a`, + only in the request:\n%s", diff)
		}
	})
}

func TestUsageCountsTheirOwnRecords(t *testing.T) {
	forEach(t, func(w *world) {
		if _, err := exec.LookPath("/usr/bin/sqlite3"); err != nil && w.id == opencode.id {
			w.Skip("its records need sqlite3")
		}
		w.installSome()
		call := w.use
		call.Arguments = fmt.Sprintf(call.Arguments, "zz-user-linked")
		want := map[string]int{"zz-user-linked": 1}
		// These two also record a skill that the user names.
		typed := map[string]string{claude.id: "/zz-project-linked", codex.id: "Use $zz-project-linked"}[w.id]
		if typed != "" {
			want["zz-project-linked"] = 1
		}
		w.prompt(cmp.Or(typed, "hi"), call)
		usage := w.report("usage")
		got := map[string]int{}
		for _, s := range usage.Skills {
			if s.Uses > 0 && strings.Contains(string(s.Agents), w.id) {
				got[s.Name] = s.Uses
			}
		}
		if diff := gocmp.Diff(want, got); diff != "" || len(usage.Warnings) > 0 {
			w.Errorf("- expected, + counted:\n%s%q", diff, usage.Warnings)
		}
	})
}

// TestBudgets fills each list to a twentieth below the budget that `context` gives, and then as far above it.
func TestBudgets(t *testing.T) {
	forEach(t, func(w *world) {
		folder := "~/.agents/skills"
		if w.id == claude.id {
			folder = "~/.claude/skills"
		}
		if w.id == codex.id {
			w.write("~/.codex/config.toml", "model = 'gpt-5.5'\n[features]\nomit_skill_descriptions = false\n")
		}
		count := 0
		for _, percent := range []int{95, 105} {
			for full := false; !full; {
				w.writeSkill(fmt.Sprintf("%s/zz-%03d", folder, count), strings.Repeat("word ", 56)+"The end.")
				count++
				sum := w.report("context").Agents[0]
				full = sum.Characters*100 >= sum.Room*percent
			}
			whole := strings.Count(w.prompt("hi")[0], "word The end.")
			if dropping := w.report("context").Agents[0].Dropping; dropping != (whole < count) {
				w.Errorf("at %d%%, %d of %d descriptions are whole, and `context` has dropping: %v", percent, whole, count, dropping)
			}
		}
	}, claude, codex, copilot)
}
