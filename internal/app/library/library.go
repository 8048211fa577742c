// Package library is what can be searched and read without installing: the user's
// skills, the catalogs, and what the hubs offer.
package library

import (
	"context"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace"
	"github.com/skillctl/skillctl/registry"
)

// After indexing manySkills, a server hands the memory back at once.
const manySkills = 200

// Options choose the skills of a Library.
type Options struct {
	// Dir is a tree to use alone, in place of the tiers and catalogs.
	Dir string
	// IndexDir keeps Dir's index apart from the cache, so that both can be packaged and moved.
	IndexDir string
	// EnabledOnly hides disabled skills, and the catalogs' copies of them. Those on demand stay.
	EnabledOnly bool
	// Plugins adds the plugins of the catalogs that are marketplaces. They are for people to install, not for agents to read.
	Plugins bool
	// Permitted hides the catalogs' skills that a policy's allow or deny would refuse.
	Permitted bool
	// Local never downloads, not even a catalog that is missing from the cache.
	Local bool
	// PrivateFiles also lists and reads files that are more private than their SKILL.md.
	// It is for the user's own terminal, and never for a server.
	PrivateFiles bool
}

// Library is all that can be searched and read on this machine. It is safe for
// concurrent use, and answers from its last state while Refresh runs.
type Library struct {
	*registry.Registry
	app        *app.App
	catalogs   Catalogs
	options    Options
	refreshing sync.Mutex
	state      atomic.Pointer[libraryState]
}

// libraryState is what the index lacks: where each skill is installed, and which catalog has it.
type libraryState struct {
	tiers    map[registry.Place]workspace.Location
	catalogs []Catalog
	// indexed are the catalogs that were not left out.
	indexed []Catalog
	// installed holds the sources of the skills in the tiers.
	installed map[string]bool
	warnings  []string
}

// Open brings the index up to date. The caller closes the library.
func Open(ctx context.Context, a *app.App, options Options) (*Library, error) {
	l := &Library{Registry: newRegistry(a, options.IndexDir), app: a, catalogs: NewCatalogs(a), options: options}
	if err := l.Refresh(ctx); err != nil {
		return nil, err
	}
	return l, nil
}

func newRegistry(a *app.App, indexDir string) *registry.Registry {
	if indexDir == "" {
		indexDir = a.Home.Indexes()
	}
	return registry.New(registry.Options{
		CacheDir: a.Abs(indexDir), SkipDir: a.Home.Cache(), Limits: a.Limits,
		Progress: func(done, total int) { a.Tell(app.Indexing{Done: done, Total: total}) },
	})
}

// Refresh notices installs, edits and changed catalogs. If nothing changed, it reads no skill.
func (l *Library) Refresh(ctx context.Context) error {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	state := &libraryState{tiers: map[registry.Place]workspace.Location{}, installed: map[string]bool{}}
	locations, err := l.app.Locate(ctx)
	for _, location := range locations {
		state.installed[location.Source] = location.Source != ""
	}
	var sources []registry.Source
	if l.options.Dir != "" {
		sources, err = l.treeSource() // this drops any error of the workspace, which a tree does not need
	} else if err == nil {
		sources, err = l.ownSources(state, locations)
	}
	if err != nil {
		return err
	}
	for _, catalog := range state.catalogs {
		release, err := l.catalogs.hold(ctx, catalog, l.options.Local)
		switch {
		case err == nil:
			defer release()
		case ctx.Err() != nil:
			return ctx.Err()
		case catalog.isGit() && l.hasIndexed(catalog):
		// The cache was cleaned under a server, whose open index is still good.
		default:
			state.warnings = append(state.warnings, leftOut(catalog, err))
			continue
		}
		state.indexed = append(state.indexed, catalog)
		source, err := l.catalogSource(ctx, catalog)
		if err != nil {
			return err
		}
		sources = append(sources, source)
		if l.options.Plugins && catalog.Marketplace != "" {
			sources = append(sources, l.catalogs.pluginSource(catalog))
		}
	}
	if l.options.IndexDir == "" {
		release := l.app.HoldCache(ctx)
		defer release()
	}
	summaries, err := l.Registry.Refresh(ctx, sources...)
	if err != nil {
		return err
	}
	for i, summary := range summaries {
		if summary.Indexed > manySkills {
			runtime.GC() // the first collection only empties bleve's pools
			debug.FreeOSMemory()
		}
		if sources[i].Version == "" { // only catalogs have a version, and `catalog add` gave their warnings
			state.warnings = append(state.warnings, summary.Warnings...)
		}
	}
	l.state.Store(state)
	return nil
}

func (l *Library) catalogSource(ctx context.Context, catalog Catalog) (registry.Source, error) {
	source := l.catalogs.source(catalog)
	if !l.options.Permitted {
		return source, nil
	}
	ws, err := l.app.Workspace(ctx)
	if err != nil {
		return source, err
	}
	rules, err := ws.Rules(ctx)
	if source.WithholdsVersion = rules.Version(); source.WithholdsVersion != "" {
		source.Withholds = func(dir string) bool {
			return rules.Check(path.Base(dir), catalog.addressOf(dir), catalog.Resolved) != nil
		}
	}
	return source, err
}

func (l *Library) hasIndexed(catalog Catalog) bool {
	last := l.state.Load()
	return last != nil && slices.Contains(last.indexed, catalog)
}

func (l *Library) treeSource() ([]registry.Source, error) {
	source := registry.Source{Dir: l.app.Abs(l.options.Dir)}
	if !app.IsFolder(source.Dir) {
		return nil, fault.New(fault.NotFound, "%s is not a folder", source.Dir).WithHint("Name a folder that holds skills.")
	}
	if l.options.IndexDir != "" {
		source.CacheKey = "packaged"
	}
	return []registry.Source{source}, nil
}

// ownSources are the project's skills, then the user's. It also reads the list of catalogs.
func (l *Library) ownSources(state *libraryState, locations []workspace.Location) (sources []registry.Source, err error) {
	if state.catalogs, err = l.catalogs.All(); err != nil {
		return nil, err
	}
	for _, scope := range []workspace.Scope{workspace.ScopeProject, workspace.ScopeUser} {
		source := registry.Source{Name: "scope:" + string(scope)}
		for _, location := range locations {
			if location.Scope == scope {
				state.tiers[registry.Place{Source: source.Name, Path: location.Name}] = location
				source.Folders = append(source.Folders, registry.Folder{
					Name: location.Name, Dir: location.Dir, FS: location.FS,
					Hidden: l.options.EnabledOnly && !location.Enabled && !location.OnDemand, Origin: originOf(location.Source, state.catalogs),
				})
			}
		}
		if scope == workspace.ScopeProject && len(source.Folders) > 0 {
			source.CacheKey = source.Name + ":" + l.app.ProjectRoot()
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// Warnings name the skills and catalogs that the last refresh had to leave out.
func (l *Library) Warnings() []string { return slices.Clone(l.state.Load().warnings) }

// Count is the number of skills.
func (l *Library) Count() (count int) {
	for _, category := range l.Categories() {
		count += category.Count
	}
	return count
}

func (l *Library) catalogOf(entry registry.Entry) (Catalog, bool) {
	catalogs := l.state.Load().catalogs
	if i := slices.IndexFunc(catalogs, func(c Catalog) bool { return c.Name == entry.Source }); i >= 0 {
		return catalogs[i], true
	}
	return Catalog{}, false
}

// Lookup finds one skill by its slug or name. Its errors list the choices, or the near misses.
func (l *Library) Lookup(ctx context.Context, slug string) (registry.Entry, error) {
	entries, err := l.Find(ctx, slug)
	switch {
	case err != nil:
		return registry.Entry{}, err
	case len(entries) == 1:
		return entries[0], nil
	case len(entries) > 1:
		var choices []string
		for _, entry := range entries {
			choices = append(choices, entry.Slug+"  "+l.Describe(entry).Source)
		}
		return registry.Entry{}, fault.New(fault.ChoiceNeeded, "%d skills are named %s:\n%s", len(entries), slug, strings.Join(choices, "\n")).
			WithHint("Name one by its slug, such as %s.", entries[0].Slug)
	}
	near, err := l.Suggest(ctx, slug)
	if err != nil {
		return registry.Entry{}, err
	}
	hint := "Search to find a skill's name."
	if len(near) > 0 {
		hint = "Did you mean " + strings.Join(near, " or ") + "?"
	}
	return registry.Entry{}, fault.New(fault.NotFound, "there is no skill %s", slug).WithHint("%s", hint)
}
