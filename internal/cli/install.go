package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace"
)

type installOptions struct {
	change.InstallOptions
	list, frozen, project, noDeps bool
}

func newInstallCommand(in *invocation) *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:     "install [ADDRESS…]",
		Aliases: []string{"add", "a", "i"},
		GroupID: groupGet,
		Short:   "Install skills, or everything that the manifest lists",
		Long: `Install skills from GitHub, a hub, a URL or a folder, and enable them for your
agents. The skills that they need come with them. With --follow, --plugin or the
address of a skillctl.yaml, it installs a collection, which gains and loses
skills with its source. With no address, this is sync.`,
		Example: `  skillctl install github.com/anthropics/skills/pdf
  skillctl install anthropics/skills -s pdf xlsx -a claude-code codex
  skillctl install clawhub:ana/tide@^1.2 --project
  skillctl install obra/superpowers --follow
  skillctl install anthropics/skills --plugin document-skills
  skillctl install 'acme/baseline/skillctl.yaml#^3'
  skillctl install ./my-skill
  skillctl install --frozen`,
	}
	flags := cmd.Flags()
	lists := newListFlags(flags)
	lists.skills(&o.Pick.Skills, "take these skills from the address, or '*'")
	lists.agents(&o.How.Agents, "enable for these agents, or '*' (default: those found)")
	flags.BoolVar(&o.Pick.All, "all", false, "take every skill at the address")
	flags.BoolVar(&o.Follow, "follow", false, "take them all as a collection, which update keeps whole")
	flags.StringVar(&o.Pick.Plugin, "plugin", "", "take the plugin `NAME` of the marketplace at the address")
	flags.BoolVar(&o.noDeps, "no-deps", false, "leave out the skills that the chosen ones need")
	flags.BoolVar(&o.Pick.FullDepth, "full-depth", false, "look for skills in every folder of the source")
	flags.StringVar(&o.Pick.Version, "version", "", "take this version, range, tag or git `REF`")
	flags.BoolVarP(&o.list, "list", "l", false, "only list the skills at the address")
	flags.StringVar(&o.How.As, "as", "", "install under this `NAME`")
	flags.BoolVar(&o.How.Copy, "copy", false, "give agents copies, not links")
	flags.BoolVar(&o.How.Link, "link", false, "use a local folder in place, while you work on it")
	flags.BoolVar(&o.How.NoEnable, "no-enable", false, "install, but leave disabled")
	flags.BoolVar(&o.How.Force, "force", false, "replace edits or a skill of the same name")
	flags.BoolVar(&o.How.AllowRisky, "allow-risky", false, "accept what the audit or the hub objects to")
	flags.BoolVar(&o.frozen, "frozen", false, "install exactly the lockfile, or fail")
	flags.BoolVar(&o.project, "project", false, "install in this project, making one if need be")
	cmd.RunE = in.run(func(ctx context.Context, a *app.App, args []string) error {
		o.Addresses = lists.claim(args)
		o.Pick.Needs = !o.noDeps
		if err := o.check(cmd, a.Global); err != nil {
			return err
		}
		return in.install(ctx, a, o)
	})
	return in.allowDryRun(cmd)
}

func (o installOptions) check(cmd *cobra.Command, global bool) error {
	switch {
	case o.project && global:
		return fault.New(fault.Usage, "--project and --global name different workspaces").WithHint("Give one of them.")
	case o.frozen && len(o.Addresses) > 0:
		return fault.New(fault.Usage, "--frozen never changes the lockfile, so it takes no address").WithHint("Leave out the address or --frozen.")
	}
	for _, flag := range []string{"skill", "agent", "all", "follow", "plugin", "no-deps", "full-depth", "version", "list", "as", "copy", "link", "no-enable"} {
		if len(o.Addresses) == 0 && cmd.Flags().Changed(flag) {
			return fault.New(fault.Usage, "--%s needs an address", flag).WithHint("Give one, as in `skillctl install anthropics/skills --%s …`.", flag)
		}
	}
	return nil
}

func (in *invocation) install(ctx context.Context, a *app.App, o installOptions) error {
	if o.list {
		offered, err := change.Offers(ctx, a, o.InstallOptions)
		if err != nil {
			return err
		}
		return in.printOffers(offered)
	}
	ws, err := a.Workspace(ctx)
	if o.project {
		ws, err = a.ProjectWorkspace()
	}
	if err != nil {
		return err
	}
	in.mentionImport(ctx, a)
	o.Confirm = func(question string) (bool, error) { return in.out.Confirm(ctx, question) }
	if in.out.CanAsk() {
		o.Pick.Choose = in.offerChooser(ctx, a)
	}
	request := change.Install(a, o.InstallOptions)
	if len(o.Addresses) == 0 {
		in.whenEmpty = noSkillsYet
		request = change.Sync(workspace.SyncOptions{ChooseLocked: in.lockChooser(ctx), Frozen: o.frozen, Force: o.How.Force, AllowRisky: o.How.AllowRisky})
	}
	request.Workspace = ws
	return in.apply(ctx, a, request)
}
