package git

import (
	"context"
	"net/http"
	"strings"

	"github.com/skillctl/skillctl/internal/web"
)

// httpTransport is git's smart HTTP protocol, spoken by our own client.
type httpTransport struct {
	web     *web.Client
	service web.Service
	url     string
}

func (t *httpTransport) Close() error { return nil }

func (t *httpTransport) advertise(ctx context.Context) (*web.Stream, error) {
	stream, err := t.web.Open(ctx, t.service, web.Request{URL: t.url + "/info/refs?service=git-upload-pack", Header: t.header(true)})
	if err != nil {
		return nil, err
	}
	// A renamed repository redirects, and later requests must go where it led.
	moved := *stream.URL
	moved.RawQuery = ""
	if repo, ok := strings.CutSuffix(moved.String(), "/info/refs"); ok {
		t.url = repo
	}
	return stream, nil
}

func (t *httpTransport) exchange(ctx context.Context, request []byte, version2 bool) (*web.Stream, error) {
	header := t.header(version2)
	header.Set("Content-Type", "application/x-git-upload-pack-request")
	header.Set("Accept", "application/x-git-upload-pack-result")
	return t.web.Open(ctx, t.service, web.Request{URL: t.url + "/git-upload-pack", Header: header, Body: request})
}

// header starts the User-Agent with git/, by which some hosts tell a fetch from a browser.
func (t *httpTransport) header(version2 bool) http.Header {
	header := http.Header{"User-Agent": {"git/2.0 (" + t.web.UserAgent + ")"}}
	if version2 {
		header.Set("Git-Protocol", "version=2")
	}
	return header
}
