// Package cli has one file for each command: it reads flags, calls, and prints.
package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
)

// Main runs skillctl with the process's arguments and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	postponeGC()

	in := &invocation{out: term.New(os.Stdin, os.Stdout, os.Stderr, os.Getenv)}
	root := newRoot(in)
	if len(os.Args) > 1 && strings.HasPrefix(os.Args[1], cobra.ShellCompRequestCmd) {
		in.addCompletions(root)
	}
	command, err := root.ExecuteContextC(ctx)
	in.out.Status("")
	if err == nil {
		return 0
	}
	if _, explained := errors.AsType[*fault.Error](err); !explained && !in.started {
		// Cobra may have stopped before it came to --json.
		in.out.JSON = in.out.JSON || slices.Contains(os.Args, "--json")
		usage := explainUsage(command, err)
		usage.Hint = cmp.Or(habitHint(command, err), usage.Hint)
		err = usage
	}
	status := in.report(err)
	if ctx.Err() != nil || errors.Is(err, context.Canceled) { // in the picker, Ctrl-C is a key and no signal
		return statusInterrupted
	}
	return status
}

// Commands is the whole tree, for the generator of the reference and the completions.
func Commands() *cobra.Command { return newRoot(&invocation{out: &term.Terminal{}}) }

func newRoot(in *invocation) *cobra.Command {
	root := &cobra.Command{
		Use:   "skillctl",
		Short: "A package manager for AI-agent skills",
		Example: `  skillctl install github.com/anthropics/skills/pdf
  skillctl search react
  skillctl disable pdf`,
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          cobra.NoArgs,
	}
	var wantsVersion bool
	root.Flags().BoolVar(&wantsVersion, "version", false, "print the version")
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if wantsVersion {
			return in.printVersion()
		}
		return showHelp(cmd, args)
	}
	root.SetHelpFunc(in.printHelp)
	root.SetHelpCommand(newHelpCommand())
	flags := root.PersistentFlags()
	flags.BoolVar(&in.out.JSON, "json", false, "print one JSON object")
	flags.BoolVarP(&in.global, "global", "g", false, "use your own workspace, even inside a project")
	flags.StringVarP(&in.workDir, "directory", "C", "", "run as if started in `DIR`")
	flags.BoolVar(&in.offline, "offline", false, "never use the network")
	flags.BoolVarP(&in.out.Yes, "yes", "y", false, "answer yes to questions")
	flags.BoolVarP(&in.out.Quiet, "quiet", "q", false, "print only results, warnings and errors")
	flags.BoolVarP(&in.out.Verbose, "verbose", "v", false, "print more detail")
	flags.BoolVar(&in.out.NoInput, "no-input", false, "never ask a question")
	// ClawHub's client has this name for it, and its command lines are to work here.
	flags.StringVar(&in.workDir, "workdir", "", "as -C")
	flags.Lookup("workdir").Hidden = true
	root.AddCommand(commands(in)...)
	root.AddGroup(groups...)
	return root
}
