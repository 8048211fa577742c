package cli

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/ui/term"
)

// completion says what Tab offers for a command's arguments, or a flag's value.
type completion struct {
	choices chooser
	// once is for a command that takes one such argument.
	once bool
	// paths lets the shell offer files where there is no choice, and folders only those.
	paths, folders bool
}

// argumentCompletions is keyed by command. One that is not here takes nothing to complete.
func argumentCompletions() map[string]completion {
	return map[string]completion{
		"install":        {choices: installable, paths: true},
		"show":           {choices: readable, once: true, paths: true},
		"enable":         {choices: selectorsThat(isSwitchedOff)},
		"disable":        {choices: selectorsThat(isSwitchedOn)},
		"remove":         {choices: selectorsThat(isInstalled)},
		"sync":           {choices: selectorsThat(isInstalled)},
		"verify":         {choices: selectorsThat(isInstalled)},
		"update":         {choices: selectorsThat(hasSource)},
		"outdated":       {choices: selectorsThat(hasSource)},
		"diff":           {choices: selectorsThat(isInstalled)},
		"list":           {choices: selectorsThat(nil)},
		"profile show":   {choices: profiles, once: true},
		"edit":           {choices: skillsThat(nil), once: true},
		"audit":          {choices: skillsThat(nil), paths: true},
		"validate":       {choices: skillsThat(nil), paths: true},
		"pack":           {choices: skillsThat(nil), paths: true},
		"publish":        {choices: skillsThat(nil), paths: true},
		"sign":           {folders: true, once: true},
		"completion":     {choices: oneOf(shells...), once: true},
		"import":         {choices: importable},
		"profile save":   {choices: profileThenSkills},
		"profile use":    {choices: profiles, once: true},
		"profile remove": {choices: profiles, once: true},
		"categories":     {choices: categories, once: true},
		"catalog add":    {folders: true, once: true},
		"catalog update": {choices: catalogs},
		"catalog remove": {choices: catalogs},
		"mcp show":       {choices: mcpKeys(true, false), once: true},
		"mcp tools":      {choices: mcpKeys(true, false), once: true},
		"mcp call":       {choices: mcpKeys(true, false), once: true},
		"mcp enable":     {choices: mcpKeys(false)},
		"mcp disable":    {choices: mcpKeys(true)},
		"mcp remove":     {choices: mcpKeys(true, false)},
		"mcp export":     {choices: mcpKeys(true, false)},
	}
}

// flagCompletions is keyed by flag, or by command and flag where that differs.
func flagCompletions() map[string]completion {
	return map[string]completion{
		"agent":            {choices: agentIDs},
		"mcp export agent": {choices: mcpAgentIDs},
		"mcp import agent": {choices: mcpAgentIDs},
		"prefer":           {choices: agentIDs, folders: true},
		"enable skill":     {choices: skillsThat(isSwitchedOff)},
		"disable skill":    {choices: skillsThat(isSwitchedOn)},
		"remove skill":     {choices: skillsThat(isInstalled)},
		"category":         {choices: categories},
		"hub":              {choices: oneOf(hub.Searchable()...)},
		"risk":             {choices: oneOf("safe", "critical", "offensive", "unknown", "none")},
		"tier":             {choices: oneOf("builtin", "customized", "active")},
		"section":          {choices: oneOf("metadata", "summary", "full")},
		"format":           {choices: oneOf("text", "json", "sarif", "github")},
		"diff format":      {choices: oneOf("markdown", "patch")},
		"pack plugin":      {folders: true},
		"transport":        {choices: oneOf("stdio", "streamable_http", "sse")},
		"show file":        {choices: filesOfSkill},
		"sync from":        {choices: oneOf("active")},
		"create from":      {paths: true},
		"output":           {paths: true},
		"sign key":         {paths: true},
		"sign cert":        {paths: true},
		"write":            {paths: true},
		"directory":        {folders: true},
		"dir":              {folders: true},
		"site":             {folders: true},
		"cwd":              {folders: true},
	}
}

// addCompletions is only called for a completion request, since it costs time.
func (in *invocation) addCompletions(root *cobra.Command) {
	arguments := argumentCompletions()
	flags := flagCompletions()
	root.SetErr(io.Discard) // PowerShell would show cobra's closing remark
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for cmd := range AllCommands(root) {
		path := strings.TrimPrefix(cmd.CommandPath(), root.Name()+" ")
		if c, ok := arguments[path]; ok {
			cmd.ValidArgsFunction = in.complete(c, true)
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			c, ok := flags[path+" "+flag.Name]
			if !ok {
				c = flags[flag.Name]
			}
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, in.complete(c, false)) // it exists, and is seen once
		})
	}
}

const (
	// patience bounds the wait for a workspace that another command has locked.
	patience         = 2 * time.Second
	descriptionWidth = 70
)

func (in *invocation) complete(c completion, isArgument bool) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		if isArgument && c.once && len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		// A flag may take a list with commas, of which the last item is being typed.
		done := ""
		if !isArgument {
			done = typed[:strings.LastIndex(typed, ",")+1]
			args = strings.Split(typed, ",")
			typed = typed[len(done):]
			args = args[:len(args)-1]
		}
		for _, found := range in.choices(cmd, c.choices, typed) {
			if strings.HasPrefix(found.value, typed) && !slices.Contains(args, found.value) && isPlainWord(found.value) {
				offers = append(offers, cobra.CompletionWithDesc(done+found.value, term.Cut(term.Line(found.about), descriptionWidth)))
			}
		}
		switch {
		case len(offers) == 0 && c.folders:
			return nil, cobra.ShellCompDirectiveFilterDirs
		case len(offers) == 0 && c.paths:
			return nil, cobra.ShellCompDirectiveDefault
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

// choices never uses the network, and has nowhere to report an error.
func (in *invocation) choices(cmd *cobra.Command, choose chooser, typed string) []choice {
	in.offline = true
	a, err := in.app()
	if err != nil || choose == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(cmd.Root().Context(), patience)
	defer cancel()
	dir, _ := cmd.Flags().GetString("dir")
	return choose(ctx, question{app: a, args: cmd.Flags().Args(), typed: typed, library: library.Options{Dir: dir, Local: true}})
}

// isPlainWord keeps a name that a shell could expand out of the user's command line.
func isPlainWord(value string) bool {
	return value == term.Line(value) && !strings.ContainsAny(value, "$`\\\"'!;|<>(){}[]*?") && !strings.HasPrefix(value, "-")
}
