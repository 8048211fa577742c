package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
)

func searchTree(t *testing.T, count int, description string) string {
	t.Helper()
	tree := t.TempDir()
	for i := range count {
		dir := filepath.Join(tree, fmt.Sprint("skill", i))
		text := fmt.Sprintf("---\nname: skill%d\ndescription: %s\n---\nText.\n", i, description)
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return tree
}

func TestManySearchesShareOneColdIndex(t *testing.T) {
	home, tree := t.TempDir(), searchTree(t, 300, "About otters")
	outputs := make([][]byte, 12)
	var searches sync.WaitGroup
	for i := range outputs {
		searches.Go(func() {
			cmd := exec.Command(binary, "search", "--json", "--dir", tree, "otters")
			cmd.Env = environment(home)
			var err error
			if outputs[i], err = cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, outputs[i])
			}
		})
	}
	searches.Wait()
	for _, output := range outputs {
		if !bytes.Equal(output, outputs[0]) || !bytes.Contains(output, []byte(`"total": 300`)) {
			t.Fatalf("one search gave\n%s\nand the first\n%s", output, outputs[0])
		}
	}
}

// screen runs skillctl on a terminal of 40 columns, and fails if it sends a query or sets a title.
func screen(t *testing.T, home string, args ...string) string {
	t.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Env, cmd.Dir = append(environment(home), "TERM=xterm"), home
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 40})
	if err != nil {
		t.Skipf("there is no terminal: %v", err)
	}
	defer terminal.Close()
	output, _ := io.ReadAll(terminal) // the end of a terminal's output is an error on Linux
	if err := cmd.Wait(); err != nil || bytes.Contains(output, []byte("\x1b]")) || bytes.Contains(output, []byte("\x1b[6n")) {
		t.Fatalf("%v: %q", err, output)
	}
	return strings.ReplaceAll(string(output), "\r\n", "\n")
}

func TestSearchOnATerminalHighlights(t *testing.T) {
	home, tree := t.TempDir(), searchTree(t, 2, `"About otters \e]0;owned\a"`)
	got := screen(t, home, "search", "--dir", tree, "otter", "skill1")
	if !strings.Contains(got, "About \x1b[36motters\x1b[0m") || !strings.Contains(got, "\x1b[36mskill1\x1b[0m") {
		t.Errorf("the matches are not highlighted in %q", got)
	}
}

func TestShowOnATerminalLaysMarkdownOut(t *testing.T) {
	const body = "- Feed the **otters** every morning, and again at dusk\n\n\x1b]0;owned\a &#27;]0;owned&#7;\n"
	home, tree := t.TempDir(), searchTree(t, 1, "About otters")
	for file, text := range map[string]string{"SKILL.md": "---\nname: skill0\ndescription: Otters\n---\n" + body, "guide.md": body} {
		if err := os.WriteFile(filepath.Join(tree, "skill0", file), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	const laidOut = "• Feed the \x1b[1motters\x1b[m every morning, and\n  again at dusk\n"
	for file, want := range map[string]string{"": laidOut, "guide.md": laidOut, "SKILL.md": "- Feed the **otters** every"} {
		if got := screen(t, home, "show", "--dir", tree, "skill0", "--file", file); !strings.Contains(got, want) {
			t.Errorf("--file %q gives %q", file, got)
		}
	}
}
