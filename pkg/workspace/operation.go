package workspace

import (
	"crypto/rand"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// phase is how far an operation has come, and so what a recovery must do.
type phase string

const (
	// phaseStaging has changed nothing that anyone reads: a recovery discards it.
	phaseStaging phase = "staging"
	// phaseReady has everything staged: a recovery finishes it, if the workspace is as it was left.
	phaseReady phase = "ready"
	// phaseApplied has only to move what it displaced to the history.
	phaseApplied phase = "applied"
)

const operationVersion = 1

// operation is a plan. As JSON it is the journal while it runs, and its history entry after.
type operation struct {
	Version int       `json:"version"`
	ID      int       `json:"id"`
	Command string    `json:"command"`
	Time    time.Time `json:"time"`
	Phase   phase     `json:"phase"`
	Steps   []*step   `json:"steps"`
	// Stopped are steps that were given up, and whose displaced files could not be put back.
	Stopped []*step `json:"stopped,omitempty"`
	// Stage names the staging area in each of Folders. Created are the folders made for them.
	Stage   string   `json:"stage"`
	Folders []string `json:"folders"`
	Created []string `json:"created,omitempty"`
	// Head is the branch or commit that git had checked out, if any.
	Head string `json:"head,omitempty"`
	// Personal is set for a change to the user's settings, which lie outside any project.
	Personal bool `json:"personal,omitempty"`

	Settings *edit[manifest.Settings] `json:"settings,omitempty"`
	// Manifest holds the file's bytes, so that undo can also bring back comments. They
	// are stored without credentials.
	Manifest edit[[]byte] `json:"manifest"`
	// Creates is set if the operation makes a missing manifest or lockfile.
	Creates bool `json:"creates,omitempty"`
	// RaisesVersion is set if the manifest says version 1, and holds what needs version 2.
	RaisesVersion bool `json:"raises_version,omitempty"`
	// HadLockfile is whether there was one before.
	HadLockfile bool `json:"had_lockfile"`

	// The rest is set by undo. Verbatim writes Manifest.After as it is.
	Undoes        int      `json:"undoes,omitempty"`
	Verbatim      bool     `json:"verbatim,omitempty"`
	DropsLockfile bool     `json:"drops_lockfile,omitempty"`
	DropsFolders  []string `json:"drops_folders,omitempty"`

	warnings []string
	// failure is set when failed steps left the operation with nothing worth doing.
	failure error
}

type edit[T any] struct {
	Before T `json:"before"`
	After  T `json:"after"`
}

// step is the change to one skill or file, which happens wholly or not at all.
type step struct {
	Change Change `json:"change"`
	Before record `json:"before"`
	// Adopts is set if the skill's files were on disk before skillctl tracked them.
	Adopts    bool       `json:"adopts,omitempty"`
	After     record     `json:"after"`
	Exchanges []exchange `json:"exchanges,omitempty"`
	// Collection is set on the step of a collection itself, which has no files.
	Collection *collectionEdit `json:"collection,omitempty"`
	Exclusion  *exclusion      `json:"exclusion,omitempty"`
	// Rename is set on the step that brings a skill under its new name. The profiles follow it.
	Rename *edit[string] `json:"rename,omitempty"`
	// Quiet is set where only the records change, which is not worth a line of the report.
	Quiet bool `json:"quiet,omitempty"`
	// Group is shared by the steps that succeed or fail together.
	Group string `json:"group,omitempty"`
	// Routine is set for a change to a file that replaces nothing which a person wrote.
	Routine bool `json:"routine,omitempty"`
	// UndoMessage is the message of the step that reverses this one.
	UndoMessage string `json:"undo_message,omitempty"`
	// Drafts are finished merges, deleted once they are live.
	Drafts []string `json:"drafts,omitempty"`

	// These are the lock entry's pristine, imported and accepted files, if they are to be stored.
	base, imported, patch skill.Files
	// baseIsServed says that base is known to have come from the locked source.
	baseIsServed bool
	// fallback is done in this step's place if it fails.
	fallback *step
	warnings []string
	err      error
}

// exchange replaces, adds or removes one entry of a folder.
type exchange struct {
	Path      string `json:"path"`
	Displaces bool   `json:"displaces,omitempty"`
	// Expects is what the plan found there. The first release did not record it.
	Expects *swap.Entry `json:"expects,omitempty"`
	// Result is the fingerprint of what is to be there, or "" for nothing.
	Result     string   `json:"result,omitempty"`
	Executable []string `json:"executable,omitempty"`
	// Tier marks the skill's customized folder, which a link may have led elsewhere.
	Tier bool `json:"tier,omitempty"`

	write func(*swap.Stage) error
}

func newExchange(path string, found, result swap.Entry) exchange {
	return exchange{Path: path, Displaces: found.Fingerprint != "", Expects: &found, Result: result.Fingerprint, Executable: result.Executable}
}

func (e exchange) folder() string { return filepath.Dir(e.Path) }
func (e exchange) name() string   { return filepath.Base(e.Path) }
func (e exchange) adds() bool     { return e.Result != "" }

func (e exchange) result() swap.Entry {
	return swap.Entry{Fingerprint: e.Result, Executable: e.Executable}
}

// staged is the exchange as its folder's stage sees it.
func (e exchange) staged() swap.Exchange {
	return swap.Exchange{Name: e.name(), Displaces: e.Displaces, Expects: e.Expects, Result: e.result()}
}

// isFile is true for a step that changes a file and no skill. Such a step is named by
// the file's path, which no skill's name can be, or not at all.
func (s *step) isFile() bool { return s.Change.Skill == "" || filepath.IsAbs(s.Change.Skill) }

func (s *step) isSkill() bool {
	return !s.isFile() && !strings.HasPrefix(s.Change.Skill, manifest.CollectionPrefix)
}

// matters is false for a step that at most takes note of what is already there.
func (s *step) matters() bool {
	if c := s.Collection; c != nil {
		return !c.Before.equal(c.After)
	}
	return len(s.Exchanges) > 0 || s.Exclusion != nil || !s.Before.sameWish(s.After)
}

// idle is true for a step with nothing to do, nor to take note of.
func (s *step) idle() bool {
	takesNote := !maps.Equal(s.Before.Written, s.After.Written) || !s.Before.Notes.equal(s.After.Notes) || s.base != nil || s.patch != nil
	return !s.matters() && !takesNote && s.Collection == nil
}

func (op *operation) matters() bool {
	return op.Creates || op.RaisesVersion || op.Settings != nil || op.Undoes != 0 || slices.ContainsFunc(op.Steps, (*step).matters)
}

// touchesRecords is false for an operation on other files alone, which needs no readable manifest.
func (op *operation) touchesRecords() bool {
	return op.Creates || op.RaisesVersion || op.Settings != nil || op.Verbatim || slices.ContainsFunc(op.Steps, func(s *step) bool { return !s.isFile() })
}

// withPaths is a copy of the operation in which every path has been through convert.
func (op *operation) withPaths(convert func(string) string) *operation {
	each := func(paths []string) (converted []string) {
		for _, path := range paths {
			converted = append(converted, convert(path))
		}
		return converted
	}
	eachStep := func(steps []*step) (converted []*step) {
		for _, original := range steps {
			s := *original
			s.Change.Paths = each(s.Change.Paths)
			s.Drafts = each(s.Drafts)
			s.Exchanges = slices.Clone(s.Exchanges)
			for i := range s.Exchanges {
				s.Exchanges[i].Path = convert(s.Exchanges[i].Path)
			}
			converted = append(converted, &s)
		}
		return converted
	}
	next := *op
	next.Folders = each(op.Folders)
	next.Created = each(op.Created)
	next.DropsFolders = each(op.DropsFolders)
	next.Steps = eachStep(op.Steps)
	next.Stopped = eachStep(op.Stopped)
	return &next
}

// operationOf gathers the steps that have something to do.
func (w *Workspace) operationOf(command string, steps []*step) *operation {
	op := &operation{Version: operationVersion, Command: command, Time: time.Now().UTC().Truncate(time.Second), Stage: strings.ToLower(rand.Text()[:10])}
	for _, s := range steps {
		if s.err == nil && !s.idle() {
			op.add(s)
			op.Personal = op.Personal || s.Change.Skill == w.configFile
		}
	}
	return op
}

func (op *operation) add(s *step) {
	op.Steps = append(op.Steps, s)
	for _, e := range s.Exchanges {
		if !slices.Contains(op.Folders, e.folder()) {
			op.Folders = append(op.Folders, e.folder())
			op.Created = union(op.Created, disk.Missing(e.folder()))
		}
	}
}

// newOperation is operationOf for a wish, which may change the manifest and the lockfile too.
func (v *view) newOperation(command string, wanted wish, steps []*step) (*operation, error) {
	r := v.records
	op := v.ws.operationOf(command, steps)
	op.Manifest.Before = r.manifestSource.data
	op.HadLockfile = r.lockSource.data != nil
	if wanted.settings != nil && !wanted.settings.Equal(r.manifest.Settings) {
		op.Settings = &edit[manifest.Settings]{r.manifest.Settings, *wanted.settings}
	}
	if wanted.undoes != nil {
		op.reverses(wanted.undoes)
		return op, nil
	}
	op.RaisesVersion = wanted.raisesVersion && r.manifest.Understated() != ""
	tracksSkill := slices.ContainsFunc(steps, func(s *step) bool { return s.err == nil && (s.After.Entry != nil || s.Collection != nil) })
	if wanted.frozen || !wanted.create && !tracksSkill {
		return op, nil
	}
	op.Creates = r.manifest.Blank() || !op.HadLockfile
	if err := v.checkManifestIsNotLost(); err != nil {
		return nil, err
	}
	if r.manifestSource.data == nil {
		if err := v.ws.checkNewProject(); err != nil {
			return nil, err
		}
	}
	return op, v.ws.guardLineEnds(op)
}
