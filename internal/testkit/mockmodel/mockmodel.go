// Package mockmodel stands in for a language model, so that real agents run with no
// network. It makes the tool calls that a test asks for, and keeps every request.
package mockmodel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// Call is one use of a tool, with its arguments in JSON.
type Call struct{ Tool, Arguments string }

// Model speaks the streaming APIs of Anthropic, Google and OpenAI.
type Model struct {
	mu       sync.Mutex
	calls    []Call
	made     int
	requests []string
}

// New returns a model that makes the calls in order, each in answer to the first
// request that offers its tool. To every other request it says "done".
func New(calls ...Call) *Model { return &Model{calls: calls} }

// Requests are the bodies of the requests that offered tools: an agent's turns,
// without those in which it only asks for a title.
func (m *Model) Requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append([]string{}, m.requests...)
}

// answer is a tool call or, with no Tool, the closing word.
type answer struct {
	Call
	id string
}

func (m *Model) next(request []byte) answer {
	m.mu.Lock()
	defer m.mu.Unlock()
	var offered struct{ Tools []json.RawMessage }
	if json.Unmarshal(request, &offered) != nil || len(offered.Tools) == 0 {
		return answer{}
	}
	m.requests = append(m.requests, string(request))
	if m.made == len(m.calls) || !bytes.Contains(request, fmt.Appendf(nil, `"name":%q`, m.calls[m.made].Tool)) {
		return answer{}
	}
	m.made++
	return answer{m.calls[m.made-1], fmt.Sprintf("call_%p_%d", m, m.made)}
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var events func(answer) []string
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		events = anthropicEvents
	case strings.HasSuffix(path, "/responses"):
		events = responsesEvents
	case strings.HasSuffix(path, "/chat/completions"):
		events = chatEvents
	case strings.HasSuffix(path, ":streamGenerateContent"):
		events = geminiEvents
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events(m.next(request)) {
		var head struct{ Type string }
		if json.Unmarshal([]byte(event), &head) == nil && head.Type != "" {
			fmt.Fprintf(w, "event: %s\n", head.Type)
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}
