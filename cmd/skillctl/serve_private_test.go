//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// request sends the token "sesame". A failure to get an answer has the status 0.
func (u *mcpUser) request(method, url string, body io.Reader) (status int, text string) {
	request, err := http.NewRequestWithContext(u.Context(), method, url, body)
	if err != nil {
		return 0, err.Error()
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer sesame"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

func TestFilesMorePrivateThanTheirSkillAreNotServed(t *testing.T) {
	u := newMCPUser(t)
	u.writeSkill("tree/tide", "Tide tables", "Text.")
	u.writeSkill("tree/diary", "All of it is private", "Text.")
	for _, file := range []string{"tide/guide.md", "tide/.env", "tide/team.txt", "tide/keys/api.txt", "diary/monday.md"} {
		u.write("tree/"+file, "hunter2")
	}
	for file, mode := range map[string]fs.FileMode{
		"tide/SKILL.md": 0o644, "tide/guide.md": 0o644, "tide/.env": 0o600, "tide/team.txt": 0o640, "tide/keys": 0o700,
		"diary/SKILL.md": 0o600, "diary/monday.md": 0o600,
	} {
		u.check(os.Chmod(filepath.Join(u.home, "tree", file), mode))
	}
	u.check(os.Symlink(".env", filepath.Join(u.home, "tree/tide/settings.txt")))
	u.check(os.Symlink("keys/api.txt", filepath.Join(u.home, "tree/tide/key.txt")))
	u.env = append(u.env, "SKILLCTL_API_TOKEN=sesame")
	_, base := u.serveHTTP("--addr", "127.0.0.1:0", "--dir", "tree")
	session := u.serveTree()

	resources, err := session.ListResources(t.Context(), nil)
	u.check(err)
	listed, err := json.Marshal(resources)
	u.check(err)
	folder, _ := u.reply(session, "skills_read", `{"slug":"tide","file":"."}`)
	inspected, _ := u.reply(session, "skills_inspect", `{"slugs":["tide"]}`)
	_, shown := u.request(http.MethodGet, base+"/api/skills/tide", nil)
	for _, file := range []string{".env", "team.txt", "keys/api.txt", "settings.txt", "key.txt"} {
		for _, list := range []string{string(listed), folder, inspected, shown} {
			if strings.Contains(list, file) || !strings.Contains(list, "guide.md") {
				t.Errorf("%s is listed, or guide.md is not: %s", file, list)
			}
		}
		u.expectRefusal(session, "skills_read", fmt.Sprintf(`{"slug":"tide","file":%q}`, file), "has no file")
		if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "skill://tide/" + file}); err == nil {
			t.Errorf("%s is a resource", file)
		}
		if status, text := u.request(http.MethodGet, base+"/api/skills/tide/files/"+file, nil); status != http.StatusNotFound {
			t.Errorf("%s over REST: %d %s", file, status, text)
		}
	}
	if text, _ := u.reply(session, "skills_read", `{"slug":"diary","file":"monday.md"}`); text != "hunter2" {
		t.Errorf("a file as private as its SKILL.md gives %q", text)
	}
	u.run("show", "tide", "--dir", "tree", "--file", ".env") // the owner's own terminal
}
