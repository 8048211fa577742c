package workspace

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/frontmatter"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// errPending says that planning must wait for a download.
var errPending = errors.New("a download is pending")

type download struct {
	pin    hub.Pin
	latest bool
}

// downloads collects what planning asks for, to fetch it all at once and unlocked.
type downloads struct {
	client *hub.Client
	// began is the time that ages are measured from, so that each round of planning asks for the same.
	began  time.Time
	mu     sync.Mutex
	wanted []download
	done   map[download]hub.Bundle

	wantedOfferings map[offeringKey]offeringFetch
	offerings       map[offeringKey]offeringResult
}

type offeringKey struct {
	address, version, resolved, plugin, known string
	// These ask only for the policy at a commit, or for its tag.
	policyAt, tagOf string
}

type offeringFetch func(context.Context, *hub.Client) (*offering, error)

type offeringResult struct {
	offering *offering
	err      error
}

func newDownloads(options hub.Options) *downloads {
	return &downloads{
		client: hub.New(options), began: time.Now(), done: map[download]hub.Bundle{},
		wantedOfferings: map[offeringKey]offeringFetch{}, offerings: map[offeringKey]offeringResult{},
	}
}

func (d *downloads) offering(key offeringKey, fetch offeringFetch) (*offering, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if result, ok := d.offerings[key]; ok {
		return result.offering, result.err
	}
	d.wantedOfferings[key] = fetch
	return nil, errPending
}

func (d *downloads) get(wanted download) (hub.Bundle, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if bundle, ok := d.done[wanted]; ok {
		return bundle, bundle.Err
	}
	d.wanted = append(d.wanted, wanted)
	return hub.Bundle{}, errPending
}

func (d *downloads) pending() bool { return len(d.wanted)+len(d.wantedOfferings) > 0 }

func (d *downloads) fetch(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(web.MaxAtOnce)
	group.Go(func() error {
		d.fetchPins(ctx, true, d.client.Latest)
		return nil
	})
	group.Go(func() error {
		d.fetchPins(ctx, false, d.client.Restore)
		return nil
	})
	for key, fetch := range d.wantedOfferings {
		group.Go(func() error {
			found, err := fetch(ctx, d.client)
			d.mu.Lock()
			defer d.mu.Unlock()
			d.offerings[key] = offeringResult{found, err}
			return nil
		})
	}
	_ = group.Wait() // each failure is kept for the step that asked
	d.wanted = nil
	clear(d.wantedOfferings)
	return ctx.Err()
}

func (d *downloads) fetchPins(ctx context.Context, latest bool, fetch func(context.Context, []hub.Pin) []hub.Bundle) {
	var pins []hub.Pin
	for _, wanted := range d.wanted {
		if wanted.latest == latest {
			pins = append(pins, wanted.pin)
		}
	}
	bundles := fetch(ctx, pins)
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, bundle := range bundles {
		d.done[download{pins[i], latest}] = bundle
	}
}

func (w *Workspace) localPath(source string) (string, bool) {
	return address.Parser{WorkDir: w.options.Hub.WorkDir, HomeDir: w.options.Hub.HomeDir}.LocalPath(source)
}

// localSource is the real path that a source reads on this machine, if it reads one.
func (v *view) localSource(source string) (path string, err error) {
	if source == "" {
		return "", nil
	}
	path, ok := v.ws.localPath(source)
	if !ok {
		return "", nil
	}
	return v.ws.tree.Resolve(path)
}

// sourceFolder is the folder that a local skill is installed from. It may be an agent's, and is never touched.
func (v *view) sourceFolder(source string) string {
	path, _ := v.localSource(source) // a path that is refused is no folder of ours
	return path
}

// storedSource is a bundle's source as this workspace records it. It is "", for
// hand-written, where the manifest could not lead back to the source.
func (v *view) storedSource(source string) string {
	path, isLocal := v.ws.localPath(source)
	if source == "" || !isLocal {
		return source
	}
	resolved, err := v.ws.tree.Resolve(path)
	rest, isPath := strings.CutPrefix(source, path)
	switch {
	case err != nil, within(v.customized.path, resolved), within(v.active.path, resolved):
		return ""
	case !v.ws.paths.IsProject:
		return source
	case !isPath || resolved == v.ws.paths.Root:
		return ""
	}
	return "./" + v.ws.place(resolved) + filepath.ToSlash(rest)
}

// download gets a skill from its source: the locked version, or else the latest.
func (v *view) download(name string, lock *lockfile.Entry, latest bool) (hub.Bundle, error) {
	if _, err := v.localSource(lock.Source); err != nil {
		return hub.Bundle{}, err
	}
	pin := v.pinFor(name, lock)
	if latest {
		pin.NotAfter = v.notAfter()
		pin.SkipNeeds = false
	}
	bundle, err := v.downloads.get(download{pin, latest})
	if err != nil || bundle.Files == nil {
		return bundle, err
	}
	return renamed(bundle, name)
}

// downloaded is the locked version of a skill, if this command has fetched it.
func (v *view) downloaded(name string, lock *lockfile.Entry) (bundle hub.Bundle, ok bool) {
	v.downloads.mu.Lock()
	defer v.downloads.mu.Unlock()
	bundle, ok = v.downloads.done[download{pin: v.pinFor(name, lock)}]
	return bundle, ok
}

// pinFor asks for the locked version, whose needs are in the lockfile already.
func (v *view) pinFor(name string, lock *lockfile.Entry) hub.Pin {
	owner := name
	if lock.Collection != "" {
		owner = groupOf(lock.Collection)
	}
	return hub.Pin{
		Source: v.records.manifest.WithCredentials(owner, lock.Source), Resolved: lock.Resolved,
		Name: cmp.Or(lock.Name, name), Folder: lock.Folder, Upstream: lock.Upstream, Digest: lock.Digest, InstalledAs: name,
		SkipNeeds: true,
	}
}

// renamed makes the front matter agree with the name that a skill is installed under.
func renamed(bundle hub.Bundle, name string) (hub.Bundle, error) {
	i := slices.IndexFunc(bundle.Files, func(f skill.File) bool { return f.Path == skill.FileName })
	if bundle.Name == name || i < 0 {
		return bundle, nil
	}
	text, err := bundle.Files[i].Bytes()
	if err != nil {
		return bundle, err
	}
	bundle.Files = slices.Clone(bundle.Files)
	text, err = frontmatter.Rename(bundle.Name+"/"+skill.FileName, text, name)
	bundle.Files[i] = skill.File{Path: skill.FileName, Mode: bundle.Files[i].Mode, Data: text}
	return bundle, err
}
