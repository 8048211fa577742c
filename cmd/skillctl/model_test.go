package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// model plays a careless user of the real binary: commands, edits, kills and upstream changes in
// any order, and many more of them than the history holds. After each command it checks that:
//   - an edit which agents could reach still is in their reach, unless the command named it;
//   - nothing that the user wrote is gone from the home, unless `history clear` ran;
//   - a file that the user made executable still is, unless the command was forced;
//   - the members of a collection are those of one of its releases, each at that release's version.
type model struct {
	*testing.T
	random    *rand.Rand
	dir, home string
	writings  []*writing
	// executable holds the files that the user has made so.
	executable map[string]bool
	// kit is nil where the user follows no collection.
	kit *kit
	log []string
}

// writing is a piece of text that only the user has.
type writing struct {
	text string
	// owner is the skill or the MCP server that it is in.
	owner  string
	isLive bool
}

var (
	modelSkills  = []string{"alpha", "beta"}
	modelServers = []string{"one", "two"}
)

func TestRandomUseLosesNoWork(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			m := newModel(t, seed)
			for _, name := range modelSkills {
				m.publish(name, 0)
				m.run("install", m.upstream(name), "-a", "claude-code,cursor")
			}
			for turn := range 130 {
				m.turn(pick(m, modelSkills...), turn)
			}
		})
	}
}

func TestRandomUseOfACollectionMixesNoVersions(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			m := newModel(t, seed)
			m.followKit(seed%2 == 0)
			// An edit can hold the collection back for long, so a walk goes on until it has seen enough.
			for turn := 1; turn <= 130 || len(m.kit.locked) < 3 && turn <= 1000; turn++ {
				member := pick(m, modelMembers...)
				if m.random.IntN(4) == 0 {
					m.run(m.anyKitCommand(member)...)
				} else {
					m.turn(member, turn)
				}
			}
			if len(m.kit.locked) < 3 {
				m.fail("the collection was at only %d of its releases, which proves too little", len(m.kit.locked))
			}
		})
	}
}

func newModel(t *testing.T, seed uint64) *model {
	m := &model{T: t, random: rand.New(rand.NewPCG(seed, 13)), dir: t.TempDir(), executable: map[string]bool{}}
	m.home = filepath.Join(m.dir, "home")
	m.write(m.own("config.json"), `{"limits": {"max_history": 4}}`)
	m.write(filepath.Join(m.dir, "second", "skillctl.yaml"), "version: 1\n")
	return m
}

func pick[T any](m *model, choices ...T) T { return choices[m.random.IntN(len(choices))] }

func (m *model) own(path ...string) string {
	return filepath.Join(append([]string{m.home, ".skillctl"}, path...)...)
}

func (m *model) upstream(name string) string {
	if slices.Contains(modelMembers, name) {
		return filepath.Join(m.dir, "upstream", "kit", name)
	}
	return filepath.Join(m.dir, "upstream", name)
}

func (m *model) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *model) fail(format string, args ...any) {
	m.Helper()
	m.Fatalf("%s\nafter:\n%s", fmt.Sprintf(format, args...), strings.Join(m.log[max(0, len(m.log)-25):], "\n"))
}

func (m *model) write(path, text string) {
	m.must(os.MkdirAll(filepath.Dir(path), 0o755))
	m.must(os.WriteFile(path, []byte(text), 0o644))
}

func (m *model) publish(name string, version int) {
	m.log = append(m.log, "publish "+name)
	m.write(filepath.Join(m.upstream(name), "SKILL.md"), fmt.Sprintf("---\nname: %s\ndescription: A test skill\n---\nVersion %d\n\nMiddle\n\nEnd\n", name, version))
	m.write(filepath.Join(m.upstream(name), "run.sh"), fmt.Sprintln("echo", version))
}

func (m *model) changeUpstream(name string, turn int) {
	if m.kit != nil {
		m.changeKit(turn)
	} else {
		m.publish(name, turn)
	}
}

func (m *model) turn(name string, turn int) {
	switch m.random.IntN(16) {
	case 0, 1:
		m.changeUpstream(name, turn)
	case 2, 3:
		m.edit(name, turn)
	case 4:
		m.makeExecutable(name)
	case 5:
		// A second workspace puts the digest of the skill as it is now, edits and all, in the cache.
		m.run("-C", "second", "pack", m.own("customized_skills", name), "-o", name+".zip")
		m.run("-C", "second", "install", "./"+name+".zip", "--force")
	case 6:
		m.changeServers(turn)
	case 7:
		m.changeUpstream(name, turn)
		m.interfere(name, turn)
	default:
		m.run(m.anyCommand(name)...)
	}
}

func (m *model) anyCommand(name string) []string {
	if m.random.IntN(60) == 0 {
		return []string{"history", "clear"}
	}
	entries, _ := os.ReadDir(m.own("state", "history"))
	past := "1"
	if len(entries) > 0 {
		past = pick(m, entries...).Name()
	}
	source, err := filepath.Rel(m.dir, m.upstream(name))
	m.must(err)
	return strings.Fields(strings.NewReplacer("NAME", name, "SOURCE", "./"+source).Replace(pick(m,
		"install SOURCE", "install SOURCE -a claude-code,cursor", "install SOURCE --force",
		"enable NAME", "disable NAME", "disable NAME --force", "remove NAME", "remove NAME --force",
		"update", "update --merge", "update --merge", "update NAME --force", "sync", "sync", "sync --force", "sync --from active",
		"verify --accept NAME", "verify --accept NAME", "doctor --fix", "eject", "undo", "undo", "undo", "history restore "+past,
	)))
}

func (m *model) anyFolderOf(name string) string {
	return pick(m, m.own("customized_skills", name), m.own("customized_skills", name), filepath.Join(m.home, ".agents", "skills", name))
}

func (m *model) edit(name string, turn int) {
	dir := m.anyFolderOf(name)
	if _, err := os.Stat(filepath.Join(dir, "SKILL.md")); err != nil {
		return
	}
	path, text := filepath.Join(dir, pick(m, "SKILL.md", "SKILL.md", "notes.txt", ".venv/notes.txt")), fmt.Sprintf("edit number %d.", turn)
	old, _ := os.ReadFile(path) // the file may be new
	m.write(path, string(old)+text+"\n")
	m.wrote(name, text, path)
}

func (m *model) wrote(owner, text, where string) {
	m.writings = append(m.writings, &writing{text: text, owner: owner, isLive: true})
	m.log = append(m.log, "write "+text+" in "+where)
}

// save puts a new file in a skill with one rename, as an editor does. It fails while the folder is away.
func (m *model) save(name string, turn int) {
	text, scratch := fmt.Sprintf("saved in turn %d.", turn), filepath.Join(m.dir, "scratch")
	m.write(scratch, text)
	path := filepath.Join(m.anyFolderOf(name), fmt.Sprintf("saved-%d.txt", turn))
	if os.Rename(scratch, path) == nil {
		m.wrote(name, text, path)
	}
}

func (m *model) makeExecutable(name string) {
	path := m.own("customized_skills", name, "run.sh")
	if os.Chmod(path, 0o755) == nil {
		m.executable[path] = true
		m.log = append(m.log, "chmod +x "+path)
	}
}

func (m *model) changeServers(turn int) {
	key := pick(m, modelServers...)
	switch m.random.IntN(3) {
	case 0:
		text := fmt.Sprintf("argument-%d.", turn)
		m.run("mcp", "add", key, "--force", "--", "server", text)
		m.wrote(key, text, "the server "+key)
	case 1:
		m.run("mcp", "remove", key)
	default:
		m.run("mcp", "export", "--self", "-a", "codex")
	}
}

// interfere saves an edit while an update is under way, or just after killing it.
func (m *model) interfere(name string, turn int) {
	kills, delay := pick(m, true, false), time.Duration(m.random.IntN(6000))*time.Microsecond
	var output bytes.Buffer
	update := m.command(&output, "update", "--merge")
	if err := update.Start(); err != nil {
		m.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- update.Wait() }()
	for len(ended) == 0 {
		if _, err := os.Stat(m.own("state", "journal.json")); err == nil {
			break
		}
		time.Sleep(200 * time.Microsecond)
	}
	time.Sleep(delay)
	if kills {
		_ = update.Process.Kill() // it may have ended
		<-ended
		m.save(name, turn)
		_ = m.command(&output, "list").Run() // the checks follow
	} else {
		m.save(name, turn)
		<-ended
	}
	m.check([]string{"update", "--merge", fmt.Sprint("(killed: ", kills, ")")}, output.String())
}

func (m *model) command(output *bytes.Buffer, args ...string) *exec.Cmd {
	// SKILLCTL_TEST_MODEL_BINARY puts another build, such as an earlier release, to the same test.
	cmd := exec.Command(cmp.Or(os.Getenv("SKILLCTL_TEST_MODEL_BINARY"), binary), args...)
	cmd.Dir = m.dir
	cmd.Env = environment(m.home)
	cmd.Stdout = output
	cmd.Stderr = output
	return cmd
}

func (m *model) run(args ...string) {
	var output bytes.Buffer
	_ = m.command(&output, args...).Run() // a refusal is as good as a change
	m.check(args, output.String())
}

func (m *model) check(args []string, output string) {
	m.log = append(m.log, "skillctl "+strings.Join(args, " ")+"\n    "+strings.ReplaceAll(strings.TrimSpace(output), "\n", "\n    "))
	if strings.Contains(output, "goroutine ") {
		m.fail("it crashed")
	}
	if m.kit != nil {
		m.checkKit()
	}
	live, stored := m.readHome()
	if strings.Contains(live, "<<<<<<<") {
		m.fail("agents can see conflict markers")
	}
	for _, w := range m.writings {
		wasLive := w.isLive
		w.isLive = strings.Contains(live, w.text)
		if wasLive && !w.isLive && !names(args, output, w.owner) {
			m.fail("%q is no longer live, and the command did not name it", w.text)
		}
	}
	if slices.Equal(args, []string{"history", "clear"}) {
		m.writings = slices.DeleteFunc(m.writings, func(w *writing) bool { return !w.isLive })
	}
	for _, w := range m.writings {
		if !w.isLive && !strings.Contains(stored, w.text) {
			m.fail("%q is gone", w.text)
		}
	}
	takesOtherFiles := args[0] == "history" || args[0] == "undo" || slices.Contains(args, "--force") || slices.Contains(args, "active")
	for path := range m.executable {
		switch info, err := os.Stat(path); {
		case err != nil, takesOtherFiles && info.Mode()&0o100 == 0:
			delete(m.executable, path)
		case info.Mode()&0o100 == 0:
			m.fail("%s is no longer executable", path)
		}
	}
}

// names reports whether a command said that it took something of a skill or a server away.
func names(args []string, output, owner string) bool {
	switch {
	case args[0] == "mcp":
		return slices.Contains(args, owner)
	case args[0] == "undo" || args[0] == "history":
		return strings.Contains(output, owner) || slices.Contains(modelServers, owner) && strings.Contains(output, "config.json")
	case slices.Contains(args, "--force") && slices.Contains(args, owner):
		return true
	}
	for line := range strings.Lines(output) {
		if strings.Contains(line, owner) && (strings.Contains(line, "to the history") || strings.Contains(line, "are kept in")) {
			return true
		}
	}
	return false
}

// readHome joins the text of the files that agents and servers use, and that of the history. The cache counts for neither.
func (m *model) readHome() (live, stored string) {
	var inUse, inHistory strings.Builder
	err := filepath.WalkDir(m.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		switch {
		case strings.HasPrefix(path, m.own("state", "history")):
			inHistory.Write(data)
		case !strings.HasPrefix(path, m.own("state")) && !strings.HasPrefix(path, m.own("cache")):
			inUse.Write(data)
		}
		return err
	})
	if err != nil {
		m.Fatal(err)
	}
	return inUse.String(), inHistory.String()
}
