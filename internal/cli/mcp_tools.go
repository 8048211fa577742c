package cli

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newMCPToolsCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "tools KEY",
		Short:   "Connect to a server and list its tools (-v: with arguments)",
		Example: "  skillctl mcp tools tides",
		Args:    cobra.ExactArgs(1),
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			tools, err := servers.NewList(a).Tools(ctx, args[0])
			if err != nil {
				return err
			}
			if in.out.JSON {
				return term.PrintJSON(in.out, map[string][]*mcp.Tool{"tools": tools})
			}
			if len(tools) == 0 {
				in.out.Note(args[0] + " offers no tools.")
			}
			var rows [][]string
			for _, tool := range tools {
				rows = append(rows, []string{in.out.Style.Bold(term.Line(tool.Name)), term.Line(tool.Description)})
				if in.out.Verbose {
					rows = append(rows, mcpArgumentRows(tool)...)
				}
			}
			in.out.Table(rows)
			return nil
		}),
	}
}

func mcpArgumentRows(tool *mcp.Tool) (rows [][]string) {
	var schema struct {
		Required   []string
		Properties map[string]struct{ Type, Description string }
	}
	raw, _ := tool.InputSchema.(json.RawMessage)
	_ = json.Unmarshal(raw, &schema) // what has another shape is left blank; --json has it all
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		property := schema.Properties[name]
		if slices.Contains(schema.Required, name) {
			property.Type = strings.TrimPrefix(property.Type+", required", ", ")
		}
		if property.Type != "" {
			property.Description = "(" + property.Type + ") " + property.Description
		}
		rows = append(rows, []string{"  " + term.Line(name), term.Line(property.Description)})
	}
	return rows
}
