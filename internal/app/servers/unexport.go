package servers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// stillExported says which agents' files have servers that were just taken from the list.
func (l List) stillExported(keys []string) (warnings []string) {
	project := l.machine().Project
	told := map[[2]string]bool{}
	for _, file := range l.agentFiles(mcpfile.All(), project) {
		for _, key := range keys {
			if file.err != nil || !slices.Contains(file.document.Keys(), key) || told[[2]string{file.path, key}] {
				continue
			}
			told[[2]string{file.path, key}] = true
			warning := key + " still stands in " + l.app.Short(file.path)
			switch {
			case file.folder != file.project: // the agent itself put it there, for one folder
			case file.project == "" && project != "":
				warning += "; take it out with `skillctl -g mcp unexport " + key + " -a " + file.agent + "`"
			default:
				warning += "; take it out with `skillctl mcp unexport " + key + " -a " + file.agent + "`"
			}
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// Unexport takes servers out of the agents' files of the current workspace: the named
// ones or, with neither names nor self, those that stand there as Export writes them.
func (l List) Unexport(ctx context.Context, transfer Transfer, self bool) (Changes, error) {
	e := &export{app: l.app, file: l.File(), command: "mcp unexport", keys: transfer.Keys, self: self, result: noChanges()}
	err := e.run(ctx, transfer, e.planRemoval)
	if err != nil {
		return e.result, err
	}
	missing := slices.Clone(transfer.Keys)
	for _, change := range e.result.Changes {
		missing = slices.DeleteFunc(missing, func(key string) bool { return key == change.Key })
	}
	if len(missing) > 0 || len(e.result.Changes) == 0 {
		what := cmp.Or(strings.Join(missing, ", "), "that skillctl exported")
		hint := "`skillctl mcp import --dry-run -a AGENT` lists what an agent's files have."
		if e.project != "" {
			hint = "For your own files, add -g."
		}
		whose := strings.Join(transfer.Agents, ", ")
		if slices.Contains(transfer.Agents, "*") {
			whose = "your agents"
		}
		return e.result, fault.New(fault.NotFound, "the files of %s have no MCP server %s", whose, what).WithHint("%s", hint)
	}
	return e.result, nil
}

func (e *export) planRemoval(agent mcpfile.Agent, path string) {
	if document, err := agent.Read(path); err == nil && len(e.toRemove(agent, document)) == 0 {
		return // no file is made, or rewritten, for nothing
	}
	if slices.ContainsFunc(e.edits, func(edit workspace.FileEdit) bool { return edit.Path == path }) {
		return // two agents share it
	}
	e.addEdit(path, func(old []byte) (_ []byte, changes Changes, _ error) {
		document, err := agent.Parse(path, old)
		if err != nil {
			return nil, changes, err
		}
		for _, key := range e.toRemove(agent, document) {
			if err := document.Remove(key); err != nil {
				return nil, changes, err
			}
			changes.Changes = append(changes.Changes, Change{Key: key, Action: "remove", Agent: agent.ID, File: path})
		}
		return document.Bytes(), changes, nil
	})
}

func (e *export) toRemove(agent mcpfile.Agent, document *mcpfile.Document) []string {
	return slices.DeleteFunc(document.Keys(), func(key string) bool {
		if len(e.keys) > 0 || e.self {
			config, _ := document.Server(key, e.app.WorkDir)
			// The program may have another name, and one that serves a folder of the user's choice is theirs.
			isOwn := e.self && (key == ownKey || isOwnServer(config)) && servesScope(config, workspace.ScopeUser)
			return !isOwn && !slices.Contains(e.keys, key)
		}
		// An entry that the user has changed, or made with the same key, is theirs.
		entry, err := e.entry(agent, key)
		return err != nil || !document.HasExactly(key, entry)
	})
}
