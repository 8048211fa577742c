package hub

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/agents/tolerance"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Request is an address as typed, and which of its skills are wanted.
type Request struct {
	// Address takes every form in docs/reference/sources.md. A bare name is a slug on ClawHub.
	Address string
	// Skills picks by name, at any depth. "*" is the same as All.
	Skills []string
	All    bool
	// Plugin narrows the address to one plugin of the marketplace that is there, as NAME or as
	// NAME@RANGE for a range over the plugin's tags. With no Skills, all of its skills are taken.
	Plugin string
	// Needs makes Fetch also take the siblings that the chosen skills need, and those that they need
	// in turn, from the same commit. One that cannot be had is only a warning.
	Needs bool
	// FullDepth offers the skills at every depth, not only those in the usual places.
	FullDepth bool
	// Version is a git ref or a range over tags, or a hub's version, range or tag.
	Version string
	// Resolved, if set, is a commit or version that Address stood for earlier. It is taken in place of the newest.
	Resolved string
	// NotAfter, if set, takes the newest version up to that time, where a branch or a range leaves a choice.
	// It refuses nothing: a Bundle's Date tells.
	NotAfter time.Time
	// Agents are the ids of those that the skills are for. Where a source has a build of a skill
	// for each agent, they decide which is taken; for agents that differ, or none, it is the neutral one.
	Agents []string
	// Installed are the Sources of skills that are installed. Each wins over others of its name.
	Installed []string
	// PassedOver takes a line about the skills that are at the address but are not offered, for each reason.
	PassedOver func(line string)
	// Choose picks among several skills. Without it that is a choice_needed error.
	Choose func([]Candidate) ([]int, error)
}

// Candidate is a skill that an address offers. Its text is untrusted.
type Candidate struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Source is an address of this skill alone, except in a local archive.
	Source   string `json:"source"`
	Resolved string `json:"resolved,omitempty"`
	// Files, Size and Versions are set where they are known.
	Files     []string `json:"files,omitempty"`
	Size      int64    `json:"size,omitempty"`
	Versions  []string `json:"versions,omitempty"`
	Suspicion string   `json:"suspicion,omitempty"`
	// Problem is why the skill cannot be installed, if it cannot.
	Problem string `json:"problem,omitempty"`
}

// Fetch downloads the skills that a request picks. The error is for the address as
// a whole; a skill that fails among several is a Bundle with Err.
func (c *Client) Fetch(ctx context.Context, request Request) ([]Bundle, error) {
	release, err := c.locateRequest(ctx, request, "")
	if err != nil {
		return nil, err
	}
	if request.Plugin != "" {
		return c.fetchPlugin(ctx, release, request)
	}
	if release.Offers != nil {
		return c.fetchOffers(ctx, release, request)
	}
	s, err := open(ctx, release)
	if err != nil {
		return nil, explainTooNew(release, err)
	}
	picks, err := s.pickBesidePlugins(ctx, request)
	if err != nil {
		return nil, explainTooNew(release, err)
	}
	bundles, err := c.loadWithNeeds(ctx, s.tree, picks, request)
	if err != nil {
		return nil, err
	}
	for i := range picks {
		bundles[i].Err = explainTooNew(release, bundles[i].Err)
	}
	c.atOwnVersions(ctx, release, bundles[:len(picks)])
	if len(bundles) == 1 && bundles[0].Err != nil && len(request.Skills) == 0 {
		return nil, bundles[0].Err
	}
	return bundles, nil
}

// explainTooNew says, of a skill that is not found, that it was not looked for in the newest version.
func explainTooNew(release *source.Release, err error) error {
	if release.TooNew == "" || !fault.Is(err, fault.NotFound) {
		return err
	}
	return fault.From(err).WithHint("That is the newest version which is old enough for the policy's `min_age`. If the skill came later, up to %s, it has to wait.", release.TooNew)
}

// List describes the skills that a request offers, downloading as little as it can.
func (c *Client) List(ctx context.Context, request Request) ([]Candidate, error) {
	release, err := c.locateRequest(ctx, request, "")
	if err != nil {
		return nil, err
	}
	if request.Plugin != "" {
		return c.listPlugin(ctx, release, request)
	}
	if release.Offers != nil {
		return listOffers(release, request)
	}
	s, err := open(ctx, release)
	if err != nil {
		return nil, err
	}
	request.All = len(request.Skills) == 0
	picks, err := s.pick(ctx, request, false)
	if err != nil {
		return nil, err
	}
	dirs := make([]source.Entry, len(picks))
	for i, p := range picks {
		if p.err != nil {
			return nil, p.err
		}
		dirs[i] = p.dir
	}
	if len(dirs) > 1 {
		skills, err := s.tree.Headers(ctx, dirs)
		return s.candidates(skills), err
	}
	skills, err := s.tree.Load(ctx, dirs)
	if err != nil {
		return nil, err
	}
	candidates := s.candidates(skills)
	if release.Versions != nil {
		candidates[0].Versions, err = release.Versions(ctx)
	}
	return candidates, err
}

func (c *Client) locateRequest(ctx context.Context, request Request, known string) (*source.Release, error) {
	a, err := c.parser.Parse(request.Address)
	if err != nil {
		return nil, err
	}
	if request.Version != "" {
		switch {
		case a.Kind == address.Local, a.Kind == address.Dependency:
			return nil, fault.New(fault.Usage, "%s has no versions", a).WithHint("Leave --version out, or name a git ref as in ./repo#v1.")
		case a.Version != "" && a.Version != request.Version, a.RefAndPath != "":
			return nil, fault.New(fault.Usage, "%s names a version already", a.Location).WithHint("Leave --version out.")
		}
		a.Version = request.Version
	}
	a.Known.NotAfter = request.NotAfter
	a.Known.Installed, _, _ = strings.Cut(known, "+")
	a.Known.Name, _ = splitPlugin(request.Plugin) // a range goes by that plugin's tags first
	resolved := request.Resolved
	if request.Plugin != "" {
		resolved, _, _ = strings.Cut(resolved, "+") // the plugin's own state may follow its marketplace's
	}
	release, err := c.locate(ctx, a, resolved)
	if a.Short && (fault.Is(err, fault.NotFound) || fault.Is(err, fault.Auth)) {
		return nil, c.otherReadings(request.Address, a, fault.From(err))
	}
	if err == nil && release.Address.Secret != nil {
		release.Warnings = append(slices.Clone(release.Warnings), "the credentials in the address are not stored, so an update will have to do without them")
	}
	return release, err
}

// otherReadings says what else owner/repo could have meant. It tries none of them.
func (c *Client) otherReadings(typed string, a address.Address, err *fault.Error) error {
	if _, missing := os.Stat(filepath.Join(c.parser.WorkDir, typed)); missing == nil {
		return err.WithHint("For the folder of that name, write ./%s. %s", typed, err.Hint)
	}
	if repo, _ := a.GitHubRepo(); repo == typed {
		return err.WithHint("%s For a skill on ClawHub, write clawhub:%s.", err.Hint, typed)
	}
	return err
}

// load downloads the picks that have not failed already. All are in one tree.
func (c *Client) load(ctx context.Context, tree *source.Tree, picks []pick) ([]Bundle, error) {
	bundles, _, err := c.loadWithTies(ctx, tree, picks)
	return bundles, err
}

// loadWithTies is load, and also gives what each bundle says of the skills around it.
func (c *Client) loadWithTies(ctx context.Context, tree *source.Tree, picks []pick) ([]Bundle, []ties, error) {
	bundles, tied := make([]Bundle, len(picks)), make([]ties, len(picks))
	var dirs []source.Entry
	var positions []int
	for i, p := range picks {
		if p.err != nil {
			bundles[i] = Bundle{Name: p.name, Source: p.from.Address.String(), Err: p.err}
			continue
		}
		dirs = append(dirs, p.dir)
		positions = append(positions, i)
	}
	skills, err := tree.Load(ctx, dirs)
	if err != nil {
		return nil, nil, err
	}
	together := map[string]bool{}
	for _, s := range skills {
		together[s.Name] = true
	}
	around := &siblings{client: c, tree: tree}
	err = source.EachIndex(ctx, len(skills), func(n int) {
		s, i := skills[n], positions[n]
		p := picks[i]
		b := bundle(p.from, s)
		if b.Err == nil {
			b.Folder = p.folderToRecord(s)
			b.Warnings = append(b.Warnings, p.warnings...)
			b.Warnings = append(b.Warnings, leftBehind(tree, s, together, p.from)...)
			tied[i] = around.tiesOf(ctx, p, b)
			b.Needs = tied[i].Needs
			b = c.deliver(b)
		}
		bundles[i] = b
	})
	return bundles, tied, err
}

const leftBehindWarning = ", which will be missing: only the skill's own folder is installed"

// leftBehind warns of the files outside a skill that it uses, and that no skill installed beside it has.
func leftBehind(tree *source.Tree, s *source.Skill, beside map[string]bool, from *source.Release) []string {
	missing := tree.LeftBehind(s, beside, from.Outside)
	if missing == nil {
		return nil
	}
	return []string{skill.FileName + " uses " + someOf(missing) + leftBehindWarning}
}

func bundle(release *source.Release, s *source.Skill) Bundle {
	b := Bundle{
		Name: s.Name, Source: release.Source(s), Resolved: release.Resolved, Tag: release.Tag, Files: s.Files, Skill: s.Parsed,
		Warnings: slices.Concat(release.Warnings, s.Warnings), Suspicion: release.Suspicion,
		Upstream: release.Upstream, Origins: s.Origins, TooNew: release.TooNew,
	}
	if release.Date != nil {
		b.Date = release.Date()
	}
	if b.Upstream != "" {
		b.Origins = append([]string{b.Upstream}, b.Origins...)
	}
	if s.Err == nil {
		return b
	}
	// Agents call a skill with no name by its folder. A hub's skill may lack a description too.
	name := cmp.Or(release.DefaultName, s.Name)
	if !errors.Is(s.Err, skill.ErrIncomplete) || name == "" || release.DefaultName == "" && s.Parsed.Description == "" {
		return Bundle{Name: b.Name, Source: b.Source, Err: s.Err}
	}
	parsed := *s.Parsed
	b.Skill = &parsed
	if parsed.Name == "" {
		parsed.Name, b.Name = name, name
	}
	if parsed.Description == "" {
		parsed.Description = release.Description
		b.Warnings = append(b.Warnings, s.Err.Error())
	} else {
		b.Warnings = append(b.Warnings, skill.FileName+" has no name, so its folder's is used; "+tolerance.NoName.Consequence())
	}
	return b
}

func (s *shelf) candidates(skills []*source.Skill) []Candidate {
	candidates := make([]Candidate, len(skills))
	for i, found := range skills {
		b := bundle(s.Release, found)
		candidates[i] = Candidate{Name: b.Name, Source: b.Source, Resolved: s.Resolved, Suspicion: s.Suspicion}
		if b.Err != nil {
			candidates[i].Problem = b.Err.Error()
			continue
		}
		candidates[i].Description = b.Skill.Description
		candidates[i].Files, candidates[i].Size = s.tree.Outline(found.Dir)
		if found.Files != nil {
			candidates[i].Size = found.Files.Size()
		}
	}
	return candidates
}
