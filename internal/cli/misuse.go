package cli

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillctl/skillctl/internal/fault"
)

// explainUsage rewords what cobra objected to, and suggests what was meant.
func explainUsage(cmd *cobra.Command, err error) *fault.Error {
	args := cmd.Flags().Args()
	path := cmd.CommandPath()
	help := "See `" + path + " --help`."
	if cmd.HasSubCommands() && len(args) > 0 {
		return unknownCommand(cmd, args[0])
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return unknownFlag(cmd, unknown, help)
	}
	if bare, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		label, usage := DescribeFlag(bare.GetFlag())
		return fault.New(fault.Usage, "--%s needs a value", bare.GetFlag().Name).WithHint("%s: %s.", label, usage)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		reason := invalid.Unwrap().Error()
		if invalid.GetFlag().Value.Type() == "bool" {
			reason = "it takes no value"
		} else if _, isNumber := errors.AsType[*strconv.NumError](err); isNumber {
			reason = "it takes a whole number, 0 or more"
		}
		return fault.New(fault.Usage, "--%s cannot be %q: %s", invalid.GetFlag().Name, invalid.GetValue(), reason).WithHint("%s", help)
	}
	if miscount := cmd.ValidateArgs(args); miscount != nil && miscount.Error() == err.Error() {
		_, wanted, takesSome := strings.Cut(cmd.Use, " ")
		if !takesSome {
			wanted = "no arguments"
		}
		if example, _, _ := strings.Cut(cmd.Example, "\n"); example != "" {
			example, _, _ = strings.Cut(example, "  #")
			help = "For example: `" + strings.TrimSpace(example) + "`. " + help
		}
		return fault.New(fault.Usage, "%s takes %s, and was given %s", path, wanted, english.Plural(len(args), "argument", "")).WithHint("%s", help)
	}
	return fault.New(fault.Usage, "%w", err).WithHint("%s", help)
}

func unknownFlag(cmd *cobra.Command, unknown *pflag.NotExistError, help string) *fault.Error {
	typed := "--" + unknown.GetSpecifiedName()
	if rest := unknown.GetSpecifiedShortnames(); rest != "" {
		// Of -version, pflag has taken -v and reports only "ersion".
		typed = "-" + rest
		if i := slices.IndexFunc(os.Args, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, rest)
		}); i > 0 {
			typed, _, _ = strings.Cut(os.Args[i], "=")
		}
	}
	var known []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	if near := fault.Nearest(strings.TrimLeft(typed, "-"), known); near != "" {
		help = "Did you mean --" + near + "? " + help
	}
	return fault.New(fault.Usage, "%s has no flag %s", cmd.CommandPath(), typed).WithHint("%s", help)
}

func unknownCommand(parent *cobra.Command, typed string) *fault.Error {
	var known []string
	for _, sub := range parent.Commands() {
		known = append(append(known, sub.Name()), sub.Aliases...)
	}
	// Other package managers' words for our commands.
	synonyms := map[string]string{
		"view": "show", "explore": "categories", "upload": "publish", "status": "doctor",
		"get": "install", "leave": "eject", "ci": "install", "restore": "sync", "rollback": "undo", "log": "history", "scan": "audit", "lint": "validate",
	}
	meant := typed
	if synonym := synonyms[typed]; synonym != "" && !parent.HasParent() {
		meant = synonym
	}
	return fault.New(fault.Usage, "%s has no command %q", parent.CommandPath(), typed).
		WithHint("%s", fault.DidYouMean(meant, known, "See `"+parent.CommandPath()+" --help`."))
}

// showHelp is all that a command does which only holds other commands.
func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }
