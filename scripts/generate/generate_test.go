package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/cli"
)

func TestCommittedFilesAreCurrent(t *testing.T) {
	files, err := committedFiles()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, _ := os.ReadFile(filepath.Join("..", "..", path)); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run `go run ./scripts/generate`", path)
		}
	}
}

func TestEveryCommandHasAGroupAndExamples(t *testing.T) {
	root := cli.Commands()
	for cmd := range cli.AllCommands(root) {
		if cmd.Parent() == root && cmd.GroupID == "" || !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has the group %q and the examples %q", cmd.Name(), cmd.GroupID, cmd.Example)
		}
	}
}

func TestManualHasAPageForEachCommand(t *testing.T) {
	dir := t.TempDir()
	if err := writeManual(dir); err != nil {
		t.Fatal(err)
	}
	for cmd := range cli.AllCommands(cli.Commands()) {
		page, err := os.ReadFile(filepath.Join(dir, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1"))
		if !cmd.Hidden && !bytes.Contains(page, []byte(".SH SYNOPSIS")) {
			t.Errorf("%s: %v\n%s", cmd.CommandPath(), err, page)
		}
	}
}
