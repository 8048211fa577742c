package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/testkit/mcptest"
)

// reply calls a tool, which may fail, and checks what holds for every reply.
func (u *mcpUser) reply(session *mcp.ClientSession, tool, arguments string) (text string, failed bool) {
	u.Helper()
	result, err := session.CallTool(u.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	u.check(err)
	text = result.Content[0].(*mcp.TextContent).Text
	if length := len(utf16.Encode([]rune(text))); length > 25_000 {
		u.Errorf("%s answered with %d characters", tool, length)
	}
	if strings.Contains(arguments, `"response_format":"json"`) && !json.Valid([]byte(text)) {
		u.Errorf("%s answered with broken JSON: %.200s", tool, text)
	}
	return text, result.IsError
}

func (u *mcpUser) expectRefusal(session *mcp.ClientSession, tool, arguments, want string) {
	u.Helper()
	if text, failed := u.reply(session, tool, arguments); !failed || !strings.Contains(text, want) {
		u.Errorf("%s %.100s: got %.300q, want a failure with %q", tool, arguments, text, want)
	}
}

func (u *mcpUser) serveTree() *mcp.ClientSession {
	return u.connect(u.command(binary, "serve", "--dir", "tree"))
}

func TestLongTextComesInPartsThatJoinUp(t *testing.T) {
	u := newMCPUser(t)
	long := strings.Repeat("é🌊\"\\\x01潮 <\n", 9000) + "End."
	u.writeSkill("tree/swell", "Swell", long)
	u.write("tree/swell/long.txt", long)
	session := u.serveTree()
	cut := regexp.MustCompile(`\n\n\[Cut at character .* offset (\d+)\.\]$`)
	for _, which := range []string{`"section":"full"`, `"section":"summary"`, `"file":"long.txt"`} {
		var fromJSON, fromMarkdown string
		for offset := new(0); offset != nil; {
			text, _ := u.reply(session, "skills_read", fmt.Sprintf(`{"slug":"swell",%s,"offset":%d,"response_format":"json"}`, which, *offset))
			var part struct {
				Content string
				Next    *int `json:"next_offset"`
			}
			u.check(json.Unmarshal([]byte(text), &part))
			fromJSON, offset = fromJSON+part.Content, part.Next
		}
		for offset := "0"; offset != ""; {
			text, _ := u.reply(session, "skills_read", `{"slug":"swell",`+which+`,"offset":`+offset+`}`)
			offset = ""
			if cut.MatchString(text) {
				offset = cut.FindStringSubmatch(text)[1]
			}
			fromMarkdown += cut.ReplaceAllString(text, "")
		}
		if strings.TrimSpace(fromJSON) != long || !strings.HasSuffix(strings.TrimSpace(fromMarkdown), long) {
			t.Errorf("%s: the parts make %d bytes in JSON and %d in Markdown, of %d", which, len(fromJSON), len(fromMarkdown), len(long))
		}
	}
	for _, call := range [][3]string{
		{"skills_read", `{"slug":"swell"}`, "Cut at character 2000 of"},
		{"Skill", `{"name":"swell"}`, `call skills_read with slug "swell", section "full" and offset`},
	} {
		if text, _ := u.reply(session, call[0], call[1]); !strings.Contains(text, call[2]) {
			t.Errorf("%s does not say %q", call[0], call[2])
		}
	}
	u.expectRefusal(session, "skills_read", `{"slug":"swell","offset":900000}`, "past the end")
}

func TestLongListsComeInPagesThatMissNothing(t *testing.T) {
	const skills = 60
	u := newMCPUser(t)
	for i := range skills {
		u.writeSkill(fmt.Sprint("tree/tide", i), strings.Repeat("harbour 🌊 ", 200), "Text.")
	}
	session := u.serveTree()
	for tool, which := range map[string]string{"skills_search": `"query":"harbour"`, "skills_list_by_category": `"category":"sea"`} {
		var slugs []string
		for offset := new(0); offset != nil; {
			text, _ := u.reply(session, tool, `{`+which+`,"limit":100,"response_format":"json","offset":`+strconv.Itoa(*offset)+`}`)
			var page struct {
				Total           int
				Next            *int `json:"next_offset"`
				Results, Skills []struct{ Slug string }
			}
			u.check(json.Unmarshal([]byte(text), &page))
			for _, found := range append(page.Results, page.Skills...) {
				slugs = append(slugs, found.Slug)
			}
			offset = page.Next
			if page.Total != skills {
				t.Fatalf("%s counts %d", tool, page.Total)
			}
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(slugs))); len(slugs) != skills || len(distinct) != skills {
			t.Errorf("%s gave %q", tool, slugs)
		}
		if text, _ := u.reply(session, tool, `{`+which+`,"limit":100}`); !strings.Contains(text, "call again with offset") {
			t.Errorf("%s does not say how to go on", tool)
		}
	}
}

func TestInstructionsStayWithinTheirSize(t *testing.T) {
	u := newMCPUser(t)
	for i := range 12 {
		u.writeSkill(fmt.Sprint("team/tide", i), strings.Repeat("harbour ", 120), "Text.")
	}
	u.run("install", "./team", "--all")
	listed := u.connect(u.command(binary, "serve")).InitializeResult().Instructions
	if rest := fmt.Sprintf("</available_skills>\n%d more", 12-strings.Count(listed, "<skill>")); len(listed) > 8000 || !strings.Contains(listed, rest) {
		t.Errorf("the instructions have %d characters:\n%s", len(listed), listed)
	}
}

func TestWrongCallsSayWhatToDo(t *testing.T) {
	u := newMCPUser(t)
	u.writeSkill("tree/north/tide", "Northern tides", "Cold.")
	u.writeSkill("tree/south/tide", "Southern tides", "Warm.")
	u.writeSkill("tree/moon", "Lunar phases", "Full.")
	u.write("tree/moon/map.png", "\x89PNG\r\n\x1a\n\x00\x00\x00\xff")
	session := u.serveTree()
	for _, call := range [][3]string{
		{"skills_read", `{"slug":"mooon"}`, "Did you mean moon?"},
		{"skills_read", `{"slug":"mooon","response_format":"json"}`, `"code":"not_found"`},
		{"skills_read", `{"slug":"` + strings.Repeat("x", 50_000) + `","response_format":"json"}`, "there is no skill"},
		{"skills_read", `{"slug":"moon","section":"all"}`, "Use metadata, summary or full"},
		{"skills_read", `{"slug":"moon","section":"file"}`, "file is missing"},
		{"skills_read", `{"slug":"moon","file":"map.png"}`, "skill://moon/map.png"},
		{"skills_read", `{"slug":"moon","file":"map.pgn"}`, "Did you mean map.png?"},
		{"Skill", `{"name":"tide"}`, "2 skills are named tide"},
		{"skills_search", `{}`, "query is missing"},
		{"skills_search", `{"query":7}`, "query cannot be a JSON number"},
		{"skills_search", `{"query":"tide","limit":-1}`, "not negative"},
		{"skills_search", `{"query":"tide","risk":"mild"}`, "safe"},
		{"skills_search", `{"query":"tide","response_format":"xml"}`, "markdown or json"},
		{"skills_list_by_category", `{"category":"zzzzzz"}`, "skills_browse_categories"},
		{"skills_inspect", `{"slugs":[]}`, "1 to 10"},
		{"skills_inspect", `{"slugs":[` + strings.Repeat(`"moon",`, 10) + `"moon"]}`, "1 to 10"},
	} {
		u.expectRefusal(session, call[0], call[1], call[2])
	}
	choices, _ := u.reply(session, "skills_read", `{"slug":"tide"}`)
	for i, body := range []string{"Cold.", "Warm."} {
		slug := strings.Fields(strings.Split(choices, "\n")[i+1])[0]
		if text, failed := u.reply(session, "Skill", `{"name":"`+slug+`"}`); failed || !strings.Contains(text, body) {
			t.Errorf("the choice %s gives %s", slug, text)
		}
	}
	if text, failed := u.reply(session, "skills_inspect", `{"slugs":["mooon"," moon"]}`); failed || !strings.Contains(text, "Lunar") || !strings.Contains(text, "no skill mooon") {
		t.Errorf("one wrong slug of two: %s", text)
	}
}

func TestFileCannotLeaveTheSkill(t *testing.T) {
	u := newMCPUser(t)
	u.writeSkill("tree/tide", "Tide tables", "Text.")
	u.write("tree/tide/guide.md", "Wear boots.")
	u.write("tree/tide/empty.txt", "")
	u.write("tree/tide/.git/config", "private")
	u.write("tree/notes.txt", "private")
	notes := filepath.Join(u.home, "tree", "notes.txt")
	for link, target := range map[string]string{"inside.md": "guide.md", "relative.txt": "../notes.txt", "absolute.txt": notes, "up": "..", "origin.txt": ".git/config", "history": ".git"} {
		if err := os.Symlink(target, filepath.Join(u.home, "tree", "tide", link)); err != nil {
			t.Skip(err)
		}
	}
	session := u.serveTree()
	for _, file := range []string{"../notes.txt", "x/../../notes.txt", notes, ".git/config", "relative.txt", "absolute.txt", "up/notes.txt", "up", "origin.txt", "history/config"} {
		u.expectRefusal(session, "skills_read", fmt.Sprintf(`{"slug":"tide","file":%q}`, file), "the skill tide")
		for _, path := range []string{file, strings.ReplaceAll(file, "/", "%2F")} {
			if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "skill://tide/" + path}); err == nil {
				t.Errorf("%s is a resource", path)
			}
		}
	}
	for file, want := range map[string]string{
		"inside.md": "Wear boots.", filepath.Join(u.home, "tree", "tide", "guide.md"): "Wear boots.",
		"empty.txt": "[End of the file.]", ".": "SKILL.md\nempty.txt\nguide.md\ninside.md",
	} {
		if text, _ := u.reply(session, "skills_read", fmt.Sprintf(`{"slug":"tide","file":%q}`, file)); text != want {
			t.Errorf("%s gives %q", file, text)
		}
	}
}

func TestServerFollowsATree(t *testing.T) {
	u := newMCPUser(t)
	u.writeSkill("tree/tide", "Tide tables", "Text.")
	session := u.serveTree()
	await := func(query, want string) {
		t.Helper()
		mcptest.Eventually(t, query+" finds "+want, func() bool {
			text, _ := u.reply(session, "skills_search", `{"query":"`+query+`"}`)
			return strings.Contains(text, want)
		})
	}
	u.writeSkill("tree/sky/moon", "Lunar phases", "Full.")
	await("lunar", "slug: moon")
	u.writeSkill("tree/tide", "Estuary currents", "Text.")
	await("estuary", "slug: tide")
	u.check(os.RemoveAll(filepath.Join(u.home, "tree", "sky")))
	await("lunar", "No skill matches")
}

func TestStdioSurvivesLinesThatAreNoMessage(t *testing.T) {
	u := newMCPUser(t)
	u.write("tree/broken/SKILL.md", "\x00")
	serve := u.command(binary, "serve", "--dir", "tree", "-v")
	serve.Stdin = strings.NewReader("\uFEFF" + `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}` +
		"\r\nhello\n\n{}\n" + strings.Repeat("x", 5<<20) + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"skills_browse_categories"}}`)
	out, err := serve.Output()
	u.check(err)
	var codes []int
	for line := range strings.Lines(string(out)) {
		var answer struct{ Error struct{ Code int } }
		u.check(json.Unmarshal([]byte(line), &answer))
		codes = append(codes, answer.Error.Code)
	}
	slices.Sort(codes)
	if !slices.Equal(codes, []int{-32700, -32600, -32600, 0, 0}) {
		t.Errorf("got %s", out)
	}
}

func TestHTTPGuards(t *testing.T) {
	u := newMCPUser(t)
	u.writeSkill("tree/tide", "Tide tables", "Text.")
	// The port is taken, so nothing could be opened even with no check.
	_, takenPort, _ := strings.Cut(strings.TrimPrefix(noHub, "http://"), ":")
	if out, err := u.command(binary, "serve", "--addr", ":"+takenPort).CombinedOutput(); err == nil || !strings.Contains(string(out), "SKILLCTL_API_TOKEN is not set") {
		t.Errorf("on another interface with no token: %v, %s", err, out)
	}
	u.env = append(u.env, "SKILLCTL_API_TOKEN=sesame\n")
	_, base := u.serveHTTP("--addr", "127.0.0.1:0", "--dir", "tree")
	const search = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"skills_search","arguments":{"query":"tide"}}}`
	for _, c := range []struct {
		route, header, value, body string
		status                     int
		want                       string
	}{
		{"POST /mcp", "Accept", "*/*", search, 200, "slug: tide"},
		{"POST /mcp", "Accept", "application/json", search, 200, "slug: tide"},
		{"POST /mcp", "Origin", "http://localhost:6274", search, 200, "slug: tide"},
		{"POST /mcp", "Host", "localhost", search, 200, "slug: tide"},
		{"POST /mcp", "Host", "localhost.example", search, 403, "Host"},
		{"POST /mcp", "Origin", "https://site.example", search, 403, "Origin"},
		{"POST /mcp", "Origin", "null", search, 403, "Origin"},
		{"POST /mcp", "Authorization", "", search, 401, "SKILLCTL_API_TOKEN"},
		{"POST /mcp", "Authorization", "Bearer sesam", search, 401, "SKILLCTL_API_TOKEN"},
		{"POST /mcp", "Accept", "*/*", strings.Repeat(" ", 4<<20) + search, 413, ""},
		{"GET /sse", "Authorization", "", "", 401, "SKILLCTL_API_TOKEN"},
		{"GET /sse", "Origin", "https://site.example", "", 403, "Origin"},
		{"GET /health", "Host", "site.example", "", 403, "Host"},
		{"GET /health", "Authorization", "", "", 200, `{"status":"ok"}`},
		{"GET /health", "Accept", "*/*", "", 200, `"skills":1`},
		{"GET /", "Accept", "*/*", "", 404, "MCP is at /mcp"},
		{"GET /", "Accept", "*/*", "", 404, "skillctl install URL --list"},
		{"GET /", "Accept", "*/*", "", 404, "/api/openapi.yaml"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, base+path, strings.NewReader(c.body))
		u.check(err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer sesame"}}
		request.Header.Set(c.header, c.value)
		if c.header == "Host" {
			request.Host = c.value
		}
		response, err := http.DefaultClient.Do(request)
		u.check(err)
		if response.StatusCode != c.status { // a stream that was let through would never end
			t.Errorf("%s with %s %q: status %d, want %d", c.route, c.header, c.value, response.StatusCode, c.status)
		} else if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), c.want) {
			t.Errorf("%s with %s %q: %s", c.route, c.header, c.value, body)
		}
		u.check(response.Body.Close())
	}
}

func TestServerReadsWhatAgentsLoad(t *testing.T) {
	u := newMCPUser(t)
	u.write("tree/tide/SKILL.md", "---\ndescription: Tide tables\nargument-hint: [port] [day]\n---\nHigh at six.\n")
	u.run("install", "./tree/tide")
	session := u.connect(u.command(binary, "serve"))
	for _, call := range [][3]string{
		{"skills_search", `{"query":"tide tables"}`, "slug: tide"},
		{"skills_read", `{"slug":"tide"}`, "High at six."},
		{"Skill", `{"name":"tide"}`, "High at six."},
	} {
		if text, failed := u.reply(session, call[0], call[1]); failed || !strings.Contains(text, call[2]) {
			t.Errorf("%s answered %q", call[0], text)
		}
	}
}
