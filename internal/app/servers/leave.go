package servers

import (
	"os"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// WithoutOwnServer gives the edits that take every entry which starts skillctl out of the agents' files of a
// workspace, whoever wrote it.
func (l List) WithoutOwnServer(ws *workspace.Workspace) (edits []workspace.FileEdit) {
	for _, agent := range mcpfile.All() {
		path := l.agentPath(agent, projectOf(ws))
		// A damaged file fails its edit, which is worth it only if it may hold the server.
		data, _ := os.ReadFile(path)
		text, _ := textfile.Decode(path, data)
		if !strings.Contains(text, ownKey) {
			continue
		}
		edits = append(edits, workspace.FileEdit{Path: path, Edit: func(old []byte) ([]byte, bool, error) {
			data, err := l.removeOwnServer(agent, path, old)
			return data, false, err
		}})
	}
	return edits
}

func (l List) removeOwnServer(agent mcpfile.Agent, path string, old []byte) ([]byte, error) {
	file, err := agent.Parse(path, old)
	if err != nil {
		return nil, err
	}
	data := old
	for _, document := range append(file.ForEachFolder(), file) {
		for _, key := range document.Keys() {
			config, _ := document.Server(key, l.app.WorkDir) // an entry that cannot be read starts nothing
			// The program may have another name. A server at a URL is someone else's, and goes on working.
			if !isOwnServer(config) && (key != ownKey || !slices.Contains(config.Args, "serve")) {
				continue
			}
			if err := document.Remove(key); err != nil {
				return nil, err
			}
			data = file.Bytes()
		}
	}
	return data, nil
}

// NotExported lists the enabled servers of the list that no agent's own file has.
func (l List) NotExported(ws *workspace.Workspace) []string {
	list, _ := l.File().Read() // `mcp list` reports a list that cannot be read
	files := l.agentFiles(mcpfile.All(), projectOf(ws))
	return slices.DeleteFunc(list.Keys(), func(key string) bool {
		hasIt := func(file agentFile) bool { return file.err == nil && slices.Contains(file.document.Keys(), key) }
		return !list[key].Active() || slices.ContainsFunc(files, hasIt)
	})
}

// projectOf is the root of a project's workspace, and "" for the user's.
func projectOf(ws *workspace.Workspace) string {
	if ws.Scope() == workspace.ScopeProject {
		return ws.Root()
	}
	return ""
}
