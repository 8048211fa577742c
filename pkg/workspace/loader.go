package workspace

import (
	"context"
	"os"
	"sync"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/pkg/skill"
)

// loaders remember what Skills has parsed, by folder.
type loaders struct {
	sync.Mutex
	byDir map[string]*skill.FolderLoader
}

// Skills makes the workspace a skill.Loader of its enabled skills, sorted by
// name. Each has the name that the workspace knows it by.
func (w *Workspace) Skills(ctx context.Context) (skills []*skill.Skill, warnings []string, err error) {
	located, err := w.locateEvenMissing(ctx)
	if err != nil {
		return nil, nil, err
	}
	var enabled []Location
	w.loaders.Lock()
	current := map[string]*skill.FolderLoader{}
	for _, l := range located {
		if l.Enabled {
			enabled = append(enabled, l)
			current[l.Dir] = w.loaders.byDir[l.Dir]
			if current[l.Dir] == nil {
				current[l.Dir] = &skill.FolderLoader{Dir: l.Dir, Limits: w.options.Limits}
			}
		}
	}
	w.loaders.byDir = current
	w.loaders.Unlock()

	found, problems := make([][]*skill.Skill, len(enabled)), make([][]string, len(enabled))
	inParallel(len(enabled), func(i int) {
		var err error
		if l := enabled[i]; l.Dir == "" || l.FS == nil {
			problems[i] = []string{l.Name + " is enabled but not on disk; `skillctl sync` puts it there"}
		} else if found[i], problems[i], err = current[l.Dir].Skills(ctx); err != nil {
			problems[i] = []string{err.Error()}
		}
	})
	for i, l := range enabled {
		warnings = append(warnings, problems[i]...)
		for _, s := range found[i] {
			if s.Name != l.Name {
				renamed := *s
				renamed.Name = l.Name
				s = &renamed
			}
			skills = append(skills, s)
		}
	}
	return skills, warnings, ctx.Err()
}

// Seed gives a new workspace its first skills: hand-written copies of those in
// the local folders, audited and enabled. Once there is a manifest it does nothing,
// so a program calls it after every Open, and what its user removes stays removed.
// A folder that cannot be read fails it before anything is written.
func (w *Workspace) Seed(ctx context.Context, folders ...string) (Report, error) {
	if w.hasManifest() {
		return newReport(), nil
	}
	client := hub.New(w.options.Hub)
	defer client.Close()
	var bundles []hub.Bundle
	for _, folder := range folders {
		dir, err := realPath(folder) // absolute, so that it cannot be taken for a remote address
		if err != nil {
			return newReport(), err
		}
		found, err := client.Fetch(ctx, hub.Request{Address: dir, All: true, FullDepth: true})
		if err != nil {
			return newReport(), err
		}
		bundles = append(bundles, found...)
	}
	return w.change(ctx, "seed", func(v *view) (wish, error) {
		if w.hasManifest() { // another process came first
			return wish{}, nil
		}
		return wish{intents: v.intendInstall(Installation{Bundles: bundles}, true)}, nil
	})
}

func (w *Workspace) hasManifest() bool {
	_, err := os.Lstat(w.paths.Manifest())
	return err == nil
}
