package mcpserver

import (
	"context"
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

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

// The tools' names and arguments are those that the clients of skills-mcp-server call.
func (s *Server) tools() []tool {
	offset := number("How many to skip: the next_offset of the previous page.", 0, 0)
	limit := func(absent int) *jsonschema.Schema {
		schema := number("The most skills to return.", 1, absent)
		schema.Maximum = new(float64(mostPerPage))
		return schema
	}
	return []tool{{
		name: "skills_search", title: "Search skills", onlyReads: true,
		description: "Find skills for a task. Call this first when a task may need special knowledge or a set procedure. " +
			"Returns the best matches, each with name, slug, description, category, tags and score. Then read one with skills_read.",
		required: []string{"query"}, answer: s.search,
		input: properties{
			"query":    text(`Keywords or a short description of the task, such as "fill in pdf forms".`),
			"category": text("Only skills of this category, as skills_browse_categories names it."),
			"risk":     choice("Only skills that declare this risk.", "", "none", "safe", "critical", "offensive", "unknown"),
			"offset":   offset, "limit": limit(searchPage),
		},
	}, {
		name: "skills_browse_categories", title: "Browse categories", onlyReads: true,
		description: "List the categories of skills, each with its count. Use it to see what is on offer; for a particular task, skills_search is quicker.",
		answer:      s.browse, input: properties{"offset": offset},
	}, {
		name: "skills_list_by_category", title: "List a category", onlyReads: true,
		description: "List the skills of one category by name, a page at a time, with their slugs and metadata.",
		required:    []string{"category"}, answer: s.list,
		input: properties{"category": text("A category from skills_browse_categories."), "offset": offset, "limit": limit(listPage)},
	}, {
		name: "skills_read", title: "Read a skill", onlyReads: true,
		description: `Read a skill, or one of its files. The default summary is enough to judge it; read section "full" before you follow it. ` +
			"A long text comes in parts: the reply gives the offset of the next.",
		required: []string{"slug"}, answer: s.read,
		input: properties{
			"slug": text("The skill's slug, from a search or a list."),
			"section": choice("metadata: fields, folder and file list. summary: those and the first 2,000 characters. full: everything. file: the one named by file.",
				"summary", "metadata", "summary", "full", "file"),
			"file":   text(`Read this file of the skill, such as "references/guide.md". A folder, or ".", lists its files.`),
			"offset": number("The character to start at: the next_offset of the previous part.", 0, 0),
		},
	}, {
		name: "skills_inspect", title: "Compare skills", onlyReads: true,
		description: "Get the metadata and related skills of up to 10 skills at once, without their text. Use it to choose between candidates.",
		required:    []string{"slugs"}, answer: s.inspect,
		input: properties{"slugs": {Type: "array", Description: "The skills' slugs.", Items: &jsonschema.Schema{Type: "string"}, MinItems: new(1), MaxItems: new(mostInspected)}},
	}, {
		name: "skills_refresh_index", title: "Refresh the index", onlyReads: true,
		description: "Look at the skills' files now, and report the previous count, the new count and the duration. Seldom needed: changes are noticed without it.",
		answer:      s.refresh,
	}, {
		name: "Skill", title: "Use a skill", onlyReads: true,
		description: "Load the instructions of an enabled skill, and the folder that its paths are relative to. " +
			"Call it before you start on a task that fits a skill in <available_skills>, then follow what it returns.",
		required: []string{"name"}, answer: s.view,
		input: properties{"name": text("The skill's name, exactly as listed.")},
	}}
}

func text(description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description}
}

func number(description string, least, absent int) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "integer", Description: description, Minimum: new(float64(least)), Default: json.RawMessage(strconv.Itoa(absent))}
}

func choice(description, absent string, words ...string) *jsonschema.Schema {
	schema := text(description)
	for _, word := range words {
		schema.Enum = append(schema.Enum, word)
	}
	if absent != "" {
		schema.Default = json.RawMessage(strconv.Quote(absent))
	}
	return schema
}

func (s *Server) addTool(server *mcp.Server, t tool) {
	input := properties{"response_format": choice("markdown to read, or json to parse.", "markdown", "markdown", "json")}
	maps.Copy(input, t.input)
	server.AddTool(&mcp.Tool{
		Name: t.name, Title: t.title, Description: t.description,
		InputSchema: &jsonschema.Schema{Type: "object", Properties: input, Required: t.required},
		Annotations: &mcp.ToolAnnotations{Title: t.title, ReadOnlyHint: t.onlyReads, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}, s.handler(t))
}

// handler gives a failure to the model as a result, which it can act on.
func (s *Server) handler(t tool) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		started := time.Now()
		var given arguments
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
