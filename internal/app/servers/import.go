package servers

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// agentFile is the servers that an agent keeps in one place.
type agentFile struct {
	agent, path string
	// project is the root of the project that the file belongs to; "" for the user's file.
	project string
	// folder is where the servers' relative paths start, if they belong to one folder.
	folder   string
	document *mcpfile.Document
	err      error
}

// agentFiles reads the agents' files that are in sight and not empty, a project's first.
func (l List) agentFiles(agents []mcpfile.Agent, project string) (files []agentFile) {
	for _, root := range slices.Compact([]string{project, ""}) {
		for _, agent := range agents {
			file := agentFile{agent: agent.ID, project: root, folder: root, path: l.agentPath(agent, root)}
			if file.path == "" {
				continue
			}
			if file.document, file.err = agent.Read(file.path); file.err == nil && root == "" && !l.app.Global {
				local := file
				local.folder = cmp.Or(project, l.app.WorkDir)
				local.document = file.document.ForFolder(local.folder)
				files = append(files, local)
			}
			files = append(files, file)
		}
	}
	return slices.DeleteFunc(files, func(f agentFile) bool { return f.err == nil && len(f.document.Keys()) == 0 })
}

func (l List) agentPath(agent mcpfile.Agent, project string) string {
	if project != "" {
		return agent.ProjectFile(project)
	}
	return agent.UserFile(mcpfile.Machine{Home: l.app.UserHome, Getenv: l.app.Getenv})
}

// Transfer says which servers go between the list and which agents' files.
type Transfer struct {
	// Keys are all servers if empty. Agents may hold "*".
	Keys, Agents []string
	// Project takes the working folder for a project if it is in none.
	Project bool
}

func (t Transfer) agents() (found []mcpfile.Agent, err error) {
	if slices.Contains(t.Agents, "*") {
		return mcpfile.All(), nil
	}
	for _, id := range t.Agents {
		agent, err := mcpfile.Find(id)
		if err != nil {
			return nil, err
		}
		found = append(found, agent)
	}
	return found, nil
}

// Import adds the servers of agents' files to the list. Those of a project's
// file arrive disabled, since a cloned repository must not start a command.
func (l List) Import(ctx context.Context, transfer Transfer, replace bool) (Changes, error) {
	agents, err := transfer.agents()
	if err != nil {
		return noChanges(), err
	}
	project := l.app.ProjectRoot()
	if project == "" && transfer.Project {
		project = l.app.WorkDir
	}
	files := l.agentFiles(agents, project)
	if len(files) == 0 {
		return noChanges(), fault.New(fault.NotFound, "found no MCP servers in the files of %s", strings.Join(transfer.Agents, ", ")).
			WithHint("For the file in the working folder, add --project.")
	}
	return l.change(ctx, "mcp import", func(list mcpclient.List) (Changes, error) {
		return l.importFiles(list, files, transfer, replace)
	})
}

func (l List) importFiles(list mcpclient.List, files []agentFile, transfer Transfer, replace bool) (Changes, error) {
	result := noChanges()
	var failure error
	unseen := slices.Clone(transfer.Keys)
	for _, file := range files {
		if file.err != nil {
			failure = result.keepFirst(failure, file.err)
			continue
		}
		keys := slices.DeleteFunc(file.document.Keys(), func(key string) bool { return len(transfer.Keys) > 0 && !slices.Contains(transfer.Keys, key) })
		unseen = slices.DeleteFunc(unseen, func(key string) bool { return slices.Contains(keys, key) })
		if err := l.importFile(list, file, keys, replace, &result); err != nil {
			failure = result.keepFirst(failure, err)
		}
	}
	for _, key := range unseen {
		failure = result.keepFirst(failure, fault.New(fault.NotFound, "the agent's files have no MCP server %s", key).
			WithHint("See what they have with --dry-run and no key."))
	}
	return result, failure
}

func (l List) importFile(list mcpclient.List, file agentFile, keys []string, replace bool, result *Changes) error {
	found := mcpclient.List{}
	notes := map[string][]string{}
	for _, written := range keys {
		key := strings.Join(strings.FieldsFunc(written, func(r rune) bool { return !keyPattern().MatchString("a" + string(r)) }), "-")
		if _, collides := found[key]; key == "" || collides {
			key = written // refused below, under the name that the user knows
		}
		config, warnings := file.document.Server(written, cmp.Or(file.folder, l.app.WorkDir))
		skip := Change{Key: key, Action: "skip", Agent: file.agent, File: file.path}
		if isOwnServer(config) {
			skip.Reason = "is skillctl itself"
		} else if slices.ContainsFunc(result.Changes, func(c Change) bool { return c.Key == key }) {
			skip.Reason = "an earlier file has this key"
		}
		if skip.Reason != "" {
			result.Changes = append(result.Changes, skip)
			continue
		}
		found[key], notes[key] = config, warnings
	}
	changes, err := editEach(list, found.Keys(), func(list mcpclient.List, key string) (string, error) {
		config := found[key]
		old, known := list[key]
		same := known && old.SameServer(config)
		if file.folder != "" && config.Transport == mcpclient.Stdio && !filepath.IsAbs(config.Cwd) && !strings.HasPrefix(config.Cwd, "$") {
			config.Cwd = filepath.Join(file.folder, config.Cwd)
		}
		if same || known && old.SameServer(config) {
			return "skip", nil
		}
		config.Enabled = config.Enabled && file.project == ""
		return add(list, key, config, replace)
	})
	result.Warnings = append(result.Warnings, changes.Warnings...)
	for _, change := range changes.Changes {
		change.Agent, change.File = file.agent, file.path
		result.Changes = append(result.Changes, change)
		if change.Action == "skip" {
			continue
		}
		if file.project != "" {
			notes[change.Key] = append(notes[change.Key], "it comes from a project, so it is off; check it with `skillctl mcp show "+change.Key+"`, then enable it")
		}
		result.warn(change.Key, notes[change.Key])
	}
	return err
}

func (c *Changes) warn(key string, warnings []string) {
	for _, warning := range warnings {
		if warning = key + ": " + warning; !slices.Contains(c.Warnings, warning) {
			c.Warnings = append(c.Warnings, warning)
		}
	}
}

func isOwnServer(config mcpclient.Config) bool {
	return strings.TrimSuffix(filepath.Base(config.Command), ".exe") == "skillctl" && slices.Contains(config.Args, "serve")
}
