package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["guide"] = scriptGuide }

// A guideRun is one script's way through its page.
type guideRun struct {
	ts   *testscript.TestScript
	page string
	left []guideStep
	// standIns holds pairs: a text on the page, and what stands for it in the test.
	standIns [][2]string
}

// guideRuns holds the run of each script.
var guideRuns sync.Map

// The script guide_a_b.txtar sets the scene for docs/guides/a-b.md, which this command follows from top to bottom:
//
//	guide until TEXT      goes on to the next heading, command or file that starts with TEXT, and stops before it
//	guide                 goes on to the end
//	guide as SHOWN REAL   from here on, REAL stands for the page's SHOWN, such as a server's address
//	guide open FILE       starts on another page
//
// A command in an `sh` block must succeed. One in a `console` block must print what follows it
// (see shownPattern), which may be a refusal. A comment on the line before a block marks it:
//
//	<!-- write PATH -->, <!-- append PATH -->   the reader saves this
//	<!-- shows PATH -->                         the file holds this
//	<!-- keeps running -->                      the last command is a server; it prints to $WORK/server.log
//	<!-- not run: REASON -->
func scriptGuide(ts *testscript.TestScript, negated bool, args []string) {
	err := followGuide(ts, args)
	switch {
	case !negated:
		ts.Check(err)
	case err == nil:
		ts.Fatalf("the page should have failed")
	default:
		fmt.Fprintln(ts.Stderr(), err)
	}
}

func followGuide(ts *testscript.TestScript, args []string) error {
	if len(args) == 2 && args[0] == "open" {
		return openGuide(ts, ts.MkAbs(args[1]))
	}
	if _, open := guideRuns.Load(ts); !open {
		name := strings.ReplaceAll(strings.TrimPrefix(ts.Name(), "guide_"), "_", "-")
		ts.Check(openGuide(ts, filepath.Join(ts.Getenv("TESTDATA"), "..", "docs", "guides", name+".md")))
	}
	stored, _ := guideRuns.Load(ts)
	run := stored.(*guideRun)
	switch {
	case len(args) == 0:
		return run.take(len(run.left))
	case len(args) == 2 && args[0] == "until":
		count := slices.IndexFunc(run.left, func(step guideStep) bool { return strings.HasPrefix(step.subject, args[1]) })
		if count < 0 {
			return fmt.Errorf("nothing further down %s starts with %q", run.page, args[1])
		}
		return run.take(count)
	case len(args) == 3 && args[0] == "as":
		run.standIns = slices.Insert(run.standIns, 0, [2]string{args[1], args[2]})
		return nil
	}
	return errors.New("usage: guide [until TEXT | as SHOWN REAL | open FILE]")
}

func openGuide(ts *testscript.TestScript, path string) error {
	steps, err := parseGuide(ts.ReadFile(path))
	guideRuns.Store(ts, &guideRun{ts: ts, page: filepath.Base(path), left: steps})
	ts.Defer(func() { guideRuns.Delete(ts) })
	return err
}

func (r *guideRun) take(count int) error {
	for _, step := range r.left[:count] {
		if err := r.do(step); err != nil {
			return fmt.Errorf("%s:%d: %s: %w", r.page, step.line, strings.TrimSpace(step.subject), err)
		}
	}
	r.left = r.left[count:]
	return nil
}

func (r *guideRun) do(step guideStep) error {
	subject := r.translate(step.subject, 0, 1)
	switch step.kind {
	case "sh", "console":
		output, err := r.shell(subject)
		showsNothing := strings.Trim(step.shown, "… \n") == ""
		if err != nil && showsNothing {
			return fmt.Errorf("%w\n%s", err, output)
		}
		if step.kind == "console" {
			return r.compare(output, step.shown)
		}
	case "keeps running":
		return r.startServer(subject, step.shown)
	case "shows":
		return r.compare(r.ts.ReadFile(r.path(subject)), step.shown)
	case "write", "append":
		path := r.path(subject)
		var kept string
		if step.kind == "append" {
			kept = r.ts.ReadFile(path)
		}
		r.ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
		return os.WriteFile(path, []byte(kept+r.translate(step.shown, 0, 1)), 0o644)
	}
	return nil
}

// translate turns the page's words into the test's (0, 1), or back (1, 0).
func (r *guideRun) translate(text string, from, to int) string {
	var pairs []string
	for _, pair := range append(slices.Clip(r.standIns), [2]string{"/home/me", r.ts.Getenv("HOME")}) {
		pairs = append(pairs, pair[from], pair[to])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (r *guideRun) path(shown string) string {
	if below, ok := strings.CutPrefix(shown, "~/"); ok {
		return filepath.Join(r.ts.Getenv("HOME"), below)
	}
	return r.ts.MkAbs(shown)
}

func (r *guideRun) compare(got, shown string) error {
	got = r.translate(got, 1, 0)
	if !shownPattern(shown).MatchString(got) {
		return fmt.Errorf("the page shows\n%sbut it is\n%s", shown, got)
	}
	return nil
}

var setsVariable = regexp.MustCompile(`\b(?:export|unset) (\w+)`)

// shell runs a command, and carries its folder and its exported variables over to the script.
func (r *guideRun) shell(command string) (string, error) {
	names := []string{"PWD"}
	for _, match := range setsVariable.FindAllStringSubmatch(command, -1) {
		names = append(names, match[1])
	}
	state := filepath.Join(r.ts.Getenv("WORK"), "shell.state")
	saveState := `printf '%s\0' "$` + strings.Join(names, `" "$`) + `" >"$1"`
	err := r.ts.Exec("sh", "-c", `exec 2>&1; eval "$2"; status=$?; `+saveState+`; exit $status`, "sh", state, command)
	values := strings.Split(r.ts.ReadFile(state), "\x00")
	for i, name := range names {
		r.ts.Setenv(name, values[i])
	}
	r.ts.Check(r.ts.Chdir(values[0]))
	return r.ts.ReadFile("stdout"), err
}

// startServer leaves a command running until the script ends, and waits for what the page shows of it.
func (r *guideRun) startServer(command, shown string) error {
	log := filepath.Join(r.ts.Getenv("WORK"), "server.log")
	r.ts.Check(r.ts.Exec("sh", "-c", `: >"$1"; sh -c "exec env $2" >"$1" 2>&1 & echo $!`, "sh", log, command))
	var id int
	_, err := fmt.Sscan(r.ts.ReadFile("stdout"), &id)
	r.ts.Check(err)
	server, err := os.FindProcess(id)
	r.ts.Check(err)
	r.ts.Defer(func() { _ = server.Kill() })
	if shown == "" {
		return errors.New("show what the server prints once it is ready, in a console block")
	}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		err := r.compare(r.ts.ReadFile(log), shown)
		if err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// A script cannot skip a part of its page, so one that follows it to the end has run all of it.
func TestEveryGuideIsFollowedToItsEnd(t *testing.T) {
	pages, err := filepath.Glob("../../docs/guides/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		name := "guide_" + strings.ReplaceAll(strings.TrimSuffix(filepath.Base(page), ".md"), "-", "_") + ".txtar"
		script, err := os.ReadFile("../../testdata/script/" + name)
		if err != nil {
			t.Errorf("no script runs %s: %v", page, err)
		} else if !regexp.MustCompile(`(?m)^guide\r?$`).Match(script) {
			t.Errorf("%s stops before the end of %s: it needs a line `guide`", name, page)
		}
	}
}
