//go:build unix

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func installedIn(root string) string {
	folders, _ := filepath.Glob(filepath.Join(root, ".skillctl", "customized_skills", "*"))
	for i, folder := range folders {
		folders[i] = filepath.Base(folder)
	}
	return strings.Join(folders, " ")
}

func wantInstalled(t *testing.T, root, want string) {
	t.Helper()
	if got := installedIn(root); got != want {
		t.Errorf("installed are %q, not %q", got, want)
	}
}

// piped runs skillctl in home with no terminal.
func piped(t testing.TB, home string, args ...string) string {
	t.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = home, environment(home)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("skillctl %v: %v\n%s", args, err, output)
	}
	return string(output)
}

func TestPickerMovesFiltersMarksAndPreviews(t *testing.T) {
	t.Parallel()
	home, tree := t.TempDir(), searchTree(t, 177, `"About otters \e]0;owned\a"`)
	putSkill(t, tree, "heron", "Wading birds", "Stand still in the reeds.\n\n\x1b]0;owned\a")
	s := startSession(t, home, "install", tree).await(`178 of 178`).await(`Stand still in the reeds`)
	s.press(keyDown).await(`❯ ○ skill0 `).press(" ").await(`1 marked`)
	s.press("skill17").await(`8 of 178`).press(keyDown, " ").await(`❯ ● skill170 `)
	s.press("x").await(`Nothing matches`).press(keyCtrlU, "wading").await(`❯ ○ heron`)
	s.resize(40, 10)
	s.press(keyCtrlA).await(`3 marked`).press(keyEnter).end(0)
	wantInstalled(t, home, "heron skill0 skill170")
	if strings.Contains(s.text(), "marked") {
		t.Errorf("the picker stayed on the screen:\n%s", s.text())
	}
}

func TestPickerRestoresTheTerminalOnEveryExit(t *testing.T) {
	t.Parallel()
	home, tree := t.TempDir(), searchTree(t, 3, "About otters")
	start := func() *session { return startSession(t, home, "install", tree).await(`3 of 3`) }
	start().press(keyEsc).await(`nothing was chosen`).end(3)
	start().press(keyCtrlC).end(130)
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		s := start()
		s.check(s.cmd.Process.Signal(signal))
		s.end(130)
	}
	wantInstalled(t, home, "")
}

func TestADumbTerminalGetsANumberedList(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	output := startSession(t, home, "TERM=dumb", "install", searchTree(t, 3, "About otters")).await(`Which\?`).press("1 3\n").end(0)
	wantInstalled(t, home, "skill0 skill2")
	if strings.Contains(output, "\x1b") {
		t.Errorf("it was sent %q", output)
	}
}

func TestAnAmbiguousNameAsks(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	for catalog, description := range map[string]string{"sea": "Tables of high water", "wash": "Laundry powder"} {
		putSkill(t, home, catalog+"/tide", description, "From "+catalog+".")
		piped(t, home, "catalog", "add", "./"+catalog)
	}
	s := startSession(t, home, "show", "tide").await(`2 skills are named tide`).await(`From sea\.`)
	s.press(keyDown, keyEnter).await(`^catalog +wash`).end(0)
	startSession(t, home, "install", "tide").await(`2 of 2`).press("wash").await(`1 of 2`).press(keyEnter).end(0)
	if shown := piped(t, home, "show", "tide"); !strings.Contains(shown, "From wash.") {
		t.Errorf("installed was\n%s", shown)
	}
}

func TestSearchInstallsWhatIsPicked(t *testing.T) {
	t.Parallel()
	home, tree := t.TempDir(), searchTree(t, 2, "About otters")
	startSession(t, home, "search", "--dir", tree, "-i", "otter").await(`2 of 2`).press(keyDown, keyEnter).end(0)
	wantInstalled(t, home, "skill1")

	// In a project, picking one of the user's own skills installs that very skill.
	project := filepath.Join(home, "project")
	putFile(t, project, "README", "")
	piped(t, home, "-C", project, "init")
	startSession(t, home, "-C", project, "search", "--offline", "-i", "otters").await(`❯ ○ skill1`).press(keyEnter).end(0)
	wantInstalled(t, project, "skill1")
}
