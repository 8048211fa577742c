package library

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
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

// reportOn gives the first failure as the error, and each later one as a warning.
func reportOn(ctx context.Context, readings []reading, failed string) (report CatalogReport, first error) {
	report = newCatalogReport()
	for _, r := range readings {
		report.Warnings = append(report.Warnings, r.warnings...)
		switch {
		case r.err == nil:
			report.Changes = append(report.Changes, r.change)
		case first == nil:
			first = fault.New(fault.From(r.err).Code, "%s %s: %w", failed, r.label, r.err).WithHint("%s", fault.From(r.err).Hint)
		case ctx.Err() == nil:
			report.Warnings = append(report.Warnings, failed+" "+r.label+": "+r.err.Error())
		}
	}
	return report, first
}
