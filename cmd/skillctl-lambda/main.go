// Command skillctl-lambda is skillctl's MCP server as an AWS Lambda function behind
// a streaming function URL. `skillctl-lambda package SKILLS OUT` prepares what ships with it.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/aws/aws-lambda-go/lambdaurl"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/internal/serve/mcpserver"
	"github.com/skillctl/skillctl/internal/ui/term"
)

// The folders that stand beside the program in its package.
const skillsDir, indexDir = "skills", "index"

func main() {
	out := term.New(os.Stdin, os.Stdout, os.Stderr, os.Getenv)
	var err error
	ctx := context.Background()
	switch args := os.Args[1:]; {
	case os.Getenv("AWS_LAMBDA_RUNTIME_API") != "":
		err = serve(ctx, cmp.Or(os.Getenv("LAMBDA_TASK_ROOT"), "."))
	case len(args) == 3 && args[0] == "package":
		var count int
		var warnings []string
		count, warnings, err = writePackage(ctx, args[1], args[2])
		out.Warn(warnings...)
		if err == nil {
			out.Print(fmt.Sprintf("Packaged skills in %s: %d", args[2], count))
		}
	default:
		err = fault.New(fault.Usage, "this program serves only inside AWS Lambda").
			WithHint("Prepare its package with `skillctl-lambda package SKILLS OUT`, or serve from here with `skillctl serve --http`.")
	}
	if err != nil {
		out.Fail(fault.From(err))
		os.Exit(fault.From(err).Code.ExitStatus())
	}
}

func serve(ctx context.Context, root string) error {
	a, err := newApp(root)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	rules := access.Rules{Token: strings.TrimSpace(os.Getenv("SKILLCTL_API_TOKEN")), ReadToken: strings.TrimSpace(os.Getenv("SKILLCTL_READ_TOKEN"))}
	s, err := mcpserver.New(ctx, a, mcpserver.Options{Dir: cmp.Or(os.Getenv("SKILLS_DIR"), skillsDir), IndexDir: indexDir, Access: rules, Log: log})
	if err != nil {
		return err
	}
	log.Info("ready", "skills", s.Count())
	handler := s.Stateless()
	if os.Getenv("SKILLCTL_REQUIRE_IAM") != "" {
		handler = requireIAM(handler)
	}
	lambdaurl.Start(neverEmpty(handler))
	return nil
}

// requireIAM repeats AWS's check. A stack that gives up its token updates the
// function before the URL, which would leave both open for a moment.
func requireIAM(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if event, ok := lambdaurl.RequestFromContext(r.Context()); !ok || event.RequestContext.Authorizer == nil || event.RequestContext.Authorizer.IAM == nil {
			http.Error(w, "The request is not signed with AWS credentials.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// newApp has no settings and no workspace: its home is a folder that is never made.
func newApp(dir string) (*app.App, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fault.Disk("find", "the working folder", err)
	}
	version := "unknown"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	return app.New(app.Options{
		WorkDir: dir, UserHome: filepath.Join(dir, layout.DataName), Version: version, Global: true, Offline: true,
		Getenv: func(string) string { return "" },
	})
}
