package main

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["used"] = scriptUsed
	scriptCommands["age"] = scriptAge
}

func daysBack(ts *testscript.TestScript, typed string) time.Time {
	days, err := strconv.Atoi(typed)
	ts.Check(err)
	return time.Now().AddDate(0, 0, -days)
}

// used AGENT SKILL DAYS adds to the records of claude-code or github-copilot a use of that many days ago.
func scriptUsed(ts *testscript.TestScript, _ bool, args []string) {
	file := ".copilot/session-state/1/events.jsonl"
	record := `{"type":"skill.invoked","timestamp":%q,"data":{"name":%q}}`
	if args[0] == "claude-code" {
		file = ".claude/projects/p/1.jsonl"
		record = `{"type":"assistant","timestamp":%q,"message":{"content":[{"type":"tool_use","name":"Skill","input":{"skill":%q}}]}}`
	}
	scriptAppend(ts, false, []string{filepath.Join(ts.Getenv("HOME"), file), fmt.Sprintf(record, daysBack(ts, args[2]).Format(time.RFC3339), args[1])})
}

// age DAYS DIR sets back the times of all below DIR, links included.
func scriptAge(ts *testscript.TestScript, _ bool, args []string) {
	touch := exec.Command("touch", "-h", "-t", daysBack(ts, args[0]).Format("200601021504"))
	ts.Check(filepath.WalkDir(ts.MkAbs(args[1]), func(path string, _ fs.DirEntry, err error) error {
		touch.Args = append(touch.Args, path)
		return err
	}))
	ts.Check(touch.Run())
}
