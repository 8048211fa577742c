package web

import (
	"context"
	"io"
	"net/url"

	"github.com/skillctl/skillctl/internal/files/spool"
)

// Download is a whole, successful reply that may be too large for memory.
type Download struct {
	*spool.Content
	// URL is where the redirects ended. It may hold a secret.
	URL *url.URL
}

// Download is Get for a file of a skill, or an archive.
func (c *Client) Download(ctx context.Context, service Service, location string, limit int64) (Download, error) {
	stream, err := c.Open(ctx, service, Request{URL: location})
	if err != nil {
		return Download{}, err
	}
	defer stream.Close()
	if stream.Length > limit {
		return Download{}, ErrTooLong
	}
	content, err := spool.KeepAll(io.LimitReader(stream, limit+1))
	if err != nil {
		return Download{}, err
	}
	if content.Size() > limit {
		return Download{}, ErrTooLong
	}
	return Download{Content: content, URL: stream.URL}, nil
}
