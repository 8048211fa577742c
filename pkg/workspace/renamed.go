package workspace

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/layout"
)

// A project's state is kept under a hash of its path. So that it can follow a
// project that is renamed, it says which project it belongs to.
type projectCard struct {
	Root string `json:"root"`
	// Folder is the number by which the file system knows the root, where it has such.
	Folder uint64 `json:"folder,omitempty"`
	// Records is a hash of the manifest and the lockfile, for a move to another disk.
	Records string `json:"records"`

	// state is the folder that the card was found in.
	state string
}

// card is that of the project as it is now.
func (w *Workspace) card() projectCard {
	card := projectCard{Root: w.paths.Root, Folder: numberAt(w.paths.Root)}
	records := sha256.New()
	for _, path := range []string{w.paths.Manifest(), w.paths.Lockfile()} {
		data, _, _ := w.tree.ReadFile(path) // one that cannot be read counts as empty
		records.Write(data)
	}
	card.Records = fmt.Sprintf("%.16x", records.Sum(nil))
	return card
}

// recordProject brings the card up to date. Without it a rename only leaves the history behind.
func (w *Workspace) recordProject() {
	if !w.paths.IsProject {
		return
	}
	path := layout.ProjectCard(w.paths.State)
	data, _ := json.Marshal(w.card()) // strings and a number always encode
	if old, _ := os.ReadFile(path); !bytes.Equal(old, data) {
		_ = atomicfile.Write(path, atomicfile.Options{Mode: 0o644, NoSync: true}, atomicfile.Bytes(data))
	}
}

// followRename gives a project with no state of its own that of the one it used to be.
func (w *Workspace) followRename() {
	if !w.paths.IsProject || exists(layout.ProjectCard(w.paths.State)) || !w.hasManifest() {
		return
	}
	if exists(w.paths.State) {
		w.recordProject() // the first release wrote no card
		return
	}
	stranded := w.strandedProjects()
	if len(stranded) == 0 {
		return
	}
	now := w.card()
	var former *projectCard
	for i, card := range stranded {
		// The number of a deleted folder is soon given to another, so it proves nothing alone.
		isSameFolder := card.Folder != 0 && card.Folder == now.Folder
		if isSameFolder && w.sharesSkillWith(card) || card.Records == now.Records && (isSameFolder || former == nil) {
			former = &stranded[i]
		}
	}
	if former != nil && os.Rename(former.state, w.paths.State) == nil {
		w.recordProject()
	}
}

// sharesSkillWith reports whether the manifest lists a skill that another project's state knows, or neither has any.
func (w *Workspace) sharesSkillWith(card projectCard) bool {
	other := *w
	other.paths.State = card.state
	r, err := other.readRecords(nil)
	if err != nil {
		return false
	}
	for name := range r.written {
		if r.wanted.Skills[name] != nil {
			return true
		}
	}
	return len(r.written)+len(r.wanted.Skills) == 0
}

// otherProjects are the cards of all others with state in this home.
func (w *Workspace) otherProjects() []projectCard {
	return slices.DeleteFunc(projectCards(filepath.Dir(w.paths.State)), func(card projectCard) bool { return card.state == w.paths.State })
}

// projectCards reads the folder of the projects' state. A card that the first release left has no Root.
func projectCards(projects string) (cards []projectCard) {
	entries, _ := os.ReadDir(projects) // no folder, no projects
	for _, entry := range entries {
		card := projectCard{state: filepath.Join(projects, entry.Name())}
		data, _ := os.ReadFile(layout.ProjectCard(card.state))
		_ = json.Unmarshal(data, &card) // a damaged card is as good as none
		cards = append(cards, card)
	}
	return cards
}

// strandedProjects are those whose folders are no longer at their paths.
func (w *Workspace) strandedProjects() []projectCard {
	here := numberAt(w.paths.Root)
	return slices.DeleteFunc(w.otherProjects(), func(card projectCard) bool {
		movedHere := card.Folder == here && numberAt(card.Root) != here
		return card.Root == "" || exists(card.Root) && !movedHere
	})
}

// mentionStrandedHistories is for a project with no history: it may be one that could not be recognised.
func (w *Workspace) mentionStrandedHistories() {
	if !w.paths.IsProject || len(w.historyIDs()) > 0 {
		return
	}
	manifest, _, _ := w.tree.ReadFile(w.paths.Manifest())
	var lines []string
	for _, card := range w.otherProjects() {
		other := *w
		other.paths.State = card.state
		switch {
		case len(other.historyIDs()) == 0:
		case card.Root != "" && !exists(card.Root):
			lines = append(lines, "The history of "+card.Root+", which is gone, is in "+other.paths.History())
		case card.Root == "" && other.lastLeft(manifest):
			lines = append(lines, "The history of a project with this same manifest is in "+other.paths.History())
		}
	}
	for _, line := range abridged(lines, 5) {
		w.options.Note(line)
	}
}

// lastLeft reports whether the newest operation left this manifest.
func (w *Workspace) lastLeft(manifest []byte) (same bool) {
	_ = w.eachOperation(func(op *operation, _ bool) bool { // one that cannot be read left nothing
		same = manifest != nil && bytes.Equal(op.Manifest.After, manifest)
		return false
	})
	return same
}

func numberAt(dir string) uint64 {
	info, err := os.Stat(dir)
	if err != nil {
		return 0
	}
	return folderNumber(info)
}
