package suggest

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/project"
	"github.com/skillctl/skillctl/registry"
)

const (
	// mostOffers limits the skills from catalogs and hubs, and leastWorth drops a narrow skill for a minor technology.
	mostOffers = 8
	leastWorth = 0.4
	// searchDepth is how many of a technology's search results are weighed.
	searchDepth = 100
	// mostAsked limits the technologies whose names go to the hubs.
	mostAsked, hitsAsked = 12, 20
)

// candidate is a skill that fits a technology.
type candidate struct {
	library.SearchResult
	technology *technology
	// worth orders the technologies, and fit the skills of one.
	worth, fit float64
}

// offerBest offers one skill for each technology that has a fitting one, the worthiest first.
func (s *suggester) offerBest(ctx context.Context, askHubs bool) error {
	if err := s.survey(ctx); err != nil {
		return err
	}
	var fromHubs map[*technology][]hub.Hit
	if askHubs {
		fromHubs = s.askHubs(ctx)
	}
	var candidates []candidate
	for _, t := range s.stack.byWeight() {
		if t.covered || t.named == 0 && len(fromHubs[t]) == 0 {
			continue
		}
		found, err := s.library.SearchWith(ctx, registry.Query{Text: t.query(), Limit: searchDepth, Fold: true}, fromHubs[t])
		if err != nil {
			return err
		}
		candidates = append(candidates, s.weigh(found.Results, t)...)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(b.worth, a.worth), cmp.Compare(b.fit, a.fit)) })
	offered := 0
	for _, c := range candidates {
		subjects := s.subjectsOf(c)
		isCovered := slices.ContainsFunc(subjects, func(t *technology) bool { return t.covered })
		if isCovered || s.isTaken(c.Found) || c.worth < leastWorth || offered == mostOffers {
			continue
		}
		for _, t := range subjects {
			t.covered = true
		}
		body := ""
		if parsed := s.library.Load(c.SearchResult); parsed != nil {
			body = parsed.Body
		}
		s.add(Offer{SearchResult: c.SearchResult, Because: c.technology.because()}, body)
		offered++
	}
	return nil
}

// survey reads every name and description in the index once.
func (s *suggester) survey(ctx context.Context) error {
	all, err := s.library.Registry.Search(ctx, registry.Query{Fold: true})
	if err != nil {
		return err
	}
	var descriptions []string
	for _, hit := range all.Hits {
		descriptions = append(descriptions, hit.Description)
		about, _ := s.stack.split(hit.Name)
		for _, t := range about {
			t.named++
		}
	}
	s.prose = proseOf(descriptions...)
	return nil
}

// weigh keeps the results that fit, in the search's order. If the user has one of them, the technology needs no other.
func (s *suggester) weigh(results []library.SearchResult, t *technology) (candidates []candidate) {
	for _, result := range results {
		fit := s.fit(result, t)
		switch {
		case fit == 0:
		case s.isTaken(result.Found):
			t.covered = true
		default:
			candidates = append(candidates, candidate{result, t, min(fit, 1) * t.weight(), fit})
		}
	}
	return candidates
}

// subjectsOf lists all that a skill is named for, so that nothing gets two. A skill for
// Spring Boot in Java still leaves room for one about Java.
func (s *suggester) subjectsOf(c candidate) []*technology {
	name, _ := s.withoutSignature(c.SearchResult)
	about, _ := s.stack.split(name)
	return slices.DeleteFunc(about, func(t *technology) bool { return t != c.technology && t.evidence.Ecosystem == project.Language })
}

// askHubs sends the names of the major technologies. A hub that fails is a warning.
func (s *suggester) askHubs(ctx context.Context) map[*technology][]hub.Hit {
	if s.app.Offline {
		s.warn("no hub was asked, since skillctl is offline")
		return nil
	}
	asked := slices.DeleteFunc(s.stack.byWeight(), func(t *technology) bool { return t.covered })
	asked = asked[:min(len(asked), mostAsked)]
	client := s.app.Hub()
	defer client.Close()
	s.app.Tell(app.AskingHubs{})
	answers := make([]hub.Answers, len(asked))
	var group errgroup.Group
	group.SetLimit(4)
	for i, t := range asked {
		group.Go(func() (err error) {
			answers[i], err = client.Search(ctx, t.name, nil, hitsAsked)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		s.warn(err.Error())
	}
	hits := map[*technology][]hub.Hit{}
	for i, t := range asked {
		hits[t] = answers[i].Hits
	}
	// A hub that is down fails each question alike, so the first failures tell it all.
	if i := slices.IndexFunc(answers, func(a hub.Answers) bool { return len(a.Failures) > 0 }); i >= 0 {
		for _, failure := range answers[i].Failures {
			s.warn(failure.Error())
		}
	}
	return hits
}
