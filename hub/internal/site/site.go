// Package site reads skills from any other URL: an archive, a SKILL.md, a JSON
// bundle, a site with a well-known index, or a page of LobeHub or ModelScope.
package site

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/hub/internal/archive"
	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Hub serves URLs that belong to no other hub.
type Hub struct {
	Web    *web.Client
	Limits skill.Limits
	// The base URLs of the hubs whose pages are read here.
	SkillsSh, LobeHub, ModelScope string

	// A private site's login comes from GitLogin, which may give nil, or from the .netrc in HomeDir.
	GitLogin func(ctx context.Context, origin string) *url.Userinfo
	HomeDir  string

	documents source.Once[*document]
	logins    source.Once[[]login]
	// accepted holds the Authorization that each origin has taken.
	accepted sync.Map
}

// document is what a URL turned out to be: a tree or an index.
type document struct {
	tree     *source.Tree
	name     string
	warnings []string
	// archiveSum is set if the tree came from an archive.
	archiveSum string

	index *index
}

// target is a URL to download from.
type target struct {
	service web.Service
	// label is the address as it is stored, and url may hold a secret.
	label, url string
	secret     *url.URL
	// isFile says that no site can be behind the URL.
	isFile bool
}

// Locate implements source.Hub. Only an index can have versions; elsewhere the lockfile's digest pins the content.
func (h *Hub) Locate(ctx context.Context, a address.Address, resolved string) (*source.Release, error) {
	a, t, err := h.target(a)
	if err != nil {
		return nil, err
	}
	d, err := h.documents.Do(ctx, t.url, func() (*document, error) { return h.identify(ctx, t) })
	switch {
	case err != nil:
		return nil, err
	case d.index != nil:
		return d.index.locate(a, resolved)
	case a.Version != "":
		return nil, fault.New(fault.Usage, "%s has no versions", t.label).WithHint("Leave the version out.")
	}
	return &source.Release{
		Address: a, DefaultName: d.name, Warnings: d.warnings, ArchiveSum: d.archiveSum,
		Open: func(context.Context) (*source.Tree, error) { return d.tree, nil },
		Source: func(s *source.Skill) string {
			exact := a
			exact.Name = s.Name
			if s.Dir.Path == "" {
				exact.Name = ""
			}
			return exact.String()
		},
	}, nil
}

// target finds the URL behind an address. For a hub's page, it moves the version into the address's URL.
func (h *Hub) target(a address.Address) (address.Address, target, error) {
	u, err := url.Parse(a.Location)
	if err != nil {
		return a, target{}, fault.New(fault.Invalid, "%s is not a valid URL", a.Location).WithHint(address.Forms)
	}
	parts := strings.Split(strings.Trim(u.EscapedPath(), "/"), "/")
	if len(parts) > 2 && parts[1] == "skills" {
		parts = parts[1:] // a language
	}
	version := cmp.Or(a.Version, u.Query().Get("version"))
	page := func(hub web.Service, parts []string, download string) (address.Address, target, error) {
		a.Location, a.Version = web.Service{Base: "https://" + strings.TrimPrefix(u.Host, "www.")}.URL("/"+path.Join(parts...), url.Values{"version": {version}}), ""
		return a, target{service: hub, label: a.Location, url: download, isFile: true}, nil
	}
	switch host := strings.TrimPrefix(u.Host, "www."); {
	case host == "lobehub.com" && len(parts) >= 2 && parts[0] == "skills":
		hub := web.Service{Name: "LobeHub", Base: h.LobeHub}
		return page(hub, parts[:2], hub.URL("/api/v1/skills/"+parts[1]+"/download", url.Values{"version": {version}}))
	case host == "modelscope.cn" && len(parts) >= 3 && parts[0] == "skills" && !strings.Contains(u.Path, "/archive/"):
		hub := web.Service{Name: "ModelScope", Base: h.ModelScope}
		return page(hub, parts[:3], hub.URL("/"+path.Join(parts[:3]...)+"/archive/zip/"+url.PathEscape(cmp.Or(version, "master")), nil))
	case host == "skills.sh":
		return a, target{service: web.Service{Name: "skills.sh"}, label: a.Location, url: h.SkillsSh + u.EscapedPath()}, nil
	}
	extension := strings.ToLower(path.Ext(u.Path))
	t := target{
		service: web.Service{Name: a.Location, Base: web.Origin(a.Location)}, label: a.Location, url: a.Location, secret: a.Secret,
		isFile: address.IsArchive(u.Path) || extension == ".md" || extension == ".json",
	}
	if a.Secret != nil {
		plain := *a.Secret
		plain.User, t.service.Authorization = nil, web.Basic(a.Secret.User)
		t.url = plain.String()
	}
	return a, t, nil
}

// identify goes by what a URL serves, since names and content types are often wrong.
func (h *Hub) identify(ctx context.Context, t target) (*document, error) {
	reply, err := h.downloadArchive(ctx, t.service, t.url)
	switch {
	case err == nil && reply.Size() == 0:
		err = web.Empty(t.service.Name)
	case err == nil:
		if d, err := h.read(t, reply); d != nil || err != nil {
			return d, err
		}
		err = fault.New(fault.Invalid, "%s is a web page or other file, not a skill", t.label).WithHint(address.Forms)
	case web.Status(err)/100 != 4 || fault.Is(err, fault.RateLimited):
		return nil, err
	}
	if t.isFile {
		return nil, err
	}
	found, indexErr := h.findIndex(ctx, t, t.url)
	if doubt, ok := errors.AsType[withheld](indexErr); ok {
		err = doubt.error
	} else if found != nil || indexErr != nil {
		return &document{index: found}, indexErr
	}
	if root := web.Origin(t.url); t.label != root && strings.HasPrefix(t.label, root) && !strings.Contains(t.label, "?") {
		if whole, _ := h.findIndex(ctx, t, root); whole != nil {
			return nil, fault.New(fault.NotFound, "%s has no index of its own, though its whole site has one", t.label).
				WithHint("See that with `skillctl install %s --list`.", root)
		}
	}
	return nil, err
}

func (h *Hub) download(ctx context.Context, service web.Service, location string, limit int64) (web.Download, error) {
	return signedIn(ctx, h, service, location, func(service web.Service) (web.Download, error) {
		return h.Web.Download(ctx, service, location, limit)
	})
}

// downloadArchive gets a file that may be an archive, under the limit for one.
func (h *Hub) downloadArchive(ctx context.Context, service web.Service, location string) (web.Download, error) {
	reply, err := h.download(ctx, service, location, archive.MaxBytes(h.Limits))
	if errors.Is(err, web.ErrTooLong) {
		return reply, archive.TooLarge("the download from "+service.Name, h.Limits)
	}
	return reply, err
}

// read gives no document for a reply that is none of the known files.
func (h *Hub) read(t target, reply web.Download) (*document, error) {
	if archive.Is(reply) {
		tree, err := archive.Tree(t.label, reply.Open(), h.Limits)
		return &document{tree: tree, archiveSum: fmt.Sprintf("%x", reply.Sum())}, err
	}
	head, err := io.ReadAll(io.LimitReader(reply.Open(), 1024))
	if err != nil {
		return nil, fault.Disk("read", "the download from "+t.service.Name, err)
	}
	switch {
	case startsWith(head, "{"):
		return h.readJSON(t, reply)
	case startsWith(head, "---"),
		strings.EqualFold(path.Base(reply.URL.Path), skill.FileName) && !strings.HasPrefix(http.DetectContentType(head), "text/html"):
		tree, err := h.single(t.label, reply.Content)
		return &document{tree: tree}, err
	}
	return nil, nil
}

// startsWith looks past a byte order mark and blank lines.
func startsWith(data []byte, prefix string) bool {
	start, _ := textfile.Decode("", data[:min(len(data), 1024)])
	return strings.HasPrefix(strings.TrimSpace(start), prefix)
}

func (h *Hub) single(label string, content *spool.Content) (*source.Tree, error) {
	return source.TreeOf(label, skill.Files{{Path: skill.FileName, Mode: 0o644, Content: content}}, h.Limits)
}
