package library

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
)

// Add reads and indexes repositories, sites and folders at the same time. One that fails
// does not stop the rest; the error is the first failure. name, if any, is for a single one.
func (cs Catalogs) Add(ctx context.Context, addresses []string, name string) (CatalogReport, error) {
	switch {
	case strings.ContainsFunc(name, func(r rune) bool { return r == ':' || r == ' ' || !unicode.IsPrint(r) }):
		return newCatalogReport(), fault.New(fault.Usage, "%q cannot be a catalog's name", name).WithHint("Use no space or colon.")
	case name != "" && len(addresses) > 1:
		return newCatalogReport(), fault.New(fault.Usage, "--as names one catalog, and there are %d", len(addresses)).WithHint("Add them one at a time.")
	}
	known, err := cs.All()
	if err != nil {
		return newCatalogReport(), err
	}
	readings := cs.readEach(addresses, func(cs Catalogs, i int, r *reading) error { return cs.addOne(ctx, addresses[i], name, known, r) })
	if slices.ContainsFunc(readings, func(r reading) bool { return r.isNew() }) {
		err = cs.save(ctx, "catalog add", func(settings catalogSettings) error { return addSettings(settings, readings) })
	}
	if err != nil {
		return newCatalogReport(), err
	}
	if len(readings) == 1 && readings[0].err != nil {
		return CatalogReport{Changes: []CatalogChange{}, Warnings: append([]string{}, readings[0].warnings...)}, readings[0].err
	}
	return reportOn(ctx, readings, "cannot add the catalog")
}

func (r reading) isNew() bool { return r.err == nil && r.change.Action == "add" }

// addSettings checks the names again, since another command, or another of the readings, may have taken one.
func addSettings(settings catalogSettings, readings []reading) error {
	for i, r := range readings {
		if !r.isNew() {
			continue
		}
		readings[i].err = r.catalog.checkName(Catalog{r.catalog.Name, settings[r.catalog.Name]})
		if readings[i].err == nil {
			settings[r.catalog.Name] = r.catalog.catalogSetting
		}
	}
	return nil
}

func (c Catalog) checkName(other Catalog) error {
	if other.Name != c.Name || other.Source == "" || other.Source == c.Source {
		return nil
	}
	return fault.New(fault.NameTaken, "the catalog %s is %s already", c.Name, other.Source).WithHint("Give this one another name with --as NAME.")
}

func (cs Catalogs) addOne(ctx context.Context, typed, name string, known []Catalog, r *reading) error {
	c := &r.catalog
	c.Source = typed
	dir := cs.app.Abs(typed)
	info, missing := os.Stat(dir)
	folder := typed != "" && missing == nil && info.IsDir()
	if folder {
		c.Source = dir
	} else if missing == nil || address.IsBareName(typed) || isPath(typed) && !strings.Contains(typed, "#") {
		return fault.New(fault.NotFound, "%s is not a folder", dir).WithHint("Name a folder, a repository as in owner/repo, or a site by its https:// address.")
	}
	listing, err := cs.read(ctx, c, folder, contents{})
	if err != nil {
		return err
	}
	c.Name = cmp.Or(name, c.defaultName())
	if i := slices.IndexFunc(known, func(other Catalog) bool { return other.Source == c.Source }); i >= 0 {
		r.change = CatalogChange{Catalog: known[i].Name, Action: "skip", Source: c.Source, Resolved: known[i].Resolved}
		return nil
	}
	for _, other := range known {
		if err := c.checkName(other); err != nil {
			return err
		}
	}
	if err := cs.store(ctx, listing, contents{}, r); err != nil {
		return err
	}
	if err := cs.count(ctx, r); err != nil {
		return err
	}
	if r.change.Skills == 0 && r.change.Plugins == 0 {
		cs.forget(*c)
		return fault.New(fault.NotFound, "%s holds no skill that can be read", c.Source).WithHint("A catalog needs folders with a SKILL.md, or a marketplace of plugins.")
	}
	r.change.Action = "add"
	return nil
}

func isPath(typed string) bool {
	return filepath.IsAbs(typed) || strings.HasPrefix(typed, ".") || strings.HasPrefix(typed, "~")
}
