package hub_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// release commits a change to the skills tide and moon under each tag, and gives the commits by tag.
func (w *world) release(tags ...string) map[string]string {
	commits := map[string]string{}
	for _, tag := range tags {
		commits[tag] = w.commit(map[string]string{"skills/tide/SKILL.md": skillText("tide") + tag, "skills/lunar/SKILL.md": skillText("moon") + tag})
		w.run("tag", "-a", "-m", tag, tag)
	}
	return commits
}

func TestRangesOverTags(t *testing.T) {
	eachServer(t, func(t *testing.T, w *world) {
		commits := w.release("1.2.0", "v1.10.0", "v1.9.0", "v2.0.0", "v2.1.0-rc.1", "2024-05-01")
		w.run("tag", "v1", commits["v1.10.0"])
		w.run("branch", "2.x", commits["1.2.0"])
		for typed, want := range map[string]string{
			"/tide#^1.2": "v1.10.0", "/tide@^1.2": "v1.10.0", "#~1.9@tide": "v1.9.0", "/tide#>=1 <1.5": "1.2.0", "/tide#*": "v2.0.0",
			"/tide#^2.1.0-rc": "v2.1.0-rc.1", "/tide@1.x": "v1.10.0", "/tide#2.0.0": "v2.0.0", "/tide#v1": "v1.10.0", "/tide#2.x": "1.2.0",
		} {
			b, err := w.fetch("ana/kit" + typed)
			version := strings.TrimSuffix(typed[strings.IndexAny(typed, "#@")+1:], "@tide")
			equal(t, typed, fmt.Sprint(b.Source, " ", b.Resolved, " ", b.Tag, err), "github.com/ana/kit//skills/tide#"+version+" "+commits[want]+" "+want+"<nil>")
		}
		b := must(w.client().Fetch(t.Context(), hub.Request{Address: "ana/kit/tide", Version: "^1.2"}))[0]
		equal(t, "--version", b.Source+" "+b.Tag, "github.com/ana/kit//skills/tide#^1.2 v1.10.0")
		_, err := w.fetch("ana/kit/tide#~1.0")
		fails(t, err, fault.NotFound, "no version ~1.0; it has v2.1.0-rc.1, v2.0.0, v1.10.0, v1.9.0, 1.2.0")
		_, err = w.fetch("ana/kit/tide#v2")
		fails(t, err, fault.NotFound, "no branch or tag v2")
	})
}

func TestSkillsWithTagsOfTheirOwn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	commits := w.release("tide-v1.0.0", "tide-v1.1.0", "moon--v1.5.0", "moon--v2.0.0")
	all := must(w.client().Fetch(t.Context(), hub.Request{Address: "ana/kit#^1", All: true}))
	for i, tag := range []string{"moon--v1.5.0", "tide-v1.1.0"} {
		equal(t, all[i].Name, all[i].Tag+" "+all[i].Resolved, tag+" "+commits[tag])
		latest := w.client().Latest(t.Context(), []hub.Pin{{Source: all[i].Source, Resolved: all[i].Resolved, Name: all[i].Name}})[0]
		equal(t, "an update stays there", latest.Resolved, all[i].Resolved)
	}
	_, err := w.fetch("ana/kit/tide#^2")
	fails(t, err, fault.NotFound, "no version ^2 of tide")
	w.release("v1.9.0")
	equal(t, "its own tags before the repository's", must(w.fetch("ana/kit/moon#^1")).Tag, "moon--v1.5.0")
}

func TestLatestNamesWhatAPinHoldsBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	commits := w.release("v1.0.0", "v1.1.0", "v2.0.0", "v3.0.0-rc.1", "moon-v9.0.0")
	w.run("branch", "stable", commits["v1.1.0"])
	old := commits["v1.0.0"]
	for version, want := range map[string]string{
		"#v1.0.0": "v1.0.0 → v1.0.0 (v2.0.0), 0 files", "#" + old: "v1.0.0 → v1.0.0 (v2.0.0), 0 files", "#^1": "v1.0.0 → v1.1.0 (v2.0.0), 1 files",
		"#>=1": "v1.0.0 → v2.0.0 (), 1 files", "#stable": "v1.0.0 → v1.1.0 (), 1 files", "": "v1.0.0 →  (), 1 files",
	} {
		w.git.Requests.Store(0)
		b := w.client().Latest(t.Context(), []hub.Pin{{Source: "github.com/ana/kit//skills/tide" + version, Resolved: old, Name: "tide"}})[0]
		equal(t, version, fmt.Sprintf("%s → %s (%s), %d files", b.PinnedTag, b.Tag, b.HeldBack, len(b.Files)), want)
		equal(t, "requests", int(w.git.Requests.Load()), 2+2*len(b.Files))
	}
	w.publish("ana/tide", "", "1.0.0", "1.1.0", "2.0.0")
	for version, want := range map[string]string{"@1.0.0": "2.0.0", "@^1": "2.0.0", "@^2": "", "": ""} {
		equal(t, "on ClawHub "+version, w.client().Latest(t.Context(), []hub.Pin{{Source: "clawhub:ana/tide" + version, Resolved: "1.0.0"}})[0].HeldBack, want)
	}
}
