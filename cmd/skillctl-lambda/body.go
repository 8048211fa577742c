package main

import "net/http"

// neverEmpty ends an answer that has no body with a line end. A streaming function URL
// is reported to leave its client waiting after an empty one (aws/aws-lambda-go#596), and
// MCP answers every notification with an empty 202, whose body clients do not read.
func neverEmpty(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := &watchedBody{ResponseWriter: w}
		next.ServeHTTP(body, r)
		if !body.written {
			_, _ = w.Write([]byte("\n")) // the caller has gone
		}
	})
}

type watchedBody struct {
	http.ResponseWriter
	written bool
}

func (b *watchedBody) Write(data []byte) (int, error) {
	b.written = b.written || len(data) > 0
	return b.ResponseWriter.Write(data)
}

// Unwrap lets http.ResponseController reach the real writer.
func (b *watchedBody) Unwrap() http.ResponseWriter { return b.ResponseWriter }
