package cli

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/ui/term"
)

// releaseVersion is set by the linker in a release build.
var releaseVersion string

func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Version, "v") {
		return build.Main.Version[1:]
	}
	return "0.0.0-dev"
}

func newVersionCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		GroupID: groupOther,
		Short:   "Print the version",
		Example: "  skillctl version --json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return in.printVersion() },
	}
}

func (in *invocation) printVersion() error {
	if in.out.JSON {
		return term.PrintJSON(in.out, map[string]string{"version": version()})
	}
	in.out.Print("skillctl " + version())
	return nil
}
