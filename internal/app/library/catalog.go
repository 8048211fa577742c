package library

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/config"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/registry"
)

const catalogsSection = "catalogs"

// Catalogs are the user's catalogs: their settings, and their files in the cache.
type Catalogs struct{ app *app.App }

// NewCatalogs reads nothing yet.
func NewCatalogs(a *app.App) Catalogs { return Catalogs{app: a} }

// Catalog is a repository or folder whose skills can be found without being installed.
type Catalog struct {
	Name string `json:"name"`
	catalogSetting
}

// catalogSetting is a catalog in config.json, under its name.
type catalogSetting struct {
	// Source is an exact git address, a site, or an absolute folder.
	Source string `json:"source"`
	// Resolved is a git catalog's commit, and Indexed when a folder was last read.
	Resolved string `json:"resolved,omitempty"`
	Indexed  string `json:"indexed,omitempty"`
	// Fetched is the day on which a repository or a site was last asked.
	Fetched string `json:"fetched,omitempty"`
	// Marketplace is set for a catalog that has plugins, to the name that it gives itself.
	Marketplace string `json:"marketplace,omitempty"`
}

type catalogSettings map[string]catalogSetting

func (c Catalog) isGit() bool { return c.Resolved != "" || !filepath.IsAbs(c.Source) }

// isSite tells by the digest that stands where a repository has its commit. A site is cached as a repository is.
func (c Catalog) isSite() bool { return strings.HasPrefix(c.Resolved, "sha256:") }

func (c Catalog) pin(entry registry.Entry) hub.Pin {
	if c.isSite() {
		return hub.Pin{Source: c.addressOf(entry.Path), Name: entry.Path}
	}
	return hub.Pin{Source: c.addressOf(entry.Path), Resolved: c.Resolved, Name: names.Folder(entry.Name)}
}

// All reads the settings afresh, since a server outlives changes to them.
func (cs Catalogs) All() (catalogs []Catalog, err error) {
	file, err := config.Read(cs.app.Home.Config())
	if err != nil {
		return nil, err
	}
	settings, err := config.Section[catalogSettings](file, catalogsSection)
	if err != nil {
		return nil, err
	}
	settings.respell(address.Home(cs.app.UserHome).Expand)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if name == "" || settings[name].Source == "" {
			return nil, fault.New(fault.Invalid, "%s: the catalog %q needs a name and a source", cs.app.Home.Config(), name).WithHint("Correct or delete it there.")
		}
		catalogs = append(catalogs, Catalog{name, settings[name]})
	}
	return catalogs, nil
}

// respell passes every source through spell. The file has those below the home from ~, and the code has whole paths.
func (settings catalogSettings) respell(spell func(string) string) {
	for name, setting := range settings {
		setting.Source = spell(setting.Source)
		settings[name] = setting
	}
}

// CatalogStatus is a row of `catalog list`.
type CatalogStatus struct {
	Catalog
	Skills  int `json:"skills"`
	Plugins int `json:"plugins,omitempty"`
	// Skipped has the reason for each file that cannot be read as a skill.
	Skipped []string `json:"skipped"`
}

// List counts each catalog's skills, and restores what the cache lost.
func (cs Catalogs) List(ctx context.Context) (list []CatalogStatus, warnings []string, err error) {
	catalogs, err := cs.All()
	list = []CatalogStatus{}
	warnings = []string{}
	for _, c := range catalogs {
		summary, err := cs.index(ctx, c)
		if err != nil {
			warnings = append(warnings, leftOut(c, err))
		}
		list = append(list, CatalogStatus{c, summary.Skills, len(cs.pluginSource(c).Folders), append([]string{}, summary.Warnings...)})
	}
	return list, warnings, cmp.Or(err, ctx.Err())
}

func (cs Catalogs) index(ctx context.Context, c Catalog) (registry.Summary, error) {
	release, err := cs.hold(ctx, c, false)
	if err != nil {
		return registry.Summary{}, err
	}
	defer release()
	index := newRegistry(cs.app, "")
	defer index.Close()
	return cs.summarize(ctx, index, c, cs.source(c))
}

func (cs Catalogs) summarize(ctx context.Context, index *registry.Registry, c Catalog, source registry.Source) (registry.Summary, error) {
	summaries, err := index.Refresh(ctx, source)
	if err != nil {
		return registry.Summary{}, err
	}
	if c.isGit() { // the path in the cache would tell the user nothing
		for i, warning := range summaries[0].Warnings {
			summaries[0].Warnings[i] = withoutTree(warning, source.Dir, c.Name+": ")
		}
	}
	return summaries[0], nil
}

// withoutTree replaces the path of a tree in a warning, which may date from an earlier commit's tree.
func withoutTree(warning, tree, replacement string) string {
	separator := regexp.QuoteMeta(string(filepath.Separator))
	commits := regexp.QuoteMeta(filepath.Dir(filepath.Dir(tree)))
	return regexp.MustCompile(commits+separator+`[\w-]+`+separator+"tree"+separator).ReplaceAllLiteralString(warning, replacement)
}

// named finds catalogs by name or by source.
func (cs Catalogs) named(wanted []string) (found []Catalog, err error) {
	catalogs, err := cs.All()
	if err != nil || len(wanted) == 0 {
		return catalogs, err
	}
	var known []string
	for _, c := range catalogs {
		known = append(known, c.Name)
	}
	for _, name := range wanted {
		i := slices.Index(known, name)
		if i < 0 {
			i = slices.IndexFunc(catalogs, func(c Catalog) bool {
				return c.Source == name || c.Source == "github.com/"+name || c.Source == cs.app.Abs(name) || "https://"+c.Source == name
			})
		}
		if i < 0 {
			return nil, fault.New(fault.NotFound, "there is no catalog %s", app.WithoutSecrets(name)).
				WithHint("%s", fault.DidYouMean(name, known, "`skillctl catalog list` shows yours."))
		}
		if !slices.Contains(found, catalogs[i]) {
			found = append(found, catalogs[i])
		}
	}
	return found, nil
}

// defaultName is the folder's name, the site's address, or owner/repo with any folder in it.
func (c Catalog) defaultName() string {
	if !c.isGit() {
		return cmp.Or(names.Folder(filepath.Base(c.Source)), "catalog")
	}
	location, _, _ := strings.Cut(c.Source, "#")
	if _, rest, ok := strings.Cut(location, "://"); ok {
		location = rest
	}
	if c.isSite() {
		location, _, _ = strings.Cut(location, "?")
		return strings.ReplaceAll(location, ":", "-")
	}
	repo, folder, _ := strings.Cut(location, "//")
	steps := strings.FieldsFunc(strings.TrimSuffix(repo, ".git"), func(r rune) bool { return strings.ContainsRune(`/\:`, r) })
	return path.Join(path.Join(steps[max(0, len(steps)-2):]...), folder)
}

// Pins finds the skills of that name or slug in the user's catalogs.
func (cs Catalogs) Pins(ctx context.Context, name string) (pins []hub.Pin, err error) {
	catalogs, err := cs.All()
	if err != nil || len(catalogs) == 0 {
		return nil, err
	}
	var sources []registry.Source
	for _, c := range catalogs {
		// Going on without a catalog could install a stranger's skill of the same name.
		release, err := cs.hold(ctx, c, false)
		if err != nil {
			return nil, fault.New(fault.From(err).Code, "cannot look for %s in the catalog %s: %w", name, c.Name, err).WithHint("%s", fault.From(err).Hint)
		}
		defer release()
		sources = append(sources, cs.source(c))
	}
	index := newRegistry(cs.app, "")
	defer index.Close()
	if _, err := index.Refresh(ctx, sources...); err != nil {
		return nil, err
	}
	entries, err := index.Find(ctx, name)
	for _, entry := range entries {
		pins = append(pins, catalogs[slices.IndexFunc(catalogs, func(c Catalog) bool { return c.Name == entry.Source })].pin(entry))
	}
	return pins, err
}
