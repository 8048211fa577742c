package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillctl/skillctl/internal/cli"
	"github.com/skillctl/skillctl/internal/testkit/promise"
)

func record(name string) string { return filepath.Join("..", "..", "testdata", "promised", name) }

// The command tree gives the facts, since the help leaves some flags out. The real
// program must then accept every spelling of each command with all of its flags.
func TestPromisedCommandsAndFlags(t *testing.T) {
	t.Parallel()
	u := newMCPUser(t)
	var facts []string
	root := cli.Commands()
	root.InitDefaultHelpCmd()
	for command := range cli.AllCommands(root) {
		path := command.CommandPath()
		facts = append(facts, path)
		for _, alias := range command.Aliases {
			facts = append(facts, path+": alias "+alias)
		}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) { facts = append(facts, flagFacts(command, flag)...) })

		parents := strings.Fields(strings.TrimSuffix(path, command.Name()))
		for _, name := range append([]string{command.Name()}, command.Aliases...) {
			words := slices.Concat(parents, []string{name}, everyFlag(command), []string{"--help"})
			words[0] = binary
			out, err := u.command(words...).CombinedOutput()
			if err != nil || !strings.Contains(string(out), "Usage:\n  "+path) {
				t.Errorf("%q: %v\n%s", words, err, out)
			}
		}
	}
	promise.Check(t, record("commands.txt"), facts)
}

func flagFacts(command *cobra.Command, flag *pflag.Flag) []string {
	subject := command.CommandPath() + ": --" + flag.Name
	facts := []string{subject + " takes a value"}
	if flag.NoOptDefVal != "" {
		facts = []string{subject + " stands alone"}
	}
	if flag.Shorthand != "" {
		facts = append(facts, subject+" is also -"+flag.Shorthand)
	}
	if command.PersistentFlags().Lookup(flag.Name) != nil {
		facts = append(facts, subject+" works on every command below")
	}
	return facts
}

// everyFlag sets each flag to its default, or else to "json", which even --format takes.
func everyFlag(command *cobra.Command) (words []string) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		value := cmp.Or(flag.DefValue, "json")
		if flag.Value.Type() == "days" { // its default is no number of days
			value = "30"
		}
		words = append(words, "--"+flag.Name+"="+value)
		if flag.Shorthand != "" {
			words = append(words, "-"+flag.Shorthand+"="+value)
		}
	})
	return words
}

func TestPromisedJSONAndExitStatus(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the record was taken where agents get links")
	}
	t.Parallel()
	var facts []string
	params := scriptParams(t)
	params.Dir, params.Files = "", []string{record("tour.txtar")}
	params.Cmds = maps.Clone(params.Cmds)
	params.Cmds["observe"] = func(ts *testscript.TestScript, _ bool, args []string) {
		facts = append(facts, observe(ts, args)...)
	}
	// The script is a parallel subtest, and has ended when this Run returns.
	if t.Run("script", func(t *testing.T) { testscript.Run(t, params) }) {
		promise.Check(t, record("json.txt"), facts)
	}
}

// observe runs `skillctl ARG… --json`, and lists its exit status, error code and keys.
// A first argument that ends in a colon names the case, for a command that is run twice.
func observe(ts *testscript.TestScript, args []string) []string {
	label := strings.Join(args, " ")
	if strings.HasSuffix(args[0], ":") {
		label = strings.TrimSuffix(args[0], ":")
		args = args[1:]
	}
	status := 0
	err := ts.Exec("skillctl", append([]string{"--json"}, args...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	command, _, err := cli.Commands().Find(args)
	ts.Check(err)
	facts, err := keyFacts(command.CommandPath(), []byte(ts.ReadFile("stdout")))
	ts.Check(err)
	outcome := fmt.Sprintf("status of %s: %d", label, status)
	if code := jsonAt(ts, ts.ReadFile("stdout"), "error.code"); code != "missing" {
		outcome += ", " + code
	}
	return append(facts, outcome)
}

// keyFacts lists the path and type of each value in a document, as in "skills[].name string".
func keyFacts(subject string, document []byte) ([]string, error) {
	var facts []string
	var walk func(path string, value any)
	walk = func(path string, value any) {
		kind := ""
		switch value := value.(type) {
		case map[string]any:
			kind = "object"
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []any:
			kind = "list"
			for _, inner := range value {
				walk(path+"[]", inner)
			}
		case string:
			kind = "string"
		case float64:
			kind = "number"
		case bool:
			kind = "boolean"
		}
		if path != "" {
			facts = append(facts, strings.TrimSpace(subject+": "+path+" "+kind))
		}
	}
	var value any
	if err := json.Unmarshal(document, &value); err != nil {
		return nil, fmt.Errorf("%s gave %q: %w", subject, document, err)
	}
	walk("", value)
	return facts, nil
}
