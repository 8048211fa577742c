package library

import (
	"context"
	"fmt"
	"io/fs"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
	"github.com/skillctl/skillctl/registry"
)

// mostOffered is the size of the largest git catalog that Installable downloads whole.
const mostOffered = 500

// Installable lists the skills that others can install from this library, and downloads
// those of git catalogs that the cache lacks. Builtins are left out, since everyone has them.
func (l *Library) Installable(ctx context.Context) (entries []registry.Entry, warnings []string, err error) {
	all, err := l.Registry.Search(ctx, registry.Query{})
	if err != nil {
		return nil, nil, err
	}
	state := l.state.Load()
	remote := map[Catalog][]registry.Entry{}
	for _, hit := range all.Hits {
		if catalog, ok := l.catalogOf(hit.Entry); ok && catalog.isGit() {
			remote[catalog] = append(remote[catalog], hit.Entry)
		} else if state.tiers[hit.Place].Tier != workspace.TierBuiltin {
			entries = append(entries, hit.Entry)
		}
	}
	for _, catalog := range state.catalogs {
		if len(remote[catalog]) > mostOffered {
			warnings = append(warnings, fmt.Sprintf("the catalog %s has over %d skills; install those from %s", catalog.Name, mostOffered, catalog.Source))
			continue
		}
		fetched, failures := l.catalogs.fetchAll(ctx, catalog, remote[catalog])
		entries = append(entries, fetched...)
		warnings = append(warnings, failures...)
	}
	return entries, warnings, ctx.Err()
}

// fetchAll is fetchWhole for many skills in one download. It returns those that are in the cache now.
func (cs Catalogs) fetchAll(ctx context.Context, c Catalog, entries []registry.Entry) (fetched []registry.Entry, failures []string) {
	var missing []registry.Entry
	var pins []hub.Pin
	for _, entry := range entries {
		if app.IsFolder(cs.skillDir(c, entry.Path)) {
			fetched = append(fetched, entry)
		} else {
			missing = append(missing, entry)
			pins = append(pins, c.pin(entry))
		}
	}
	if len(missing) == 0 {
		return fetched, nil
	}
	client := cs.app.Hub()
	defer client.Close()
	bundles := client.Restore(ctx, pins)
	release := cs.app.HoldCache(ctx)
	defer release()
	for i, bundle := range bundles {
		err := bundle.Err
		if err == nil {
			err = publish(cs.skillDir(c, missing[i].Path), bundle.Files)
		}
		if err != nil {
			failures = append(failures, missing[i].Slug+": "+err.Error())
			continue
		}
		fetched = append(fetched, missing[i])
	}
	return fetched, failures
}

// Whole is all the files of one skill that its readers may have.
type Whole struct {
	slug   string
	dir    string
	files  fs.FS
	limits skill.Limits
}

// WithWhole calls use with a skill's files, which a git catalog first downloads.
func (l *Library) WithWhole(ctx context.Context, entry registry.Entry, use func(Whole) error) error {
	if catalog, ok := l.catalogOf(entry); ok && catalog.isGit() {
		release, err := l.catalogs.holdAfter(ctx, func() error { return l.catalogs.fetchWhole(ctx, catalog, entry) })
		if err != nil {
			return err
		}
		defer release()
		entry.Dir = l.catalogs.skillDir(catalog, entry.Path)
	}
	return use(Whole{slug: entry.Slug, dir: entry.Dir, files: l.filesOf(entry), limits: l.app.Limits})
}

// Watched is the state of a skill's files at one moment.
type Watched struct {
	dir   string
	paths []stamp.Watched
}

// Watch is to be called before Read. It covers private files too, since to tell those apart takes several times as long.
func (w Whole) Watch() Watched {
	watched := Watched{dir: w.dir}
	folder := stamp.Open(w.dir)
	defer folder.Close()
	_ = fs.WalkDir(os.DirFS(w.dir), ".", func(path string, entry fs.DirEntry, err error) error { // Read reports what cannot be read
		if err == nil && entry.IsDir() && names.Ignored(entry.Name()) && path != "." {
			return fs.SkipDir
		}
		watched.paths = append(watched.paths, stamp.Watched{Path: path, Stamp: folder.Stamp(path)})
		return nil
	})
	return watched
}

// IsAsWatched reports whether no file has come, gone or changed since.
func (w Whole) IsAsWatched(watched Watched) bool {
	return w.dir == watched.dir && stamp.Unchanged(w.dir, watched.paths)
}

// Read returns the files. A link comes as the file that it leads to.
func (w Whole) Read() (files skill.Files, err error) {
	paths, size := listFiles(w.files, w.limits.Files+1)
	if len(paths) > w.limits.Files || size > w.limits.Bytes {
		return nil, fault.New(fault.Invalid, "%s has over %d files or %s", w.slug, w.limits.Files, humanize.IBytes(uint64(w.limits.Bytes))).
			WithHint("Raise the limits in config.json, or make the skill smaller.")
	}
	for _, path := range paths {
		file, err := readWithMode(w.files, w.slug, path, w.limits.Bytes)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func readWithMode(files fs.FS, slug, path string, limit int64) (skill.File, error) {
	data, err := readWithin(files, slug, path, limit)
	file := skill.File{Path: path, Mode: 0o644, Data: data}
	if info, err := fs.Stat(files, path); err == nil && info.Mode()&0o100 != 0 {
		file.Mode = 0o755
	}
	return file, err
}
