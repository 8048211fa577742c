package main

import (
	"os"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillctl/skillctl/internal/testkit/mcptest"
)

func init() {
	mcptest.ServeIfAsked()
	scriptCommands["mcpstandin"] = scriptMCPStandIn
}

// mcpstandin sets $STANDIN to a program that is an MCP server when MCP_STANDIN is set.
func scriptMCPStandIn(ts *testscript.TestScript, _ bool, _ []string) {
	program, err := os.Executable()
	ts.Check(err)
	ts.Setenv("STANDIN", program)
}
