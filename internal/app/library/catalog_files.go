package library

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry"
)

// A catalog has one folder in the cache. In it, each commit has a tree with the SKILL.md and CATALOG.md files (see
// catalog_tree.go), a folder for the plugins, and one for each skill fetched whole.
// A catalog that is a folder keeps only its plugins there.
func (cs Catalogs) cacheDir(c Catalog) string {
	return filepath.Join(cs.app.Home.Catalogs(), folderFor(c.Source))
}

func (cs Catalogs) commitDir(c Catalog) string {
	return filepath.Join(cs.cacheDir(c), folderFor(c.Resolved+c.Indexed))
}

func (cs Catalogs) treeDir(c Catalog) string {
	if !c.isGit() {
		return c.Source
	}
	return filepath.Join(cs.commitDir(c), "tree")
}

func (cs Catalogs) skillDir(c Catalog, path string) string {
	return filepath.Join(cs.commitDir(c), folderFor(path))
}

func folderFor(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

func (cs Catalogs) source(c Catalog) registry.Source {
	return registry.Source{
		Name: c.Name, CacheKey: "catalog:" + c.Source, Dir: cs.treeDir(c), Version: c.Resolved + "@" + c.Indexed,
		Files: cs.sumsOf(c),
	}
}

// addressOf is what `install` takes for the skill at a path in the catalog.
func (c Catalog) addressOf(path string) string {
	if !c.isGit() {
		return filepath.Join(c.Source, path)
	}
	if c.isSite() {
		return c.Source + "#" + path
	}
	return address.Below(c.Source, path)
}

// originOf finds the catalog's skill that was installed from address.
func originOf(source string, catalogs []Catalog) registry.Place {
	folder, fragment, _ := strings.Cut(filepath.ToSlash(source), "#")
	for _, c := range catalogs {
		if c.isSite() && c.Source == folder {
			return registry.Place{Source: c.Name, Path: fragment}
		}
		root, _, _ := strings.Cut(filepath.ToSlash(c.Source), "#")
		if rest, ok := strings.CutPrefix(folder, root); ok {
			if path := filepath.ToSlash(filepath.Clean("./" + rest)); c.addressOf(path) == source {
				return registry.Place{Source: c.Name, Path: path}
			}
		}
	}
	return registry.Place{}
}

// restore brings a catalog's files back at its pinned commit if the cache lost them.
func (cs Catalogs) restore(ctx context.Context, c Catalog, local bool) error {
	switch {
	case cs.hasTree(ctx, c):
		return cs.restorePlugins(ctx, c, local)
	case !c.isGit():
		return fault.New(fault.NotFound, "%s is not a folder", c.Source).WithHint("Bring it back, or run `skillctl catalog remove %s`.", c.Name)
	case local:
		return fault.New(fault.Network, "it is not in the cache").WithHint("`skillctl catalog list` downloads it again.")
	}
	listing, err := cs.list(ctx, c, true, contents{})
	if err != nil {
		return err
	}
	return cs.stage(ctx, c, listing, contents{})
}

// hold is restore, after which the files stay in the cache until release is called.
func (cs Catalogs) hold(ctx context.Context, c Catalog, local bool) (release func(), err error) {
	return cs.holdAfter(ctx, func() error { return cs.restore(ctx, c, local) })
}

// holdAfter runs fetch, which must do nothing where its files are in the cache, and
// keeps them there. The first run does the downloading, so that a slow host does not
// keep `cache clean` waiting; the second makes up for a clean in between.
func (cs Catalogs) holdAfter(ctx context.Context, fetch func() error) (release func(), err error) {
	if err := fetch(); err != nil {
		return nil, err
	}
	release = cs.app.HoldCache(ctx)
	if err := fetch(); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func leftOut(c Catalog, err error) string {
	return fmt.Sprintf("the catalog %s is left out: %s. %s", c.Name, err, fault.From(err).Hint)
}

// fetchWhole downloads the other files of a git catalog's skill, once.
func (cs Catalogs) fetchWhole(ctx context.Context, c Catalog, entry registry.Entry) error {
	dir := cs.skillDir(c, entry.Path)
	if app.IsFolder(dir) {
		return nil
	}
	client := cs.app.Hub()
	defer client.Close()
	bundle := client.Restore(ctx, []hub.Pin{c.pin(entry)})[0]
	if bundle.Err != nil {
		return bundle.Err
	}
	release := cs.app.HoldCache(ctx)
	defer release()
	return publish(dir, bundle.Files)
}

// publish makes dir appear whole. Its name fixes its content, so it does
// not matter which of several processes comes first.
func publish(dir string, files skill.Files) error {
	if app.IsFolder(dir) {
		return nil
	}
	if err := disk.PublishFolder(dir, files); err != nil && !app.IsFolder(dir) {
		return err
	}
	return nil
}

// dropOtherCommits frees what an update left behind. A failure only wastes space in the cache.
func (cs Catalogs) dropOtherCommits(c Catalog) {
	entries, _ := os.ReadDir(cs.cacheDir(c))
	for _, entry := range entries {
		if dir := filepath.Join(cs.cacheDir(c), entry.Name()); dir != cs.commitDir(c) {
			_ = os.RemoveAll(dir)
		}
	}
}
