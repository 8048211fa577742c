package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

func newMCPCallCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:   "call KEY TOOL [JSON|-]",
		Short: "Call a server's tool",
		Long:  "Call a server's tool. Its arguments are one JSON object; - reads it from stdin.",
		Example: `  skillctl mcp call files list_allowed_directories
  skillctl mcp call files read_text_file '{"path": "todo.md"}'`,
		Args: cobra.RangeArgs(2, 3),
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			arguments, err := mcpArguments(in.out.In, args[2:])
			if err != nil {
				return err
			}
			result, err := servers.NewList(a).Call(ctx, args[0], mcpclient.Call{Tool: args[1], Arguments: arguments, Progress: in.showMCPProgress})
			if err != nil {
				return err
			}
			return in.printMCPResult(args[0], args[1], result)
		}),
	}
}

func mcpArguments(stdin io.Reader, given []string) (json.RawMessage, error) {
	if len(given) == 0 {
		return nil, nil
	}
	text := given[0]
	if text == "-" {
		const limit = 16 << 20
		data, err := io.ReadAll(io.LimitReader(stdin, limit+1))
		if err != nil {
			return nil, fault.Disk("read", "standard input", err)
		} else if len(data) > limit {
			return nil, fault.New(fault.Invalid, "the arguments are longer than 16 MiB").WithHint("Send less in one call.")
		}
		if text, err = textfile.Decode("standard input", data); err != nil {
			return nil, err
		}
	}
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &object) != nil {
		return nil, fault.New(fault.Usage, "the arguments are not one JSON object").
			WithHint(`Put them in single quotes, as in '{"path": "todo.md"}'.`)
	}
	return json.RawMessage(text), nil
}

func (in *invocation) showMCPProgress(p *mcp.ProgressNotificationParams) {
	if p.Total > 0 {
		in.out.Status(fmt.Sprintf("%g of %g  %s", p.Progress, p.Total, p.Message))
	} else {
		in.out.Status(fmt.Sprintf("%g  %s", p.Progress, p.Message))
	}
}

func (in *invocation) printMCPResult(key, tool string, result *mcpclient.Result) error {
	var failure *fault.Error
	if result.IsError {
		failure = fault.New(fault.Invalid, "the tool %s reported a failure", tool).
			WithHint("See its arguments with `skillctl mcp tools %s -v`.", key)
	}
	if in.out.JSON {
		if err := term.PrintJSON(in.out, struct {
			*mcpclient.Result
			Error *fault.Error `json:"error,omitempty"`
		}{result, failure}); err != nil {
			return err
		}
	} else {
		for _, block := range result.Content {
			in.out.Print(term.Text(strings.TrimSuffix(mcpContentText(block), "\n")))
		}
		if len(result.Content) == 0 && len(result.StructuredContent) > 0 {
			in.out.Print(term.Text(string(result.StructuredContent)))
		}
	}
	if failure == nil {
		return nil
	}
	in.out.Fail(failure)
	return exitStatus(failure.Code.ExitStatus())
}

// mcpContentText is a block's text, or a line that says what it holds instead.
func mcpContentText(raw json.RawMessage) string {
	var block struct {
		Type, Text, MimeType, URI string
		Resource                  struct{ Text, URI string }
	}
	if json.Unmarshal(raw, &block) != nil {
		return string(raw)
	}
	if text := cmp.Or(block.Text, block.Resource.Text); text != "" || block.Type == "text" {
		return text
	}
	return "[" + strings.TrimSpace(block.Type+" "+cmp.Or(block.URI, block.Resource.URI, block.MimeType)) + "; --json has it whole]"
}
