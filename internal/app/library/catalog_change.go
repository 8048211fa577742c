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
func (cs Catalogs) read(ctx context.Context, c *Catalog, folder bool) (hub.Listing, error) {
	c.Resolved, c.Marketplace = "", ""
	if folder {
		c.Indexed = time.Now().UTC().Format(time.RFC3339Nano)
		if err := cs.restore(ctx, *c, true); err != nil {
			return hub.Listing{}, err
		}
	}
	listing, err := cs.list(ctx, *c, !folder)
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

// store caches and indexes what was read. A dry run does so in a folder that it deletes.
func (cs Catalogs) store(ctx context.Context, listing hub.Listing, r *reading) error {
	c := r.catalog
	source := cs.source(c)
	index := newRegistry(cs.app, "")
	if cs.app.DryRun {
		index = registry.New(registry.Options{SkipDir: cs.app.Home.Cache(), Limits: cs.app.Limits})
	} else {
		release := cs.app.HoldCache(ctx)
		defer release()
	}
	defer index.Close()
	if cs.app.DryRun && c.isGit() {
		scratch, err := os.MkdirTemp("", "skillctl-")
		if err != nil {
			return fault.Disk("write", os.TempDir(), err)
		}
		defer os.RemoveAll(scratch)
		source.Dir = filepath.Join(scratch, "tree")
	}
	if c.isGit() {
		if err := publish(source.Dir, listing.Files); err != nil {
			return err
		}
	}
	if !cs.app.DryRun {
		if err := cs.publishPlugins(c, listing.Marketplace); err != nil {
			return err
		}
	}
	summary, err := cs.summarize(ctx, index, c, source)
	r.warnings = slices.Concat(listing.Warnings, listing.Marketplace.Warnings, summary.Warnings)
	r.change = CatalogChange{
		Catalog: c.Name, Source: c.Source, Resolved: c.Resolved,
		Skills: summary.Skills, Plugins: len(listing.Marketplace.Plugins), Indexed: summary.Indexed,
	}
	return err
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
			before := len(*settings)
			err := change(*settings)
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
	var updated []Catalog
	for _, r := range readings {
		if r.err == nil {
			updated = append(updated, r.catalog)
		}
	}
	if err := cs.saveUpdated(ctx, updated); err != nil {
		return newCatalogReport(), err
	}
	return reportOn(ctx, readings, "cannot update the catalog")
}

func (cs Catalogs) saveUpdated(ctx context.Context, updated []Catalog) error {
	if len(updated) == 0 || cs.app.DryRun {
		return nil
	}
	err := cs.save(ctx, "catalog update", func(settings catalogSettings) error {
		for _, c := range updated {
			if _, stillThere := settings[c.Name]; stillThere {
				settings[c.Name] = c.catalogSetting
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, c := range updated {
		cs.dropOtherCommits(c)
	}
	return nil
}

// updateOne reads and indexes a catalog's present state.
func (cs Catalogs) updateOne(ctx context.Context, old Catalog, r *reading) error {
	r.catalog = old
	c := &r.catalog
	listing, err := cs.read(ctx, c, !c.isGit())
	if err != nil {
		return err
	}
	var before registry.Summary
	if !c.isGit() && !cs.app.DryRun {
		if before, err = cs.index(ctx, old); err != nil {
			return err
		}
	}
	if err := cs.store(ctx, listing, r); err != nil {
		return err
	}
	change := &r.change
	change.Action = "update"
	change.Previous = old.Resolved
	unchanged := c.Resolved == old.Resolved && c.Marketplace == old.Marketplace
	if !c.isGit() {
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
