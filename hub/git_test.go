package hub_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// eachServer runs a test against every kind of git server.
func eachServer(t *testing.T, test func(*testing.T, *world)) {
	for name, git := range map[string]*standin.Git{
		"v2": {}, "v2 no filter": {NoFilter: true}, "v0": {Version0: true}, "v0 no filter": {Version0: true, NoFilter: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, git))
		})
	}
}

func TestGitAddressesResolve(t *testing.T) {
	eachServer(t, func(t *testing.T, w *world) {
		first := w.commit(map[string]string{
			"skills/tide/SKILL.md": skillText("tide"), "skills/tide/run.sh": "#!/bin/sh\n", "skills/tide/shared.md": "-> ../../shared.md",
			"shared.md": "Shared.", "deep/er/folder/SKILL.md": skillText("Moon Phase"),
		})
		second := w.commit(map[string]string{"shared.md": "Second."})
		w.run("tag", "-a", "-m", "v1", "v1")
		w.run("branch", "feature/x")
		head := w.commit(map[string]string{"shared.md": "Third."})
		const tide, moon = "github.com/ana/kit//skills/tide", "github.com/ana/kit//deep/er/folder"
		for typed, want := range map[string]string{
			"ana/kit/tide":                      tide + " " + head,
			"ana/kit":                           tide + " " + head,
			"github.com/ana/kit/skills":         tide + " " + head,
			"https://github.com/ana/kit#readme": tide + " " + head,
			"ana/kit@moon-phase":                moon + " " + head,
			"ana/kit#v1@tide":                   tide + "#v1 " + second,
			"ana/kit/tide@v1":                   tide + "#v1 " + second,
			"ana/kit/tide#" + first[:8]:         tide + "#" + first + " " + first,
			"https://github.com/ana/kit/tree/feature/x/skills/tide":                              tide + "#feature/x " + second,
			"https://github.com/ana/kit/blob/" + first + "/skills/tide/SKILL.md#L3":              tide + "#" + first + " " + first,
			"https://raw.githubusercontent.com/ana/kit/refs/heads/main/skills/tide/SKILL.md":     tide + "#main " + head,
			"https://skills.sh/ana/kit/moon-phase":                                               moon + " " + head,
			"https://skillsmp.com/zh/creators/ana/kit/deep-er-folder":                            moon + " " + head,
			"file://" + w.repo + "#v1":                                                           "file://" + w.repo + "//skills/tide#v1 " + second,
			"./ana/kit#" + first[:7]:                                                             "file://" + w.repo + "//skills/tide#" + first + " " + first,
			strings.Replace(w.options.GitHubURL, "//", "//me:hunter2@", 1) + "/ana/kit.git@tide": w.options.GitHubURL + "/ana/kit.git//skills/tide " + head,
		} {
			b, err := w.fetch(typed)
			equal(t, typed, fmt.Sprint(b.Source, " ", b.Resolved, " ", err), want+" <nil>")
		}
		b := must(w.fetch(tide))
		equal(t, "files", paths(b), "SKILL.md run.sh shared.md")
		equal(t, "mode", b.Files[1].Mode, 0o755)
		equal(t, "linked file", string(b.Files[2].Data), "Third.")

		_, err := w.fetch("ana/kit#mian")
		fails(t, err, fault.NotFound, "no branch or tag mian", "Did you mean main?")
		_, err = w.fetch("ana/kit#" + strings.Repeat("1", 40))
		fails(t, err, fault.NotFound, "has no commit 1111")
		_, err = w.fetch("ana/kit/tyde")
		fails(t, err, fault.NotFound, "it has moon-phase, tide", "Did you mean tide?")
		_, err = w.fetch("ana/none")
		fails(t, err, fault.NotFound, "GITHUB_TOKEN", "clawhub:ana/none")
		w.run("branch", "tide")
		_, err = w.fetch("ana/kit@tide")
		fails(t, err, fault.ChoiceNeeded, "github.com/ana/kit#tide", tide)
	})
}

func TestPinsFollowTheRepository(t *testing.T) {
	eachServer(t, func(t *testing.T, w *world) {
		files := map[string]string{}
		for _, name := range []string{"stays", "moves", "goes"} {
			files["skills/"+name+"/SKILL.md"] = skillText(name)
		}
		old := w.commit(files)
		pins := []hub.Pin{
			{Source: "github.com/ana/kit//skills/stays", Resolved: old, Name: "stays"},
			{Source: "github.com/ana/kit//skills/moves", Resolved: old, Name: "moves"},
			{Source: "github.com/ana/kit//skills/goes", Resolved: old, Name: "goes"},
			{Source: "ana/kit", Resolved: old, Name: "stays"},
			{Source: "github.com/ana/kit//skills/goes#" + old, Resolved: old, Name: "goes"},
		}
		for _, b := range w.client().Latest(t.Context(), pins) {
			equal(t, "unchanged", fmt.Sprint(b.Resolved, len(b.Files), b.Err), old+"0 <nil>")
		}
		w.run("mv", "skills/moves", "moved")
		if err := os.RemoveAll(filepath.Join(w.repo, "skills", "goes")); err != nil {
			t.Fatal(err)
		}
		head := w.commit(map[string]string{"skills/stays/new.md": "New."})

		for i, b := range w.client().Restore(t.Context(), pins) {
			equal(t, "restored", fmt.Sprint(b.Name, b.Resolved, paths(b), b.Err), pins[i].Name+old+"SKILL.md<nil>")
		}
		latest := w.client().Latest(t.Context(), pins)
		equal(t, "changed", latest[0].Resolved+" "+paths(latest[0]), head+" SKILL.md new.md")
		equal(t, "moved", fmt.Sprint(latest[1].Source, len(latest[1].Warnings)), "github.com/ana/kit//moved1")
		fails(t, latest[2].Err, fault.NotFound, "goes is no longer in")
		equal(t, "by name", latest[3].Source, "github.com/ana/kit//skills/stays")
		equal(t, "pinned", fmt.Sprint(latest[4].Resolved, latest[4].Err), old+"<nil>")

		listing := must(w.client().Index(t.Context(), "ana/kit/skills", old))
		equal(t, "index", fmt.Sprint(listing.Source, len(listing.Files), listing.Files[0].Path), "github.com/ana/kit//skills3goes/SKILL.md")
		equal(t, "source", address.Below(listing.Source, "goes"), pins[2].Source)
	})
}

func TestThePageOfAnyFileGivesItsSkill(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.commit(map[string]string{"README.md": "x", "skills/tide/SKILL.md": skillText("tide"), "skills/tide/scripts/run.sh": "x"})
	for _, file := range []string{"README.md", "skills/tide/scripts/run.sh"} {
		equal(t, file, must(w.fetch("https://github.com/ana/kit/blob/main/"+file)).Source, "github.com/ana/kit//skills/tide#main")
	}
	_, err := w.fetch("https://github.com/ana/kit/blob/main/skills/tide/none.md")
	fails(t, err, fault.NotFound, "no folder")
}
