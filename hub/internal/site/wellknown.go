package site

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/hub/internal/archive"
	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/format/wellknown"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

// index is a site's list of skills, as the Agent Skills discovery draft has it.
type index struct {
	hub     *Hub
	target  target
	url     *url.URL
	entries []indexEntry
	rejects []source.Offer
}

type indexEntry struct {
	Name, Description string
	Type, URL, Digest string
	Files             []string
	// Versions is skillctl's own key, which another tool may use for something else.
	Versions json.RawMessage
	versions wellknown.Versions
}

// findIndex looks in both well-known places below site. It gives nil if neither has an index,
// with a withheld error if one may be there all the same.
func (h *Hub) findIndex(ctx context.Context, t target, site string) (*index, error) {
	base, err := url.Parse(site)
	if err != nil {
		return nil, err
	}
	var doubt error
	for _, folder := range []string{"agent-skills", "skills"} {
		location := base.JoinPath(".well-known", folder, "index.json").String()
		reply, err := signedIn(ctx, h, t.service, location, func(service web.Service) (web.Reply, error) {
			return h.Web.Get(ctx, service, location, wellknown.MaxIndexBytes)
		})
		switch {
		case errors.Is(err, web.ErrTooLong):
			return nil, web.Garbled(t.service.Name, "an index of at most 8 MiB")
		case web.Status(err) == http.StatusUnauthorized, web.IsWrongHost(err): // no other 403, which is how object stores say "missing"
			doubt = withheld{err}
		case err == nil && len(reply.Data) == 0:
			doubt = withheld{web.Empty(t.service.Name)}
		case web.Status(err)/100 == 4 && !fault.Is(err, fault.RateLimited):
		case err != nil:
			return nil, err
		case startsWith(reply.Data, "{"): // many sites answer every path with a page
			return h.readIndex(t, reply)
		}
	}
	return nil, doubt
}

// withheld is why an index could not be seen, at an address that may still be something else.
type withheld struct{ error }

func (h *Hub) readIndex(t target, reply web.Reply) (*index, error) {
	var listed struct {
		Schema string `json:"$schema"`
		Skills []json.RawMessage
	}
	label := "the index of " + t.label
	text, err := textfile.Decode(label, reply.Data)
	if err == nil {
		err = textfile.DecodeJSON(label, text, &listed)
	}
	if err != nil {
		return nil, err
	}
	if listed.Schema != "" && listed.Schema != wellknown.Schema {
		return nil, fault.New(fault.Invalid, "%s follows an unknown schema, %s", label, web.Excerpt(listed.Schema)).WithHint("A newer skillctl may read it.")
	}
	found := &index{hub: h, target: t, url: reply.URL}
	for i, raw := range listed.Skills {
		var entry indexEntry
		if json.Unmarshal(raw, &entry) == nil && entry.valid(listed.Schema) {
			found.entries = append(found.entries, entry)
		} else {
			problem := fmt.Sprintf("entry %d (%q) of %s is not valid", i+1, web.Excerpt(entry.Name), label)
			found.rejects = append(found.rejects, source.Offer{Name: entry.Name, Problem: problem, Address: address.Address{Kind: address.Site, Location: t.label}})
		}
	}
	if len(listed.Skills) == 0 {
		return nil, fault.New(fault.Invalid, "%s lists no skills", label).WithHint("Ask the site's owner to add some.")
	}
	if len(found.entries) == 0 {
		return nil, fault.New(fault.Invalid, "%s lists no valid skill", label).
			WithHint("Each entry needs a name, and either type, url and digest, or files with SKILL.md among them.")
	}
	return found, nil
}

func (e *indexEntry) valid(schema string) bool {
	if e.Name == "" || e.Name != names.Folder(e.Name) {
		return false
	}
	if schema == wellknown.Schema {
		e.Files = nil
		_ = json.Unmarshal(e.Versions, &e.versions) // what has another shape is not usable
		e.versions = usable(e.versions)
		return isCheckable(e.current())
	}
	return slices.ContainsFunc(e.Files, func(path string) bool { return strings.EqualFold(path, skill.FileName) }) &&
		!slices.ContainsFunc(e.Files, func(path string) bool { return !fs.ValidPath(path) })
}

// locate gives a version of the entry that a names, or else the list of all entries.
func (x *index) locate(a address.Address, resolved string) (*source.Release, error) {
	i := slices.IndexFunc(x.entries, func(entry indexEntry) bool { return entry.Name == a.Name })
	if i < 0 {
		i = slices.IndexFunc(x.entries, func(entry indexEntry) bool { return a.Name != "" && address.SameName(entry.Name, a.Name) })
	}
	if i < 0 {
		release := &source.Release{Address: a, Rejects: x.rejects}
		for _, entry := range x.entries {
			a.Name = entry.Name
			release.Offers = append(release.Offers, source.Offer{Name: entry.Name, Description: entry.Description, Address: a})
		}
		return release, nil
	}
	entry := &x.entries[i]
	version, err := entry.choose(a.Location+"#"+entry.Name, a.Version, resolved)
	if err != nil {
		return nil, err
	}
	return x.release(a, entry, version), nil
}

func (x *index) release(a address.Address, entry *indexEntry, version wellknown.Version) *source.Release {
	a.Name = entry.Name
	exact := a.String()
	a.Name = "" // the download is that skill, whatever its front matter says
	return &source.Release{
		Address: a, Resolved: version.Number, DefaultName: entry.Name, Description: entry.Description,
		Source: func(*source.Skill) string { return exact },
		Open: func(ctx context.Context) (*source.Tree, error) {
			if entry.Files != nil {
				return x.downloadFiles(ctx, exact, entry)
			}
			return x.downloadChecked(ctx, exact, version)
		},
		Versions: func(context.Context) ([]string, error) { return entry.numbers(), nil },
		Standing: func(context.Context, string) (source.Standing, error) {
			return source.Standing{HeldBack: entry.newerThan(version.Number)}, nil
		},
		Earlier: func() (releases []*source.Release) {
			for _, other := range slices.Backward(entry.versions) {
				if other.Digest != version.Digest {
					releases = append(releases, x.release(a, entry, other))
				}
			}
			return releases
		},
	}
}

func (x *index) downloadChecked(ctx context.Context, label string, version wellknown.Version) (*source.Tree, error) {
	location, err := x.url.Parse(version.URL)
	if err != nil || location.Scheme != "https" && location.Scheme != "http" {
		return nil, fault.New(fault.Invalid, "the index gives %s no http or https URL", label).WithHint("Tell the site's owner.")
	}
	service := x.target.service
	service.Name = label
	reply, err := x.hub.downloadArchive(ctx, service, location.String())
	switch {
	case err != nil:
		return nil, err
	case reply.Size() == 0:
		return nil, web.Empty(label)
	case !strings.EqualFold(fmt.Sprintf("sha256:%x", reply.Sum()), version.Digest):
		return nil, fault.New(fault.Integrity, "%s does not have the digest that its index lists", label).WithHint("Try again; if it stays so, tell the site's owner.")
	case version.Type == "archive":
		return archive.Tree(label, reply.Open(), x.hub.Limits)
	}
	return x.hub.single(label, reply.Content)
}

func (x *index) downloadFiles(ctx context.Context, label string, entry *indexEntry) (*source.Tree, error) {
	limits := x.hub.Limits
	if len(entry.Files) > limits.Files {
		return nil, source.TooMany(label, limits)
	}
	files := make(skill.Files, len(entry.Files))
	var size atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, path := range entry.Files {
		group.Go(func() error {
			service := x.target.service
			service.Name = fmt.Sprintf("%s (%s)", label, web.Excerpt(path))
			location := x.url.ResolveReference(&url.URL{Path: entry.Name + "/" + path})
			reply, err := x.hub.download(ctx, service, location.String(), limits.Bytes-size.Load())
			if errors.Is(err, web.ErrTooLong) {
				return source.TooLarge(label, limits)
			}
			if err != nil {
				return err
			}
			if size.Add(reply.Size()) > limits.Bytes {
				return source.TooLarge(label, limits)
			}
			files[i] = skill.File{Path: path, Mode: 0o644, Content: reply.Content}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return source.TreeOf(label, files, limits)
}
