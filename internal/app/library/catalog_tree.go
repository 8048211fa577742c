package library

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/filelock"
	"github.com/skillctl/skillctl/internal/files/packed"
)

// An update writes only the files that differ, and takes over the rest from the commit before:
//
//	before:   OLD/tree
//	staged:   OLD/tree  NEW/changes  NEW/move
//	adopted:            NEW/tree
//
// The tree moves only once config.json names the new commit, so an update that fails leaves the
// old one whole. Any command finishes the move. A kill in the middle of it costs a download.

func (cs Catalogs) changesDir(c Catalog) string { return filepath.Join(cs.commitDir(c), "changes") }

// moveFile names the commit's folder whose tree is taken over, and the files to remove from it.
func (cs Catalogs) moveFile(c Catalog) string { return filepath.Join(cs.commitDir(c), "move") }

// stage caches a listing that was made since old. If old is empty, that gives the tree itself.
func (cs Catalogs) stage(ctx context.Context, c Catalog, listing hub.Listing, old contents) error {
	unlock, err := cs.lockCommit(ctx, c)
	if err != nil {
		return err
	}
	defer unlock()
	if err := cs.publishPlugins(c, listing.Marketplace); err != nil {
		return err
	}
	files, changed, removed := old.compare(listing)
	if app.IsFolder(cs.treeDir(c)) {
		// The same commit may give more than it did: the cache has lost files, a limit was raised, or a submodule is back.
		if !lacksAny(cs.treeDir(c), files) {
			return nil
		}
		if err := cs.discardTree(c); err != nil {
			return err
		}
	}
	// An update that was given up may have left changes to another commit's tree.
	_ = os.Remove(cs.moveFile(c))
	if err := os.RemoveAll(cs.changesDir(c)); err != nil {
		return fault.Disk("remove", cs.changesDir(c), err)
	}
	if err := cs.saveContents(c, files, listing.Folders); err != nil {
		return err
	}
	if old.commitDir == "" {
		return publish(cs.treeDir(c), changed)
	}
	if err := publish(cs.changesDir(c), changed); err != nil {
		return err
	}
	move := packed.NewWriter(0)
	move.Text(old.commitDir)
	move.Texts(removed)
	return move.Save(cs.moveFile(c))
}

// discardTree also deletes the index, which looks at a tree again only when the commit changes.
func (cs Catalogs) discardTree(c Catalog) error {
	if err := os.RemoveAll(cs.treeDir(c)); err != nil {
		return fault.Disk("remove", cs.treeDir(c), err)
	}
	if err := newRegistry(cs.app, "").Forget(cs.source(c)); err != nil {
		return fault.Disk("remove", cs.app.Home.Indexes(), err)
	}
	return nil
}

// hasTree reports whether c's tree is in the cache, after making it from what an update has staged.
func (cs Catalogs) hasTree(ctx context.Context, c Catalog) bool {
	if app.IsFolder(cs.treeDir(c)) {
		return true
	}
	if !c.isGit() || !app.IsFolder(cs.commitDir(c)) {
		return false
	}
	unlock, err := cs.lockCommit(ctx, c)
	if err != nil {
		return false
	}
	defer unlock()
	_ = cs.adopt(c) // then another command has done it, or the commit is downloaded whole
	return app.IsFolder(cs.treeDir(c))
}

// lockCommit keeps `cache clean`, and other commands that stage or adopt, away from a commit's folder.
func (cs Catalogs) lockCommit(ctx context.Context, c Catalog) (unlock func(), err error) {
	release := cs.app.HoldCache(ctx)
	if err := os.MkdirAll(cs.commitDir(c), 0o755); err != nil {
		release()
		return nil, fault.Disk("create", cs.commitDir(c), err)
	}
	lock, err := filelock.Acquire(ctx, filepath.Join(cs.commitDir(c), "lock"), filelock.Options{})
	if err != nil {
		release()
		return nil, err
	}
	return func() {
		lock.Release()
		release()
	}, nil
}

func (cs Catalogs) adopt(c Catalog) error {
	move, err := packed.Open(cs.moveFile(c))
	if err != nil {
		return err
	}
	moving := filepath.Join(cs.commitDir(c), "moving")
	defer os.RemoveAll(moving)
	defer os.RemoveAll(cs.changesDir(c))
	if err := os.Remove(cs.moveFile(c)); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(cs.cacheDir(c), move.Text(), "tree"), moving); err != nil {
		return err
	}
	for _, file := range move.Texts() {
		if err := os.Remove(filepath.Join(moving, file)); err != nil {
			return err
		}
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			_ = os.Remove(filepath.Join(moving, folder)) // it fails unless the folder is empty
		}
	}
	if err := moveInto(moving, cs.changesDir(c)); err != nil {
		return err
	}
	return os.Rename(moving, cs.treeDir(c))
}

// moveInto moves the entries of one folder into another, and merges the folders that both have.
func moveInto(to, from string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if entry.IsDir() && app.IsFolder(target) {
			err = moveInto(target, source)
		} else {
			err = os.Rename(source, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
