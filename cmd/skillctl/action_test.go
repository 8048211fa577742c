package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"
)

func init() {
	scriptCommands["release"] = scriptRelease
	scriptCommands["workflow"] = scriptWorkflow
}

// actionStep is a step of the action or of a workflow.
type actionStep struct {
	If        string            `yaml:"if,omitempty"`
	Uses      string            `yaml:"uses,omitempty"`
	Run       string            `yaml:"run,omitempty"`
	Shell     string            `yaml:"shell,omitempty"`
	Directory string            `yaml:"working-directory,omitempty"`
	Env       map[string]string `yaml:"env,omitempty"`
	With      map[string]string `yaml:"with,omitempty"`
}

type actionInput struct {
	Default string `yaml:"default,omitempty"`
	Type    string `yaml:"type"`
}

// published is action.yml, and the workflows of docs/reference/ci.md.
type published struct {
	Inputs    map[string]actionInput
	Runs      struct{ Steps []actionStep }
	text      []byte
	workflows []string
}

func readPublished(root string) (p published, err error) {
	guide, err := os.ReadFile(filepath.Join(root, "docs", "reference", "ci.md"))
	if err != nil {
		return p, err
	}
	for _, groups := range regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindAllStringSubmatch(string(guide), -1) {
		p.workflows = append(p.workflows, groups[1])
	}
	if p.text, err = os.ReadFile(filepath.Join(root, "action.yml")); err != nil {
		return p, err
	}
	err = yaml.Unmarshal(p.text, &p)
	return p, err
}

// release packs the program as version 1.0.0 in $WORK/release, serves that folder, and sets $INPUT_releases.
func scriptRelease(ts *testscript.TestScript, _ bool, _ []string) {
	const name = "skillctl_1.0.0_linux_amd64.tar.gz"
	folder := ts.MkAbs("release/v1.0.0")
	ts.Check(os.MkdirAll(folder, 0o755))
	ts.Check(ts.Exec("tar", "-I", "gzip -1", "-cf", filepath.Join(folder, name), "-C", filepath.Dir(binary), "skillctl"))
	sum := sha256.Sum256([]byte(ts.ReadFile(filepath.Join(folder, name))))
	sums := fmt.Sprintf("%064d  skillctl_1.0.0_darwin_arm64.tar.gz\n%x  %s\n", 0, sum, name)
	ts.Check(os.WriteFile(filepath.Join(folder, "checksums.txt"), []byte(sums), 0o644))
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(folder))))
	ts.Defer(server.Close)
	ts.Setenv("INPUT_releases", server.URL)
}

// workflow JOB runs the shell steps of that job of docs/reference/ci.md in the current folder, on a runner with an
// empty home and no skillctl. $INPUT_NAME stands for an input of the action.
func scriptWorkflow(ts *testscript.TestScript, negated bool, args []string) {
	p, err := readPublished(filepath.Dir(ts.Getenv("TESTDATA")))
	ts.Check(err)
	if ts.Getenv("INPUT_releases") == "" {
		ts.Fatalf("run release first, so that nothing is asked of GitHub")
	}
	var workflow struct {
		Jobs map[string]struct{ Steps []actionStep }
	}
	for _, text := range p.workflows {
		ts.Check(yaml.Unmarshal([]byte(text), &workflow))
	}
	temp, err := os.MkdirTemp(ts.Getenv("WORK"), "runner")
	ts.Check(err)
	r := runner{ts: ts, action: p, temp: temp}
	if err := r.run(workflow.Jobs[args[0]].Steps, map[string]string{"github.token": ""}); (err != nil) != negated {
		ts.Fatalf("the job's outcome: %v", err)
	}
}

type runner struct {
	ts     *testscript.TestScript
	action published
	temp   string
}

// run knows only the expressions in values, and the one kind of condition that the action has.
func (r runner) run(steps []actionStep, values map[string]string) error {
	for _, step := range steps {
		subject, unwanted, hasCondition := strings.Cut(step.If, " != ")
		var err error
		switch ref, isOurs := strings.CutPrefix(step.Uses, "skillctl/skillctl@"); {
		case hasCondition && "'"+values[subject]+"'" == unwanted:
		case isOurs:
			inputs := map[string]string{"github.action_ref": ref}
			for name, input := range r.action.Inputs {
				inputs["inputs."+name] = r.expand(cmp.Or(r.ts.Getenv("INPUT_"+name), step.With[name], input.Default), values)
			}
			err = r.run(r.action.Runs.Steps, inputs)
		case step.Run != "":
			err = r.shell(step, values)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r runner) expand(text string, values map[string]string) string {
	for name, value := range values {
		text = strings.ReplaceAll(text, "${{ "+name+" }}", value)
	}
	if strings.Contains(text, "${{") {
		r.ts.Fatalf("cannot work out %s", text)
	}
	return text
}

func (r runner) shell(step actionStep, values map[string]string) error {
	added, _ := os.ReadFile(filepath.Join(r.temp, "path")) // no step may have added one yet
	folders := append(strings.Fields(string(added)), filepath.Join(r.ts.Getenv("WORK"), "bin"), os.Getenv("PATH"))
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", r.expand(step.Run, nil))
	cmd.Dir = r.ts.MkAbs(r.expand(step.Directory, values))
	cmd.Env = append(environment(r.temp),
		"PATH="+strings.Join(folders, ":"), "WORK="+r.ts.Getenv("WORK"), "SKILLCTL_GITHUB_URL="+r.ts.Getenv("SKILLCTL_GITHUB_URL"),
		"RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP="+r.temp, "GITHUB_PATH="+filepath.Join(r.temp, "path"), "GITHUB_REF_NAME=main",
		"GITHUB_STEP_SUMMARY="+filepath.Join(r.ts.Getenv("WORK"), "summary.md"))
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+r.expand(value, values))
	}
	cmd.Stdout, cmd.Stderr = r.ts.Stdout(), r.ts.Stderr()
	return cmd.Run()
}

// actionlint reads only an action's inputs, so its steps are also given to it as a workflow.
func TestActionAndWorkflowsPassActionlint(t *testing.T) {
	tools := os.Getenv("SKILLCTL_TEST_ACTIONLINT")
	if tools == "" {
		t.Skip("set SKILLCTL_TEST_ACTIONLINT to a folder with actionlint and shellcheck, as .ci/run does")
	}
	u := newMCPUser(t)
	p, err := readPublished(filepath.Join("..", ".."))
	u.check(err)
	if len(p.workflows) != 2 {
		t.Fatalf("docs/reference/ci.md has %d workflows", len(p.workflows))
	}
	u.write("action.yml", string(p.text))
	for i, text := range p.workflows {
		u.write(fmt.Sprintf(".github/workflows/%d.yml", i), regexp.MustCompile(`skillctl/skillctl@\S+`).ReplaceAllString(text, "./"))
	}
	for name := range p.Inputs {
		p.Inputs[name] = actionInput{Type: "string"}
	}
	inputs, err := yaml.Marshal(p.Inputs)
	u.check(err)
	steps, err := yaml.Marshal(p.Runs.Steps)
	u.check(err)
	indented := func(text []byte) string { return strings.ReplaceAll("\n"+string(text), "\n", "\n      ") + "\n" }
	u.write(".github/workflows/action.yml",
		"on:\n  workflow_call:\n    inputs:"+indented(inputs)+"jobs:\n  action:\n    runs-on: ubuntu-latest\n    steps:"+indented(steps))
	u.check(u.command("git", "init", "-q").Run())
	u.check(exec.Command(filepath.Join(tools, "shellcheck"), "--version").Run()) // actionlint would silently do without
	if out, err := u.command(filepath.Join(tools, "actionlint"), "-shellcheck", filepath.Join(tools, "shellcheck")).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
