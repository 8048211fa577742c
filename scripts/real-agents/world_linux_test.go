// Package realagents checks skillctl's table of agents against the agents themselves. ./run starts it.
package realagents

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skillctl/skillctl/internal/testkit/mockmodel"
	"github.com/skillctl/skillctl/internal/testkit/testenv"
)

// agent is how one real agent is run. Every skill of these tests has a name that starts with zz-.
type agent struct {
	id string
	// ask is the command that takes one prompt.
	ask []string
	// entry matches one skill's name in the list that the model is sent.
	entry string
	// use is the model's call that loads a skill, with its name for %s.
	use mockmodel.Call
}

const (
	lineEntry = `\\n- ((?:\w+:)?zz-[\w-]+)`
	xmlEntry  = `<name>(zz-[\w-]+)</name>`
)

var (
	claude   = agent{"claude-code", []string{"claude", "--allowedTools=Skill,mcp__skillctl", "-p"}, lineEntry, mockmodel.Call{Tool: "Skill", Arguments: `{"skill":"%s"}`}}
	codex    = agent{"codex", []string{"codex", "exec"}, lineEntry, mockmodel.Call{Tool: "exec_command", Arguments: `{"cmd":"cat ~/.agents/skills/%s/SKILL.md"}`}}
	gemini   = agent{"gemini-cli", []string{"gemini", "--model=gemini-2.5-flash", "--yolo", "-p"}, xmlEntry, mockmodel.Call{Tool: "activate_skill", Arguments: `{"name":"%s"}`}}
	copilot  = agent{"github-copilot", []string{"copilot", "--allow-tool=skill", "-p"}, xmlEntry, mockmodel.Call{Tool: "skill", Arguments: `{"skill":"%s"}`}}
	opencode = agent{"opencode", []string{"opencode", "run"}, xmlEntry, mockmodel.Call{Tool: "skill", Arguments: `{"name":"%s"}`}}
)

func forEach(t *testing.T, test func(w *world), agents ...agent) {
	t.Parallel()
	if agents == nil {
		agents = []agent{claude, codex, gemini, copilot, opencode}
	}
	for _, a := range agents {
		t.Run(a.id, func(t *testing.T) {
			t.Parallel()
			test(newWorld(t, a))
		})
	}
}

// world is a throwaway home with one agent, and a project in which all commands run.
type world struct {
	*testing.T
	agent
	bin, home, project string
	env                []string
}

func newWorld(t *testing.T, a agent) *world {
	w := &world{T: t, agent: a, bin: testenv.Agents(t), home: t.TempDir(), project: t.TempDir()}
	w.isolate()
	w.env = []string{
		"HOME=" + w.home, "PATH=" + w.bin + ":/usr/bin:/bin", "SKILLCTL_OFFLINE=1",
		"DISABLE_TELEMETRY=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "ANTHROPIC_API_KEY=mock",
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"GEMINI_TELEMETRY_ENABLED=false", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_API_KEY=mock",
		"COPILOT_AUTO_UPDATE=false", "COPILOT_OFFLINE=true", "COPILOT_MODEL=mock",
	}
	file, content := ".claude/settings.json", "{}"
	switch a.id {
	case codex.id:
		file, content = ".codex/config.toml", "model = 'mock'\n"
	case gemini.id:
		file, content = ".gemini/settings.json", `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`
	case copilot.id:
		file = ".copilot/settings.json"
	case opencode.id:
		file = ".config/opencode/opencode.json"
		content = `{"model":"mock/mock","provider":{"mock":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"{env:MOCK_URL}/v1","apiKey":"mock"},"models":{"mock":{}}}}}`
	}
	w.write("~/"+file, content)
	w.run("git", "init", "--quiet")
	return w
}

// isolate refuses to go on where there is a network, and brings up loopback, which a new namespace has down.
func (w *world) isolate() {
	interfaces, err := net.Interfaces()
	w.check(err)
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			w.Fatalf("%s is up; the agents run only under `unshare -rn`", i.Name)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	w.check(err)
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	w.check(err)
	request.SetUint16(unix.IFF_UP)
	w.check(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// path starts in the home with ~/, and else in the project.
func (w *world) path(path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(w.home, rest)
	}
	return filepath.Join(w.project, path)
}

func (w *world) write(path, content string) {
	w.check(os.MkdirAll(filepath.Dir(w.path(path)), 0o755))
	w.check(os.WriteFile(w.path(path), []byte(content), 0o644))
}

func (w *world) writeSkill(dir, description string, fields ...string) {
	name := filepath.Base(dir)
	w.write(dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: %s\n%s---\nThe body of %s.\n", name, description, strings.Join(append(fields, ""), "\n"), name))
}

func (w *world) run(args ...string) []byte {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/usr/bin/env", args...)
	var stderr bytes.Buffer
	cmd.Dir = w.project
	cmd.Env = w.env
	cmd.Stderr = &stderr
	cmd.WaitDelay = 5 * time.Second
	out, err := cmd.Output()
	if err != nil {
		w.Fatalf("%q: %v\n%s%s", args, err, out, &stderr)
	}
	return out
}

// prompt runs the agent once, and returns its requests to the model.
func (w *world) prompt(text string, calls ...mockmodel.Call) []string {
	w.Helper()
	model := mockmodel.New(calls...)
	server := httptest.NewServer(model)
	defer server.Close()
	args := []string{"MOCK_URL=" + server.URL, "ANTHROPIC_BASE_URL=" + server.URL, "GOOGLE_GEMINI_BASE_URL=" + server.URL, "COPILOT_PROVIDER_BASE_URL=" + server.URL + "/v1"}
	args = append(args, w.ask...)
	if w.id == codex.id {
		args = append(args, "-c", "model_provider='mock'", "-c", "model_providers.mock={name='mock',wire_api='responses',base_url='"+server.URL+"/v1'}")
	}
	out := w.run(append(args, text)...)
	requests := model.Requests()
	if len(requests) <= len(calls) {
		w.Fatalf("%d requests for %d calls:\n%s", len(requests), len(calls), out)
	}
	return requests
}

// listed names the skills that a request lists, sorted.
func (w *world) listed(request string) (names []string) {
	for _, match := range regexp.MustCompile(w.entry).FindAllStringSubmatch(request, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return names
}

// report has the keys that these tests read of context, list and usage.
type report struct {
	Skills []struct {
		Name   string
		Uses   int
		Agents json.RawMessage
	}
	Agents []struct {
		Agent      string
		Dropping   bool
		Characters int `json:"listing_characters"`
		Room       int `json:"budget_characters"`
		Server     int `json:"server_tokens"`
	}
	Warnings []string
}

func (w *world) report(args ...string) (r report) {
	w.Helper()
	w.check(json.Unmarshal(w.run(append([]string{"skillctl", "--json"}, args...)...), &r))
	return r
}

// claimed names the skills that a report gives to the agent, sorted.
func (w *world) claimed(args ...string) (names []string) {
	for _, s := range w.report(args...).Skills {
		if strings.Contains(string(s.Agents), `"`+w.id+`"`) {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return names
}
