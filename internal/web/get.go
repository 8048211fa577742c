package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
)

// maxJSONBytes bounds the reply of a hub's API.
const maxJSONBytes = 8 << 20

// ErrTooLong is a reply over the caller's limit.
var ErrTooLong = errors.New("the reply is too long")

// Reply is a whole, successful reply.
type Reply struct {
	Data []byte
	// URL is where the redirects ended. It may hold a secret.
	URL *url.URL
}

// Get downloads at most limit bytes. The reply may be empty.
func (c *Client) Get(ctx context.Context, service Service, location string, limit int64) (Reply, error) {
	return c.read(ctx, service, Request{URL: location}, limit)
}

func (c *Client) read(ctx context.Context, service Service, request Request, limit int64) (Reply, error) {
	stream, err := c.Open(ctx, service, request)
	if err != nil {
		return Reply{}, err
	}
	defer stream.Close()
	if stream.Length > limit {
		return Reply{}, ErrTooLong
	}
	data, err := io.ReadAll(io.LimitReader(stream, limit+1))
	if int64(len(data)) > limit {
		return Reply{}, ErrTooLong
	}
	return Reply{Data: data, URL: stream.URL}, err
}

// GetJSON calls an endpoint below the service's Base. Empty query values are not sent.
func GetJSON[T any](ctx context.Context, c *Client, service Service, path string, query url.Values) (T, error) {
	return AskJSON[T](ctx, c, service, Request{URL: service.URL(path, query), Header: http.Header{"Accept": {"application/json"}}})
}

// AskJSON sends a request whose reply is JSON.
func AskJSON[T any](ctx context.Context, c *Client, service Service, request Request) (answer T, err error) {
	reply, err := c.read(ctx, service, request, maxJSONBytes)
	switch {
	case errors.Is(err, ErrTooLong):
		return answer, Garbled(service.Name, "JSON of at most 8 MiB")
	case err != nil:
		return answer, err
	case len(reply.Data) == 0:
		return answer, Empty(service.Name)
	case json.Unmarshal(reply.Data, &answer) != nil:
		return answer, Garbled(service.Name, "the JSON that it should send")
	}
	return answer, nil
}

// URL is that of an endpoint below Base. Empty query values are left out.
func (s Service) URL(path string, query url.Values) string {
	sent := url.Values{}
	for key := range query {
		if value := query.Get(key); value != "" {
			sent.Set(key, value)
		}
	}
	if len(sent) == 0 {
		return s.Base + path
	}
	return s.Base + path + "?" + sent.Encode()
}
