package cli

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/format/address"
)

// listFlags are flags such as -a, which repeat, take commas, and also take the
// words that follow them: `install o/r -a claude-code codex`.
type listFlags struct {
	flags *pflag.FlagSet
	// after[n] is the list flag that was typed last between argument n and the one before it.
	after map[int]*listFlag
	// eager lets a flag that comes before every argument take all words but the last,
	// as in `remove -a cline codex pdf`.
	eager bool
}

type listFlag struct {
	owner  *listFlags
	values *[]string
	takes  func(word string) bool
}

func newListFlags(flags *pflag.FlagSet) *listFlags {
	return &listFlags{flags: flags, after: map[int]*listFlag{}}
}

// agents takes no alias as a following word, since skills have names such as gemini too.
func (l *listFlags) agents(values *[]string, usage string) {
	l.flags.VarP(agentsFlag{&listFlag{l, values, func(word string) bool { return agents.Check(word) == nil }}}, "agent", "a", usage)
}

// agentsFlag turns the aliases in its value into ids.
type agentsFlag struct{ *listFlag }

func (f agentsFlag) Set(value string) error {
	err := f.listFlag.Set(value)
	for i, word := range *f.values {
		(*f.values)[i] = agents.Typed(word)
	}
	return err
}

func (l *listFlags) skills(values *[]string, usage string) {
	l.flags.VarP(&listFlag{l, values, isSkillName}, "skill", "s", usage)
}

// isSkillName also takes a name such as react:components, but not clawhub:slug or git@host:repo.
func isSkillName(word string) bool {
	prefix, rest, hasColon := strings.Cut(word, ":")
	return address.IsBareName(prefix) && (!hasColon || address.IsBareName(rest) && !strings.Contains(prefix, "@") && !strings.HasSuffix(strings.ToLower(prefix), "hub"))
}

// claim hands the flags their extra words, and returns the real arguments.
func (l *listFlags) claim(args []string) (rest []string) {
	var open *listFlag
	for i, word := range args {
		if flag := l.after[i]; flag != nil && (len(rest) > 0 || l.eager && i < len(args)-1) {
			open = flag
		}
		if open != nil && open.takes(word) {
			*open.values = append(*open.values, word)
		} else {
			open = nil
			rest = append(rest, word)
		}
	}
	return rest
}

func (f *listFlag) Set(value string) error {
	for word := range strings.SplitSeq(value, ",") {
		*f.values = append(*f.values, strings.TrimSpace(word))
	}
	f.owner.after[f.owner.flags.NArg()] = f
	return nil
}

func (f *listFlag) String() string { return strings.Join(*f.values, ",") }
func (f *listFlag) Type() string   { return "list" }
