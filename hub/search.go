package hub

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
)

const (
	// searchTimeout leaves room for a whole command to end within three seconds.
	searchTimeout = 2800 * time.Millisecond
	// maxQueryRunes is SkillsMP's limit, and keeps every hub's URL short.
	maxQueryRunes = 200
)

// Hit is a skill that one or more hubs found. Its text is untrusted.
type Hit struct {
	Name string
	// Description is empty for a skill that only skills.sh found.
	Description string
	// Source is an address that Fetch takes. It never names anything on this machine.
	Source string
	// Hubs are the names of those that found it.
	Hubs []string
	// Installs counts downloads or installs, and Stars those of its GitHub repository.
	Installs, Stars int64
	// Rank is its best position in any hub's answer, from 1.
	Rank int
}

// Answers is the outcome of a search.
type Answers struct {
	// Hits are in order of Rank.
	Hits []Hit
	// Asked names the hubs that were asked. Failures has an error for each that
	// gave no answer, with the code network, auth or rate_limited.
	Asked    []string
	Failures []error
}

type searchable struct {
	source.Searcher
	name, base string
	byDefault  bool
}

// Searchable names the hubs that Search can ask.
func Searchable() []string { return []string{"clawhub", "skills.sh", "skillsmp"} }

// Search asks hubs at the same time for up to limit hits each, and waits less than
// three seconds. With no hubs named it asks ClawHub and skills.sh, and SkillsMP if
// it has a key; "*" is all. Offline it asks none. The error is for an unknown name.
func (c *Client) Search(ctx context.Context, query string, hubs []string, limit int) (Answers, error) {
	asked, err := c.hubsNamed(hubs)
	runes := []rune(strings.Join(strings.Fields(query), " "))
	if err != nil || c.web.Offline || len(runes) == 0 {
		return Answers{}, err
	}
	query, limit = string(runes[:min(len(runes), maxQueryRunes)]), max(1, min(limit, 100))
	waiting, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	found, failures := make([][]source.Hit, len(asked)), make([]error, len(asked))
	var group sync.WaitGroup
	for i, hub := range asked {
		group.Go(func() { found[i], failures[i] = c.ask(waiting, hub, query, limit) })
	}
	group.Wait()
	answers := Answers{Hits: merge(asked, found)}
	for i, hub := range asked {
		answers.Asked = append(answers.Asked, hub.name)
		if failures[i] != nil {
			answers.Failures = append(answers.Failures, asUnusable(failures[i]))
		}
	}
	return answers, ctx.Err()
}

// asUnusable keeps a 404 or a 400 from a search endpoint from reading as "no such skill".
func asUnusable(err error) error {
	if known := fault.From(err); known.Code != fault.Auth && known.Code != fault.RateLimited && known.Code != fault.Network {
		return fault.New(fault.Network, "%s", known.Message).WithHint("Try again later, and check any variable that names a mirror.")
	}
	return err
}

func (c *Client) hubsNamed(wanted []string) ([]searchable, error) {
	spelling := strings.NewReplacer(".", "", "-", "", "_", "")
	means := func(typed string, hub searchable) bool {
		return typed == "*" || typed == "all" || strings.EqualFold(spelling.Replace(typed), spelling.Replace(hub.name))
	}
	for _, typed := range wanted {
		if !slices.ContainsFunc(c.searchable, func(hub searchable) bool { return means(typed, hub) }) {
			return nil, fault.New(fault.Usage, "there is no hub %s", typed).
				WithHint("%s", fault.DidYouMean(typed, Searchable(), "The hubs are "+strings.Join(Searchable(), ", ")+"."))
		}
	}
	return slices.DeleteFunc(slices.Clone(c.searchable), func(hub searchable) bool {
		if len(wanted) == 0 {
			return !hub.byDefault
		}
		return !slices.ContainsFunc(wanted, func(typed string) bool { return means(typed, hub) })
	}), nil
}
