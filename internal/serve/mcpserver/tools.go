package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/check/tokens"
	"github.com/skillctl/skillctl/internal/fault"
)

type properties = map[string]*jsonschema.Schema

type tool struct {
	name, title, description string
	required                 []string
	input                    properties
	answer                   func(context.Context, *arguments) (string, error)
	// onlyReads offers the tool to readers too. Such a tool changes no more than the cache, and starts nothing.
	onlyReads bool
}

// The tools' names and arguments are those that the clients of skills-mcp-server call. An agent
// pays for every word here on every turn, so replies and errors explain what a name does not.
func (s *Server) tools() []tool {
	text := &jsonschema.Schema{Type: "string"}
	number := &jsonschema.Schema{Type: "integer"}
	return []tool{{
		name: "skills_search", title: "Search skills", onlyReads: true, required: []string{"query"}, answer: s.search,
		description: `Find skills. Search with a few words of the trade, such as "pdf form fill", not a sentence. If none fits, rephrase and search again.`,
		input: properties{
			"query": text, "category": text, "risk": choice("none", "safe", "critical", "offensive", "unknown"), "offset": number, "limit": number,
		},
	}, {
		name: "skills_browse_categories", title: "Browse categories", onlyReads: true, answer: s.browse,
		description: "List categories.",
		input:       properties{"offset": number},
	}, {
		name: "skills_list_by_category", title: "List a category", onlyReads: true, required: []string{"category"}, answer: s.list,
		description: "List a category's skills.",
		input:       properties{"category": text, "offset": number, "limit": number},
	}, {
		name: "skills_read", title: "Read a skill", onlyReads: true, required: []string{"slug"}, answer: s.read,
		description: `Read a skill's summary, or one of its files. Read section "full" before you follow it.`,
		input:       properties{"slug": text, "section": choice("metadata", "summary", "full", "file"), "file": text, "offset": number},
	}, {
		name: "skills_inspect", title: "Compare skills", onlyReads: true, required: []string{"slugs"}, answer: s.inspect,
		description: "Compare up to 10 skills.",
		input:       properties{"slugs": {Type: "array", Items: text}},
	}, {
		name: "skills_refresh_index", title: "Refresh the index", onlyReads: true, answer: s.refresh,
		description: "Reindex. Seldom needed.",
	}, {
		name: "Skill", title: "Use a skill", onlyReads: true, required: []string{"name"}, answer: s.view,
		description: "Load an installed skill's instructions, to follow them.",
		input:       properties{"name": text},
	}}
}

func choice(words ...string) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, word := range words {
		schema.Enum = append(schema.Enum, word)
	}
	return schema
}

func (t tool) schema() *jsonschema.Schema {
	input := properties{"response_format": choice("markdown", "json")}
	maps.Copy(input, t.input)
	return &jsonschema.Schema{Type: "object", Properties: input, Required: t.required}
}

func (s *Server) addTool(server *mcp.Server, t tool) {
	server.AddTool(&mcp.Tool{
		Name: t.name, Title: t.title, Description: t.description, InputSchema: t.schema(),
		Annotations: &mcp.ToolAnnotations{Title: t.title, ReadOnlyHint: t.onlyReads, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}, s.handler(t))
}

// Tokens estimates what the server costs on every turn an agent that is sent all its tools, and no list of skills.
func Tokens() int {
	sum := tokens.Estimate(advice)
	for _, t := range new(Server).tools() {
		schema, _ := json.Marshal(t.schema()) // it holds only text
		sum += tokens.Estimate(fmt.Sprintf(`{"name":"mcp__skillctl__%s","description":%q,"input_schema":%s}`, t.name, t.description, schema))
	}
	return sum
}

// handler gives a failure to the model as a result, which it can act on.
func (s *Server) handler(t tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		started := time.Now()
		given := arguments{client: clientName(request.ClientInfo())}
		var answer string
		err := given.decode(request.Params.Arguments)
		if err == nil {
			answer, err = t.answer(ctx, &given)
		}
		if err == nil && !within(answer, maxReply) {
			err = fault.New(fault.Invalid, "the skill's names and paths alone are longer than a reply may be").WithHint("Read it from its folder.")
		}
		if err != nil {
			answer = given.Format.write(failure{explain(err)})
		}
		s.log.Debug("tool call", "tool", t.name, "failed", err != nil, "ms", milliseconds(started))
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer}}, IsError: err != nil}, nil
	}
}

func milliseconds(since time.Time) float64 { return float64(time.Since(since).Microseconds()) / 1000 }

type failure struct {
	Error *fault.Error `json:"error"`
}

func (f failure) markdown() string {
	return strings.TrimSpace("Error: " + f.Error.Message + "\n" + f.Error.Hint)
}

// explain bounds an error, which may quote an argument or list many choices.
func explain(err error) *fault.Error {
	const mostMessage, mostHint = 3000, 500
	e := fault.From(err)
	if short := prefix(e.Message, mostMessage); short != e.Message {
		e.Message = short + "…"
	}
	e.Hint = strings.Replace(prefix(e.Hint, mostHint), "`skillctl categories`", "skills_browse_categories", 1)
	return e
}
