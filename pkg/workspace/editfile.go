package workspace

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/keyed"
	"github.com/skillctl/skillctl/pkg/workspace/internal/merge"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// editAttempts is how often an edit starts over because another program wrote the file meanwhile.
const editAttempts = 3

// FileEdit is a change to a file that is no skill, such as an agent's settings.
type FileEdit struct {
	Path string
	// Perm is the mode of a new file.
	Perm fs.FileMode
	// Edit gets nil for a missing file, and may run more than once. It sets overwrites if it
	// drops anything that a person wrote, which the history then keeps past its limit.
	Edit func(old []byte) (data []byte, overwrites bool, err error)
	// Message says in the report what the edit did, and UndoMessage what undoing it does. Both may be "".
	Message, UndoMessage string
}

// EditFile is EditFiles for one file, all of whose old content counts as a person's.
func (w *Workspace) EditFile(ctx context.Context, command, path string, perm fs.FileMode, edit func(old []byte) ([]byte, error)) (changed bool, err error) {
	report, err := w.EditFiles(ctx, command, FileEdit{Path: path, Perm: perm, Edit: func(old []byte) ([]byte, bool, error) {
		data, err := edit(old)
		return data, true, err
	}})
	return report.Wrote, err
}

// EditFiles rewrites files as one operation named command, which Undo reverses. The report's changes are named
// by the files' paths. A project's workspace edits only inside the project, and the user's config.json.
func (w *Workspace) EditFiles(ctx context.Context, command string, edits ...FileEdit) (Report, error) {
	report := newReport()
	err := w.guarded(ctx, !w.options.DryRun, func() error {
		for attempt := 1; ; attempt++ {
			steps := w.planEdits(edits)
			op := w.operationOf(command, steps)
			if err := w.apply(ctx, op, nil); err != nil {
				return err
			}
			if !fault.Is(op.failure, fault.Edited) || attempt == editAttempts {
				return report.record(op, steps)
			}
		}
	})
	return report, err
}

// planEdits gives one step for each file, however many of the edits are to it.
func (w *Workspace) planEdits(edits []FileEdit) (steps []*step) {
	type draft struct {
		name       string
		old, data  []byte
		perm       fs.FileMode
		overwrites bool
		// messages and undoMessages are those of the edits that changed something.
		messages, undoMessages []string
	}
	drafts := map[string]*draft{}
	var paths []string
	for _, e := range edits {
		name := filepath.Clean(e.Path)
		if w.isConfig(name) {
			name = w.configFile
		}
		old, path, err := w.diskFor(name).ReadFile(name)
		if err != nil {
			steps = append(steps, &step{Change: Change{Skill: name}, err: err})
			continue
		}
		if drafts[path] == nil {
			drafts[path] = &draft{name: name, old: old, data: old, perm: w.permFor(name, path, e.Perm)}
			paths = append(paths, path)
		}
		d := drafts[path]
		data, overwrites, err := e.Edit(d.data)
		if err != nil {
			steps = append(steps, &step{Change: Change{Skill: name}, err: err})
			continue
		}
		if e.Message != "" && !bytes.Equal(data, d.data) {
			d.messages = append(d.messages, e.Message)
			d.undoMessages = append(d.undoMessages, e.UndoMessage)
		}
		d.data = data
		d.overwrites = d.overwrites || overwrites
	}
	for _, path := range paths {
		if d := drafts[path]; !bytes.Equal(d.data, d.old) {
			s := fileStep(d.name, path, d.old, d.data, d.perm)
			s.Routine = !d.overwrites
			s.Change.Message = strings.Join(d.messages, "; ")
			s.UndoMessage = strings.Join(d.undoMessages, "; ")
			steps = append(steps, s)
		}
	}
	return steps
}

// isConfig reports whether a path names the user's config.json, through whatever link to its folder.
func (w *Workspace) isConfig(path string) bool {
	dir, err := realPath(filepath.Dir(path))
	return err == nil && filepath.Join(dir, filepath.Base(path)) == w.configFile
}

// diskFor confines every file to the project but the user's settings.
func (w *Workspace) diskFor(name string) disk.Disk {
	if name == w.configFile {
		return w.state
	}
	return w.tree
}

// permFor keeps the mode of a file that exists. The settings may hold secrets, and always end up private.
func (w *Workspace) permFor(name, path string, ifNew fs.FileMode) fs.FileMode {
	if name == w.configFile {
		return 0o600
	}
	if info, err := os.Stat(path); err == nil {
		return info.Mode().Perm()
	}
	return ifNew
}

// fileStep changes the file at a resolved path from old to data; nil is no file.
// name is the path as it was given, or "" for a step that is not worth reporting.
func fileStep(name, path string, old, data []byte, perm fs.FileMode) *step {
	e := newExchange(path, fileEntry(old), fileEntry(data))
	e.write = func(stage *swap.Stage) error { return stage.PutFile(e.name(), old, data, perm) }
	s := &step{Exchanges: []exchange{e}}
	if name != "" {
		s.Change = Change{Skill: name, Action: ActionUpdate, Paths: []string{path}}
	}
	return s
}

// fileEntry identifies a file's content; nil is no file.
func fileEntry(data []byte) swap.Entry {
	if data == nil {
		return swap.Entry{}
	}
	return swap.File(data)
}

func (w *Workspace) reverseFile(last *operation, done *step) (*step, error) {
	return w.revertFile(last, done, false)
}

// revertFile takes back what a step did to a file, and leaves what others have changed in it since.
// Where they changed the same line it refuses, and where the same key, unless insist is set.
func (w *Workspace) revertFile(past *operation, done *step, insist bool) (*step, error) {
	e, name := done.Exchanges[0], done.Change.Skill
	if past.Personal {
		name = w.configFile
	}
	now, path, err := w.diskFor(name).ReadFile(e.Path)
	if err != nil {
		return nil, err
	}
	kept := w.inHistory(past, e, swap.AreaOld)
	before, _, err := w.state.ReadFile(kept)
	if err != nil {
		return nil, err
	}
	if e.Displaces && before == nil {
		return nil, goneFromHistory(past, kept)
	}
	after, _, err := w.state.ReadFile(w.inHistory(past, e, swap.AreaWrote))
	if err != nil {
		return nil, err
	}
	if e.Result == "" {
		after = []byte{} // the step deleted the file
	}
	next, ok := before, fileEntry(now).Fingerprint == e.Result
	if !ok {
		next, ok = revertSince(cmp.Or(name, path), before, after, now, insist)
	}
	switch {
	case !ok && insist:
		return nil, fault.New(fault.Conflict, "%s has changed since `%s` in a way that cannot be told apart from it", path, past.Command).
			WithHint("Nothing was touched. Take what you need from the earlier file, %s.", kept)
	case !ok:
		return nil, w.blockedUndo(past, path)
	}
	if sameContent(next, now) {
		return &step{Change: Change{Skill: name}}, nil
	}
	s := fileStep(name, path, now, next, w.permFor(name, path, w.permFor(name, kept, 0o644)))
	s.Change.Message = done.UndoMessage
	return s, nil
}

// revertSince applies to now the change from after back to before: by key for settings, and by line for other text.
func revertSince(path string, before, after, now []byte, insist bool) (reverted []byte, ok bool) {
	switch {
	case now == nil:
		return before, before == nil || insist
	case after == nil:
		return nil, false // the first release kept no copy of what it wrote
	case keyed.Handles(path):
		reverted, err := keyed.Revert(path, before, after, now, insist)
		return reverted, err == nil
	}
	// Agents add their notes at the end, which a merge takes for a conflict with a change to the last lines.
	if added, isAppended := bytes.CutPrefix(now, after); isAppended && endsLine(before) && endsLine(after) {
		return slices.Concat(before, added), true
	}
	text, clean := merge.Text(string(after), string(now), string(before))
	return []byte(text), clean
}

func endsLine(text []byte) bool { return len(text) == 0 || bytes.HasSuffix(text, []byte("\n")) }
