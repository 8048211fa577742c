package transcripts

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/agents"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newReader(t testing.TB) Reader {
	return Reader{Machine: agents.Machine{Home: t.TempDir(), Getenv: func(string) string { return "" }}, CacheDir: t.TempDir()}
}

func write(t testing.TB, r Reader, path, text string) {
	path = filepath.Join(r.Machine.Home, path)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

var knownNames = map[NameHash]string{
	HashName("pdf"): "pdf", HashName("tide"): "tide", HashName("kit:tide"): "kit:tide", HashName("old"): "old", HashName("new"): "new",
}

func skills(t *testing.T, r Reader, id string) (names []string) {
	t.Helper()
	records, err := r.Read(t.Context(), id)
	must(t, err)
	for _, use := range records.Uses {
		names = append(names, cmp.Or(knownNames[use.Skill], fmt.Sprint(use.Skill)))
	}
	slices.Sort(names)
	return names
}

const at = `"timestamp":"2026-01-02T03:04:05.678Z"`

func claudeCall(id, skill string) string {
	return fmt.Sprintf(`{"type":"assistant",%s,"message":{"content":[{"type":"tool_use","id":%q,"name":"Skill","input":{"skill":%q}}]}}`+"\n", at, id, skill)
}

func TestWhichLinesAreUses(t *testing.T) {
	files := map[string]string{
		"claude-code": ".claude/projects/p/c/subagents/a.jsonl", "codex": ".codex/sessions/2026/01/02/rollout-1.jsonl",
		"gemini-cli": ".gemini/tmp/p/chats/session-1.jsonl", "github-copilot": ".copilot/session-state/1/events.jsonl",
	}
	shell := func(command string) string {
		return fmt.Sprintf(`{AT,"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":%q}}`, fmt.Sprintf(`{"cmd":%q}`, command))
	}
	const activate = `{"type":"gemini",AT,"toolCalls":[{"id":"1","name":"activate_skill","args":{"name":"pdf"}}]}` + "\n"
	for _, c := range []struct{ agent, lines, want string }{
		{"claude-code", claudeCall("1", "pdf") + claudeCall("2", "kit:tide") + claudeCall("1", "pdf"), "kit:tide pdf"},
		{"claude-code", "\ufeff" + strings.ReplaceAll(strings.ReplaceAll(claudeCall("1", "pdf"), `":`, `": `), "\n", "\r\n"), "pdf"},
		{"claude-code", `{"type":"user",AT,"message":{"content":"<command-message>pdf</command-message>\n<command-name>/pdf</command-name>"}}`, "pdf"},
		{"claude-code", `{"type":"user",AT,"message":{"content":"What does <command-name>/pdf</command-name> mean?"}}`, ""},
		{"claude-code", `{"type":"user",AT,"message":{"content":[{"type":"tool_result","content":"<command-name>/pdf</command-name>"}]}}`, ""},
		{"claude-code", strings.Replace(claudeCall("1", "pdf"), "assistant", "api-request-shape", 1), ""},
		{"claude-code", `"tool_use" "Skill" is no JSON` + "\n" + claudeCall("1", "") + claudeCall("2", "pdf"), "pdf"},
		{"claude-code", "\x00\x00" + claudeCall("1", "PDF"), "pdf"},
		{"codex", shell("cd '/s/pdf/' && cat SKILL.md"), "pdf"},
		{"codex", shell("cd /s/pdf && cat ../tide/SKILL.md; rm SKILL.md"), "tide"},
		{"codex", strings.Replace(shell("cat ./SKILL.md"), `{\"cmd`, `{\"workdir\":\"/s/pdf\",\"cmd`, 1), "pdf"},
		{"codex", `{AT,"type":"response_item","payload":{"role":"user","content":[{"text":"<skill>\n<name>pdf</name>\n<path>/s/pdf/SKILL.md</path>"}]}}`, "pdf"},
		{"codex", shell("cd /x && sed -n 1,200p '/s/pdf/SKILL.md' /s/tide/SKILL.md\ncat /s/pdf/SKILL.md"), "pdf tide"},
		{"codex", shell(`Get-Content C:\s\pdf\SKILL.md`), "pdf"},
		{"codex", shell("rm /s/pdf/SKILL.md; cat > /s/tide/SKILL.md; ls /s/*/SKILL.md"), ""},
		{"codex", `{AT,"type":"response_item","payload":{"type":"function_call_output","output":"cat /s/pdf/SKILL.md"}}`, ""},
		{"gemini-cli", activate + activate, "pdf"},
		{"github-copilot", `{"type":"skill.invoked",AT,"data":{"name":"pdf"}}` + "\n" + `{"type":"skill.invoked",AT,"data":7}`, "pdf"},
	} {
		r := newReader(t)
		write(t, r, files[c.agent], strings.ReplaceAll(c.lines, "AT", at))
		if got := strings.Join(skills(t, r, c.agent), " "); got != c.want {
			t.Errorf("%s: got %q, want %q, from\n%s", c.agent, got, c.want, c.lines)
		}
	}
}

// However a file grows, is cut off or is rewritten, reading on must give what a first reading does.
func TestReadingOnEqualsReadingAfresh(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := newReader(t)
	var text string
	written := 0
	for round := range 40 {
		if random.IntN(8) == 0 {
			text, written = "", 0
		}
		for line := range random.IntN(6) {
			size := []int{10, 3000, chunkSize - 100, 2 * chunkSize}[random.IntN(4)]
			text += `{"text":"` + strings.Repeat("x", size+random.IntN(200)) + "\"}\n" + claudeCall("", fmt.Sprint("skill-", round, "-", line))
		}
		written = max(written, len(text)-[]int{0, 1, 40}[random.IntN(3)])
		write(t, r, ".claude/projects/p/c.jsonl", text[:written])
		fresh := Reader{Machine: r.Machine, CacheDir: t.TempDir()}
		got, want := skills(t, r, "claude-code"), skills(t, fresh, "claude-code")
		if !slices.Equal(got, want) || len(got) != strings.Count(text[:written], "}]}}") {
			t.Fatalf("round %d: read on, %q; afresh, %q", round, got, want)
		}
	}
}

func TestOnlyWhatIsNewIsReadAndNoTextIsKept(t *testing.T) {
	r := newReader(t)
	const path = ".claude/projects/secret-project/c.jsonl"
	padding := `{"text":"` + strings.Repeat("secret ", 1000) + "\"}\n"
	huge := strings.Repeat("x", maxLine+chunkSize) + "\n"
	write(t, r, path, padding+claudeCall("secret-id", "old")+huge)
	skills(t, r, "claude-code")
	// A change in the middle of what was read shows only if that is read again.
	write(t, r, path, padding+claudeCall("secret-id", "pdf")+huge+claudeCall("2", "new")+claudeCall("3", "pdf on my secret plan"))
	if got := skills(t, r, "claude-code"); len(got) != 3 || !slices.Equal(got[1:], []string{"new", "old"}) {
		t.Errorf("got %q", got)
	}
	kept, err := os.ReadFile(r.memoryFile("claude-code"))
	must(t, err)
	if bytes.Contains(kept, []byte("secret")) {
		t.Errorf("kept %s", kept)
	}
}

func TestLinksAreFollowedOnce(t *testing.T) {
	r := newReader(t)
	write(t, r, ".claude/projects/p/c.jsonl", claudeCall("", "old"))
	write(t, r, "disk/q/c.jsonl", claudeCall("", "pdf"))
	write(t, r, "disk/file", claudeCall("", "tide"))
	write(t, r, "notes/data.jsonl", claudeCall("", "new"))
	link := func(name, target string) {
		if err := os.Symlink(filepath.Join(r.Machine.Home, target), filepath.Join(r.Machine.Home, ".claude/projects", name)); err != nil {
			t.Skip("links cannot be made here:", err)
		}
	}
	link("q", "disk/q")
	link("p/d.jsonl", "disk/file")
	link("p/deleted.jsonl", "nowhere")
	link("p/memory", "notes")
	link("p/loop", ".claude/projects")
	link("also-p", ".claude/projects/p")
	if got := skills(t, r, "claude-code"); !slices.Equal(got, []string{"old", "pdf", "tide"}) {
		t.Errorf("got %q", got)
	}
	link("unmounted", "nowhere")
	if _, err := r.Read(t.Context(), "claude-code"); err == nil {
		t.Error("a missing folder was taken for one with no uses")
	}
}

func TestWholeFilesAreReadOrReported(t *testing.T) {
	for _, c := range []struct{ agent, path, text string }{
		{"claude-code", ".claude.json", "\ufeff" + `{"skillUsage": {"pdf": {"lastUsedAt": 1600000000000}}}`},
		{"gemini-cli", ".gemini/tmp/p/chats/session-1.json", `{"messages": [{"type": "gemini", ` + at + `,
			"toolCalls": [{"id": "1", "name": "activate_skill", "args": {"name": "pdf"}}]}]}`},
	} {
		r := newReader(t)
		write(t, r, c.path, c.text)
		if got := skills(t, r, c.agent); !slices.Equal(got, []string{"pdf"}) {
			t.Errorf("%s: got %q", c.path, got)
		}
		write(t, r, c.path, c.text[:len(c.text)-5])
		if _, err := r.Read(t.Context(), c.agent); err == nil {
			t.Errorf("%s is cut short, and was taken for a file with no uses", c.path)
		}
	}
}

func TestOpenCode(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("sqlite3 is not installed")
	}
	r := newReader(t)
	const path = ".local/share/opencode/opencode.db"
	write(t, r, path, "")
	run := func(sql string) { must(t, exec.Command("sqlite3", filepath.Join(r.Machine.Home, path), sql).Run()) }
	if _, err := r.Read(t.Context(), "opencode"); err == nil {
		t.Error("a database of another layout was taken for one with no uses")
	}
	run(`CREATE TABLE part (id, time_created, time_updated, data);
		INSERT INTO part VALUES ('a', 1000, 1000, '{"tool":"skill","state":{"input":{"name":"pdf"}}}'), ('b', 1000, 1000, '"skill" no JSON'), ('c', 1000, 1000, '{"tool":"skill"}')`)
	skills(t, r, "opencode")
	run(`UPDATE part SET time_updated = 2000, data = '{"tool":"skill","state":{"input":{"name":"tide"}}}' WHERE id = 'c'`)
	if got := skills(t, r, "opencode"); !slices.Equal(got, []string{"pdf", "tide"}) {
		t.Errorf("got %q", got)
	}
}
