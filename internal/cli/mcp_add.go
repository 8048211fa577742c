package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/secret"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

type mcpAddOptions struct {
	config          mcpclient.Config
	env, headers    []string
	disabled, force bool
}

func newMCPAddCommand(in *invocation) *cobra.Command {
	var options mcpAddOptions
	cmd := &cobra.Command{
		Use:   "add KEY (--url URL | -- COMMAND [ARG…])",
		Short: "Add a server to the list",
		Long: `Add a server to the list. Nothing is started yet.

A value may refer to the environment as ${VAR}, which keeps a secret out of the
file. Put it in single quotes, so that the shell leaves it alone.`,
		Example: `  skillctl mcp add tides --env 'API_KEY=${TIDE_KEY}' -- tide-mcp --metric
  skillctl mcp add docs --url https://docs.example/mcp \
      --header 'Authorization: Bearer ${DOCS_TOKEN}'`,
		Args: cobra.MinimumNArgs(1),
	}
	cmd.RunE = in.run(func(ctx context.Context, a *app.App, args []string) error {
		if cmd.ArgsLenAtDash() == 0 {
			return mcpAddUsage("the server needs a key, ahead of the --")
		}
		// In `npx -y x` or `docker run -e X`, the server's flag would be taken for ours.
		if len(args) > 1 && cmd.ArgsLenAtDash() != 1 && cmd.Flags().NFlag() > 0 {
			return mcpAddUsage("the command and its own flags go after --")
		}
		config, err := options.entry(a, args[1:])
		if err != nil {
			return err
		}
		list := servers.NewList(a)
		changes, err := list.Add(ctx, args[0], config, options.force)
		if err == nil {
			changes.Warnings = append(changes.Warnings, list.QuotingSlips(config)...)
		}
		return in.printMCPChanges(a, changes, err)
	})
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return mcpAddUsage(err.Error() + "; the server's own flags go after --")
	})
	flags := cmd.Flags()
	flags.StringArrayVarP(&options.env, "env", "e", nil, "set `NAME=VALUE`; a bare NAME passes yours on")
	flags.StringVar(&options.config.Cwd, "cwd", "", "start the command in `DIR`")
	flags.StringVar(&options.config.URL, "url", "", "reach the server at `URL`")
	flags.StringArrayVarP(&options.headers, "header", "H", nil, "send the header `'NAME: VALUE'`")
	flags.StringVar((*string)(&options.config.Transport), "transport", "", "`KIND`: stdio, streamable_http or sse")
	flags.StringVar(&options.config.Name, "name", "", "a `NAME` for people (default: the key)")
	flags.StringVar(&options.config.Description, "description", "", "`TEXT` that says what the server is for")
	flags.BoolVar(&options.disabled, "disabled", false, "add it switched off")
	flags.BoolVar(&options.force, "force", false, "replace a server with the same key")
	return in.allowDryRun(cmd)
}

func mcpAddUsage(problem string) error {
	return fault.New(fault.Usage, "%s", problem).WithHint("See `skillctl mcp add --help`.")
}

func (o mcpAddOptions) entry(a *app.App, command []string) (mcpclient.Config, error) {
	c := o.config
	c.Enabled = !o.disabled
	c.Env = map[string]string{}
	c.Headers = map[string]string{}
	switch remote := c.URL != ""; {
	case remote == (len(command) > 0):
		return c, mcpAddUsage("give either --url, or a command after --")
	case remote && (len(o.env) > 0 || c.Cwd != ""):
		return c, mcpAddUsage("--env and --cwd are for a command; a --url takes --header")
	case !remote && len(o.headers) > 0:
		return c, mcpAddUsage("--header is for a --url; a command takes --env")
	case !remote && strings.Contains(command[0], "://"):
		return c, mcpAddUsage("an address goes after --url")
	case !remote:
		c.Command = command[0]
		c.Args = command[1:]
	}
	for _, setting := range o.env {
		name, value, given := strings.Cut(setting, "=")
		if !given {
			value = secret.Ref{Name: name}.String()
			if len(secret.FindRefs(value)) == 0 || secret.InText(name, secret.Mask) != name {
				return c, mcpAddUsage("--env takes NAME=VALUE, or the NAME of a variable")
			}
		}
		c.Env[name] = value
	}
	for _, header := range o.headers {
		at := strings.IndexAny(header, ":=")
		if at < 1 {
			return c, mcpAddUsage("--header takes 'NAME: VALUE'")
		}
		c.Headers[strings.TrimSpace(header[:at])] = strings.TrimSpace(header[at+1:])
	}
	// The server will be started from other folders than this one.
	if c.Cwd != "" && len(secret.FindRefs(c.Cwd)) == 0 {
		c.Cwd = a.Abs(c.Cwd)
	}
	if c.Cwd == "" && strings.Contains(filepath.ToSlash(c.Command), "/") && len(secret.FindRefs(c.Command)) == 0 && !strings.Contains(c.Command, " ") {
		c.Command = a.Abs(c.Command)
	}
	return c, nil
}
