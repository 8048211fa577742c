// Package qwenpaw knows where each release of QwenPaw (formerly CoPaw) keeps skills.
package qwenpaw

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/textfile"
)

// Root is QwenPaw's own folder, or "" where there is no home.
func Root(home string, variable func(string) string) string {
	if set := cmp.Or(variable("QWENPAW_WORKING_DIR"), variable("COPAW_WORKING_DIR")); set != "" || home == "" {
		return set
	}
	if old := filepath.Join(home, ".copaw"); exists(old) {
		return old
	}
	return filepath.Join(home, ".qwenpaw")
}

// Layout is the folders of one installation.
type Layout struct {
	// Loaded are the folders that its agents read, the active agent's first.
	Loaded []string
	// Libraries hold skills that it does not run.
	Libraries []string
}

// Find tells the release from the files that it has left.
func Find(root string) Layout {
	var layout Layout
	pool := filepath.Join(root, "skill_pool")
	hasPool := exists(filepath.Join(pool, registryName))
	workspaces := workspaceDirs(root)
	if workspaces == nil && (hasPool || !hasTiers(root) && !exists(filepath.Join(root, "config.json"))) {
		workspaces = []string{filepath.Join(root, "workspaces", "default")}
	} else if workspaces == nil {
		return Layout{[]string{filepath.Join(root, "active_skills")}, []string{filepath.Join(root, "customized_skills")}}
	}
	for _, dir := range workspaces {
		if !hasPool && hasTiers(dir) && !exists(filepath.Join(dir, registryName)) {
			layout.Loaded = append(layout.Loaded, filepath.Join(dir, "active_skills"))
			layout.Libraries = append(layout.Libraries, filepath.Join(dir, "customized_skills"))
		} else {
			layout.Loaded = append(layout.Loaded, filepath.Join(dir, "skills"))
		}
	}
	layout.Libraries = append(layout.Libraries, pool)
	return layout
}

func hasTiers(dir string) bool {
	return exists(filepath.Join(dir, "active_skills")) || exists(filepath.Join(dir, "customized_skills"))
}

// workspaceDirs lists the workspaces that config.json names, the active one first.
func workspaceDirs(root string) (dirs []string) {
	var config struct {
		Agents struct {
			Active   string `json:"active_agent"`
			Profiles map[string]struct {
				Dir string `json:"workspace_dir"`
			}
		}
	}
	data, _ := os.ReadFile(filepath.Join(root, "config.json"))
	if text, err := textfile.Decode(root, data); err != nil || json.Unmarshal([]byte(text), &config) != nil {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(config.Agents.Profiles)) {
		dir := config.Agents.Profiles[id].Dir
		if _, below, inRoot := strings.Cut(dir, filepath.Base(root)+"/"); !filepath.IsAbs(dir) && inRoot {
			dir = filepath.Join(root, below) // written as ~/.qwenpaw/…
		} else if !filepath.IsAbs(dir) {
			dir = filepath.Join(root, "workspaces", id)
		}
		if id == cmp.Or(config.Agents.Active, "default") {
			dirs = slices.Insert(dirs, 0, dir)
		} else {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
