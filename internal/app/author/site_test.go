package author

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/wellknown"
)

func newApp(t *testing.T) *app.App {
	dir := t.TempDir()
	a, err := app.New(app.Options{Getenv: func(string) string { return "" }, WorkDir: dir, UserHome: dir, Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func writeSkill(t *testing.T, a *app.App, name, body string) []string {
	dir := filepath.Join(a.WorkDir, name)
	text := "---\nname: " + name + "\ndescription: Use when testing\n---\n" + body
	if os.MkdirAll(dir, 0o755) != nil || os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(text), 0o644) != nil {
		t.Fatalf("cannot write %s", dir)
	}
	return []string{dir}
}

// Whatever is packed, published and yanked, all that the index has ever listed is still listed and unchanged.
func TestASiteNeverLosesOrChangesAnArchive(t *testing.T) {
	a, random := newApp(t), rand.New(rand.NewPCG(3, 4))
	ever := map[wellknown.Version]bool{}
	for step := range 120 {
		args := writeSkill(t, a, "tide", fmt.Sprint(random.IntN(12)))
		number := fmt.Sprintf("1.%d.0%s", random.IntN(8), []string{"", "-rc.1"}[random.IntN(2)])
		var err error
		switch random.IntN(4) {
		case 0:
			_, err = PackSite(t.Context(), a, args, "site")
		case 1:
			_, err = PublishSite(t.Context(), a, args, "site", PublishOptions{})
		case 2:
			_, err = PublishSite(t.Context(), a, args, "site", PublishOptions{Version: number})
		default:
			_, err = Yank(t.Context(), a, "tide@"+number, YankOptions{Site: "site", Undo: random.IntN(3) == 0})
		}
		if err != nil && !fault.Is(err, fault.Conflict) && !fault.Is(err, fault.NotFound) {
			t.Fatalf("step %d: %v", step, err)
		}
		s, err := openSite(a.Abs("site"))
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range s.entries {
			for _, v := range e.Versions {
				v.Yanked = false
				ever[v] = true
				if archive, _ := os.ReadFile(s.path(v.URL)); Checksum(archive) != v.Digest {
					t.Fatalf("step %d: %s has changed", step, v.URL)
				}
			}
			if len(ever) != len(e.Versions) || e.current().Yanked {
				t.Fatalf("step %d: of %d versions, the index has %+v", step, len(ever), e)
			}
		}
	}
	if len(ever) < 20 {
		t.Errorf("only %d versions were made", len(ever))
	}
}

func TestPublishersOfOneSiteTakeTurns(t *testing.T) {
	a := newApp(t)
	var group errgroup.Group
	for i := range 8 {
		args := writeSkill(t, a, fmt.Sprint("skill-", i), "")
		group.Go(func() error {
			_, err := PublishSite(t.Context(), a, args, "site", PublishOptions{})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if s, err := openSite(a.Abs("site")); err != nil || len(s.entries) != 8 {
		t.Errorf("the site has %+v, %v", s, err)
	}
}

func TestThePageNamesNoVersionThatCouldNotBeWritten(t *testing.T) {
	root := t.TempDir()
	s := &site{root: root, archives: map[string][]byte{"tide-1.0.0.zip": nil}, wantsPage: true}
	if err := os.MkdirAll(s.path("tide-1.0.0.zip"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := s.write(); err == nil {
		t.Fatal("an archive was written over a folder")
	}
	if exists, _ := s.pageState(); exists {
		t.Error("the page was written")
	}
}

func TestASkillsTextStaysTextOnThePage(t *testing.T) {
	const hostile = `</p></dd><script>alert(1)</script><img src=x onerror="alert(2)"><!-- &amp; '`
	s := &site{entries: []*entry{
		{Name: "tide", Description: hostile, Versions: wellknown.Versions{{Number: "1.0.0", Changelog: hostile}}},
		{Name: "x'; touch y; '"},
	}}
	page, err := html.Parse(strings.NewReader(s.page()))
	if err != nil {
		t.Fatal(err)
	}
	count := map[string]int{}
	for node := range page.Descendants() {
		count[node.Data]++
	}
	if count[hostile] != 2 || count["script"] != 1 || count["img"] != 0 || count["section"] != 1 {
		t.Errorf("the page is:\n%s", s.page())
	}
}
