package mcpserver

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/format/prompt"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry"
)

const (
	searchPage, listPage = 10, 20
	// These bound each field, so that no skill can fill a reply by itself.
	mostName, mostDescription, mostTags, mostTag = 200, 1024, 20, 50
)

const noSkills = "There are no skills yet. The user adds them with `skillctl install` or `skillctl catalog add`."

// card is a skill in a list. Each of its texts is one line.
type card struct {
	Name        string     `json:"name"`
	Slug        string     `json:"slug"`
	Description string     `json:"description"`
	Category    string     `json:"category"`
	Tags        []string   `json:"tags"`
	Risk        skill.Risk `json:"risk"`
	Score       *float64   `json:"score,omitempty"`
}

func newCard(found library.Found) card {
	return card{
		Name: prompt.Line(found.Name, mostName), Slug: found.Slug, Description: prompt.Line(found.Description, mostDescription),
		Category: prompt.Line(found.Category, mostName), Tags: lines(found.Tags, mostTags, mostTag), Risk: found.Risk,
	}
}

func lines(texts []string, most, mostEach int) []string {
	short := make([]string, min(len(texts), most))
	for i := range short {
		short[i] = prompt.Line(texts[i], mostEach)
	}
	return short
}

func (c card) facts() string {
	facts := "slug: " + c.Slug + "; category: " + c.Category
	if len(c.Tags) > 0 {
		facts += "; tags: " + strings.Join(c.Tags, ", ")
	}
	if c.Risk != skill.RiskUnknown {
		facts += "; risk: " + string(c.Risk)
	}
	if c.Score != nil {
		facts += "; score: " + strconv.FormatFloat(*c.Score, 'f', 2, 64)
	}
	return facts
}

func (p page) listing(what string, cards []card) string {
	var out strings.Builder
	out.Grow(512 * len(cards))
	out.WriteString(p.heading(what))
	for i, c := range cards {
		out.WriteString("\n" + strconv.Itoa(p.Offset+i+1) + ". **" + c.Name + "** (" + c.facts() + ")\n   ")
		out.WriteString(c.Description)
	}
	out.WriteString(p.footer())
	return out.String()
}

func (p page) heading(what string) string {
	if p.Count == 0 {
		return fmt.Sprintf("%s: %d in total, none from offset %d.", what, p.Total, p.Offset)
	}
	return fmt.Sprintf("%s: %d to %d of %d in total.\n", what, p.Offset+1, p.Offset+p.Count, p.Total)
}

func (p page) footer() string {
	if !p.HasMore {
		return ""
	}
	return fmt.Sprintf("\n\nFor more, call again with offset %d.", *p.NextOffset)
}

type searchReply struct {
	page
	Corrections []registry.Correction `json:"corrections,omitempty"`
	Results     []card                `json:"results"`
}

func (r searchReply) markdown() string {
	if r.Total == 0 {
		return "No skill matches: 0 in total. Rephrase in a few words of the trade, drop any filter, or call skills_browse_categories."
	}
	what := "Matching skills"
	for _, correction := range r.Corrections {
		what += fmt.Sprintf(" (%q read as %q)", correction.From, correction.To)
	}
	return r.listing(what, r.Results)
}

func (s *Server) search(ctx context.Context, given *arguments) (string, error) {
	if err := required("query", given.Query, "Give a few words about the task, or call skills_browse_categories."); err != nil {
		return "", err
	}
	found, cards, err := s.find(ctx, registry.Query{Text: given.Query, Category: given.Category, Risk: given.Risk, Offset: int(given.Offset), Limit: given.limit(searchPage)})
	if err != nil {
		return "", err
	}
	if found.Total == 0 && given.Format != formatJSON && s.Count() == 0 { // other words would not help
		return noSkills, nil
	}
	for i := range cards {
		cards[i].Score = &found.Results[i].Score
	}
	const mostCorrections = 5
	return given.Format.fit(len(cards), func(count int) reply {
		return searchReply{newPage(int(given.Offset), count, found.Total), found.Corrections[:min(len(found.Corrections), mostCorrections)], cards[:count]}
	}), nil
}

func (s *Server) find(ctx context.Context, query registry.Query) (*library.SearchResults, []card, error) {
	s.catchup(ctx)
	found, err := s.library.Search(ctx, query)
	if err == nil && found.Total == 0 && query.Category != "" {
		err = s.library.CheckCategory(query.Category)
	}
	if err != nil {
		return nil, nil, err
	}
	cards := make([]card, len(found.Results))
	for i, result := range found.Results {
		cards[i] = newCard(result.Found)
	}
	return found, cards, nil
}

type listReply struct {
	Category string `json:"category"`
	page
	Skills []card `json:"skills"`
}

func (r listReply) markdown() string { return r.listing("Skills in "+r.Category, r.Skills) }

func (s *Server) list(ctx context.Context, given *arguments) (string, error) {
	if err := required("category", given.Category, "skills_browse_categories lists them."); err != nil {
		return "", err
	}
	found, cards, err := s.find(ctx, registry.Query{Category: given.Category, Offset: int(given.Offset), Limit: given.limit(listPage)})
	if err != nil {
		return "", err
	}
	return given.Format.fit(len(cards), func(count int) reply {
		return listReply{prompt.Line(strings.ToLower(given.Category), mostName), newPage(int(given.Offset), count, found.Total), cards[:count]}
	}), nil
}

type categoriesReply struct {
	TotalSkills int `json:"total_skills"`
	page
	Categories []registry.Category `json:"categories"`
}

func (r categoriesReply) markdown() string {
	if r.Total == 0 {
		return noSkills
	}
	var out strings.Builder
	out.WriteString(r.heading(fmt.Sprintf("Categories of the %d skills", r.TotalSkills)))
	for _, category := range r.Categories {
		fmt.Fprintf(&out, "\n- %s: %d", category.Name, category.Count)
	}
	return out.String() + r.footer()
}

func (s *Server) browse(ctx context.Context, given *arguments) (string, error) {
	s.catchup(ctx)
	all := s.library.Categories()
	skills := 0
	for i, category := range all {
		all[i].Name = prompt.Line(category.Name, mostName)
		skills += category.Count
	}
	rest := all[min(int(given.Offset), len(all)):]
	return given.Format.fit(len(rest), func(count int) reply {
		return categoriesReply{skills, newPage(int(given.Offset), count, len(all)), rest[:count]}
	}), nil
}

type refreshReply struct {
	PreviousCount int     `json:"previous_count"`
	NewCount      int     `json:"new_count"`
	DurationMS    float64 `json:"duration_ms"`
}

func (r refreshReply) markdown() string {
	return fmt.Sprintf("The index is current.\n\n- Previous count: %d\n- New count: %d\n- Duration: %.1f ms", r.PreviousCount, r.NewCount, r.DurationMS)
}

func (s *Server) refresh(ctx context.Context, given *arguments) (string, error) {
	previous := s.Count()
	started := time.Now()
	if err := s.library.Reindex(ctx); err != nil {
		return "", err
	}
	return given.Format.write(refreshReply{previous, s.Count(), milliseconds(started)}), nil
}
