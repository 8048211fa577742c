package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
)

const (
	statusFindings    = 5
	statusInterrupted = 130
)

// invocation is one run of the program: its streams and its global flags.
type invocation struct {
	out     *term.Terminal
	workDir string
	global  bool
	offline bool
	dryRun  bool
	// whenEmpty is the summary, with %s for the workspace, of a change that found no skill to work on.
	whenEmpty string
	// started is set once a command runs. An error before that is cobra's, and so about usage.
	started bool
}

// exitStatus ends a command that has printed its outcome itself.
type exitStatus int

func (exitStatus) Error() string { return "the command failed" }

// run adapts a command's run function to cobra.
func (in *invocation) run(command func(ctx context.Context, a *app.App, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		in.started = true
		a, err := in.app()
		if err != nil {
			return err
		}
		return a.GuardHomeAround(func() error { return command(cmd.Context(), a, args) })
	}
}

func (in *invocation) app() (*app.App, error) {
	workDir, err := filepath.Abs(in.workDir)
	if err != nil {
		return nil, fault.Disk("find", "the working folder", err)
	}
	if info, err := os.Stat(workDir); err != nil || !info.IsDir() {
		return nil, fault.New(fault.NotFound, "%s is not a folder", workDir).WithHint("Give -C a folder that exists.")
	}
	userHome, _ := os.UserHomeDir() // app.New explains a missing home
	return app.New(app.Options{
		Getenv: os.Getenv, WorkDir: workDir, UserHome: userHome, Version: version(),
		Global: in.global, Offline: in.offline, DryRun: in.dryRun, Interactive: in.out.CanAsk(),
		Progress: in.showProgress,
	})
}

// allowDryRun gives a changing command its --dry-run flag.
func (in *invocation) allowDryRun(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&in.dryRun, "dry-run", false, "print what would change, and change nothing")
	return cmd
}

// report prints a command's error and returns its exit status.
func (in *invocation) report(err error) int {
	if status, printed := errors.AsType[exitStatus](err); printed {
		return int(status)
	}
	failure := fault.From(err)
	in.out.Fail(failure)
	if in.out.JSON {
		_ = term.PrintJSON(in.out, struct { // a struct of strings always encodes
			Error *fault.Error `json:"error"`
		}{failure})
	}
	return failure.Code.ExitStatus()
}
