package library

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
)

const parallelCatalogs = 6

// reading is how far one catalog got in a command that reads several.
type reading struct {
	// label is the name or address that the user knows it by.
	label    string
	catalog  Catalog
	change   CatalogChange
	warnings []string
	err      error
}

// readEach calls read for each label at the same time. With several, it counts them
// for the user, in place of their own steps, which would only flicker.
func (cs Catalogs) readEach(labels []string, read func(cs Catalogs, i int, r *reading) error) []reading {
	each := cs
	tell := func(int) {}
	if len(labels) > 1 {
		quiet := *cs.app
		quiet.Progress = func(event app.Event) {
			if _, stays := event.(app.Notice); stays {
				cs.app.Tell(event)
			}
		}
		each = NewCatalogs(&quiet)
		tell = func(done int) { cs.app.Tell(app.ReadingCatalogs{Done: done, Total: len(labels)}) }
	}
	tell(0)
	readings := make([]reading, len(labels))
	var done atomic.Int32
	var group errgroup.Group
	group.SetLimit(parallelCatalogs)
	for i, label := range labels {
		group.Go(func() error {
			readings[i].label = app.WithoutSecrets(label)
			readings[i].err = read(each, i, &readings[i])
			tell(int(done.Add(1)))
			return nil
		})
	}
	_ = group.Wait() // failures are in the readings
	return readings
}

// reportOn gives the first failure as the error, with those like it, and each other one as a warning.
func reportOn(ctx context.Context, readings []reading, failed string) (CatalogReport, error) {
	report := newCatalogReport()
	var first *reading
	var alike []string
	for _, r := range readings {
		report.Warnings = append(report.Warnings, r.warnings...)
		switch {
		case r.err == nil:
			report.Changes = append(report.Changes, r.change)
		case first == nil:
			first = &r
		case ctx.Err() != nil:
		case r.cause() == first.cause():
			alike = append(alike, r.label)
		default:
			report.Warnings = append(report.Warnings, failed+" "+r.label+": "+r.err.Error())
		}
	}
	if first == nil {
		return report, nil
	}
	var others string
	switch {
	case len(alike) > 3 && len(alike) == len(readings)-1:
		others = fmt.Sprintf("\nThe other %d fail in the same way.", len(alike))
	case len(alike) > 0:
		others = "\nThe same goes for " + english.WordSeries(alike, "and") + "."
	}
	failure := fault.From(first.err)
	return report, fault.New(failure.Code, "%s %s: %w%s", failed, first.label, first.err, others).WithHint("%s", failure.Hint)
}

// cause is a failure without the catalog's address, so that one outage is told once.
func (r reading) cause() string {
	return strings.ReplaceAll(r.err.Error(), strings.TrimPrefix(r.catalog.Source, address.GitHubHost), "")
}
