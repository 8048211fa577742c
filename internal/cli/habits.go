package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// habits says what to type for a command or flag of skills, clawhub or openskills that
// skillctl does not have. A key is the command, then the flag; "init NAME" is any argument.
var habits = map[string]string{
	"experimental_install": "`skillctl import` takes over a skills-lock.json; after that, `skillctl install` restores the locked commits.",
	"pin":                  "Install the version to keep, as in `skillctl install clawhub:owner/slug@1.2.0`.",
	"unpin":                "Install it again with no version, as in `skillctl install clawhub:owner/slug`.",
	"read":                 "Use `skillctl show NAME --section full`.",
	"use":                  "Use `skillctl show ADDRESS --section full`, or `skillctl profile use NAME`.",
	"manage":               "`skillctl list` shows your skills, and `skillctl remove NAME` removes one.",
	"init NAME":            "`skillctl create NAME` starts a skill; `init` makes a project.",
	"install --registry":   "Put the registry's URL in CLAWHUB_REGISTRY.",
	"install --dir":        "To place the skill in a folder, use -a dir:PATH.",
	"install --universal":  "Use -a universal for .agents/skills, or -a dir:.agent/skills.",
	"install -u":           "Use -a universal for .agents/skills, or -a dir:.agent/skills.",
	"login --token":        "Other users can read a command line, so give the token on standard input: `skillctl login < token.txt`.",
	"publish --slug":       "The slug is the `name` in SKILL.md.",
	"update --version":     "Install that version, as in `skillctl install clawhub:owner/slug --version 1.2.0`.",
	"sync --output":        "`skillctl prompt --write AGENTS.md` writes the list of skills.",
	"sync -o":              "`skillctl prompt --write AGENTS.md` writes the list of skills.",
}

// habitHint is the advice for a command line that cobra refused, if it is another tool's.
func habitHint(cmd *cobra.Command, err error) string {
	args := cmd.Flags().Args()
	unknown, isFlag := errors.AsType[*pflag.NotExistError](err)
	switch {
	case cmd.HasParent() && cmd.Parent().HasParent():
	case !cmd.HasParent() && len(args) > 0:
		return habits[args[0]]
	case isFlag && unknown.GetSpecifiedShortnames() != "":
		return habits[cmd.Name()+" -"+unknown.GetSpecifiedName()]
	case isFlag:
		return habits[cmd.Name()+" --"+unknown.GetSpecifiedName()]
	case len(args) > 0:
		return habits[cmd.Name()+" NAME"]
	}
	return ""
}
