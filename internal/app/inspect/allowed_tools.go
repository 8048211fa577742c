package inspect

import (
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/pkg/skill"
)

// UnknownServers finds the MCP tools in allowed-tools, such as mcp__github__search,
// whose server is not among those configured.
func UnknownServers(s *skill.Skill, configured []string) (found []finding.Finding) {
	var reported []string
	for _, tool := range s.AllowedTools {
		rest, isMCP := strings.CutPrefix(tool, "mcp__")
		server, _, _ := strings.Cut(rest, "__")
		known := slices.ContainsFunc(configured, func(key string) bool { return strings.HasPrefix(toolSpelling(rest)+"__", toolSpelling(key)+"__") })
		// A plugin's servers and an account's connectors are in no file that could be read.
		elsewhere := strings.HasPrefix(server, "plugin_") || strings.HasPrefix(server, "claude_ai_") || server == "ide"
		if !isMCP || known || elsewhere || strings.Contains(server, "*") || slices.Contains(reported, server) {
			continue
		}
		reported = append(reported, server)
		found = append(found, finding.Finding{
			Rule: "mcp-server-unknown", Severity: finding.Warning, File: skill.FileName,
			Message: "allows the tool " + tool + ", but no MCP server " + server + " is configured",
			Fix:     "Add the server with `skillctl mcp add`, or in your agent's own settings.",
		})
	}
	return found
}

// toolSpelling evens out what agents change when they put a server's name into a tool's.
func toolSpelling(name string) string {
	return strings.NewReplacer("-", "_", ".", "_", " ", "_").Replace(strings.ToLower(name))
}
