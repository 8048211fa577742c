package cli

import (
	"cmp"
	"iter"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillctl/skillctl/internal/ui/term"
)

func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		GroupID: groupOther,
		Short:   "Explain a command",
		RunE: func(cmd *cobra.Command, args []string) error {
			found, rest, _ := cmd.Root().Find(args) // what it cannot find is in rest
			if len(rest) > 0 && found.HasSubCommands() {
				return unknownCommand(found, rest[0])
			}
			return found.Help()
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) (offers []string, _ cobra.ShellCompDirective) {
			found, _, _ := cmd.Root().Find(args)
			for _, sub := range found.Commands() {
				if sub.IsAvailableCommand() {
					offers = append(offers, cobra.CompletionWithDesc(sub.Name(), sub.Short))
				}
			}
			return offers, cobra.ShellCompDirectiveNoFileComp
		},
	}
}

// printHelp fits the terminal, and puts the examples before the flags.
func (in *invocation) printHelp(cmd *cobra.Command, _ []string) {
	width := min(cmp.Or(in.out.Width, 80), 100)
	var page []string
	section := func(title, body string) {
		if body = strings.TrimRight(body, "\n"); body != "" {
			page = append(page, in.out.Style.Bold(title)+"\n"+body)
		}
	}
	for paragraph := range strings.SplitSeq(cmp.Or(cmd.Long, cmd.Short), "\n\n") {
		if !strings.HasPrefix(paragraph, " ") {
			paragraph = term.Wrap(strings.ReplaceAll(paragraph, "\n", " "), "", width)
		}
		page = append(page, paragraph)
	}
	section("Usage:", "  "+Synopsis(cmd))
	section("Aliases:", strings.TrimRight("  "+strings.Join(cmd.Aliases, ", "), " "))
	section("Examples:", cmd.Example)
	for _, group := range cmd.Groups() {
		section(group.Title, listCommands(cmd, group.ID, width))
	}
	section("Commands:", listCommands(cmd, "", width))
	section("Flags:", listFlagSet(cmd.LocalFlags(), width))
	section("Flags of every command:", listFlagSet(cmd.InheritedFlags(), width))
	if cmd.HasAvailableSubCommands() {
		page = append(page, term.Wrap("`"+cmd.CommandPath()+" COMMAND --help` has each one's flags and examples.", "", width))
	}
	in.out.Print(strings.Join(page, "\n\n"))
}

// Synopsis is a command with its arguments.
func Synopsis(cmd *cobra.Command) string {
	if cmd.HasAvailableSubCommands() {
		return cmd.CommandPath() + " [COMMAND]"
	}
	return cmd.CommandPath() + strings.TrimPrefix(cmd.Use, cmd.Name())
}

func listCommands(parent *cobra.Command, group string, width int) (list string) {
	for _, sub := range parent.Commands() {
		if sub.GroupID == group && !sub.Hidden {
			list += hanging(sub.Name(), sub.NamePadding(), sub.Short, width)
		}
	}
	return list
}

func listFlagSet(flags *pflag.FlagSet, width int) (list string) {
	column := 0
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			label, _ := DescribeFlag(flag)
			column = max(column, len(label))
		}
	})
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && flag.Name != "help" {
			label, usage := DescribeFlag(flag)
			list += hanging(label, column+1, usage, width)
		}
	})
	return list
}

// DescribeFlag gives a flag as it is typed, and what it does.
func DescribeFlag(flag *pflag.Flag) (label, usage string) {
	value, usage := pflag.UnquoteUsage(flag)
	label = strings.TrimSpace("--" + flag.Name + " " + strings.ToUpper(value))
	if flag.Shorthand != "" {
		label = "-" + flag.Shorthand + ", " + label
	}
	if value != "" && flag.DefValue != "0s" && strings.Trim(flag.DefValue, "0[]") != "" {
		usage += " (default: " + flag.DefValue + ")"
	}
	return label, usage
}

// hanging sets text beside a label, or below it where the terminal is narrow.
func hanging(label string, column int, text string, width int) string {
	if width-column < 30 {
		return "  " + label + "\n" + term.Wrap(text, "      ", width) + "\n"
	}
	wrapped := term.Wrap(text, strings.Repeat(" ", column+3), width)
	return "  " + label + wrapped[2+len(label):] + "\n"
}

// AllCommands walks a command and those below it.
func AllCommands(cmd *cobra.Command) iter.Seq[*cobra.Command] {
	return func(yield func(*cobra.Command) bool) {
		if !yield(cmd) {
			return
		}
		for _, sub := range cmd.Commands() {
			for below := range AllCommands(sub) {
				if !yield(below) {
					return
				}
			}
		}
	}
}
