package registry_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/testenv"
	"github.com/skillctl/skillctl/registry"
)

// shelf indexes skills from their folders and descriptions.
func shelf(t *testing.T, skills map[string]string) *registry.Registry {
	dir := t.TempDir()
	for folder, description := range skills {
		writeSkill(t, filepath.Join(dir, folder), description)
	}
	r, _ := open(t, t.TempDir(), registry.Source{Dir: dir})
	return r
}

func countNamed(hits []registry.Hit, word string) (count int) {
	for _, hit := range hits {
		if strings.Contains(hit.Name, word) {
			count++
		}
	}
	return count
}

func TestANameUnderAnotherSpellingRanksAsThatName(t *testing.T) {
	for query, name := range map[string]string{
		"postgres": "postgresql", "k8s deploy": "kubernetes-deploy", "powerbi": "power-bi", "fast api": "fastapi",
		"Vue.js": "vue", "c++": "cpp", "kuberentes": "kubernetes",
	} {
		r := shelf(t, map[string]string{
			name:            "A long account of many other matters, such as otters, herons and badgers",
			name + "-extra": strings.Repeat(name+" ", 4),
		})
		if hits := search(t, r, registry.Query{Text: query}); len(hits) == 0 || hits[0].Name != name {
			t.Errorf("%s gives %s", query, slugs(hits))
		}
	}
}

func familyShelf(t *testing.T) *registry.Registry {
	skills := map[string]string{}
	for i := range 10 {
		skills[fmt.Sprintf("walrus-to-otter-step%d", i)] = "Move a walrus to otter waters, the otter way"
		skills[fmt.Sprintf("care%d-otter", i)] = "Look after an otter and its waters"
	}
	skills["heron-basics"] = "Wading, and a great many other things that one may do by a river on a fine day"
	return shelf(t, skills)
}

func TestOneFamilyDoesNotFillThePageUnlessItIsAskedFor(t *testing.T) {
	r := familyShelf(t)
	if hits := search(t, r, registry.Query{Text: "otter", Limit: 10}); countNamed(hits, "walrus") > 5 {
		t.Errorf("otter gives %s", slugs(hits))
	}
	if hits := search(t, r, registry.Query{Text: "walrus otter", Limit: 10}); countNamed(hits, "walrus") != 10 {
		t.Errorf("walrus otter gives %s", slugs(hits))
	}
}

func TestVariedPagesFollowFromOneListAndExplainTheirScores(t *testing.T) {
	r := familyShelf(t)
	for _, text := range []string{"otter", "heron otter"} {
		all := search(t, r, registry.Query{Text: text, Explain: true})
		var paged []registry.Hit
		for offset := 0; offset < len(all); offset += 3 {
			paged = append(paged, search(t, r, registry.Query{Text: text, Offset: offset, Limit: 3})...)
		}
		if slugs(paged) != slugs(all) {
			t.Errorf("%s: the pages give %s, and the list %s", text, slugs(paged), slugs(all))
		}
		for _, hit := range all {
			sum := 0.0
			for _, share := range hit.Shares {
				sum += share.Score
			}
			if math.Abs(sum-hit.Score) > 1e-9 {
				t.Errorf("%s: %v do not add up to %v", text, hit.Shares, hit.Score)
			}
		}
	}
}

func TestFoldJoinsCopiesAndKeepsNamesakesApart(t *testing.T) {
	r := shelf(t, map[string]string{
		"maker/tide":    "Look up tables of high and low water for any harbour",
		"mirror/tide":   "Look up tables of high and low water for any harbour",
		"trimmed/tide":  "Look up tables of high water",
		"stranger/tide": "Wash clothes with the right amount of powder",
	})
	for _, text := range []string{"tide", ""} {
		results, err := r.Search(t.Context(), registry.Query{Text: text, Fold: true})
		check(t, err)
		var sizes []int
		for _, hit := range results.Hits {
			sizes = append(sizes, len(hit.Copies))
		}
		slices.Sort(sizes)
		if results.Total != 2 || !slices.Equal(sizes, []int{0, 2}) {
			t.Errorf("%q gives %d results with %v copies", text, results.Total, sizes)
		}
		if second := search(t, r, registry.Query{Text: text, Fold: true, Offset: 1, Limit: 1}); slugs(second) != results.Hits[1].Slug {
			t.Errorf("%q: the second page is %s", text, slugs(second))
		}
	}
	if hits := search(t, r, registry.Query{Text: "tide"}); len(hits) != 4 {
		t.Errorf("without Fold there are %s", slugs(hits))
	}
}

func TestCorpusFirstPagesAreVaried(t *testing.T) {
	r, _ := open(t, t.TempDir(), registry.Source{Dir: testenv.Corpus(t)})
	if hits := search(t, r, registry.Query{Text: "postgres", Limit: 10}); hits[0].Name != "postgresql" || countNamed(hits, "oracle") > 4 {
		t.Errorf("postgres gives %s", slugs(hits))
	}
	for _, topics := range [][2]string{{"next.js", "postgres"}, {"kubernetes", "stripe"}, {"terraform", "playwright"}, {"django", "graphql"}} {
		hits := search(t, r, registry.Query{Text: topics[0] + " " + topics[1], Limit: 10})
		if countNamed(hits, topics[0][:4]) == 0 || countNamed(hits, topics[1]) == 0 {
			t.Errorf("%v gives %s", topics, slugs(hits))
		}
	}
}
