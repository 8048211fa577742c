package inspect

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/secret"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// checkMCP reads skillctl's list and the agents' own files. It returns every server's key.
func checkMCP(a *app.App) (keys []string, findings []finding.Finding) {
	// To an agent, the servers behind the gateway are one server, named skillctl.
	keys = []string{"skillctl"}
	list, err := servers.NewList(a).File().Read()
	if err != nil {
		findings = append(findings, unreadable("", err))
	}
	for _, key := range list.Keys() {
		keys = append(keys, key)
		if err := list[key].Validate(); err != nil {
			problem := unreadable("", servers.AboutServer(key, err))
			problem.Rule = "mcp-invalid"
			problem.File = a.Home.Config()
			findings = append(findings, problem)
		} else if list[key].Active() {
			findings = append(findings, checkCommand(a, key, list[key], a.Home.Config())...)
		}
	}
	root := a.ProjectRoot()
	if root == "" {
		root = a.WorkDir
	}
	seen := map[string]bool{"": true}
	for _, agent := range mcpfile.All() {
		userFile := agent.UserFile(mcpfile.Machine{Home: a.UserHome, Getenv: a.Getenv})
		for _, path := range []string{userFile, agent.ProjectFile(root)} {
			if seen[path] {
				continue
			}
			seen[path] = true
			document, err := agent.Read(path)
			if err != nil {
				problem := unreadable("", err)
				problem.Rule = "mcp-invalid"
				problem.Severity = finding.Warning
				problem.File = path
				findings = append(findings, problem)
				continue
			}
			keys = append(keys, document.ForFolder(root).Keys()...)
			for _, key := range document.Keys() {
				keys = append(keys, key)
				if config, _ := document.Server(key, root); config.Enabled {
					findings = append(findings, checkCommand(a, key, config, path)...)
				}
			}
		}
	}
	return keys, findings
}

// checkCommand looks for a server's program, and does not start it.
func checkCommand(a *app.App, key string, written mcpclient.Config, file string) []finding.Finding {
	if written.Command == "" || written.URL != "" {
		return nil
	}
	config := written.Map(func(value string) string {
		return secret.ReplaceRefs(value, func(ref secret.Ref) string { return cmp.Or(a.Getenv(ref.Name), ref.Default) })
	})
	inFolder := *a
	inFolder.WorkDir = a.Abs(config.Cwd)
	folders := []string{""}
	if filepath.Base(config.Command) == config.Command {
		folders = filepath.SplitList(cmp.Or(config.Env["PATH"], a.Getenv("PATH")))
	}
	if slices.ContainsFunc(folders, func(folder string) bool { return OnPath(inFolder.Abs(filepath.Join(folder, config.Command))) }) {
		return nil
	}
	// What follows a space may be arguments, and among them a token.
	program, _, hasArguments := strings.Cut(written.Command, " ")
	fix := "Install it, give its full path, or disable the server."
	if hasArguments {
		program += " …"
		fix = "The command is the program alone; its arguments belong in args."
	}
	return []finding.Finding{{
		Rule: "mcp-command-missing", Severity: finding.Error, File: file, Fix: fix,
		Message: "the MCP server " + key + " needs the command " + program + ", which is not found",
	}}
}
