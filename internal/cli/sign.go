package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newSignCommand(in *invocation) *cobra.Command {
	var with author.Signing
	cmd := &cobra.Command{
		Use:     "sign DIR",
		GroupID: groupAuthor,
		Short:   "Sign a skill, so that others can tell it is yours",
		Long: `Write skill.oms.sig, an OpenSSF model signature, for the skill in DIR or for each
one below it. Sign last: any later change to a file makes the signature bad.`,
		Example: `  skillctl sign ./tide --key release.key --cert chain.pem
  skillctl sign ./skills --key release.key`,
		Args: cobra.ExactArgs(1),
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			if with.KeyFile == "" {
				return fault.New(fault.Usage, "sign needs a key").
					WithHint("Name it with --key FILE. `openssl ecparam -name secp384r1 -genkey -noout` makes one.")
			}
			signed, err := author.Sign(ctx, a, args[0], with)
			if err != nil {
				return err
			}
			in.out.Warn(signed.Warnings...)
			if in.out.JSON {
				return term.PrintJSON(in.out, signed)
			}
			in.printSigned(a, signed)
			return nil
		}),
	}
	cmd.Flags().StringVar(&with.KeyFile, "key", "", "the ECDSA private key, a PEM `FILE`")
	cmd.Flags().StringVar(&with.CertificateFile, "cert", "", "a PEM `FILE` with the key's certificate and those above it")
	return in.allowDryRun(cmd)
}

func (in *invocation) printSigned(a *app.App, signed author.Signed) {
	var rows [][]string
	for _, made := range signed.Signatures {
		rows = append(rows, []string{in.out.Style.Bold(term.Line(made.Skill)), term.Line(nearPath(a, made.Path))})
	}
	in.out.Table(rows)
	switch signer := signed.Signatures[0].Signer; {
	case in.dryRun:
		in.out.Print("Dry run: nothing was written")
	case signer != "":
		in.out.Print("Signed as " + term.Line(signer))
	default:
		in.out.Note("With no --cert, the signature is checked only where a policy names your public key.")
	}
}
