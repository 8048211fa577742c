// Package workspace keeps skills in three tiers (builtin, customized, active) and
// in the agents' folders.
//
// The manifest says what is wanted and the lockfile what that resolved to. Each
// verb edits that wanted state, and the disk follows, skill by skill: one skill
// changes wholly or not at all, and what a change displaces goes to the history.
// A verb goes on past a skill that fails, and returns the first failure beside
// its Report. Workspaces are safe to use from several goroutines and processes.
package workspace

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/pristine"
)

// Options describe a workspace. Only Home is required.
type Options struct {
	// Home holds the user's workspace, and the state and cache of all: ~/.skillctl.
	Home string
	// Project is the root of a project, or "" for the user's workspace.
	Project string
	// WorkDir anchors the relative paths that a caller gives, as in the agent dir:PATH.
	WorkDir string
	// UserHome and Getenv locate the agents' folders.
	UserHome string
	Getenv   func(string) string

	// BuiltinDirs are read-only folders of skills that join the builtin tier.
	BuiltinDirs []string
	Limits      skill.Limits
	// HistoryLimit is how many operations the history keeps; 50 by default. One that holds
	// the only copy of someone's work stays until ClearHistory.
	HistoryLimit int
	// Hub configures downloads.
	Hub hub.Options

	// DryRun makes every verb report what it would do, and write nothing.
	DryRun bool
	// Note is told of waits and of recoveries.
	Note func(string)
}

// Workspace is the user's skills, or a project's.
type Workspace struct {
	options Options
	paths   layout.Workspace
	// tree reaches the tiers and the agents' folders, and state the user's state folder.
	tree, state disk.Disk
	store       pristine.Store
	memoFile    string
	configFile  string
	// settledLockfile stands for a lockfile with conflict markers, in a dry run.
	settledLockfile []byte
	// linkless is set on a system whose links cannot be relied on.
	linkless bool
	loaders  *loaders
}

// Open locates a workspace. It reads no manifest and creates nothing.
func Open(options Options) (*Workspace, error) {
	w := &Workspace{options: options, linkless: runtime.GOOS == "windows", loaders: &loaders{}}
	realHome, err := realPath(options.Home)
	if err != nil {
		return nil, err
	}
	if options.UserHome != "" {
		if w.options.UserHome, err = realPath(options.UserHome); err != nil {
			return nil, err
		}
	}
	home := layout.Home(realHome)
	w.paths = home.User()
	if options.Project != "" {
		if w.tree.Within, err = realPath(options.Project); err != nil {
			return nil, err
		}
		w.paths = home.Project(w.tree.Within)
	}
	w.store = pristine.Store{Bases: w.paths.Bases(), Cache: home.Downloads()}
	w.configFile = home.Config()
	w.memoFile = home.Memo(w.paths)
	w.options.Limits = options.Limits.OrDefault()
	w.options.HistoryLimit = cmp.Or(max(options.HistoryLimit, 0), 50)
	w.options.Hub.WorkDir = w.paths.Root // a manifest's paths are relative to it
	w.options.Hub.Stream = true
	if options.Getenv == nil {
		w.options.Getenv = func(string) string { return "" }
	}
	if options.Note == nil {
		w.options.Note = func(string) {}
	}
	return w, nil
}

// usersWorkspace is the user's own, opened as this one was.
func (w *Workspace) usersWorkspace() (*Workspace, error) {
	options := w.options
	options.Project = ""
	return Open(options)
}

// Root is the folder that holds the manifest.
func (w *Workspace) Root() string { return w.paths.Root }

// Scope says whose skills these are.
type Scope string

// The two kinds of workspace.
const (
	ScopeUser    Scope = "user"
	ScopeProject Scope = "project"
)

// Scope says whether this is the user's workspace or a project's.
func (w *Workspace) Scope() Scope {
	if w.paths.IsProject {
		return ScopeProject
	}
	return ScopeUser
}

// place is how the state names a path: from the workspace's root or the user's home
// where it can, so that it still holds when those are moved or restored elsewhere.
func (w *Workspace) place(path string) string {
	const separator = string(filepath.Separator)
	if rel, ok := strings.CutPrefix(path+separator, w.paths.Root+separator); ok {
		return filepath.ToSlash(filepath.Clean(rel))
	}
	if rel, ok := strings.CutPrefix(path, w.options.UserHome+separator); ok && w.options.UserHome != "" {
		return "~/" + filepath.ToSlash(rel)
	}
	return path
}

// pathOf is the inverse of place.
func (w *Workspace) pathOf(place string) string {
	if rel, ok := strings.CutPrefix(place, "~/"); ok {
		return filepath.Join(w.options.UserHome, rel)
	}
	return disk.LinkPath(w.paths.Root, place)
}

func (w *Workspace) machine() agents.Machine {
	return agents.Machine{Home: w.options.UserHome, Getenv: w.options.Getenv, Project: w.tree.Within}
}

// abs resolves a path that a caller typed.
func (w *Workspace) abs(path string) string {
	if strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return w.pathOf(filepath.ToSlash(path))
	}
	return disk.LinkPath(w.options.WorkDir, path)
}
