package mcptest

import (
	"path/filepath"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/testenv"
)

// NPMServer is the command line of npm's @modelcontextprotocol/server-NAME.
func NPMServer(t testing.TB, name string, args ...string) []string {
	tools := testenv.NodeTools(t)
	script := filepath.Join(tools, "node_modules", "@modelcontextprotocol", "server-"+name, "dist", "index.js")
	return append([]string{filepath.Join(tools, "bin", "node"), script}, args...)
}
