package clawhub

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/web"
)

// Search implements source.Searcher. ClawHub searches by meaning, and mixes in entries of skills.sh.
func (h *Hub) Search(ctx context.Context, query string, limit int) ([]source.Hit, error) {
	answer, err := web.GetJSON[struct {
		Results []struct {
			Slug, Summary, OwnerHandle string
			Downloads                  float64
			Owner                      struct{ Handle string }
			Install                    struct{ Kind, Reference string }
		}
	}](ctx, h.Web, h.service(), "/api/v1/search", url.Values{"q": {query}, "limit": {strconv.Itoa(min(limit, 100))}})
	if err == nil && answer.Results == nil {
		err = web.Garbled(hubName, "a list of results")
	}
	hits := make([]source.Hit, len(answer.Results))
	for i, row := range answer.Results {
		hits[i] = source.Hit{Name: row.Slug, Description: row.Summary, Installs: int64(row.Downloads)}
		if onSkillsSh, ok := strings.CutPrefix(row.Install.Reference, "skills-sh:"); ok {
			hits[i].Address = "skills.sh/" + onSkillsSh
		} else if row.Install.Kind == "clawhub" && row.Install.Reference != "" {
			hits[i].Address = "clawhub:" + strings.TrimPrefix(row.Install.Reference, "@")
		} else {
			hits[i].Address = "clawhub:" + path.Join(cmp.Or(row.OwnerHandle, row.Owner.Handle), row.Slug)
		}
	}
	return hits, err
}
