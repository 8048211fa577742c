package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type skillsRequest struct {
	mcp.ParamsBase
	URI string `json:"uri,omitempty"`
}

type servedSkill struct {
	URI         string          `json:"uri"`
	FrontMatter json.RawMessage `json:"frontmatter"`
	Resources   []struct {
		URI    string `json:"uri"`
		Digest string `json:"digest"`
		Size   int    `json:"size"`
	} `json:"resources"`
}

type skillsAnswer struct {
	mcp.ResultBase
	ResultType string        `json:"resultType"`
	Skills     []servedSkill `json:"skills"`
	Skill      servedSkill   `json:"skill"`
}

// serveTo connects a client of that name, which knows the Skills extension.
func (u *mcpUser) serveTo(name, protocol string) *mcp.ClientSession {
	client := mcp.NewClient(&mcp.Implementation{Name: name, Version: "1"}, nil)
	for _, method := range []string{"skills/list", "skills/get"} {
		u.check(mcp.AddSendingCustomMethod[*skillsRequest, *skillsAnswer](client, method))
	}
	session, err := client.Connect(u.Context(), &mcp.CommandTransport{Command: u.command(binary, "serve")}, &mcp.ClientSessionOptions{ProtocolVersion: protocol})
	u.check(err)
	u.Cleanup(func() { session.Close() })
	return session
}

func (u *mcpUser) askSkills(session *mcp.ClientSession, method, uri string) (*skillsAnswer, error) {
	return mcp.CallCustomMethod[*skillsRequest, *skillsAnswer](u.Context(), session, method, &skillsRequest{URI: uri})
}

func TestSkillsExtension(t *testing.T) {
	t.Parallel()
	u := userWithSkills(t)
	u.write("odd/SKILL.md", "---\nname: odd\ndescription: Use when: it rains\n---\nNo host can parse this.\n")
	u.write(".skillctl/customized_skills/renamed/SKILL.md", "---\nname: moon\ndescription: Phases\nmetadata: {since: 2025-01-01, n: 2}\n---\nFull.\n")
	u.writeSkill("team/star", "In a catalog", "Bright.")
	u.run("install", "./odd")
	u.run("enable", "renamed")
	u.run("catalog", "add", "./team")
	session := u.serveTo("host", "")
	if _, declared := session.InitializeResult().Capabilities.Extensions["io.modelcontextprotocol/skills"]; !declared {
		t.Error("the extension is not declared")
	}
	list, err := u.askSkills(session, "skills/list", "")
	u.check(err)
	unlisted, err := u.askSkills(session, "skills/get", "skill://star/SKILL.md")
	u.check(err)
	var facts []string
	for _, s := range append(list.Skills, unlisted.Skill) {
		again, err := u.askSkills(session, "skills/get", s.URI)
		u.check(err)
		facts = append(facts, fmt.Sprint(again.Skill.URI, " ", len(s.Resources)))
		for _, file := range s.Resources {
			read, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: file.URI})
			u.check(err)
			if text := read.Contents[0].Text; file.Size != len(text) || file.Digest != fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) {
				t.Errorf("%s does not match its entry", file.URI)
			}
		}
	}
	if got, want := strings.Join(facts, ", "), "skill://renamed~/moon/SKILL.md 1, skill://swell/SKILL.md 1, skill://tide/SKILL.md 2, skill://star/SKILL.md 1"; got != want || list.ResultType != "complete" {
		t.Fatalf("got %s (%s), want %s", got, list.ResultType, want)
	}
	if got := string(list.Skills[0].FrontMatter); got != `{"description":"Phases","metadata":{"n":2,"since":"2025-01-01"},"name":"moon"}` {
		t.Errorf("the front matter is %s", got)
	}
	for _, uri := range []string{"", "skill://nowhere/SKILL.md", "skill://tide/references/guide.md", "skill://odd/SKILL.md"} {
		_, err := u.askSkills(session, "skills/get", uri)
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || refusal.Code != jsonrpc.CodeInvalidParams {
			t.Errorf("%q: %v", uri, err)
		}
	}
}

func TestAnAgentIsNotToldOfSkillsThatItHas(t *testing.T) {
	t.Parallel()
	u := userWithSkills(t)
	u.writeSkill("moon", "Lunar phases", "Full.")
	u.run("install", "./moon", "--agent", "codex")
	for _, protocol := range []string{"2025-11-25", ""} {
		for client, want := range map[string]int{"claude-code": 1, "codex-mcp-client": 2, "opencode": 0, "claude-ai": 3} {
			session := u.serveTo(client, protocol)
			list, err := u.askSkills(session, "skills/list", "")
			u.check(err)
			if told := session.InitializeResult().Instructions; strings.Count(told, "<name>") != want || len(list.Skills) != want {
				t.Errorf("%s (%s) should be told of %d skills; it has %d, and:\n%s", client, protocol, want, len(list.Skills), told)
			}
		}
	}
}

func TestReadsThroughTheServerAreCounted(t *testing.T) {
	t.Parallel()
	u := userWithSkills(t)
	u.writeSkill("long", "A long one", strings.Repeat("word ", 1000))
	u.run("install", "./long")
	session := u.serveTo("claude-code", "")
	u.call(session, "skills_read", `{"slug":"tide","section":"full"}`)
	u.call(u.serveTo("anyone", ""), "Skill", `{"name":"tide"}`)
	// These only look.
	u.call(session, "skills_search", `{"query":"tide"}`)
	u.call(session, "skills_read", `{"slug":"swell","section":"metadata"}`)
	u.call(session, "skills_read", `{"slug":"long"}`)
	out, err := u.command(binary, "usage", "--json").Output()
	u.check(err)
	var usage struct {
		Skills []struct {
			Name   string
			Agents map[string]int
		}
	}
	u.check(json.Unmarshal(out, &usage))
	if got := fmt.Sprint(usage.Skills); got != "[{tide map[claude-code:1 mcp:1]} {long map[]} {swell map[]}]" {
		t.Errorf("got %s", got)
	}
}
