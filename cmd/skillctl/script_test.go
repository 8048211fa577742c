package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["status"] = scriptStatus
	scriptCommands["json"] = scriptJSON
	scriptCommands["mkskill"] = scriptMakeSkill
	scriptCommands["append"] = scriptAppend
}

// status N PROGRAM ARG… runs a program that must exit with N.
func scriptStatus(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// json PATH VALUE… checks that stdout is one object with those values. A path
// looks like skills.0.name; a last step of `length` is the length of a list.
func scriptJSON(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) == 0 || len(args)%2 != 0 {
		ts.Fatalf("usage: json PATH VALUE [PATH VALUE]…")
	}
	for ; len(args) > 0; args = args[2:] {
		if got := jsonAt(ts, ts.ReadFile("stdout"), args[0]); (got == args[1]) == negated {
			ts.Fatalf("%s is %s; compared with %s", args[0], got, args[1])
		}
	}
}

func jsonAt(ts *testscript.TestScript, document, path string) string {
	value := json.RawMessage(document)
	for step := range strings.SplitSeq(path, ".") {
		var list []json.RawMessage
		var object map[string]json.RawMessage
		index, notIndex := strconv.Atoi(step)
		switch {
		case value == nil:
		case step == "length":
			ts.Check(json.Unmarshal(value, &list))
			return strconv.Itoa(len(list))
		case notIndex == nil:
			ts.Check(json.Unmarshal(value, &list))
			value = nil
			if index < len(list) {
				value = list[index]
			}
		default:
			ts.Check(json.Unmarshal(value, &object))
			value = object[step]
		}
	}
	if value == nil {
		return "missing"
	}
	var text string
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	compact, err := json.Marshal(value)
	ts.Check(err)
	return string(compact)
}

// mkskill DIR [DESCRIPTION] writes a small valid skill that is named after its folder.
func scriptMakeSkill(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	description := "About " + filepath.Base(dir)
	if len(args) > 1 {
		description = args[1]
	}
	ts.Check(os.MkdirAll(dir, 0o755))
	text := "---\nname: " + filepath.Base(dir) + "\ndescription: " + description + "\n---\nFirst.\n\nSecond.\n\nThird.\n"
	ts.Check(os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(text), 0o644))
}

// append FILE LINE adds a line to a file, which it creates if need be.
func scriptAppend(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	ts.Check(err)
	_, err = file.WriteString(args[1] + "\n")
	ts.Check(errors.Join(err, file.Close()))
}
