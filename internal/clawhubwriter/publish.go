package clawhubwriter

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

const parallelUploads = 4

// Release is a version to publish.
type Release struct {
	Ref
	DisplayName, Version, Changelog string
	Files                           skill.Files
}

// Outcome is what became of a release that ClawHub took.
type Outcome int

// Pending is not public until ClawHub has scanned it. Submitted is either: ClawHub did not say which.
const (
	Published Outcome = iota + 1
	Pending
	Submitted
)

type upload struct {
	Path        string `json:"path"`
	Size        int64  `json:"size"`
	SHA256      string `json:"sha256"`
	ContentType string `json:"contentType"`
	Ticket      string `json:"uploadTicket,omitempty"`
	StorageID   string `json:"storageId,omitempty"`
}

type manifest struct {
	Slug               string   `json:"slug"`
	Owner              string   `json:"ownerHandle"`
	DisplayName        string   `json:"displayName"`
	Version            string   `json:"version"`
	Changelog          string   `json:"changelog"`
	AcceptLicenseTerms bool     `json:"acceptLicenseTerms"`
	Tags               []string `json:"tags"`
	Files              []upload `json:"files"`
}

// Publish puts the release under MIT-0, which the user must have accepted. It uploads each
// file by ticket, as ClawHub's client does, and then makes the version in one request.
func (c *Client) Publish(ctx context.Context, release Release) (Outcome, error) {
	subject := release.String() + "@" + release.Version
	uploads, err := c.uploadAll(ctx, release)
	if fault.Is(err, fault.Network) {
		return 0, fault.From(err).WithHint("No version of %s was made. Run the command again.", release.Slug)
	} else if err != nil {
		return 0, c.explain(err, subject)
	}
	answer, err := send[struct {
		OK                bool
		PublicationStatus string
	}](ctx, c, web.Request{URL: c.Registry + "/api/v1/skills", Once: true}, manifest{
		Slug: release.Slug, Owner: release.Owner, DisplayName: release.DisplayName, Version: release.Version,
		Changelog: release.Changelog, AcceptLicenseTerms: true, Tags: []string{"latest"}, Files: uploads,
	})
	switch {
	case fault.Is(err, fault.Network):
		return c.afterLostAnswer(ctx, release, err)
	case err != nil:
		return 0, c.explain(err, subject)
	case !answer.OK:
		return c.afterLostAnswer(ctx, release, web.Garbled(hubName, "the receipt for a version"))
	case answer.PublicationStatus == "pending":
		return Pending, nil
	case answer.PublicationStatus == "published":
		return Published, nil
	}
	return Submitted, nil
}

// afterLostAnswer looks whether the version was made, and sends nothing again.
func (c *Client) afterLostAnswer(ctx context.Context, release Release, lost error) (Outcome, error) {
	if standing, err := c.Standing(ctx, release.Ref, release.Files); err == nil && standing.Same == release.Version {
		return Submitted, nil
	}
	return 0, fault.New(fault.Network, "it is not known whether %s@%s was published: %w", release.Ref, release.Version, lost).
		WithHint("Run the command again in a minute. It looks first, and sends nothing if the version has arrived.")
}

func (c *Client) uploadAll(ctx context.Context, release Release) ([]upload, error) {
	uploads := make([]upload, len(release.Files))
	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	for i, file := range release.Files {
		group.Go(func() (err error) {
			uploads[i], err = c.upload(ctx, file)
			c.Web.Report(fmt.Sprintf("Uploading %s: %d of %d files", release.Slug, done.Add(1), len(uploads)))
			return err
		})
	}
	return uploads, group.Wait()
}

func (c *Client) upload(ctx context.Context, file skill.File) (upload, error) {
	data, err := file.Bytes()
	if err != nil {
		return upload{}, err
	}
	u := upload{Path: file.Path, Size: file.Size(), SHA256: fmt.Sprintf("%x", file.Sum()), ContentType: contentType(file.Path, data)}
	ticket, err := send[struct{ UploadURL, UploadTicket string }](ctx, c, web.Request{URL: c.Registry + "/api/v1/skills/-/upload-url"}, u)
	if err != nil {
		return u, err
	}
	// Files go to another of ClawHub's hosts, which wants the token too. It must be as well protected there.
	storage := c.service()
	storage.Base = web.Origin(ticket.UploadURL)
	isProtected := strings.HasPrefix(storage.Base, "https://") || strings.HasPrefix(storage.Base, "http://") && strings.HasPrefix(c.Registry, "http://")
	if !isProtected || ticket.UploadTicket == "" {
		return u, web.Garbled(hubName, "a ticket for an upload over HTTPS")
	}
	stored, err := web.AskJSON[struct{ StorageID string }](ctx, c.Web, storage, web.Request{
		Method: http.MethodPost, URL: ticket.UploadURL, Header: http.Header{"Content-Type": {u.ContentType}}, Body: data, Once: true,
	})
	u.Ticket, u.StorageID = ticket.UploadTicket, stored.StorageID
	return u, err
}

func contentType(name string, data []byte) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".md":
		return "text/markdown"
	case ".svg":
		return "image/svg+xml"
	}
	kind, _, _ := strings.Cut(http.DetectContentType(data), ";")
	return kind
}
