package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/prompt"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry"
)

const (
	scheme           = "skill://"
	resourceTemplate = scheme + "{slug}/{+path}"
	// A resource cannot be read in parts, so it comes whole up to this size.
	maxResourceBytes = 4 << 20
	skillsPerPage    = 50
)

func resourceURI(slug, file string) string {
	steps := strings.Split(slug+"/"+file, "/")
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(url.QueryEscape(step), "+", "%20")
	}
	return scheme + strings.Join(steps, "/")
}

func parseResourceURI(uri string) (slug, file string, ok bool) {
	escaped, ours := strings.CutPrefix(uri, scheme)
	address, err := url.PathUnescape(escaped)
	if !ours || err != nil {
		return "", "", false
	}
	slug, file, ok = strings.Cut(address, "/")
	if renamed, isRenamed := strings.CutSuffix(slug, renamedMark); isRenamed && ok {
		_, file, ok = strings.Cut(file, "/")
		return renamed, file, ok
	}
	return slug, file, ok
}

// announceResources adds the template. Doing so again is how the SDK is made to tell clients that the list has changed.
func (s *Server) announceResources() {
	template := &mcp.ResourceTemplate{
		Name: "skill-file", Title: "A file of a skill", URITemplate: resourceTemplate,
		Description: "Any file of a skill, by the skill's slug and the path inside it, such as SKILL.md or references/guide.md.",
	}
	s.mcp.AddResourceTemplate(template, s.readResource)
	s.readers.AddResourceTemplate(template, s.readResource)
}

// listResources pages through the enabled skills' files. A catalog's are reached by the template.
func (s *Server) listResources(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		list, ok := request.(*mcp.ListResourcesRequest)
		if !ok {
			return next(ctx, method, request)
		}
		entries, nextCursor, err := s.enabledPage(ctx, cmp.Or(list.Params, &mcp.ListResourcesParams{}).Cursor, nil)
		if err != nil {
			return nil, err
		}
		result := &mcp.ListResourcesResult{Resources: []*mcp.Resource{}, NextCursor: nextCursor}
		result.CacheScope = "private"
		for _, entry := range entries {
			for _, file := range s.library.Files(entry) {
				resource := &mcp.Resource{URI: resourceURI(entry.Slug, file), Name: entry.Slug + "/" + file, MIMEType: mediaType(file)}
				if strings.EqualFold(file, skill.FileName) {
					resource.Description = prompt.Line(entry.Description, mostDescription)
				}
				result.Resources = append(result.Resources, resource)
			}
		}
		return result, nil
	}
}

func (s *Server) enabledPage(ctx context.Context, cursor string, except func(name string) bool) (entries []registry.Entry, next string, err error) {
	offset, err := strconv.ParseUint(cmp.Or(cursor, "0"), 10, 30)
	if err != nil {
		return nil, "", &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the cursor is not one that this server gave"}
	}
	s.catchup(ctx)
	entries, total, err := s.library.Enabled(ctx, int(offset), skillsPerPage, except)
	if int(offset)+skillsPerPage < total {
		next = strconv.Itoa(int(offset) + skillsPerPage)
	}
	return entries, next, err
}

func mediaType(file string) string {
	if strings.EqualFold(path.Ext(file), ".md") {
		return "text/markdown"
	}
	return mime.TypeByExtension(path.Ext(file))
}

func (s *Server) readResource(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	slug, file, ok := parseResourceURI(uri)
	if !ok {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	s.catchup(ctx)
	var data []byte
	entry, err := s.library.Lookup(ctx, slug)
	if err == nil {
		data, err = s.fileBytes(ctx, entry, file)
	}
	if len(data) > maxResourceBytes {
		err = fault.New(fault.Invalid, "%s is larger than %s", file, humanize.IBytes(maxResourceBytes)).WithHint("Read it in parts with skills_read.")
	}
	if err != nil {
		return nil, resourceError(uri, explain(err))
	}
	access.LogRead(ctx, s.log, "resource", entry.Slug, file)
	if strings.EqualFold(file, skill.FileName) {
		s.recordUse(ctx, entry, clientName(request.ClientInfo()))
	}
	content := &mcp.ResourceContents{URI: uri, MIMEType: cmp.Or(mediaType(file), http.DetectContentType(data))}
	if len(data) > 0 && isText(data) {
		content.Text = string(data)
	} else {
		content.Blob = append([]byte{}, data...) // an empty text would be sent as neither
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{content}}, nil
}

func resourceError(uri string, e *fault.Error) error {
	refusal := &jsonrpc.Error{Code: jsonrpc.CodeInternalError}
	switch e.Code {
	case fault.NotFound:
		errors.As(mcp.ResourceNotFoundError(uri), &refusal)
	case fault.Invalid, fault.ChoiceNeeded:
		refusal.Code = jsonrpc.CodeInvalidParams
	}
	refusal.Message = e.Message + ". " + e.Hint
	return refusal
}

// complete offers slugs and paths for the template, to a person who is typing one.
func (s *Server) complete(ctx context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	const most = 100
	asked := request.Params
	values := []string{}
	switch {
	case asked.Ref == nil || asked.Ref.URI != resourceTemplate:
	case asked.Argument.Name == "slug":
		s.catchup(ctx)
		found, err := s.library.Search(ctx, registry.Query{Text: asked.Argument.Value, Limit: most})
		if err != nil {
			return nil, err
		}
		for _, result := range found.Results {
			values = append(values, result.Slug)
		}
	case asked.Context != nil:
		if entry, err := s.library.Lookup(ctx, asked.Context.Arguments["slug"]); err == nil {
			for _, file := range s.library.Files(entry) {
				if strings.HasPrefix(file, asked.Argument.Value) && len(values) < most {
					values = append(values, file)
				}
			}
		}
	}
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: values}}, nil
}
