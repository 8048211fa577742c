package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// scratch is an empty temporary repository whose origin is a given URL.
type scratch struct {
	web      *web.Client
	service  web.Service
	run      programs
	git, dir string
	host     *web.Host
	overSSH  bool
}

func newScratch(ctx context.Context, client *web.Client, r *route, run programs) (*scratch, error) {
	dir, err := os.MkdirTemp("", "skillctl-git-*")
	if err != nil {
		return nil, fault.Disk("write to", os.TempDir(), err)
	}
	s := &scratch{web: client, service: r.service, git: r.setup.git, dir: dir, host: serverAt(r.target), overSSH: isSSH(r.target)}
	s.run = run.without("GIT_NO_LAZY_FETCH", "GIT_PROTOCOL").with("GIT_DIR="+dir, "GIT_DEFAULT_HASH=sha1").withSettings(
		setting{"remote.origin.url", r.url}, setting{"core.hooksPath", os.DevNull}, setting{"fetch.unpackLimit", "1"},
		setting{"gc.auto", "0"}, setting{"maintenance.auto", "false"})
	if err := s.reset(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// reset makes the folder an empty repository.
func (s *scratch) reset(ctx context.Context) error {
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.dir, entry.Name())))
	}
	if err != nil {
		return fault.Disk("write to", s.dir, err)
	}
	_, err = s.text(ctx, "init", "--quiet", "--bare", "--template=")
	return err
}

func (s *scratch) Close() error { return os.RemoveAll(s.dir) }

func (s *scratch) text(ctx context.Context, args ...string) (string, error) {
	return withRetries(ctx, func() (string, error) {
		var out []byte
		err := s.stream(ctx, "", args, func(from io.Reader) (err error) {
			out, err = io.ReadAll(io.LimitReader(from, maxListBytes))
			return err
		})
		return string(out), err
	})
}

// stream runs git and passes its output to read. Each run counts as a request, since in a partial clone any may fetch.
func (s *scratch) stream(ctx context.Context, input string, args []string, read func(io.Reader) error) (err error) {
	turn, err := s.web.Turn(ctx, s.host, s.service)
	if err != nil {
		return err
	}
	defer func() { endTurn(turn, err) }()
	if s.overSSH { // git does not tell when its login is over
		done, err := s.host.Login(ctx)
		if err != nil {
			return web.Unreachable(ctx, s.service.Name, err)
		}
		defer done()
	}
	return s.runWatched(ctx, input, args, read)
}

// runWatched ends a git that stalls or stores too much.
func (s *scratch) runWatched(ctx context.Context, input string, args []string, read func(io.Reader) error) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var said lastBytes
	cmd := s.run.silent(running, s.git, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &said
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return web.Unreachable(ctx, s.service.Name, err)
	}
	go s.watch(running, stop)
	readErr := read(out)
	_ = out.Close()
	_ = cmd.Wait() // its state is looked at below
	switch cause := context.Cause(running); {
	case errors.Is(readErr, source.ErrTooLarge), errors.Is(cause, source.ErrTooLarge):
		return source.ErrTooLarge
	case cause != nil:
		return web.Unreachable(ctx, s.service.Name, cause)
	case !cmd.ProcessState.Success():
		return gitFailure(s.service, string(said))
	}
	return readErr
}

// watch takes the growth of the repository for git's progress.
func (s *scratch) watch(running context.Context, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	lastSize, lastGrowth := int64(0), time.Now()
	for {
		select {
		case <-running.Done():
			return
		case <-ticker.C:
		}
		switch size := s.size(); {
		case size > maxFetchBytes:
			stop(source.ErrTooLarge)
		case size != lastSize:
			lastSize, lastGrowth = size, time.Now()
			s.web.ReportDownload(s.service.Name, size)
		case time.Since(lastGrowth) > s.web.Timeout:
			stop(os.ErrDeadlineExceeded)
		}
	}
}

func (s *scratch) size() (bytes int64) {
	_ = filepath.Walk(s.dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil { // git renames files as it goes
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

// clone is the backend for what only git's own fetch can read: a server without version 2
// behind the user's HTTP settings, plain files over HTTP, git://, PuTTY and remote helpers.
// It makes a partial clone, and takes objects out of that as packs.
type clone struct {
	*objects
	scratch *scratch
	listed  map[string]id
	// mayFilter is false for a remote helper. Like a server of plain files, it can
	// make git fetch missing objects without end once the clone is marked as partial.
	mayFilter bool

	// mu lets one git at a time write to the repository.
	mu                   sync.Mutex
	isShallow, isPartial bool
	// fetched are the commits whose files may still be asked for.
	fetched []id
}

func openClone(ctx context.Context, s *scratch, target string) (*clone, error) {
	listing, err := s.text(ctx, "ls-remote", "origin")
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	c := &clone{objects: newObjects(), scratch: s, listed: map[string]id{}}
	c.mayFilter = isHTTP(target) || isSSH(target) || strings.HasPrefix(target, "git://")
	for line := range strings.Lines(listing) {
		object, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if commit, ok := parseID(object); ok {
			c.listed[strings.TrimSuffix(name, "^{}")] = commit
		}
	}
	if len(c.listed) == 0 && isHTTP(target) { // git takes any short page for a list of no refs
		return nil, errors.Join(web.Garbled(s.service.Name, "that of a git repository with a commit"), s.Close())
	}
	return c, nil
}

func (c *clone) Close() error { return errors.Join(c.scratch.Close(), c.objects.Close()) }

func (c *clone) refs(context.Context) (map[string]id, error) { return branchesAndTags(c.listed), nil }

func (c *clone) otherRef(_ context.Context, name string) (id, bool, error) {
	commit, ok := c.listed[name]
	return commit, ok, nil
}

func (c *clone) fetch(ctx context.Context, args ...string) error {
	_, err := c.scratch.text(ctx, slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, args)...)
	return err
}

func (c *clone) fetchHistory(ctx context.Context) error {
	args := []string{"origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"}
	if c.isShallow {
		args = append(args, "--depth=2147483647") // git's number for all of it
	}
	if !c.isPartial {
		// A filter that failed has left its mark in the settings. There is none to remove otherwise.
		_, _ = c.scratch.text(ctx, "config", "--local", "--remove-section", "remote.origin")
	}
	return c.fetch(ctx, args...)
}

func (c *clone) fetchOne(ctx context.Context, wanted string) error {
	args := []string{"--depth=1", "origin", wanted}
	if c.mayFilter {
		args = append(args, "--filter=blob:none")
	}
	err := c.fetch(ctx, args...)
	if err == nil {
		c.isShallow, c.isPartial = true, c.mayFilter
	}
	return err
}

func (c *clone) fetchCommit(ctx context.Context, commit id) error {
	// An old server gives a tag's commit only when it is asked for the tag.
	wanted := commit.String()
	for name, at := range c.listed {
		if at == commit && strings.HasPrefix(name, tagsPrefix) && !strings.Contains(name, ":") {
			wanted = name
		}
	}
	err := c.fetchOne(ctx, wanted)
	if fault.Is(err, fault.Network) { // the server may refuse a depth, or a commit that no ref points at
		c.mayFilter = c.isPartial
		err = c.fetchHistory(ctx)
	}
	return wholeRepository(c.scratch.service.Name, err)
}

// isWithheld reports whether git failed for an object that the server lacks, or will not send by its hash.
func isWithheld(err error) bool {
	return err != nil && containsAny(err.Error(), "bad object", "not our ref", "unadvertised object")
}

func (c *clone) fetchTrees(ctx context.Context, commit id) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.fetchCommit(ctx, commit); err != nil {
		return err
	}
	err := c.unpack(ctx, commit.String()+"\n", maxFetchBytes, "--revs", "--filter=blob:none")
	if isWithheld(err) {
		return noCommit(c.scratch.service.Name, commit.String())
	}
	c.fetched = append(c.fetched, commit)
	return wholeRepository(c.scratch.service.Name, err)
}

// fetchBlobs leaves it to git to download, in one request, those that the partial clone lacks.
func (c *clone) fetchBlobs(ctx context.Context, blobs []id, limit int64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var list strings.Builder
	for _, blob := range c.missing(blobs) {
		list.WriteString(blob.String() + "\n")
	}
	if list.Len() == 0 {
		return nil
	}
	limit = min(limit, maxFetchBytes)
	err := c.unpack(ctx, list.String(), limit)
	if !c.isPartial || !isWithheld(err) {
		return err
	}
	if err := c.fetchUnfiltered(ctx); err != nil {
		return err
	}
	return c.unpack(ctx, list.String(), limit)
}

// fetchUnfiltered starts over. In version 0, a server may leave files out and then refuse to send them singly.
func (c *clone) fetchUnfiltered(ctx context.Context) error {
	c.mayFilter, c.isShallow, c.isPartial = false, false, false
	if err := c.scratch.reset(ctx); err != nil {
		return err
	}
	for _, commit := range c.fetched {
		if err := c.fetchCommit(ctx, commit); err != nil {
			return err
		}
	}
	return nil
}

func (c *clone) unpack(ctx context.Context, wanted string, limit int64, options ...string) error {
	args := append([]string{"pack-objects", "--quiet", "--stdout", "--window=0"}, options...)
	return c.scratch.stream(ctx, wanted, args, func(pack io.Reader) error { return c.readPack(pack, limit) })
}

func (c *clone) commits(ctx context.Context) ([]id, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.fetchHistory(ctx); err != nil {
		return nil, wholeRepository(c.scratch.service.Name, err)
	}
	listing, err := c.scratch.text(ctx, "rev-list", "--all")
	var commits []id
	for text := range strings.FieldsSeq(listing) {
		if commit, ok := parseID(text); ok {
			commits = append(commits, commit)
		}
	}
	return commits, err
}
