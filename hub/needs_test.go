package hub_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

var needyKit = map[string]string{
	"skills/make-plan/SKILL.md":      skillText("make-plan") + "\n**REQUIRED SUB-SKILL:** Use kit:run-plan.\n\nRun `../base-kit/go.sh`. Try `tide-log` or `lone-one` too.\n",
	"skills/run-plan/SKILL.md":       "---\nname: run-plan\ndescription: d\nprerequisite-skills: [make-plan, base-kit, far-name, broken-one, lost-one]\n---\n",
	"skills/base-kit/SKILL.md":       skillText("base-kit"),
	"skills/base-kit/go.sh":          "true",
	"other/odd-folder/SKILL.md":      skillText("far-name"),
	"skills/broken-one/SKILL.md":     "no front matter",
	"skills/tide-log/SKILL.md":       skillText("tide-log"),
	"skills/lone-one/SKILL.md":       skillText("lone-one") + "See `tide-log`.\n",
	"skills/lone-one/scripts/run.sh": "true",
}

func ties(bundles []hub.Bundle) string {
	var lines []string
	for _, b := range bundles {
		lines = append(lines, fmt.Sprint(b.Name, " ", b.Needs, b.NeededBy))
	}
	return strings.Join(lines, "; ")
}

func TestFetchBringsNeeds(t *testing.T) {
	w := newWorld(t, &standin.Git{})
	commit := w.commit(needyKit)
	var told []string
	request := hub.Request{
		Address: "ana/kit/skills/make-plan", Needs: true, Installed: []string{"github.com/ana/kit//skills/lone-one"},
		PassedOver: func(line string) { told = append(told, line) },
	}
	bundles := must(w.client().Fetch(t.Context(), request))
	equal(t, "ties", ties(bundles), "make-plan [base-kit run-plan] []; base-kit [] [make-plan run-plan]; "+
		"run-plan [base-kit broken-one make-plan far-name] [make-plan]; far-name [] [run-plan]")
	equal(t, "commit", bundles[3].Resolved, commit)
	equal(t, "a file that has come", len(bundles[0].Warnings), 0)
	equal(t, "suggestion", strings.Join(told, "\n"), "The text also mentions 1 skill from the same source, which you may want to install: tide-log")
	for _, want := range []string{"needs the skill lost-one, which github.com/ana/kit does not have", "needs broken-one, which cannot be installed"} {
		if got := strings.Join(bundles[2].Warnings, "\n"); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
	w.restores(bundles)

	request.Needs = false
	alone := must(w.client().Fetch(t.Context(), request))
	equal(t, "without Needs", ties(alone), "make-plan [base-kit run-plan] []")
	equal(t, "restored", ties(w.client().Restore(t.Context(), []hub.Pin{{Source: alone[0].Source, Resolved: commit}})), ties(alone))
	equal(t, "skipped", ties(w.client().Restore(t.Context(), []hub.Pin{{Source: alone[0].Source, Resolved: commit, SkipNeeds: true}})), "make-plan [] []")

	local := must(w.client().Fetch(t.Context(), hub.Request{Address: filepath.Join(w.repo, "skills", "make-plan"), Needs: true}))
	equal(t, "from a folder", bundleNames(local), "make-plan base-kit run-plan")
	w.restores(local)
}

func TestASkillWithoutNeedsCostsNoMoreRequests(t *testing.T) {
	w := newWorld(t, &standin.Git{})
	w.commit(needyKit)
	requests := func(needs bool) int {
		must(w.client().Fetch(t.Context(), hub.Request{Address: "ana/kit/skills/lone-one", Needs: needs}))
		return len(w.servers["github"].Log())
	}
	equal(t, "requests", requests(true), requests(false))
}
