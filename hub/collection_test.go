package hub_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func (w *world) collect(request hub.Request, known string) hub.Collection {
	w.t.Helper()
	collection, err := w.client().Collect(w.t.Context(), request, known)
	if err != nil {
		w.t.Fatal(err)
	}
	return collection
}

func bundleNames(bundles []hub.Bundle) string {
	var all []string
	for _, b := range bundles {
		all = append(all, b.Name)
	}
	return strings.Join(all, " ")
}

// restores checks that each bundle's own pin brings the same files.
func (w *world) restores(bundles []hub.Bundle) {
	w.t.Helper()
	for _, b := range bundles {
		again := w.client().Restore(w.t.Context(), []hub.Pin{{Source: b.Source, Resolved: b.Resolved, Name: b.Name, Folder: b.Folder}})[0]
		if b.Err != nil || again.Err != nil || again.Files.Digest() != b.Files.Digest() {
			w.t.Errorf("%s does not come back from %s: %v, %v", b.Name, b.Source, b.Err, again.Err)
		}
	}
}

func TestCollectFollowsARepository(t *testing.T) {
	w := newWorld(t, &standin.Git{})
	first := w.commit(map[string]string{"skills/plan/SKILL.md": skillText("plan"), "skills/review/SKILL.md": skillText("review")})
	w.run("tag", "v1.0.0")
	request := hub.Request{Address: "ana/kit#^1"}
	got := w.collect(request, "")
	equal(t, "collection", strings.Join([]string{got.Owner, got.Name, got.Source, got.Resolved, got.Tag}, " "), "ana kit github.com/ana/kit#^1 "+first+" v1.0.0")
	equal(t, "members", bundleNames(got.Bundles), "plan review")

	w.servers["github"].Log()
	same := w.collect(request, first)
	equal(t, "unchanged", same.Unchanged && same.Bundles == nil, true)
	if asked := w.servers["github"].Log(); len(asked) > 2 {
		t.Errorf("an unchanged collection took more than the list of refs: %q", asked)
	}

	w.commit(map[string]string{"skills/ship/SKILL.md": skillText("ship")})
	w.run("tag", "v1.1.0")
	w.commit(map[string]string{"skills/next/SKILL.md": skillText("next")})
	w.run("tag", "v2.0.0")
	newer := w.collect(request, first)
	equal(t, "members", bundleNames(newer.Bundles), "plan review ship")
	equal(t, "tags", newer.KnownTag+" "+newer.Tag+" "+newer.HeldBack, "v1.0.0 v1.1.0 v2.0.0")
	w.restores(got.Bundles)
}

func TestCollectTakesEveryKindOfSource(t *testing.T) {
	w := newWorld(t, &standin.Git{})
	w.commit(map[string]string{"skills/plan/SKILL.md": skillText("plan"), "skills/review/SKILL.md": skillText("review")})
	w.write(map[string]string{
		"site/.well-known/skills/index.json":    `{"skills":[{"name":"tide","files":["SKILL.md"]}]}`,
		"site/.well-known/skills/tide/SKILL.md": skillText("tide"),
	})
	w.run("archive", "-o", filepath.Join(w.root, "tools.tar.gz"), "HEAD")
	for _, c := range []struct{ address, name, source, members string }{
		{"ana/kit/skills", "kit", "github.com/ana/kit//skills", "plan review"},
		{"ana/kit/plan", "plan", "github.com/ana/kit//skills/plan", "plan"},
		{w.repo, "kit", w.repo, "plan review"},
		{filepath.Join(w.root, "tools.tar.gz"), "tools", filepath.Join(w.root, "tools.tar.gz"), "plan review"},
		{w.site, "127.0.0.1", w.site, "tide"},
	} {
		got := w.collect(hub.Request{Address: c.address}, "")
		equal(t, c.address, got.Name+" "+got.Source+" "+bundleNames(got.Bundles), c.name+" "+c.source+" "+c.members)
		w.restores(got.Bundles)
	}
}
