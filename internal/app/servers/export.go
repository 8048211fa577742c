package servers

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/secret"
	"github.com/skillctl/skillctl/pkg/mcpclient"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// ownKey is the key of skillctl's own server in an agent's file.
const ownKey = "skillctl"

// export is one run of Export or Unexport.
type export struct {
	app  *app.App
	file mcpclient.File
	ws   *workspace.Workspace
	// command names the operation in the history.
	command string
	// project is the workspace's root, or "" for the user's.
	project string
	// newProject is set until the manifest exists, without which undo would not find the project.
	newProject bool
	list       mcpclient.List
	keys       []string
	self       bool

	// edits has one item for each agent, and changes what that edit last did.
	edits   []workspace.FileEdit
	changes []Changes

	result  Changes
	failure error
}

// Export writes servers into the agents' files of the current workspace: the
// named ones, or with neither names nor self, all that are enabled.
func (l List) Export(ctx context.Context, transfer Transfer, self bool) (Changes, error) {
	e := &export{app: l.app, file: l.File(), command: "mcp export", keys: transfer.Keys, self: self, result: noChanges()}
	if !self && len(e.keys) == 0 {
		list, err := e.file.Read()
		if err != nil {
			return e.result, err
		}
		e.keys = slices.DeleteFunc(list.Keys(), func(key string) bool { return !list[key].Active() })
		if len(e.keys) == 0 {
			return e.result, fault.New(fault.NotFound, "no MCP server is enabled").WithHint("Add one with `skillctl mcp add`, or export skillctl's own with --self.")
		}
	}
	err := e.run(ctx, transfer, e.plan)
	for _, change := range e.result.Changes {
		if e.project != "" && change.Action == "add" && agents.HabitsOf(change.Agent).TrustsForServers {
			e.app.Tell(app.Notice{Text: change.Agent + " starts " + change.Key + " only once you have trusted this folder, or approved the server, in the agent."})
		}
	}
	return e.result, err
}

// run plans the edit of each agent's file, and makes them all.
func (e *export) run(ctx context.Context, transfer Transfer, plan func(agent mcpfile.Agent, path string)) error {
	l := NewList(e.app)
	agents, err := transfer.agents()
	if err == nil {
		err = e.prepare(ctx, transfer.Project)
	}
	if err != nil {
		return err
	}
	for _, agent := range agents {
		if path := l.agentPath(agent, e.project); path != "" {
			plan(agent, path)
		} else if !slices.Contains(transfer.Agents, "*") {
			e.fail(fault.New(fault.Invalid, "%s has no MCP file in %s", agent.ID, l.app.Short(e.ws.Root())).WithHint("Use your own file, with -g."))
		}
	}
	e.write(ctx)
	return e.failure
}

func (e *export) prepare(ctx context.Context, project bool) (err error) {
	e.ws, err = e.app.Workspace(ctx)
	e.newProject = err == nil && project && e.ws.Scope() != workspace.ScopeProject
	if e.newProject {
		e.ws, err = e.app.NewProject()
	}
	if err != nil {
		return err
	}
	e.project = projectOf(e.ws)
	e.list, err = e.file.Read()
	return err
}

func (e *export) fail(err error) {
	if e.failure == nil || e.failure.Error() != err.Error() {
		e.failure = e.result.keepFirst(e.failure, err)
	}
}

// plan adds the edit of one agent's file.
func (e *export) plan(agent mcpfile.Agent, path string) {
	entries := map[string]mcpfile.Entry{}
	for _, key := range e.keys {
		if entry, err := e.entry(agent, key); err != nil {
			e.fail(err)
		} else {
			entries[key] = entry
		}
	}
	if e.self {
		if entry, err := e.ownEntry(agent); err != nil {
			e.fail(err)
		} else {
			entries[ownKey] = entry
		}
	}
	if len(entries) == 0 {
		return
	}
	e.addEdit(path, func(old []byte) ([]byte, Changes, error) { return putEntries(agent, path, old, entries) })
}

func (e *export) addEdit(path string, edit func(old []byte) ([]byte, Changes, error)) {
	perm := fs.FileMode(0o600) // a user's file may hold secrets
	if e.ws.Scope() == workspace.ScopeProject {
		perm = 0o644
	}
	at := len(e.changes)
	e.changes = append(e.changes, Changes{})
	e.edits = append(e.edits, workspace.FileEdit{Path: path, Perm: perm, Edit: func(old []byte) ([]byte, bool, error) {
		data, changes, err := edit(old)
		e.changes[at] = changes
		return data, overwrites(changes.Changes), err
	}})
}

func putEntries(agent mcpfile.Agent, path string, old []byte, entries map[string]mcpfile.Entry) (data []byte, changes Changes, err error) {
	document, err := agent.Parse(path, old)
	if err != nil {
		return nil, Changes{}, err
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		action, err := document.Put(key, entries[key])
		if err != nil {
			return nil, Changes{}, err
		}
		changes.Changes = append(changes.Changes, Change{Key: key, Action: action, Agent: agent.ID, File: path})
		changes.warn(key, entries[key].Warnings)
	}
	return document.Bytes(), changes, nil
}

// write changes all the agents' files as one operation.
func (e *export) write(ctx context.Context) {
	if len(e.edits) == 0 {
		return
	}
	if e.newProject {
		if _, err := e.ws.Init(ctx); err != nil {
			e.fail(err)
			return
		}
	}
	report, err := e.ws.EditFiles(ctx, e.command, e.edits...)
	if err != nil {
		e.fail(err)
	}
	failed := map[string]bool{}
	for _, change := range report.Changes {
		if change.Action == workspace.ActionSkip {
			failed[change.Skill] = true
			e.fail(fault.New(fault.Code(change.Code), "%s", change.Message).WithHint("%s", change.Hint))
		}
	}
	if err != nil && len(failed) == 0 {
		return
	}
	for i, changes := range e.changes {
		if failed[e.edits[i].Path] {
			continue
		}
		e.result.Changes = append(e.result.Changes, changes.Changes...)
		for _, warning := range changes.Warnings {
			if !slices.Contains(e.result.Warnings, warning) {
				e.result.Warnings = append(e.result.Warnings, warning)
			}
		}
	}
}

func (e *export) entry(agent mcpfile.Agent, key string) (entry mcpfile.Entry, err error) {
	config, err := find(e.list, key)
	if err != nil {
		return entry, err
	}
	var variables []string
	if err = config.Validate(); err == nil && e.project != "" {
		config, variables, err = mcpfile.WithoutSecrets(key, config)
	}
	if err == nil {
		entry, err = agent.Export(config)
	}
	if err != nil {
		return entry, AboutServer(key, err)
	}
	for _, name := range variables {
		entry.Warnings = append(entry.Warnings, "a project's file gets a reference, not the value; set "+name+" where the agent runs")
	}
	return entry, nil
}

// ownEntry starts this program's gateway on this workspace.
func (e *export) ownEntry(agent mcpfile.Agent) (mcpfile.Entry, error) {
	config, warnings, err := e.ownCommand(agent)
	if err != nil {
		return mcpfile.Entry{}, err
	}
	// Most agents start a server with next to no environment, so what the list refers to is passed on.
	for _, key := range e.list.Keys() {
		e.list[key].Map(func(value string) string {
			for _, ref := range secret.FindRefs(value) {
				switch {
				case !e.list[key].Active() || ref.HasDefault && e.app.Getenv(ref.Name) == "" || ref.Name == "HOME" || ref.Name == "PATH" || ref.Name == "SKILLCTL_HOME":
				case agent.TakesReferences():
					config.Env[ref.Name] = secret.Ref{Name: ref.Name}.String()
				default:
					warnings = append(warnings, agent.ID+" cannot pass on "+ref.Name+", which "+key+" needs; give "+key+" the value itself")
				}
			}
			return value
		})
	}
	entry, err := agent.Export(config)
	entry.Warnings = append(entry.Warnings, warnings...)
	return entry, err
}

// ownCommand names no path of this machine in a project's file, which others share.
func (e *export) ownCommand(agent mcpfile.Agent) (config mcpclient.Config, warnings []string, err error) {
	config = mcpclient.Config{Transport: mcpclient.Stdio, Command: "skillctl", Args: []string{"serve", "--gateway"}, Env: map[string]string{}}
	movedHome := e.app.Getenv("SKILLCTL_HOME") != ""
	if e.project == "" {
		config.Args = append(config.Args, "--global")
		if movedHome {
			config.Env["SKILLCTL_HOME"] = string(e.app.Home)
		}
		if config.Command, err = ownProgram(); err != nil {
			return config, nil, fault.Disk("find", "skillctl's own program", err)
		}
		return config, nil, nil
	}
	if _, err := exec.LookPath(config.Command); err != nil {
		warnings = append(warnings, "a project's file starts skillctl by its name; put it on the PATH of the agent")
	}
	if movedHome && agent.TakesReferences() {
		config.Env["SKILLCTL_HOME"] = secret.Ref{Name: "SKILLCTL_HOME"}.String()
	}
	if agent.ProjectVariable != "" {
		config.Args = append(config.Args, "-C", agent.ProjectVariable)
	}
	return config, warnings, nil
}

// ownProgram prefers the name on PATH, which a package manager keeps when the version changes.
func ownProgram() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("skillctl"); err == nil && filepath.IsAbs(onPath) {
		found, _ := os.Stat(onPath)
		if running, _ := os.Stat(program); os.SameFile(found, running) {
			return onPath, nil
		}
	}
	return program, nil
}
