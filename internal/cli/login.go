package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newLoginCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "login",
		GroupID: groupAuthor,
		Short:   "Log in to ClawHub",
		Long: `Log in to ClawHub by approving a code in any browser, or with a token on standard
input. The login is shared with ClawHub's own client.`,
		Example: `  skillctl login
  skillctl login < token.txt`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // cobra's own message would repeat what may be a token
				return fault.New(fault.Usage, "login takes no argument").WithHint("%s", habits["login --token"])
			}
			return nil
		},
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			token, err := in.pipedToken(ctx)
			if err != nil {
				return err
			}
			account, err := author.Login(ctx, a, token, in.showLoginCode)
			if err != nil {
				return err
			}
			in.out.Warn(account.Warnings...)
			if in.out.JSON {
				return term.PrintJSON(in.out, account)
			}
			in.out.Print("Logged in to " + term.Line(account.Registry) + " as " + in.out.Style.Bold(term.Line(account.Handle)))
			return nil
		}),
	}
}

// showLoginCode writes even under -q, since no login can finish without it.
func (in *invocation) showLoginCode(page, code string) {
	in.out.Status("")
	_, _ = io.WriteString(in.out.Err, "Open "+term.Line(page)+"\nand approve the code "+term.Line(code)+"\n")
	in.out.Status("Waiting for you to approve it")
}

// pipedToken is "" if standard input is a terminal, or empty.
func (in *invocation) pipedToken(ctx context.Context) (string, error) {
	const mostBytes = 8 << 10
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return "", nil //nolint:nilerr // a closed input holds no token
	}
	waiting := time.AfterFunc(2*time.Second, func() {
		in.out.Note("Waiting for a token on standard input. To use a browser instead, close it.")
	})
	defer waiting.Stop()
	read := make(chan []byte, 1)
	go func() {
		data, _ := io.ReadAll(io.LimitReader(in.out.In, mostBytes)) // ClawHub judges what was read
		read <- data
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case data := <-read:
		text, err := textfile.Decode("standard input", data)
		token := strings.TrimSpace(text)
		isBlank := len(data) > 0 && token == "" // as from `echo $UNSET`
		if err != nil || isBlank || len(data) == mostBytes || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return "", fault.New(fault.Invalid, "standard input does not hold a token").WithHint("Give it the token alone, which starts with clh_.")
		}
		return token, nil
	}
}
