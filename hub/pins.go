package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/hub/internal/git"
	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/web"
)

// How many sources are read at once. A repository on a server mostly keeps us waiting,
// and is unpacked as it arrives; its host has a limit of its own. Any other source may take megabytes while it is read.
const (
	parallelRepositories = 2 * web.MaxAtOnce
	parallelOthers       = 8
)

// Restore downloads each pin at exactly its Resolved, or at the newest if it has
// none. It gives one Bundle for each pin, in order, with failures in Err.
func (c *Client) Restore(ctx context.Context, pins []Pin) []Bundle {
	bundles := c.run(ctx, c.jobs(pins), false)
	c.matchDigests(ctx, pins, bundles)
	c.matchEarlier(ctx, pins, bundles)
	return bundles
}

// Latest is like Restore, at the newest release that each pin's Source allows.
// If that is still Pin.Resolved, the Bundle has no Files and nothing is downloaded.
// A skill that moved within its repository comes with its new Source and a warning.
func (c *Client) Latest(ctx context.Context, pins []Pin) []Bundle {
	return c.run(ctx, c.jobs(pins), true)
}

// job is a pin on its way to a bundle.
type job struct {
	Pin
	address address.Address
	shelf   *shelf
	// gone is why the pin's folder was not found.
	gone     error
	bundle   *Bundle
	standing source.Standing
}

func (j *job) fail(err error) { j.bundle = &Bundle{Name: j.Name, Source: j.Source, Err: err} }

func (c *Client) jobs(pins []Pin) []job {
	jobs := make([]job, len(pins))
	for i, pin := range pins {
		a, err := c.parser.Parse(pin.Source)
		jobs[i] = job{Pin: pin, address: a}
		if err != nil {
			jobs[i].Source = address.Redact(pin.Source)
			jobs[i].fail(err)
		} else if a.Secret != nil {
			jobs[i].Source = a.String()
		}
	}
	return jobs
}

// run opens the sources, then downloads once from each tree.
func (c *Client) run(ctx context.Context, jobs []job, latest bool) []Bundle {
	bySource := map[string][]*job{}
	for i := range jobs {
		if j := &jobs[i]; j.bundle == nil {
			key := fmt.Sprint(j.address.Location, " ", j.address.Name, " ", j.address.Version, " ", j.Resolved)
			bySource[key] = append(bySource[key], j)
		}
	}
	inParallel(bySource, func(_ string, jobs []*job) {
		for _, j := range jobs {
			if err := c.start(ctx, j, latest); err != nil {
				j.fail(git.AsLostAccess(err))
			}
		}
	})
	byTree := map[*source.Tree][]*job{}
	for i := range jobs {
		if j := &jobs[i]; j.bundle == nil {
			byTree[j.shelf.tree] = append(byTree[j.shelf.tree], j)
		}
	}
	inParallel(byTree, func(tree *source.Tree, jobs []*job) {
		picks := make([]pick, len(jobs))
		for i, j := range jobs {
			picks[i] = j.pick(ctx, latest)
			picks[i].skipNeeds = j.SkipNeeds
		}
		bundles, err := c.load(ctx, tree, picks)
		for i, j := range jobs {
			switch {
			case err != nil:
				j.fail(err)
			case bundles[i].Err != nil:
				j.fail(bundles[i].Err)
			default:
				j.bundle = &bundles[i]
			}
		}
	})
	bundles := make([]Bundle, len(jobs))
	for i, j := range jobs {
		bundles[i] = *j.bundle
		if latest && j.bundle.Err == nil {
			bundles[i].Tag, bundles[i].PinnedTag, bundles[i].HeldBack = j.standing.Tag, j.standing.InstalledTag, j.standing.HeldBack
		}
	}
	return bundles
}

func inParallel[K comparable](groups map[K][]*job, work func(K, []*job)) {
	var repositories, others errgroup.Group
	repositories.SetLimit(parallelRepositories)
	others.SetLimit(parallelOthers)
	for key, jobs := range groups {
		pool := &others
		if _, isLocal := jobs[0].address.LocalPath(); jobs[0].address.Kind == address.Git && !isLocal {
			pool = &repositories
		}
		pool.Go(func() error {
			work(key, jobs)
			return nil
		})
	}
	_, _ = repositories.Wait(), others.Wait() // failures are in the jobs
}

func (c *Client) start(ctx context.Context, j *job, latest bool) error {
	resolved := j.Resolved
	if latest {
		resolved = ""
	}
	j.address.Known.Name, j.address.Known.Upstream = j.Name, j.Upstream
	j.address.Known.NotAfter, j.address.Known.Installed = j.NotAfter, j.Resolved
	release, err := c.locate(ctx, j.address, resolved)
	if err == nil && release.Offers != nil {
		offers, missing := namedOffers(release, []string{j.Name})
		if len(release.Offers) == 1 && release.Address.Name == "" {
			offers = release.Offers
		} else if len(offers) == 0 {
			return missing[0].Err
		}
		release, err = c.locate(ctx, offers[0].Address, resolved)
	}
	if err == nil && latest && release.Standing != nil {
		j.standing, err = release.Standing(ctx, j.Resolved)
	}
	if err != nil {
		return err
	}
	if latest && j.Resolved != "" && release.Resolved == j.Resolved {
		j.bundle = &Bundle{Name: j.Name, Source: j.Source, Resolved: j.Resolved, Suspicion: release.Suspicion, TooNew: release.TooNew}
		return nil
	}
	j.shelf, err = open(ctx, release)
	if _, ok := errors.AsType[errNoFolder](err); ok {
		j.gone, err = err, nil
	}
	return err
}

// pick finds the one skill that a pin means.
func (j *job) pick(ctx context.Context, mayHaveMoved bool) pick {
	s := j.shelf
	failed := func(err error) pick { return pick{from: s.Release, name: j.Name, err: err} }
	if dir, ok := j.recordedFolder(ctx); ok {
		return pick{from: s.Release, dir: dir, contested: true}
	}
	if j.gone == nil && s.name == "" && s.tree.IsSkill(s.top) {
		return j.pickTop(ctx)
	}
	if j.gone != nil && (!mayHaveMoved || j.Name == "") {
		return failed(j.gone)
	}
	name := s.name
	if name == "" {
		name = j.Name
	}
	matches, err := s.tree.Named(ctx, s.top, []string{name})
	if err != nil {
		return failed(err)
	}
	if len(matches[0]) == 0 && j.gone == nil && s.name == "" {
		// A manifest may call the only skill at an address anything, but a skill that
		// was installed before is not exchanged for another.
		dirs, err := s.tree.Discover(ctx, s.top, false)
		switch {
		case err != nil:
			return failed(err)
		case len(dirs) == 1 && (j.Resolved == "" || !mayHaveMoved):
			return pick{from: s.Release, dir: dirs[0]}
		case mayHaveMoved && s.top.Path != "":
			j.gone = s.notThere(ctx, name)
			s.top = s.tree.Root()
			return j.pick(ctx, true)
		}
	}
	if j.gone != nil && len(matches[0]) == 0 {
		return failed(fault.New(fault.NotFound, "%s is no longer in %s", j.Name, s.tree.Label).
			WithHint("Keep the installed copy, or drop it with `skillctl remove %s`.", j.Name))
	}
	picks, err := s.pickAmong(ctx, name, matches[0], Request{}, &passedOver{})
	if err != nil {
		return failed(err)
	}
	p := picks[0]
	if j.gone != nil && p.err == nil {
		p.warnings = []string{fmt.Sprintf("%s moved from %s to %s", j.Name, s.Address.Path, s.Source(&source.Skill{Dir: p.dir, Name: name}))}
	}
	return p
}

// recordedFolder gives the pin's Folder, if an install from the pin's Source could have
// recorded it. Anyone can edit a lockfile, so it must not lead to what Source does not offer.
// A failure to read is left to the search by name, which meets it again.
func (j *job) recordedFolder(ctx context.Context) (source.Entry, bool) {
	s := j.shelf
	if j.Folder == "" || j.gone != nil {
		return source.Entry{}, false
	}
	// Whether it borrows files may change with an update, which must not choose again.
	recorded := source.Skill{Name: j.Name, Dir: source.Entry{Path: j.Folder}, Borrows: true}
	if sourceSaysFolder(s.Release, recorded) {
		return source.Entry{}, false
	}
	dir, found, _ := s.tree.Folder(ctx, j.Folder)
	if !found || !s.top.Holds(dir) || !s.tree.IsSkill(dir) {
		return source.Entry{}, false
	}
	usual, err := s.tree.Discover(ctx, s.top, false)
	if err != nil {
		return source.Entry{}, false
	}
	skills, err := s.tree.Headers(ctx, append([]source.Entry{dir}, usual...))
	if err != nil {
		return source.Entry{}, false
	}
	hasName := func(found *source.Skill) bool { return address.SameName(found.Name, cmp.Or(s.name, j.Name)) }
	isUsual := slices.ContainsFunc(usual, func(other source.Entry) bool { return other.Path == dir.Path })
	hasUsualRival := slices.ContainsFunc(skills[1:], func(found *source.Skill) bool { return hasName(found) && !isBroken(found) })
	return dir, hasName(skills[0]) && (isUsual || !hasUsualRival)
}

// pickTop takes the address's own folder. Only a local source can stand for a skill
// below a folder that is a skill too.
func (j *job) pickTop(ctx context.Context) pick {
	s := j.shelf
	if j.address.Kind == address.Local && j.Name != "" {
		if own, err := s.tree.Headers(ctx, []source.Entry{s.top}); err == nil && !address.SameName(own[0].Name, j.Name) {
			if matches, err := s.tree.Named(ctx, s.top, []string{j.Name}); err == nil && len(matches[0]) == 1 {
				return pick{from: s.Release, dir: matches[0][0].Dir}
			}
		}
	}
	return pick{from: s.Release, dir: s.top}
}
