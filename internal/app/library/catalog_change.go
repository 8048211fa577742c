package library

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/config"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/registry"
)

// CatalogChange is what a command did to one catalog.
type CatalogChange struct {
	Catalog string `json:"catalog"`
	// Action is add, update, remove or, where there was nothing to do, skip.
	Action   string `json:"action"`
	Source   string `json:"source"`
	Resolved string `json:"resolved,omitempty"`
	Previous string `json:"previous,omitempty"`
	Skills   int    `json:"skills"`
	Plugins  int    `json:"plugins,omitempty"`
	// Indexed is how many of the skills were new or changed.
	Indexed int `json:"indexed"`
}

// CatalogReport is the outcome of a changing catalog command.
type CatalogReport struct {
	Changes  []CatalogChange `json:"changes"`
	Warnings []string        `json:"warnings"`
}

func newCatalogReport() CatalogReport {
	return CatalogReport{Changes: []CatalogChange{}, Warnings: []string{}}
}

// read moves c to the present: a folder's time, or a repository's newest commit.
func (cs Catalogs) read(ctx context.Context, c *Catalog, folder bool, since contents) (hub.Listing, error) {
	c.Resolved, c.Marketplace = "", ""
	if folder {
		c.Indexed = time.Now().UTC().Format(time.RFC3339Nano)
		if err := cs.restore(ctx, *c, true); err != nil {
			return hub.Listing{}, err
		}
	}
	listing, err := cs.list(ctx, *c, !folder, since)
	if err != nil {
		return hub.Listing{}, err
	}
	if !folder {
		c.Source, c.Resolved = listing.Source, listing.Resolved
		c.Fetched = time.Now().UTC().Format(time.DateOnly)
	}
	c.noteMarketplace(listing.Marketplace)
	return listing, nil
}

// store caches what was read, and starts the report on it. A dry run caches nothing.
func (cs Catalogs) store(ctx context.Context, listing hub.Listing, since contents, r *reading) error {
	c := r.catalog
	r.warnings = slices.Concat(listing.Warnings, listing.Marketplace.Warnings)
	r.change = CatalogChange{Catalog: c.Name, Source: c.Source, Resolved: c.Resolved, Plugins: len(listing.Marketplace.Plugins)}
	switch {
	case cs.app.DryRun:
		return cs.countInScratch(ctx, listing, r)
	case c.isGit():
		return cs.stage(ctx, c, listing, since)
	}
	release := cs.app.HoldCache(ctx)
	defer release()
	return cs.publishPlugins(c, listing.Marketplace)
}

// count indexes what store has cached, and completes the report.
func (cs Catalogs) count(ctx context.Context, r *reading) error {
	if cs.app.DryRun {
		return nil // store has counted
	}
	summary, err := cs.index(ctx, r.catalog)
	r.note(summary)
	return err
}

// countInScratch indexes in memory, with a repository's files in a folder that it deletes.
func (cs Catalogs) countInScratch(ctx context.Context, listing hub.Listing, r *reading) error {
	source := cs.source(r.catalog)
	source.Files = nil
	if r.catalog.isGit() {
		scratch, err := os.MkdirTemp("", "skillctl-")
		if err != nil {
			return fault.Disk("write", os.TempDir(), err)
		}
		defer os.RemoveAll(scratch)
		source.Dir = filepath.Join(scratch, "tree")
		if err := publish(source.Dir, listing.Files); err != nil {
			return err
		}
	}
	index := registry.New(registry.Options{SkipDir: cs.app.Home.Cache(), Limits: cs.app.Limits})
	defer index.Close()
	summary, err := cs.summarize(ctx, index, r.catalog, source)
	r.note(summary)
	return err
}

func (r *reading) note(summary registry.Summary) {
	r.warnings = append(r.warnings, summary.Warnings...)
	r.change.Skills, r.change.Indexed = summary.Skills, summary.Indexed
}

// save changes the catalogs in config.json, as one operation of the history.
func (cs Catalogs) save(ctx context.Context, command string, change func(catalogSettings) error) error {
	if cs.app.DryRun {
		return nil
	}
	return cs.app.EditConfig(ctx, command, func(old []byte) (data []byte, overwrites bool, err error) {
		data, err = config.Edit(cs.app.Home.Config(), old, catalogsSection, func(settings *catalogSettings) error {
			if *settings == nil {
				*settings = catalogSettings{}
			}
			before, home := len(*settings), address.Home(cs.app.UserHome)
			settings.respell(home.Expand)
			err := change(*settings)
			settings.respell(home.Shorten)
			overwrites = len(*settings) < before
			return err
		})
		return data, overwrites, err
	})
}

// Update updates those named, or all. One that fails stays as it was,
// and does not stop the rest; the error is the first failure.
func (cs Catalogs) Update(ctx context.Context, wanted []string) (CatalogReport, error) {
	catalogs, err := cs.named(wanted)
	if err != nil {
		return newCatalogReport(), err
	}
	var labels []string
	for _, c := range catalogs {
		labels = append(labels, c.Name)
	}
	readings := cs.readEach(labels, func(cs Catalogs, i int, r *reading) error { return cs.updateOne(ctx, catalogs[i], r) })
	if err := cs.saveUpdated(ctx, readings); err != nil {
		return newCatalogReport(), err
	}
	return reportOn(ctx, readings, "cannot update the catalog")
}

// saveUpdated saves the readings that succeeded. Only then may a repository's new commit
// take over the old one's files, and so only then is it indexed.
func (cs Catalogs) saveUpdated(ctx context.Context, readings []reading) error {
	if cs.app.DryRun || !slices.ContainsFunc(readings, func(r reading) bool { return r.err == nil }) {
		return nil
	}
	err := cs.save(ctx, "catalog update", func(settings catalogSettings) error {
		for _, r := range readings {
			if _, stillThere := settings[r.catalog.Name]; stillThere && r.err == nil {
				settings[r.catalog.Name] = r.catalog.catalogSetting
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i := range readings {
		r := &readings[i]
		if r.err == nil && r.catalog.isGit() {
			r.err = cs.count(ctx, r)
		}
		if r.err == nil {
			cs.dropOtherCommits(r.catalog)
		}
	}
	return nil
}

// updateOne reads a catalog's present state. It indexes a folder, which has no other way to tell a change.
func (cs Catalogs) updateOne(ctx context.Context, old Catalog, r *reading) error {
	r.catalog = old
	c := &r.catalog
	since := cs.contentsOf(old)
	listing, err := cs.read(ctx, c, !c.isGit(), since)
	// Finding lost files takes a system call for each, so only an update with nothing new does it.
	if err == nil && c.Resolved == old.Resolved && lacksAny(cs.treeDir(old), since.files) {
		since = contents{}
		listing, err = cs.read(ctx, c, false, since)
	}
	if err != nil {
		return err
	}
	var before registry.Summary
	if !c.isGit() && !cs.app.DryRun {
		if before, err = cs.index(ctx, old); err != nil {
			return err
		}
	}
	if err := cs.store(ctx, listing, since, r); err != nil {
		return err
	}
	change := &r.change
	change.Action = "update"
	change.Previous = old.Resolved
	unchanged := c.Resolved == old.Resolved && c.Marketplace == old.Marketplace
	if !c.isGit() {
		if err := cs.count(ctx, r); err != nil {
			return err
		}
		unchanged = change.Indexed == 0 && change.Skills == before.Skills && change.Plugins == len(cs.pluginSource(old).Folders)
	}
	if unchanged {
		change.Action = "skip"
	}
	return nil
}

// Remove forgets catalogs. Skills installed from them stay, and so does a catalog's own folder.
func (cs Catalogs) Remove(ctx context.Context, wanted []string) (CatalogReport, error) {
	report := newCatalogReport()
	catalogs, err := cs.named(wanted)
	if err != nil {
		return report, err
	}
	err = cs.save(ctx, "catalog remove", func(settings catalogSettings) error {
		for _, c := range catalogs {
			delete(settings, c.Name)
		}
		return nil
	})
	if err != nil {
		return report, err
	}
	for _, c := range catalogs {
		cs.forget(c)
		report.Changes = append(report.Changes, CatalogChange{Catalog: c.Name, Action: "remove", Source: c.Source, Resolved: c.Resolved})
	}
	return report, nil
}

// forget frees the cache. What stays behind does no harm.
func (cs Catalogs) forget(c Catalog) {
	if !cs.app.DryRun {
		_ = newRegistry(cs.app, "").Forget(cs.source(c))
		_ = newRegistry(cs.app, "").Forget(cs.pluginSource(c))
		_ = os.RemoveAll(cs.cacheDir(c))
	}
}
