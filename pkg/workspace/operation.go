package workspace

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// phase is how far an operation has come, and so what a recovery must do.
type phase string

const (
	// phaseStaging has changed nothing that anyone reads: a recovery discards it.
	phaseStaging phase = "staging"
	// phaseReady has everything staged: a recovery finishes it.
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
	// Stage names the staging area in each of Folders. Created are the folders made for them.
	Stage   string   `json:"stage"`
	Folders []string `json:"folders"`
	Created []string `json:"created,omitempty"`

	Settings *edit[manifest.Settings] `json:"settings,omitempty"`
	// Manifest holds the file's bytes, so that undo can also bring back comments. They
	// are stored without credentials.
	Manifest edit[[]byte] `json:"manifest"`
	// Creates is set if the operation makes a missing manifest or lockfile.
	Creates bool `json:"creates,omitempty"`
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

// step is the change to one skill, which happens wholly or not at all.
type step struct {
	Change Change `json:"change"`
	Before record `json:"before"`
	// Adopts is set if the skill's files were on disk before skillctl tracked them.
	Adopts    bool       `json:"adopts,omitempty"`
	After     record     `json:"after"`
	Exchanges []exchange `json:"exchanges,omitempty"`
	// Drafts are finished merges, deleted once they are live.
	Drafts []string `json:"drafts,omitempty"`

	// These are the lock entry's pristine, imported and accepted files, if they are to be stored.
	base, imported, patch skill.Files
	warnings              []string
	err                   error
}

// exchange replaces, adds or removes one entry of a folder.
type exchange struct {
	Path      string `json:"path"`
	Displaces bool   `json:"displaces,omitempty"`
	// Result is the fingerprint of what is to be there, or "" for nothing.
	Result string `json:"result,omitempty"`

	write func(folder *os.Root, staged string) error
}

func (e exchange) folder() string { return filepath.Dir(e.Path) }
func (e exchange) name() string   { return filepath.Base(e.Path) }
func (e exchange) adds() bool     { return e.Result != "" }

// A folder's fingerprint is its digest.
func linkFingerprint(target string) string { return "link:" + target }

func fileFingerprint(data []byte) string {
	sum := sha256.Sum256(data)
	return "file:" + hex.EncodeToString(sum[:])
}

// matters is false for a step that at most takes note of what is already there.
func (s *step) matters() bool { return len(s.Exchanges) > 0 || !s.Before.sameWish(s.After) }

// idle is true for a step with nothing to do, nor to take note of.
func (s *step) idle() bool {
	return !s.matters() && maps.Equal(s.Before.Written, s.After.Written) && s.base == nil && s.patch == nil
}

func (op *operation) matters() bool {
	return op.Creates || op.Settings != nil || op.Undoes != 0 || slices.ContainsFunc(op.Steps, (*step).matters)
}

// withPaths is a copy of the operation in which every path has been through convert.
func (op *operation) withPaths(convert func(string) string) *operation {
	each := func(paths []string) (converted []string) {
		for _, path := range paths {
			converted = append(converted, convert(path))
		}
		return converted
	}
	next := *op
	next.Folders, next.Created, next.DropsFolders, next.Steps = each(op.Folders), each(op.Created), each(op.DropsFolders), nil
	for _, original := range op.Steps {
		s := *original
		s.Change.Paths, s.Drafts, s.Exchanges = each(s.Change.Paths), each(s.Drafts), slices.Clone(s.Exchanges)
		for i := range s.Exchanges {
			s.Exchanges[i].Path = convert(s.Exchanges[i].Path)
		}
		next.Steps = append(next.Steps, &s)
	}
	return &next
}

func (v *view) newOperation(command string, wanted wish, steps []*step) (*operation, error) {
	op := &operation{Version: operationVersion, Command: command, Time: time.Now().UTC().Truncate(time.Second), Stage: strings.ToLower(rand.Text()[:10])}
	op.Manifest.Before, op.HadLockfile = v.records.manifestSource.data, v.records.lockSource.data != nil
	tracks := wanted.create
	for _, s := range steps {
		if s.err == nil && !s.idle() {
			op.Steps = append(op.Steps, s)
		}
		tracks = tracks || s.err == nil && s.After.Entry != nil
	}
	if wanted.settings != nil && !wanted.settings.Equal(v.records.manifest.Settings) {
		op.Settings = &edit[manifest.Settings]{v.records.manifest.Settings, *wanted.settings}
	}
	if wanted.amend != nil {
		wanted.amend(op)
	} else if tracks && !wanted.frozen {
		op.Creates = v.records.manifest.Blank() || !op.HadLockfile
		if err := cmp.Or(v.checkManifestIsNotLost(), v.guardLineEnds(op)); err != nil {
			return nil, err
		}
	}
	if op.Creates && v.records.manifestSource.data == nil {
		if err := v.ws.checkNewProject(); err != nil {
			return nil, err
		}
	}
	for _, s := range op.Steps {
		for _, e := range s.Exchanges {
			if !slices.Contains(op.Folders, e.folder()) {
				op.Folders = append(op.Folders, e.folder())
				op.Created = union(op.Created, disk.Missing(e.folder()))
			}
		}
	}
	return op, nil
}

// guardLineEnds adds a project's .gitattributes, without which git could change digests.
func (v *view) guardLineEnds(op *operation) error {
	if !v.ws.paths.IsProject || !op.matters() {
		return nil
	}
	data, path, err := v.ws.tree.ReadFile(v.ws.paths.GitAttributes())
	if err == nil && data == nil {
		s := v.fileStep(path, false, []byte("# Skills are hashed byte for byte, so git must not convert their line ends.\n* -text\n"), 0o644)
		s.Change = Change{}
		op.Steps = append(op.Steps, s)
	}
	return err
}
