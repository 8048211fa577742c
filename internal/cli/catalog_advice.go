package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
)

const catalogAdvice = "You have no catalog. `skillctl catalog add --starter` adds well-kept public repositories, to search offline too."

// adviseOnCatalogs says so if there is no catalog, or one is a month old.
func (in *invocation) adviseOnCatalogs(a *app.App) {
	catalogs := library.NewCatalogs(a)
	all, err := catalogs.All()
	if err != nil { // the command itself has reported that
		return
	}
	switch stale := catalogs.Stale(all); {
	case len(all) == 0:
		in.out.Note(catalogAdvice)
	case len(stale) == 1:
		in.out.Note("The catalog " + stale[0] + " is over a month old. Refresh it with `skillctl catalog update`.")
	case len(stale) > 1:
		in.out.Note(fmt.Sprintf("%d catalogs are over a month old. Refresh them with `skillctl catalog update`.", len(stale)))
	}
}

// offerStarter asks someone who has no catalog whether to add the starter ones, and reports whether there are any now.
func (in *invocation) offerStarter(ctx context.Context, a *app.App) (added bool, err error) {
	catalogs := library.NewCatalogs(a)
	all, err := catalogs.All()
	if err != nil || len(all) > 0 || a.Offline || !in.out.CanAsk() {
		return false, err
	}
	starter := library.Starter()
	agreed, err := in.out.Confirm(ctx, fmt.Sprintf("You have no catalog. Index %d public repositories from GitHub?", len(starter)))
	if !agreed {
		return false, err
	}
	report, err := catalogs.Add(ctx, starter, "")
	if len(report.Changes) == 0 && ctx.Err() != nil {
		return false, ctx.Err()
	}
	if err != nil {
		report.Warnings = append(report.Warnings, fault.From(err).Message)
	}
	in.warnBriefly(report.Warnings)
	if len(report.Changes) > 0 {
		in.out.Note("Added " + english.Plural(len(report.Changes), "catalog", "") + "; `skillctl catalog list` shows them.")
	}
	return len(report.Changes) > 0, nil
}
