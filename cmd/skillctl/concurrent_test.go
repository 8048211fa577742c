package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// user is someone with a throwaway home, who runs the real program in it.
type user struct {
	*testing.T
	home string
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Env, cmd.Dir = environment(u.home), u.home
	return cmd
}

func (u user) run(args ...string) []byte {
	u.Helper()
	cmd := u.command(args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		u.Errorf("skillctl %v: %v\n%s%s", args, err, out, &stderr)
	}
	return out
}

func (u user) write(path, text string) {
	u.Helper()
	path = filepath.Join(u.home, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		u.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		u.Fatal(err)
	}
}

// publish writes a skill to src/ whose every file ends in its version.
func (u user) publish(name string, files int, version string) {
	u.write("src/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: A test skill\n---\n"+version)
	for i := range files {
		u.write(fmt.Sprintf("src/%s/references/%d.md", name, i), version)
	}
}

func (u user) locked() int {
	var lock struct{ Skills map[string]json.RawMessage }
	if data, err := os.ReadFile(filepath.Join(u.home, ".skillctl/skillctl.lock")); err == nil {
		if err := json.Unmarshal(data, &lock); err != nil {
			u.Fatal(err)
		}
	}
	return len(lock.Skills)
}

// rounds is few by default, and the full number when scripts/stress asks for it.
func rounds(variable string, few int) int {
	if n, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		return n
	}
	return few
}

func TestParallelInstallsLoseNothing(t *testing.T) {
	const installs = 20
	for round := range rounds("SKILLCTL_TEST_RACES", 2) {
		u := user{t, t.TempDir()}
		var group sync.WaitGroup
		for i := range installs {
			u.publish(fmt.Sprint("s", i), 2, "1")
		}
		for i := range installs {
			group.Go(func() { u.run("install", fmt.Sprint("./src/s", i), "-a", "claude-code,cursor") })
		}
		group.Wait()
		u.run("verify")
		if u.locked() != installs || t.Failed() {
			t.Fatalf("round %d: %d skills are locked", round, u.locked())
		}
	}
}

func TestACommandSaysWhatItWaitsFor(t *testing.T) {
	u := user{t, t.TempDir()}
	u.run("enable", "finding-skills")
	lock := flock.New(filepath.Join(u.home, ".skillctl/state/lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	u.run("list") // readers do not queue
	cmd := u.command("enable", "writing-skills")
	stderr, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("cannot start", err)
	}
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	if !strings.HasPrefix(line, "Waiting for another skillctl") || u.locked() != 1 {
		t.Errorf("it said %q, with %d skills locked", line, u.locked())
	}
	if lock.Close() != nil || cmd.Wait() != nil || u.locked() != 2 {
		t.Error("it did not go on once the lock was free")
	}
}

// Each kill lands at a random moment after the journal appears, which is when files start to change.
func TestKilledCommandsLeaveEverySkillWhole(t *testing.T) {
	const skills, files = 4, 6
	u, random := user{t, t.TempDir()}, rand.New(rand.NewPCG(9, 9))
	install := []string{"install", "./src", "--all", "-a", "claude-code,cursor"}
	commands := [][]string{install, {"update", "--force"}, {"remove", "--all", "--force"}, {"disable", "--all"}, {"undo"}}
	journal, window := filepath.Join(u.home, ".skillctl/state/journal.json"), 5*time.Millisecond
	publish := func(version int) {
		for i := range skills {
			u.publish(fmt.Sprint("s", i), files, fmt.Sprint("version ", version))
		}
	}
	for turn, killed := 0, 0; killed < rounds("SKILLCTL_TEST_KILLS", 10); turn++ {
		args, note := commands[turn%len(commands)], fmt.Sprintf("note %d of the user", turn)
		publish(2 * turn)
		u.run(append(install, "--force")...)
		u.run("enable", "--all")
		u.write(".skillctl/customized_skills/s0/note.txt", note)
		if args[0] == "install" || args[0] == "undo" {
			u.run("remove", "--all", "--force")
		}
		publish(2*turn + 1)

		if u.kill(args, journal, time.Duration(random.Int64N(int64(window)))) {
			killed, window = killed+1, window*11/10
		} else {
			window = window*2/3 + 1
		}
		u.run("list")
		u.checkWhole(files)
		if _, err := os.Stat(journal); err == nil || exec.Command("grep", "-rq", note, filepath.Join(u.home, ".skillctl")).Run() != nil || t.Failed() {
			t.Fatalf("turn %d, %v: the journal is left, the user's note is gone, or a skill is broken", turn, args)
		}
	}
}

// kill reports whether the command was killed in the middle of its operation.
func (u user) kill(args []string, journal string, delay time.Duration) bool {
	cmd := u.command(args...)
	if err := cmd.Start(); err != nil {
		u.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for len(exited) == 0 {
		if _, err := os.Stat(journal); err == nil {
			time.Sleep(delay)
			_ = cmd.Process.Kill() // it may just have ended
			break
		}
		time.Sleep(100 * time.Microsecond)
	}
	<-exited
	_, err := os.Stat(journal)
	return err == nil
}

// checkWhole wants each skill to be of one version, in all its files and places, or in none.
func (u user) checkWhole(files int) {
	var report struct {
		Findings []struct{ Skill, File string }
	}
	out, _ := u.command("verify", "--json").Output() // the user's note is a finding
	if err := json.Unmarshal(out, &report); err != nil || report.Findings == nil {
		u.Fatalf("verify: %s", out)
	}
	for _, finding := range report.Findings {
		if finding.File != "note.txt" {
			u.Errorf("verify: %s", out)
		}
	}
	dirs, _ := filepath.Glob(filepath.Join(u.home, ".skillctl/customized_skills/*"))
	for _, dir := range dirs {
		if entries, _ := os.ReadDir(filepath.Join(dir, "references")); len(entries) != files || len(dirs) != u.locked() {
			u.Errorf("%s has %d files; %d skills are there and %d locked", dir, len(entries), len(dirs), u.locked())
		}
	}
}
