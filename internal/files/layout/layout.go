// Package layout answers every "where": no other package spells out a path of
// skillctl's own.
package layout

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"
)

// The files at the root of a workspace, and the folder that holds a project's tiers.
const (
	ManifestName = "skillctl.yaml"
	LockfileName = "skillctl.lock"
	DataName     = ".skillctl"

	customizedName = "customized_skills"
)

// Home is the absolute path of $SKILLCTL_HOME.
type Home string

// Config is the settings file.
func (h Home) Config() string { return filepath.Join(string(h), "config.json") }

// GitIgnore keeps what belongs to this machine out of a dotfiles repository.
func (h Home) GitIgnore() string { return filepath.Join(string(h), ".gitignore") }

// Cache holds what can be deleted at any time.
func (h Home) Cache() string { return filepath.Join(string(h), "cache") }

// CacheLock is shared by those who use catalogs and indexes, and keeps `cache clean` waiting.
func (h Home) CacheLock() string { return filepath.Join(h.Cache(), "lock") }

// Downloads holds fetched skills, one archive for each digest.
func (h Home) Downloads() string { return filepath.Join(h.Cache(), "skills") }

// Indexes holds the search indexes.
func (h Home) Indexes() string { return filepath.Join(h.Cache(), "index") }

// Catalogs holds the SKILL.md files of git catalogs.
func (h Home) Catalogs() string { return filepath.Join(h.Cache(), "catalogs") }

// HubAnswers holds recent search replies from the hubs.
func (h Home) HubAnswers() string { return filepath.Join(h.Cache(), "hubs") }

// UsageCache remembers how far the agents' records were read.
func (h Home) UsageCache() string { return filepath.Join(h.Cache(), "usage") }

// ServedReads records which skills agents have read through `serve`.
func (h Home) ServedReads() string { return filepath.Join(h.User().State, "reads") }

// Memo remembers the hashes of a workspace's files.
func (h Home) Memo(w Workspace) string {
	return filepath.Join(h.Cache(), "memo", filepath.Base(w.State))
}

// User locates the user's workspace.
func (h Home) User() Workspace {
	return Workspace{Root: string(h), data: string(h), State: filepath.Join(string(h), "state")}
}

// Projects holds the state of each project.
func (h Home) Projects() string { return filepath.Join(h.User().State, "projects") }

// Project locates the workspace of the project at the absolute path root.
func (h Home) Project(root string) Workspace {
	key := sha256.Sum256([]byte(root))
	return Workspace{
		Root:      root,
		IsProject: true,
		data:      filepath.Join(root, DataName),
		State:     filepath.Join(h.Projects(), hex.EncodeToString(key[:8])),
	}
}

// Workspace locates the files of the user's workspace or of a project's.
type Workspace struct {
	Root      string
	IsProject bool
	// State is always below the user's home, so a cloned project cannot supply it.
	State string
	data  string
}

// Manifest says what is wanted.
func (w Workspace) Manifest() string { return filepath.Join(w.Root, ManifestName) }

// Lockfile says what that resolved to.
func (w Workspace) Lockfile() string { return filepath.Join(w.Root, LockfileName) }

// Data holds the tiers: the whole home, or a project's .skillctl.
func (w Workspace) Data() string { return w.data }

// IsOwnEntry reports whether a path at the top of Data is one that skillctl makes.
func (w Workspace) IsOwnEntry(path string) bool {
	home := Home(w.data)
	own := []string{
		w.Manifest(), w.Lockfile(), w.Customized(), w.Active(), w.GitAttributes(), w.State,
		home.Config(), filepath.Join(w.data, ".config.json.lock"), home.GitIgnore(), home.Cache(),
	}
	return slices.Contains(own, path)
}

// IsNamedIn reports whether a text has a path into Data.
func (w Workspace) IsNamedIn(text string) bool {
	text = filepath.ToSlash(text)
	return strings.Contains(text, DataName+"/") || strings.Contains(text, filepath.ToSlash(w.data)+"/")
}

// Customized is the tier of installed and hand-written skills.
func (w Workspace) Customized() string { return filepath.Join(w.data, customizedName) }

// Active is the tier of enabled skills.
func (w Workspace) Active() string { return filepath.Join(w.data, "active_skills") }

// GitAttributes keeps git from converting line ends in the tiers.
func (w Workspace) GitAttributes() string { return filepath.Join(w.data, ".gitattributes") }

// Mutex is the file that changing commands queue on.
func (w Workspace) Mutex() string { return filepath.Join(w.State, "lock") }

// Journal describes the operation under way.
func (w Workspace) Journal() string { return filepath.Join(w.State, "journal.json") }

// Written records the digest last written to each copy.
func (w Workspace) Written() string { return filepath.Join(w.State, "written.json") }

// History holds one folder for each past operation.
func (w Workspace) History() string { return filepath.Join(w.State, "history") }

// Bases holds the pristine versions that merges start from.
func (w Workspace) Bases() string { return filepath.Join(w.State, "bases") }

// ImportOffered marks that the user has been told of `import`, or had nothing to import.
func (w Workspace) ImportOffered() string { return filepath.Join(w.State, "import-offered") }

// PromptFiles lists the files that `prompt --write` has written to.
func (w Workspace) PromptFiles() string { return filepath.Join(w.State, "prompt-files") }

// Merges holds the drafts of merges that need a person.
func (w Workspace) Merges() string { return filepath.Join(w.State, "merges") }

// Notes records what else this machine knows of each skill.
func (w Workspace) Notes() string { return filepath.Join(w.State, "notes.json") }

// Leftovers has one file for each staging folder that could not be deleted.
func (w Workspace) Leftovers() string { return filepath.Join(w.State, "leftovers") }

// ProjectCard says which project a state folder belongs to.
func ProjectCard(state string) string { return filepath.Join(state, "project.json") }

// CustomizedInProject is a skill's folder from the root of its project, with forward slashes.
func CustomizedInProject(name string) string { return DataName + "/" + customizedName + "/" + name }
