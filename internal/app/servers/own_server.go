package servers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/pkg/mcpclient"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func (l List) machine() agents.Machine { return l.app.Machine(workspace.ScopeProject) }

// Reaching lists the agents that start skillctl's own server on the skills of a scope.
func (l List) Reaching(scope workspace.Scope) (ids []string) {
	project := l.machine().Project
	for _, file := range l.agentFiles(mcpfile.All(), project) {
		if file.err != nil || file.project != "" && !l.isInstalled(file.agent) {
			continue
		}
		for _, key := range file.document.Keys() {
			config, _ := file.document.Server(key, cmp.Or(project, l.app.WorkDir))
			if config.Enabled && (isOwnServer(config) || key == ownKey) && servesScope(config, scope) && !slices.Contains(ids, file.agent) {
				ids = append(ids, file.agent)
			}
		}
	}
	return ids
}

// Gap is agents that cannot find the skills on demand.
type Gap struct {
	Message, Fix string
	// IsTotal is set if no agent can.
	IsTotal bool
}

// OnDemandGap is nil if every agent on this machine that can be given skillctl's server has it for the scope.
func (l List) OnDemandGap(scope workspace.Scope) *Gap {
	reaching := l.Reaching(scope)
	var lacking []string
	for _, agent := range agents.On(l.machine()) {
		if agent.Present && slices.Contains(mcpfile.IDs(), agent.ID) && !slices.Contains(reaching, agent.ID) {
			lacking = append(lacking, agent.ID)
		}
	}
	if len(lacking) == 0 && len(reaching) > 0 {
		return nil
	}
	command := "skillctl mcp export --self -a " + cmp.Or(strings.Join(lacking, ","), "AGENT")
	if scope == workspace.ScopeUser && l.machine().Project != "" {
		command += " -g"
	}
	gap := &Gap{Fix: "Add it with `" + command + "`.", IsTotal: len(reaching) == 0}
	gap.Message = english.WordSeries(lacking, "and") + " cannot find skills on demand without skillctl's server"
	if gap.IsTotal {
		gap.Message = "no agent has skillctl's server for this workspace, so none can find skills on demand"
	}
	return gap
}

// isInstalled tells apart the agents that share a project's file. One that is not in the table of agents may be.
func (l List) isInstalled(id string) bool {
	for _, agent := range agents.On(l.machine()) {
		if agent.ID == id {
			return agent.Present
		}
	}
	return true
}

func servesScope(config mcpclient.Config, scope workspace.Scope) bool {
	oneTree := config.Env["SKILLS_DIR"] != "" || slices.ContainsFunc(config.Args, func(arg string) bool { return strings.HasPrefix(arg, "--dir") })
	global := slices.Contains(config.Args, "--global") || slices.Contains(config.Args, "-g")
	return !oneTree && (scope == workspace.ScopeUser || !global)
}
