package library

import "context"

// Refresh is Update for a server that repeats it: it saves, and so puts in the history, only
// the catalogs that changed. One that fails stays as it was, and is among the warnings.
func (cs Catalogs) Refresh(ctx context.Context) (CatalogReport, error) {
	report := newCatalogReport()
	catalogs, err := cs.All()
	if err != nil {
		return report, err
	}
	warn := func(c Catalog, err error) {
		report.Warnings = append(report.Warnings, "cannot update the catalog "+c.Name+": "+err.Error())
	}
	var updated []reading
	for _, old := range catalogs {
		var r reading // its warnings would be the same each time
		err := cs.updateOne(ctx, old, &r)
		switch {
		case err != nil:
			warn(old, err)
		case r.change.Action == "update":
			updated = append(updated, r)
		case !old.isGit():
			cs.dropOtherCommits(old) // each reading of a folder gets its own place in the cache
		}
	}
	if err := cs.saveUpdated(ctx, updated); err != nil {
		return report, err
	}
	for _, r := range updated {
		if r.err != nil {
			warn(r.catalog, r.err)
		} else {
			report.Changes = append(report.Changes, r.change)
		}
	}
	return report, nil
}
