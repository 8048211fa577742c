package author

import (
	"cmp"
	"context"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/clawhubwriter"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/clawhubconfig"
	"github.com/skillctl/skillctl/internal/web"
)

// Account is who the user is on ClawHub. Its text is untrusted.
type Account struct {
	Handle   string   `json:"handle"`
	Name     string   `json:"name"`
	Registry string   `json:"registry"`
	Warnings []string `json:"warnings"`
}

// WhoAmI asks ClawHub whose token is in use.
func WhoAmI(ctx context.Context, a *app.App) (Account, error) {
	client, _, err := a.ClawHub()
	if err != nil {
		return Account{}, err
	}
	return accountOf(ctx, client)
}

func accountOf(ctx context.Context, client *clawhubwriter.Client) (Account, error) {
	user, err := client.WhoAmI(ctx)
	return Account{Handle: user.Handle, Name: user.DisplayName, Registry: web.WithoutLogin(client.Registry), Warnings: []string{}}, err
}

// Login stores a token once ClawHub has accepted it. With no token, it gets one: show tells the user where to approve that.
func Login(ctx context.Context, a *app.App, token string, show func(page, code string)) (Account, error) {
	client, config, err := a.ClawHub()
	if err != nil {
		return Account{}, err
	}
	overriding := client.TokenVariable
	client.Token, client.TokenVariable = "", ""
	isTyped := token != ""
	if !isTyped {
		device, err := client.StartLogin(ctx)
		if err != nil {
			return Account{}, err
		}
		show(device.Page, device.UserCode)
		token, err = client.AwaitLogin(ctx, device)
		if err != nil {
			return Account{}, err
		}
	}
	client.Token = token
	account, err := accountOf(ctx, client)
	if isTyped && fault.Is(err, fault.Auth) {
		return account, fault.From(err).WithHint("Make a new token in ClawHub's settings, or run `skillctl login` with no input to approve it in a browser.")
	} else if err != nil {
		return account, err
	}
	if overriding != "" {
		account.Warnings = append(account.Warnings, overriding+" is set, and is used in place of this login")
	}
	if config.Token != "" && config.TokenFor(client.Registry) == "" {
		account.Warnings = append(account.Warnings, "this replaces your login to "+web.WithoutLogin(cmp.Or(config.Registry, clawhubconfig.PublicRegistry)))
	}
	return account, config.Save(client.Registry, token)
}

// LoggedOut is what `logout` did.
type LoggedOut struct {
	// Removed is false if no login was stored.
	Removed  bool     `json:"removed"`
	Warnings []string `json:"warnings"`
}

// Logout forgets the stored token. ClawHub has no call that revokes it.
func Logout(a *app.App) (LoggedOut, error) {
	client, config, err := a.ClawHub()
	if err != nil {
		return LoggedOut{}, err
	}
	out := LoggedOut{Removed: config.Token != "", Warnings: []string{}}
	if client.TokenVariable != "" {
		out.Warnings = append(out.Warnings, client.TokenVariable+" is set, and is still used")
	}
	if !out.Removed {
		return out, nil
	}
	return out, config.Save(cmp.Or(config.Registry, client.Registry), "")
}

func normalHandle(handle string) string {
	return strings.ToLower(strings.TrimLeft(strings.TrimSpace(handle), "@"))
}

// ownerFor checks the login, and gives the owner that was asked for, or else the user.
func ownerFor(ctx context.Context, client *clawhubwriter.Client, asked string) (string, error) {
	user, err := client.WhoAmI(ctx)
	owner := normalHandle(cmp.Or(asked, user.Handle))
	if err == nil && owner == "" {
		err = fault.New(fault.Usage, "your account on ClawHub has no handle").WithHint("Name an owner with --owner.")
	}
	return owner, err
}
