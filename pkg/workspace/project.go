package workspace

import (
	"context"
	"os"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/pkg/skill"
)

// FindProject returns the root of the project that dir is in, or "" if it is in
// none. The warnings name each manifest that was passed over, and why.
func FindProject(dir string, options Options) (root string, warnings []string) {
	dir, err := realPath(dir)
	if err != nil {
		return "", nil
	}
	for _, candidate := range upToGitRoot(dir) {
		manifest := filepath.Join(candidate, layout.ManifestName)
		info, err := os.Lstat(manifest)
		if err != nil {
			continue
		}
		reason, expected := whyNoProject(candidate, options)
		if reason == "" && ownedByAnother(info) {
			reason = "it belongs to another user"
		}
		if reason == "" {
			return candidate, warnings
		}
		if !expected {
			warnings = append(warnings, manifest+" is ignored: "+reason)
		}
	}
	return "", warnings
}

// whyNoProject says why a folder cannot be a project; expected is set for the user's own workspace.
func whyNoProject(dir string, options Options) (reason string, expected bool) {
	if home, err := realPath(options.Home); err == nil && within(home, dir) {
		return "it is in skillctl's own folder", true
	}
	own, err := realPath(layout.Home(options.Home).User().Manifest())
	if err == nil && filepath.Dir(own) == dir && !exists(filepath.Join(dir, layout.DataName)) {
		return "it is your own manifest, which your home links to", true
	}
	isLinked := err == nil && own != layout.Home(options.Home).User().Manifest()
	if isLinked && filepath.Dir(own) == filepath.Join(dir, layout.DataName) && !exists(filepath.Join(dir, layout.ManifestName)) {
		return "the " + layout.DataName + " folder here is your own, which your home links to", true
	}
	if home, err := realPath(options.UserHome); err == nil && options.UserHome != "" && home == dir {
		return "it is in your home folder itself", false
	}
	for _, parent := range upToGitRoot(dir) {
		if _, err := os.Lstat(filepath.Join(parent, skill.FileName)); err == nil {
			return "it is inside the skill " + parent, false
		}
	}
	return "", false
}

func upToGitRoot(dir string) (dirs []string) {
	for {
		dirs = append(dirs, dir)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || filepath.Dir(dir) == dir {
			return dirs
		}
		dir = filepath.Dir(dir)
	}
}

// checkNewProject refuses to make a project that FindProject would never select.
func (w *Workspace) checkNewProject() error {
	if reason := w.whyNotNew(); reason != "" {
		return fault.New(fault.Invalid, "cannot make %s: %s", w.paths.Manifest(), reason).
			WithHint("Run this in a project's folder, or use your own workspace with -g.")
	}
	return nil
}

func (w *Workspace) whyNotNew() (reason string) {
	if w.paths.IsProject {
		reason, _ = whyNoProject(w.paths.Root, w.options)
	}
	return reason
}

// Init creates the manifest and the lockfile, if they are missing. With agents, it
// also makes those the agents of every skill that names none of its own.
func (w *Workspace) Init(ctx context.Context, agents ...string) (Report, error) {
	return w.change(ctx, "init", func(v *view) (wish, error) {
		ids, err := v.checkAgents(agents)
		if err != nil || ids == nil {
			return wish{create: true}, err
		}
		settings := v.records.manifest.Settings
		settings.Agents = ids
		return wish{create: true, settings: &settings, intents: v.intendTracked(nil, v.keep)}, nil
	})
}

func realPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", fault.Disk("find", path, err)
	}
	return disk.Disk{}.Resolve(abs)
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
