package cli

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	xterm "golang.org/x/term"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/serve/mcpserver"
)

type serveOptions struct {
	mcpserver.Options
	http    bool
	address string
}

func newServeCommand(in *invocation) *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:     "serve",
		GroupID: groupServe,
		Short:   "Let agents search and read skills over MCP",
		Long: `Serve the enabled skills, those on demand and the catalogs over MCP, or only those
below --dir or SKILLS_DIR. An agent starts this itself, and speaks on standard
input and output.

--http serves /mcp, /sse, /health and an index that "skillctl install URL" reads,
on 127.0.0.1, at PORT or 3000. When SKILLCTL_API_TOKEN or SKILLCTL_READ_TOKEN is
set, clients must send one of them, and the REST API is at /api. The read token
can change and start nothing. Any other interface needs a token.`,
		Example: `  skillctl mcp export --self -a claude-code
  skillctl serve --dir ~/skills
  skillctl serve --http --gateway
  skillctl serve --addr 0.0.0.0:3000 --read-only --refresh 15m`,
		Args: cobra.NoArgs,
		PreRun: func(*cobra.Command, []string) {
			o.Log = in.serverLog(o.http || o.address != "")
			in.out.JSON = false // not even a failure may go to standard output
		},
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			a.Interactive = false // a request must never wait for the terminal
			o.Dir = cmp.Or(o.Dir, a.Getenv("SKILLS_DIR"))
			if err := o.check(); err != nil {
				return err
			}
			if o.http || o.address != "" {
				return serveHTTP(ctx, a, o)
			}
			return in.serveStdio(ctx, a, o)
		}),
	}
	cmd.Flags().BoolVar(&o.http, "http", false, "serve over HTTP instead of standard input and output")
	cmd.Flags().StringVar(&o.address, "addr", "", "listen on `HOST:PORT` (implies --http)")
	cmd.Flags().BoolVar(&o.Gateway, "gateway", false, "also offer the tools of your enabled MCP servers")
	cmd.Flags().BoolVar(&o.Access.ReadOnly, "read-only", false, "let no client change or start anything, whatever its token")
	cmd.Flags().DurationVar(&o.Refresh, "refresh", 0, "update the catalogs every `INTERVAL`, such as 15m")
	bindDir(cmd, &o.Dir)
	return cmd
}

func (o serveOptions) check() error {
	switch {
	case o.Access.ReadOnly && o.Gateway:
		return fault.New(fault.Usage, "--gateway starts programs, which --read-only forbids").
			WithHint("To keep the gateway for yourself, leave --read-only out, and give others SKILLCTL_READ_TOKEN.")
	case o.Refresh != 0 && o.Refresh < time.Second:
		return fault.New(fault.Usage, "--refresh cannot be %s", o.Refresh).WithHint("Give 1s or more, such as 15m.")
	case o.Refresh != 0 && o.Dir != "":
		return fault.New(fault.Usage, "--refresh updates the catalogs, and only the folder %s is served", o.Dir).
			WithHint("Leave --refresh out; changes to that folder are noticed without it.")
	}
	return nil
}

// serverLog writes to standard error: JSON lines, unless a person is reading.
func (in *invocation) serverLog(http bool) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelWarn}
	if in.out.Verbose {
		options.Level = slog.LevelDebug
	} else if http && !in.out.Quiet {
		options.Level = slog.LevelInfo
	}
	if xterm.IsTerminal(int(os.Stderr.Fd())) && !in.out.JSON {
		return slog.New(slog.NewTextHandler(in.out.Err, options))
	}
	return slog.New(slog.NewJSONHandler(in.out.Err, options))
}

func (in *invocation) serveStdio(ctx context.Context, a *app.App, o serveOptions) error {
	s, err := mcpserver.New(ctx, a, o.Options)
	if err != nil {
		return err
	}
	defer s.Close()
	if xterm.IsTerminal(int(os.Stdin.Fd())) {
		in.out.Note("Waiting for MCP messages on standard input; Ctrl-C stops. To have an agent start this, run `skillctl mcp export --self -a AGENT`.")
	}
	return s.ServeStdio(ctx, in.out.In, in.out.Out)
}

func serveHTTP(ctx context.Context, a *app.App, o serveOptions) error {
	address, err := listenAddress(o.address, a.Getenv("PORT"))
	if err != nil {
		return err
	}
	o.Access.Token = strings.TrimSpace(a.Getenv("SKILLCTL_API_TOKEN")) // a header cannot carry the line end of a pasted one
	o.Access.ReadToken = strings.TrimSpace(a.Getenv("SKILLCTL_READ_TOKEN"))
	if err := o.Access.Check(); err != nil {
		return err
	}
	listener, err := mcpserver.Listen(ctx, address, o.Access)
	if err != nil {
		return err
	}
	defer listener.Close()
	s, err := mcpserver.New(ctx, a, o.Options)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.ServeOn(ctx, listener)
}

// listenAddress completes --addr, which may be only a host or only a port.
func listenAddress(typed, portVariable string) (string, error) {
	host, port, err := net.SplitHostPort(typed)
	if _, notNumber := strconv.Atoi(typed); notNumber == nil {
		host, port = "127.0.0.1", typed
	} else if err != nil {
		host = cmp.Or(strings.Trim(typed, "[]"), "127.0.0.1")
		port = cmp.Or(strings.TrimSpace(portVariable), "3000")
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.Contains(host, "/") {
		return "", fault.New(fault.Usage, "%s is not an address to listen on", net.JoinHostPort(host, port)).
			WithHint("Give --addr as HOST:PORT, and PORT as a number up to 65535.")
	}
	return net.JoinHostPort(host, port), nil
}
