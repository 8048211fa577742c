package workspace

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

// EditFile rewrites a file that is no skill, such as an agent's settings, as one
// operation named command, which Undo reverses. edit gets nil for a missing file,
// and may run more than once. Only a new file gets perm. A project's workspace
// edits only inside the project.
func (w *Workspace) EditFile(ctx context.Context, command, path string, perm fs.FileMode, edit func(old []byte) ([]byte, error)) (changed bool, err error) {
	report, err := w.change(ctx, command, func(v *view) (wish, error) {
		old, resolved, err := v.ws.tree.ReadFile(path)
		if err != nil {
			return wish{}, err
		}
		data, err := edit(old)
		if err != nil || bytes.Equal(data, old) {
			return wish{}, err
		}
		if info, err := os.Stat(resolved); err == nil {
			perm = info.Mode().Perm()
		}
		s := v.fileStep(resolved, old != nil, data, perm)
		return wish{tasks: []task{{name: path, step: func() (*step, error) { return s, nil }}}}, nil
	})
	return report.Wrote, err
}

// fileStep writes one file. Its change is named by the file's path, which no skill's name can be.
func (v *view) fileStep(path string, exists bool, data []byte, perm fs.FileMode) *step {
	write := func(root *os.Root, staged string) error {
		return v.ws.tree.Change("write", path, func() error {
			if err := root.WriteFile(staged, data, perm); err != nil {
				return err
			}
			return root.Chmod(staged, perm)
		})
	}
	return &step{
		Change:    Change{Skill: filepath.Clean(path), Action: ActionUpdate, Paths: []string{path}},
		Exchanges: []exchange{{Path: path, Displaces: exists, Result: fileFingerprint(data), write: write}},
	}
}
