package mcpserver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/frontmatter"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry"
)

// The Skills extension of MCP (SEP-2640) describes each skill to the host itself, which then reads its files as resources.
const (
	skillsExtension = "io.modelcontextprotocol/skills"
	// Every host must take a skill of up to these sizes.
	mostSkillFiles, mostSkillBytes = 512, 16 << 20
	// A skill's URI must end in the name in its front matter. Where the slug is another, it is skill://SLUG~/NAME.
	renamedMark = "~"
)

type skillEntry struct {
	URI         string          `json:"uri"`
	FrontMatter json.RawMessage `json:"frontmatter"`
	Resources   []skillResource `json:"resources"`
}

type skillResource struct {
	URI    string `json:"uri"`
	Digest string `json:"digest"`
	Size   int    `json:"size"`
}

type skillsParams struct {
	mcp.ParamsBase
	Cursor string `json:"cursor,omitempty"`
	URI    string `json:"uri,omitempty"`
}

// skillsResult answers skills/list with Skills, and skills/get with Skill.
type skillsResult struct {
	mcp.ResultBase
	ResultType string       `json:"resultType"`
	TTL        int          `json:"ttlMs"`
	CacheScope string       `json:"cacheScope"`
	Skills     []skillEntry `json:"skills,omitzero"`
	NextCursor string       `json:"nextCursor,omitempty"`
	Skill      *skillEntry  `json:"skill,omitempty"`
}

func newSkillsResult() *skillsResult {
	return &skillsResult{ResultType: "complete", CacheScope: "private"}
}

func (s *Server) addSkillsExtension(server *mcp.Server) {
	// These fail only for the name of a standard method.
	_ = mcp.AddReceivingCustomMethod(server, "skills/list", s.listSkills)
	_ = mcp.AddReceivingCustomMethod(server, "skills/get", s.getSkill)
}

// listSkills has only the enabled skills that the host lacks, since it shows the model all that it is given.
func (s *Server) listSkills(ctx context.Context, session *mcp.ServerSession, params *skillsParams) (*skillsResult, error) {
	params = cmp.Or(params, &skillsParams{})
	request := mcp.ServerRequest[*skillsParams]{Session: session, Params: params}
	entries, next, err := s.enabledPage(ctx, params.Cursor, s.foundBy(clientName(request.ClientInfo())))
	if err != nil {
		return nil, err
	}
	result := newSkillsResult()
	result.Skills = []skillEntry{}
	result.NextCursor = next
	for _, entry := range entries {
		if described, err := s.describeSkill(ctx, entry); err == nil {
			result.Skills = append(result.Skills, described)
		} else {
			s.log.Debug("left out of skills/list", "skill", entry.Slug, "reason", err)
		}
	}
	return result, ctx.Err()
}

// getSkill answers for every skill that is served, listed or not.
func (s *Server) getSkill(ctx context.Context, _ *mcp.ServerSession, params *skillsParams) (*skillsResult, error) {
	described, err := s.skillAt(ctx, cmp.Or(params, &skillsParams{}).URI)
	if err != nil {
		refusal := explain(err)
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: refusal.Message + ". " + refusal.Hint}
	}
	result := newSkillsResult()
	result.Skill = &described
	return result, nil
}

func (s *Server) skillAt(ctx context.Context, uri string) (skillEntry, error) {
	slug, file, ok := parseResourceURI(uri)
	if !ok || file != skill.FileName {
		return skillEntry{}, fault.New(fault.Usage, "%q is not the URI of a skill", uri).WithHint("Give skill://NAME/SKILL.md.")
	}
	s.catchup(ctx)
	entry, err := s.library.Lookup(ctx, slug)
	if err != nil {
		return skillEntry{}, err
	}
	return s.describeSkill(ctx, entry)
}

func (s *Server) describeSkill(ctx context.Context, entry registry.Entry) (skillEntry, error) {
	unfit := func(reason string) error {
		return fault.New(fault.Invalid, "%s cannot be served through the Skills extension: %s", entry.Slug, reason).WithHint("Read it with skills_read.")
	}
	main, err := s.fileBytes(ctx, entry, skill.FileName)
	if err != nil {
		return skillEntry{}, err
	}
	fields, name := s.strictFrontMatter(main)
	if name == "" {
		return skillEntry{}, unfit("its front matter is not YAML with a name and a description")
	}
	root := entry.Slug
	if name != entry.Slug {
		root += renamedMark + "/" + name
	}
	files, err := s.allFiles(ctx, entry)
	if err != nil {
		return skillEntry{}, err
	}
	if len(files) > mostSkillFiles {
		return skillEntry{}, unfit(fmt.Sprintf("it has more than %d files", mostSkillFiles))
	}
	described := skillEntry{URI: resourceURI(root, skill.FileName), FrontMatter: fields}
	total := 0
	for _, file := range files {
		data, err := s.fileBytes(ctx, entry, file)
		if err != nil {
			return skillEntry{}, err
		}
		total += len(data)
		if total > mostSkillBytes || len(data) > maxResourceBytes {
			return skillEntry{}, unfit("it is over " + humanize.IBytes(mostSkillBytes) + ", or one file is over " + humanize.IBytes(maxResourceBytes))
		}
		if strings.EqualFold(file, skill.FileName) {
			file = skill.FileName
		}
		described.Resources = append(described.Resources, skillResource{resourceURI(root, file), fmt.Sprintf("sha256:%x", sha256.Sum256(data)), len(data)})
	}
	return described, nil
}

// allFiles first downloads a skill of which a git catalog has only the SKILL.md.
func (s *Server) allFiles(ctx context.Context, entry registry.Entry) ([]string, error) {
	shown, err := s.library.Show(ctx, entry, library.SectionMetadata, 0)
	if err == nil && shown.Partial {
		// Asking for any other file brings them all.
		if _, err := s.fileBytes(ctx, entry, "."); !fault.Is(err, fault.NotFound) {
			return nil, err
		}
		shown, err = s.library.Show(ctx, entry, library.SectionMetadata, 0)
	}
	if err != nil {
		return nil, err
	}
	if shown.Partial {
		return nil, fault.New(fault.NotFound, "the files of %s are not at its source", entry.Slug).WithHint("Run `skillctl catalog update`.")
	}
	return shown.Files, nil
}

// strictFrontMatter gives no name for a file that a host, which parses it again to compare, would not read as we do.
func (s *Server) strictFrontMatter(data []byte) (encoded json.RawMessage, name string) {
	text := strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
	document, mistake := frontmatter.Split(text, s.app.Limits.FrontMatterBytes)
	if mistake != nil || document.Fields == nil || len(document.Repaired) > 0 || !strings.HasPrefix(text, "---") {
		return nil, ""
	}
	keepDatesAsText(document.Fields)
	var fields map[string]any // whatever the author wrote
	if document.Fields.Decode(&fields) != nil {
		return nil, ""
	}
	name, _ = fields["name"].(string)
	description, _ := fields["description"].(string)
	encoded, err := json.Marshal(fields)
	if err != nil || description == "" || strings.Contains(name, "/") {
		return nil, ""
	}
	return encoded, name
}

func keepDatesAsText(node *yaml.Node) {
	if node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, inner := range node.Content {
		keepDatesAsText(inner)
	}
}
