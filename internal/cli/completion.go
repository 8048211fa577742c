package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/fault"
)

func newCompletionCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "completion SHELL",
		GroupID: groupOther,
		Short:   "Print the Tab completion for bash, zsh, fish or powershell",
		Long: `Print the Tab completion for bash, zsh, fish or powershell. It offers your own
skills, agents, profiles, categories and MCP servers, and never uses the network.
In bash it needs the bash-completion package.`,
		Example: `  source <(skillctl completion bash)    # in ~/.bashrc
  source <(skillctl completion zsh)     # in ~/.zshrc, after compinit
  skillctl completion fish >~/.config/fish/completions/skillctl.fish
  skillctl completion powershell | Out-String | Invoke-Expression`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return WriteCompletion(cmd.Root(), args[0], in.out.Out) },
	}
}

var shells = []string{"bash", "zsh", "fish", "powershell"}

// WriteCompletion writes the script for one shell.
func WriteCompletion(root *cobra.Command, shell string, out io.Writer) error {
	switch shell {
	case "bash":
		return root.GenBashCompletionV2(out, true)
	case "zsh":
		return root.GenZshCompletion(out)
	case "fish":
		return root.GenFishCompletion(out, true)
	case "powershell", "pwsh":
		return root.GenPowerShellCompletionWithDesc(out)
	}
	return fault.New(fault.Usage, "there is no completion for %q", shell).WithHint("%s", fault.DidYouMean(shell, shells, "Name bash, zsh, fish or powershell."))
}
