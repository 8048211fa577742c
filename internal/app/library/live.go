package library

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/registry"
)

const (
	// recheckAfter is how long a look at every skill's file stays good.
	recheckAfter = time.Second
	// patience is how long requests wait for a refresh before the old index answers them.
	patience = 300 * time.Millisecond
	// A git catalog that the cache has lost is asked for every restoreEvery, for at most restoreWithin.
	restoreEvery, restoreWithin = time.Minute, 30 * time.Second
)

// Live is a Library for a server. It looks at the skills' files only when
// it is asked something, so an idle server costs next to nothing.
type Live struct {
	*Library
	// refreshed is called with each outcome, one at a time; changed is set if skills may have come or gone.
	refreshed func(changed bool, err error)
	ctx       context.Context
	stop      context.CancelFunc
	running   sync.WaitGroup

	mu       sync.Mutex
	records  []string
	latest   *refresh
	restored time.Time
}

// refresh is one run of Library.Refresh. ended and err are set before done is closed.
type refresh struct {
	records        []stamp.Stamp
	started, ended time.Time
	err            error
	done           chan struct{}
}

// OpenLive opens the enabled skills and the catalogs, or options.Dir. The caller closes it.
func OpenLive(ctx context.Context, a *app.App, options Options, refreshed func(changed bool, err error)) (_ *Live, err error) {
	options.EnabledOnly, options.Local, options.Permitted = true, true, true
	l := &Live{refreshed: refreshed}
	if options.Dir == "" {
		l.records = recordFiles(a)
	}
	l.latest = &refresh{records: stampRecords(l.records), done: make(chan struct{})}
	if l.Library, err = Open(ctx, a, options); err != nil {
		return nil, err
	}
	close(l.latest.done)
	if len(l.Warnings()) == 0 || options.Dir != "" { // else the first request tries for a lost catalog
		l.latest.ended = time.Now()
	}
	l.ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	return l, nil
}

// recordFiles are the files to watch: every command that changes something writes at least one of them.
func recordFiles(a *app.App) []string {
	user := a.Home.User()
	files := []string{a.Home.Config(), user.Manifest(), user.Lockfile()}
	if root := a.ProjectRoot(); root != "" {
		files = append(files, a.Home.Project(root).Manifest(), a.Home.Project(root).Lockfile())
	}
	return files
}

func stampRecords(files []string) []stamp.Stamp {
	stamps := make([]stamp.Stamp, len(files))
	for i, file := range files {
		stamps[i] = stamp.Current(file)
	}
	return stamps
}

// Close waits for a refresh to stop, and releases the index.
func (l *Live) Close() {
	l.mu.Lock()
	l.stop()
	l.mu.Unlock()
	l.running.Wait()
	l.Library.Close()
}

// Catchup comes before each answer. It takes up a command's change at once, and an
// edit within recheckAfter; a refresh that outlasts patience goes on behind the answers.
func (l *Live) Catchup(ctx context.Context) { l.begin(recheckAfter).await(ctx) }

// Glance starts a refresh only if a command has changed something, and does not wait for it.
func (l *Live) Glance() { l.begin(math.MaxInt64) }

// Reindex looks at every file now, and waits for the result.
func (l *Live) Reindex(ctx context.Context) error {
	for asked := time.Now(); ; {
		run := l.begin(0)
		select {
		case <-run.done:
		case <-ctx.Done():
			return ctx.Err()
		}
		if !run.started.Before(asked) || l.ctx.Err() != nil {
			return run.err
		}
	}
}

// Lookup looks at the files once more before it says that there is no such skill.
func (l *Live) Lookup(ctx context.Context, slug string) (registry.Entry, error) {
	entry, err := l.Library.Lookup(ctx, slug)
	if !fault.Is(err, fault.NotFound) {
		return entry, err
	}
	l.begin(0).await(ctx)
	return l.Library.Lookup(ctx, slug)
}

// begin returns the latest refresh: a new one if the records have changed, or the last ended maxAge ago.
func (l *Live) begin(maxAge time.Duration) *refresh {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := l.latest
	records := stampRecords(l.records)
	commanded := !slices.Equal(records, last.records)
	if l.ctx.Err() != nil || !commanded && (!last.isDone() || time.Since(last.ended) < maxAge) {
		return last
	}
	run := &refresh{records: records, started: time.Now(), done: make(chan struct{})}
	l.latest = run
	if l.options.Dir == "" && time.Since(l.restored) > restoreEvery {
		l.restored = run.started
		l.running.Go(l.restoreCatalogs)
	}
	l.running.Go(func() {
		<-last.done
		before := l.Count()
		run.err = l.Refresh(l.ctx)
		if l.ctx.Err() == nil {
			l.refreshed(commanded || l.Count() != before, run.err)
		}
		if l.options.Dir == "" {
			files := recordFiles(l.app) // a project may have been made since
			l.mu.Lock()
			l.records = files
			l.mu.Unlock()
		}
		run.ended = time.Now()
		close(run.done)
	})
	return run
}

// restoreCatalogs runs beside the refreshes, so that a slow host holds none of them up.
func (l *Live) restoreCatalogs() {
	ctx, cancel := context.WithTimeout(l.ctx, restoreWithin)
	defer cancel()
	catalogs, _ := l.catalogs.All() // the refresh reports unreadable settings
	for _, catalog := range catalogs {
		if !app.IsFolder(l.catalogs.treeDir(catalog)) && l.catalogs.restore(ctx, catalog, false) == nil {
			_ = l.Reindex(ctx) // the refreshed callback gets the error
		}
	}
}

func (r *refresh) isDone() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (r *refresh) await(ctx context.Context) {
	if r.isDone() {
		return
	}
	ctx, cancel := context.WithDeadline(ctx, r.started.Add(patience))
	defer cancel()
	select {
	case <-r.done:
	case <-ctx.Done():
	}
}
