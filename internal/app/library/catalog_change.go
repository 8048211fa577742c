package library

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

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

// Add reads and indexes a repository or folder. name may be empty.
func (cs Catalogs) Add(ctx context.Context, typed, name string) (CatalogReport, error) {
	report := newCatalogReport()
	if strings.ContainsFunc(name, func(r rune) bool { return r == ':' || r == ' ' || !unicode.IsPrint(r) }) {
		return report, fault.New(fault.Usage, "%q cannot be a catalog's name", name).WithHint("Use no space or colon.")
	}
	catalogs, err := cs.All()
	if err != nil {
		return report, err
	}
	c := Catalog{catalogSetting: catalogSetting{Source: typed}}
	dir := cs.app.Abs(typed)
	info, missing := os.Stat(dir)
	folder := typed != "" && missing == nil && info.IsDir()
	if folder {
		c.Source = dir
	} else if missing == nil || address.IsBareName(typed) || isPath(typed) && !strings.Contains(typed, "#") {
		return report, fault.New(fault.NotFound, "%s is not a folder", dir).WithHint("Name a folder, or a repository as in owner/repo.")
	}
	listing, err := cs.read(ctx, &c, folder)
	if err != nil {
		return report, err
	}
	c.Name = cmp.Or(name, c.defaultName())
	if i := slices.IndexFunc(catalogs, func(other Catalog) bool { return other.Source == c.Source }); i >= 0 {
		report.Changes = append(report.Changes, CatalogChange{Catalog: catalogs[i].Name, Action: "skip", Source: c.Source, Resolved: catalogs[i].Resolved})
		return report, nil
	}
	checkName := func(other Catalog) error {
		if other.Name != c.Name || other.Source == "" || other.Source == c.Source {
			return nil
		}
		return fault.New(fault.NameTaken, "the catalog %s is %s already", c.Name, other.Source).WithHint("Give this one another name with --as NAME.")
	}
	for _, other := range catalogs {
		if err := checkName(other); err != nil {
			return report, err
		}
	}
	change, err := cs.store(ctx, c, listing, &report)
	if err == nil && change.Skills == 0 && change.Plugins == 0 {
		cs.forget(c)
		err = fault.New(fault.NotFound, "%s holds no skill that can be read", c.Source).WithHint("A catalog needs folders with a SKILL.md, or a marketplace of plugins.")
	}
	if err == nil {
		err = cs.save(ctx, "catalog add", func(settings catalogSettings) error {
			other := Catalog{c.Name, settings[c.Name]}
			settings[c.Name] = c.catalogSetting
			return checkName(other)
		})
	}
	if err == nil {
		change.Action = "add"
		report.Changes = append(report.Changes, change)
	}
	return report, err
}

func isPath(typed string) bool {
	return filepath.IsAbs(typed) || strings.HasPrefix(typed, ".") || strings.HasPrefix(typed, "~")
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
	}
	c.noteMarketplace(listing.Marketplace)
	return listing, nil
}

// store caches and indexes what was read. A dry run does so in a folder that it deletes.
func (cs Catalogs) store(ctx context.Context, c Catalog, listing hub.Listing, report *CatalogReport) (CatalogChange, error) {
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
			return CatalogChange{}, fault.Disk("write", os.TempDir(), err)
		}
		defer os.RemoveAll(scratch)
		source.Dir = filepath.Join(scratch, "tree")
	}
	if c.isGit() {
		if err := publish(source.Dir, listing.Files); err != nil {
			return CatalogChange{}, err
		}
	}
	if !cs.app.DryRun {
		if err := cs.publishPlugins(c, listing.Marketplace); err != nil {
			return CatalogChange{}, err
		}
	}
	summary, err := cs.summarize(ctx, index, c, source)
	report.Warnings = slices.Concat(report.Warnings, listing.Warnings, listing.Marketplace.Warnings, summary.Warnings)
	if report.Warnings == nil {
		report.Warnings = []string{}
	}
	return CatalogChange{
		Catalog: c.Name, Source: c.Source, Resolved: c.Resolved,
		Skills: summary.Skills, Plugins: len(listing.Marketplace.Plugins), Indexed: summary.Indexed,
	}, err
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
	report := newCatalogReport()
	catalogs, first := cs.named(wanted)
	var changes []CatalogChange
	var updated []Catalog
	for _, old := range catalogs {
		c, change, err := cs.updateOne(ctx, old, &report)
		switch {
		case err == nil:
			changes = append(changes, change)
			updated = append(updated, c)
		case first == nil:
			first = fault.New(fault.From(err).Code, "cannot update the catalog %s: %w", old.Name, err).WithHint("%s", fault.From(err).Hint)
		case ctx.Err() == nil:
			report.Warnings = append(report.Warnings, "cannot update the catalog "+old.Name+": "+err.Error())
		}
	}
	if err := cs.saveUpdated(ctx, updated); err != nil {
		return report, err
	}
	report.Changes = append(report.Changes, changes...)
	return report, first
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

// updateOne reads and indexes a catalog's present state, and returns its next setting.
func (cs Catalogs) updateOne(ctx context.Context, old Catalog, report *CatalogReport) (Catalog, CatalogChange, error) {
	c := old
	listing, err := cs.read(ctx, &c, !c.isGit())
	if err != nil {
		return old, CatalogChange{}, err
	}
	var before registry.Summary
	if !c.isGit() && !cs.app.DryRun {
		if before, err = cs.index(ctx, old); err != nil {
			return old, CatalogChange{}, err
		}
	}
	change, err := cs.store(ctx, c, listing, report)
	change.Action = "update"
	change.Previous = old.Resolved
	if c == old || !c.isGit() && change.Indexed == 0 && change.Skills == before.Skills && change.Plugins == len(cs.pluginSource(old).Folders) {
		change.Action = "skip"
	}
	return c, change, err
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
