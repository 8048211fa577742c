package servers

import (
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/pkg/mcpclient"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// WithoutOwnServer gives the edits that take every entry which starts skillctl out of the agents' files of a
// workspace, whoever wrote it.
func (l List) WithoutOwnServer(ws *workspace.Workspace) (edits []workspace.FileEdit) {
	for _, agent := range mcpfile.All() {
		path := l.agentPath(agent, projectOf(ws))
		// A damaged file fails its edit, which is worth it only if it may hold the server.
		data, _, _ := disk.Disk{}.ReadFile(path)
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
			if !startsSkillctl(key, config) {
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

// startsSkillctl allows for a program of another name. A server at a URL is someone else's, and goes on working.
func startsSkillctl(key string, config mcpclient.Config) bool {
	return isOwnServer(config) || key == ownKey && slices.Contains(config.Args, "serve")
}

// Losses are the MCP servers that stop working for an agent once skillctl is gone.
type Losses struct {
	// OnlyListed are in skillctl's list, and not in the own files of an agent that should have them.
	OnlyListed []string
	// Dependent are in an agent's own file, and run skillctl in some other way, or a file of the workspace.
	Dependent []string
}

// Losses is to be asked while the agents' files still have skillctl's server.
func (l List) Losses(ws *workspace.Workspace) (losses Losses) {
	project := projectOf(ws)
	usesWorkspace := func(word string) bool {
		return word == ownKey || strings.Contains(word, "skillctl serve") || l.app.PathsOf(ws).IsNamedIn(word)
	}
	var withGateway []string
	agentsWith := map[string][]string{}
	for _, file := range l.agentFiles(mcpfile.All(), project) {
		if file.err != nil {
			continue
		}
		for _, key := range file.document.Keys() {
			agentsWith[key] = append(agentsWith[key], file.agent)
			config, _ := file.document.Server(key, l.app.WorkDir) // an entry that cannot be read starts nothing
			switch {
			case file.project != project: // the user's file, which a project's eject leaves alone
			case startsSkillctl(key, config) && slices.Contains(config.Args, "--gateway"):
				withGateway = append(withGateway, file.agent)
			case startsSkillctl(key, config):
			case slices.ContainsFunc(append([]string{config.Command, config.Cwd}, config.Args...), usesWorkspace):
				losses.Dependent = append(losses.Dependent, key+" ("+file.agent+")")
			}
		}
	}
	list, _ := l.File().Read() // `mcp list` reports a list that cannot be read
	for _, key := range list.Keys() {
		lacksIt := func(agent string) bool { return !slices.Contains(agentsWith[key], agent) }
		goesWithHome := project == "" && len(agentsWith[key]) == 0
		if list[key].Active() && (goesWithHome || slices.ContainsFunc(withGateway, lacksIt)) {
			losses.OnlyListed = append(losses.OnlyListed, key)
		}
	}
	return losses
}

// projectOf is the root of a project's workspace, and "" for the user's.
func projectOf(ws *workspace.Workspace) string {
	if ws.Scope() == workspace.ScopeProject {
		return ws.Root()
	}
	return ""
}
