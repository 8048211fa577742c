package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["linked"] = scriptLinked
	scriptCommands["copied"] = scriptCopied
	scriptCommands["executable"] = scriptExecutable
	scriptCommands["replace"] = scriptReplace
	scriptCommands["tree"] = scriptTree
}

// linked PATH [TARGET] checks for a link that leads to a skill, with that text if given.
func scriptLinked(ts *testscript.TestScript, _ bool, args []string) {
	target, err := os.Readlink(ts.MkAbs(args[0]))
	ts.Check(err)
	if len(args) > 1 && target != args[1] {
		ts.Fatalf("the link says %s", target)
	}
	ts.ReadFile(filepath.Join(args[0], "SKILL.md"))
}

// copied PATH checks for a real folder with a real SKILL.md.
func scriptCopied(ts *testscript.TestScript, _ bool, args []string) {
	for _, path := range []string{args[0], filepath.Join(args[0], "SKILL.md")} {
		info, err := os.Lstat(ts.MkAbs(path))
		ts.Check(err)
		if info.Mode()&fs.ModeSymlink != 0 {
			ts.Fatalf("%s is a link", path)
		}
	}
}

// executable FILE checks the file's executable bit.
func scriptExecutable(ts *testscript.TestScript, negated bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if (info.Mode()&0o100 != 0) == negated {
		ts.Fatalf("its mode is %v", info.Mode())
	}
}

// replace FILE OLD NEW changes text that must be there. FILE may be a pattern with one match.
func scriptReplace(ts *testscript.TestScript, _ bool, args []string) {
	paths, err := filepath.Glob(ts.MkAbs(args[0]))
	ts.Check(err)
	if len(paths) != 1 {
		ts.Fatalf("%d files match", len(paths))
	}
	text, unescape := ts.ReadFile(paths[0]), strings.NewReplacer(`\n`, "\n").Replace
	if !strings.Contains(text, unescape(args[1])) {
		ts.Fatalf("no such text in:\n%s", text)
	}
	ts.Check(os.WriteFile(paths[0], []byte(strings.ReplaceAll(text, unescape(args[1]), unescape(args[2]))), 0o644))
}

// tree DIR OUT describes every file and link below a folder, to compare with cmp later.
// It leaves out git's folder and skillctl's state and cache.
func scriptTree(ts *testscript.TestScript, _ bool, args []string) {
	var out strings.Builder
	files := os.DirFS(ts.MkAbs(args[0]))
	ts.Check(fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (entry.Name() == ".git" || path == ".skillctl/state" || path == ".skillctl/cache") {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil || path == ".skillctl" {
			return err
		}
		content, _ := fs.ReadLink(files, path)
		if info.Mode().IsRegular() {
			content = ts.ReadFile(filepath.Join(args[0], path))
		}
		fmt.Fprintf(&out, "%s %v %q\n", path, info.Mode(), content)
		return nil
	}))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(out.String()), 0o644))
}

// putFile writes a file below root, with the folders that lead to it.
func putFile(t testing.TB, root, path, text string) {
	t.Helper()
	path = filepath.Join(root, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func putSkill(t testing.TB, root, folder, description, body string) {
	t.Helper()
	putFile(t, root, folder+"/SKILL.md", "---\nname: "+filepath.Base(folder)+"\ndescription: "+description+"\n---\n"+body+"\n")
}
