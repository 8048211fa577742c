package app

import (
	"cmp"
	"strings"

	"github.com/skillctl/skillctl/internal/clawhubwriter"
	"github.com/skillctl/skillctl/internal/files/clawhubconfig"
	"github.com/skillctl/skillctl/internal/web"
)

// ClawHub is a client for the user's account, and the file that its login is kept in.
func (a *App) ClawHub() (*clawhubwriter.Client, *clawhubconfig.Config, error) {
	options := a.hubOptions()
	config, err := clawhubconfig.Read(options.ClawHubConfig)
	if err != nil {
		return nil, nil, err
	}
	registry := strings.TrimRight(cmp.Or(strings.TrimSpace(options.ClawHubURL), clawhubconfig.PublicRegistry), "/")
	client := &clawhubwriter.Client{
		Web:      web.New(web.Options{Offline: options.Offline, UserAgent: options.UserAgent, Timeout: options.Timeout, Progress: options.Progress}),
		Registry: registry,
		Site:     cmp.Or(a.Getenv("CLAWHUB_SITE"), a.Getenv("CLAWDHUB_SITE"), registry),
		Token:    config.TokenFor(registry),
	}
	if token := strings.TrimSpace(options.ClawHubToken); token != "" {
		client.Token, client.TokenVariable = token, "CLAWHUB_TOKEN"
	}
	return client, config, nil
}
