// Generate writes what follows from the command tree: the completions and the command
// reference, which are committed, and with -man the manual pages of a release.
// Run it from the repository's root.
package main

import (
	"bytes"
	"flag"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra/doc"

	"github.com/skillctl/skillctl/internal/cli"
)

func main() {
	manDir := flag.String("man", "", "write only manual pages, into this folder")
	flag.Parse()
	write := writeCommitted
	if *manDir != "" {
		write = func() error { return writeManual(*manDir) }
	}
	if err := write(); err != nil {
		log.Fatal(err)
	}
}

// committedFiles maps each path to its content.
func committedFiles() (map[string][]byte, error) {
	files := map[string][]byte{"docs/reference/commands.md": []byte(reference(cli.Commands()))}
	for shell, name := range map[string]string{"bash": "skillctl.bash", "zsh": "_skillctl", "fish": "skillctl.fish", "powershell": "skillctl.ps1"} {
		var script bytes.Buffer
		if err := cli.WriteCompletion(cli.Commands(), shell, &script); err != nil {
			return nil, err
		}
		files["completions/"+name] = script.Bytes()
	}
	return files, nil
}

func writeCommitted() error {
	files, err := committedFiles()
	if err != nil {
		return err
	}
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func writeManual(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root := cli.Commands()
	for cmd := range cli.AllCommands(root) {
		// The pages pass through Markdown, which would take these for markup.
		cmd.Long = strings.NewReplacer("<", `\<`, "*", `\*`, "_", `\_`).Replace(cmd.Long)
		cmd.DisableAutoGenTag = true
	}
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "skillctl", Manual: "skillctl manual"}, dir)
}
