// Package clawhub reads skills from ClawHub's API, version 1.
package clawhub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/clawhubconfig"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

const hubName = "ClawHub"

var errUnderReview = errors.New("ClawHub is still reviewing")

// Hub serves ClawHub addresses.
type Hub struct {
	Web *web.Client
	// Git serves the skills that ClawHub only points at.
	Git               source.Hub
	Limits            skill.Limits
	Base              string
	Token, ConfigPath string

	once      sync.Once
	signedIn  web.Service
	warnings  []string
	downloads source.Once[skill.Files]
}

// service takes the official client's token only if it was issued for this registry.
func (h *Hub) service() web.Service {
	h.once.Do(func() {
		h.signedIn = web.Service{Name: hubName, Base: h.Base, Authorization: web.Bearer(h.Token), TokenVariable: "CLAWHUB_TOKEN"}
		if h.signedIn.Authorization != "" {
			return
		}
		config, err := clawhubconfig.Read(h.ConfigPath)
		if err != nil {
			h.warnings = []string{"ClawHub was asked without a token: " + err.Error()}
			return
		}
		h.signedIn.Authorization = web.Bearer(config.TokenFor(h.Base))
	})
	return h.signedIn
}

// entry is one skill on the hub.
type entry struct {
	*Hub
	owner, slug string
}

func (e entry) String() string { return path.Join(e.owner, e.slug) }

// get calls one of the skill's endpoints. The owner goes with every call.
func get[T any](ctx context.Context, e entry, endpoint string, query url.Values) (T, error) {
	if query == nil {
		query = url.Values{}
	}
	query.Set("ownerHandle", e.owner)
	return web.GetJSON[T](ctx, e.Web, e.service(), "/api/v1/skills/"+url.PathEscape(e.slug)+endpoint, query)
}

type detail struct {
	Skill struct {
		Slug, Summary string
		Tags          map[string]string
	}
	LatestVersion *struct{ Version string }
	Owner         struct{ Handle string }
	Moderation    struct {
		IsSuspicious, IsMalwareBlocked bool
		Verdict, Summary               string
		ReasonCodes                    []string
	}
}

// Locate implements source.Hub.
func (h *Hub) Locate(ctx context.Context, a address.Address, resolved string) (*source.Release, error) {
	owner, slug := path.Split(a.Location)
	e := entry{h, strings.TrimSuffix(owner, "/"), slug}
	d, err := get[detail](ctx, e, "", nil)
	if err != nil {
		err = e.absent(ctx, err)
		if release, ok := e.restoreUnderReview(a, resolved); ok && errors.Is(err, errUnderReview) {
			return release, nil
		}
		return nil, err
	}
	// A bare slug can change hands and an old one can be freed, so what is stored names both as they are now.
	current, err := address.Parser{}.Parse("clawhub:" + path.Join(cmp.Or(d.Owner.Handle, e.owner), d.Skill.Slug))
	if err != nil || d.Skill.Slug == "" {
		return nil, web.Garbled(hubName, "the description of a skill")
	}
	owner, e.slug = path.Split(current.Location)
	e.owner = strings.TrimSuffix(owner, "/")
	if resolved == "" {
		a.Location = current.Location
	}
	reason := web.Excerpt(cmp.Or(d.Moderation.Summary, strings.Join(d.Moderation.ReasonCodes, ", "), "no reason is given"))
	if d.Moderation.IsMalwareBlocked || d.Moderation.Verdict == "malicious" {
		return nil, e.blocked(reason)
	}
	release := &source.Release{
		Address: a, Source: func(*source.Skill) string { return a.String() },
		DefaultName: names.Folder(e.slug), Description: d.Skill.Summary, Warnings: h.warnings,
	}
	if d.Moderation.IsSuspicious || d.Moderation.Verdict == "suspicious" {
		release.Suspicion = "ClawHub flags it as suspicious: " + reason
	}
	if d.LatestVersion == nil && resolved == "" || isCommit(resolved) {
		return release, e.fromGitHub(ctx, release, resolved)
	}
	release.Resolved = resolved
	if resolved == "" {
		if release.Resolved, err = e.resolve(ctx, d, a.Version); err != nil {
			return nil, err
		}
		if err := e.passOverTooNew(ctx, release); err != nil {
			return nil, err
		}
	}
	release.Standing = func(context.Context, string) (source.Standing, error) {
		return source.Standing{HeldBack: d.newerThan(release.Resolved)}, nil
	}
	return release, e.fromArchive(ctx, release)
}

// absent explains why a skill has no description. To the public a moderated skill
// is a plain 404, and only its scan gives the reason.
func (e entry) absent(ctx context.Context, err error) error {
	if web.Status(err) != http.StatusNotFound {
		return e.explain(err)
	}
	_, err = get[json.RawMessage](ctx, e, "/scan", nil)
	switch web.Status(err) {
	case http.StatusForbidden, http.StatusGone, http.StatusLocked:
		return e.explain(err)
	}
	return fault.New(fault.NotFound, "ClawHub has no skill %s", e).WithHint("Look for it with `skillctl search %s`.", e.slug)
}

// explain words ClawHub's own refusals.
func (e entry) explain(err error) error {
	refusal, ok := errors.AsType[*web.StatusError](err)
	if !ok {
		return err
	}
	var body struct {
		Reason  string
		Matches []struct{ OwnerHandle, Slug string }
	}
	_ = json.Unmarshal(refusal.Body, &body) // most refusals are plain text
	switch {
	case len(body.Matches) > 0:
		var choices strings.Builder
		for _, match := range body.Matches {
			choices.WriteString("\n  clawhub:" + web.Excerpt(match.OwnerHandle+"/"+match.Slug))
		}
		return fault.New(fault.ChoiceNeeded, "%d owners on ClawHub have a skill %s:%s", len(body.Matches), e.slug, &choices).
			WithHint("Install one of them by its address.")
	case refusal.Status == http.StatusForbidden && (strings.HasPrefix(refusal.Said, "Blocked") || body.Reason == "github_scan_failed"):
		return e.blocked(cmp.Or(refusal.Said, "its scan failed"))
	case refusal.Status == http.StatusLocked:
		return fault.New(fault.Risky, "%w %s: %s", errUnderReview, e, refusal.Said).WithHint("Try again when the review is done.")
	case refusal.Status == http.StatusNotFound, refusal.Status == http.StatusGone, refusal.Status == http.StatusConflict,
		refusal.Status == http.StatusForbidden && strings.Contains(refusal.Said, "unavailable"):
		return fault.New(fault.NotFound, "ClawHub does not serve %s: %s", e, refusal.Said).
			WithHint("Try another version, or look for another skill with `skillctl search %s`.", e.slug)
	}
	return err
}

func (e entry) blocked(reason string) error {
	return fault.New(fault.Risky, "ClawHub has blocked %s as malicious: %s", e, reason).
		WithHint("No flag installs a blocked skill. If you have it already, remove it.")
}
