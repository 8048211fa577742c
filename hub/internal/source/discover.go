package source

import (
	"context"
	"encoding/json"
	"io/fs"
	"path"
	"strings"

	"github.com/skillctl/skillctl/internal/files/textfile"
)

// Discover lists the skills that a folder offers: itself if it is one, else those
// in the usual places, else any within five levels. fullDepth lists all there are.
func (t *Tree) Discover(ctx context.Context, top Entry, fullDepth bool) ([]Entry, error) {
	if t.IsSkill(top) && !fullDepth {
		return []Entry{top}, nil
	}
	d := &discovery{tree: t, top: top, fullDepth: fullDepth, seen: map[string]bool{}}
	places, err := t.usualPlaces(ctx, top)
	if err == nil {
		err = d.search(ctx, top, 1)
	}
	if err == nil && (len(d.found) > 0 || top.Path != "") { // then a submodule beside them is likely a skill too
		err = d.searchWithSubmodules(ctx, top, 1)
	}
	if err == nil {
		err = d.searchPaths(ctx, places, 3)
	}
	if err == nil {
		err = d.searchPaths(ctx, d.links, 0)
	}
	switch {
	case err != nil:
	case fullDepth:
		err = d.searchWithSubmodules(ctx, top, maxDepth)
	case len(d.found) == 0:
		err = d.search(ctx, top, 5)
	}
	if err == nil && len(d.found) == 0 {
		err = d.searchWithSubmodules(ctx, top, 5)
	}
	return d.found, err
}

// discovery collects skills by their real folder, so that links to one add nothing.
type discovery struct {
	tree      *Tree
	top       Entry
	fullDepth bool

	found []Entry
	seen  map[string]bool
	// links are those that stand where a skill's folder could.
	links []string
}

func (d *discovery) search(ctx context.Context, from Entry, depth int) error {
	return d.tree.walk(ctx, from, depth, func(dir Entry) bool {
		if d.tree.IsSkill(dir) {
			if !d.seen[dir.Path] {
				d.seen[dir.Path] = true
				d.found = append(d.found, dir)
			}
			return d.fullDepth
		}
		return d.fullDepth || dir.Path == from.Path || dir.Name != "dist" && dir.Name != "build"
	})
}

func (d *discovery) searchWithSubmodules(ctx context.Context, from Entry, depth int) error {
	if d.fullDepth || !d.tree.IsSkill(from) {
		if _, err := d.tree.openSubmodules(ctx, from, depth, anySubmodule); err != nil {
			return err
		}
	}
	return d.search(ctx, from, depth)
}

func (d *discovery) searchPaths(ctx context.Context, paths []string, depth int) error {
	dirs, err := d.tree.resolveAll(ctx, paths...)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if !dir.Mode.IsDir() || !within(d.top.Path, dir.Path) {
			continue
		}
		if err := d.searchWithSubmodules(ctx, dir, depth); err != nil {
			return err
		}
		entries, _ := d.tree.list(dir)
		for _, entry := range entries {
			if entry.Mode == fs.ModeSymlink && !d.seen[dir.Path] {
				d.links = append(d.links, entry.Path)
			}
		}
	}
	return nil
}

// usualPlaces are skills/, the skills folder of any agent, and what a Claude Code
// plugin or marketplace declares.
func (t *Tree) usualPlaces(ctx context.Context, top Entry) ([]string, error) {
	places, err := t.skillsFolders(top)
	if err != nil {
		return nil, err
	}
	manifests, err := t.fetchPaths(ctx, manifestPaths(top))
	if err != nil {
		return nil, err
	}
	for _, manifest := range manifests {
		if !manifest.isFile() {
			continue
		}
		if data, err := t.readWhole(manifest, t.limits.SkillFileBytes); err == nil {
			places = append(places, pluginPlaces(data)...)
		}
	}
	for i, place := range places {
		places[i] = join(top.Path, place)
	}
	return places, nil
}

// skillsFolders are the usual places that need no manifest, as paths from top.
func (t *Tree) skillsFolders(top Entry) ([]string, error) {
	places := []string{"skills", "skills/.curated", "skills/.experimental", "skills/.system"}
	entries, err := t.list(top)
	for _, entry := range entries {
		if entry.Mode.IsDir() && strings.HasPrefix(entry.Name, ".") {
			places = append(places, entry.Name+"/skills")
		}
	}
	return places, err
}

func manifestPaths(top Entry) []string {
	return []string{join(top.Path, ".claude-plugin/marketplace.json"), join(top.Path, ".claude-plugin/plugin.json")}
}

// PrefetchOffered is for a caller that will load all that Discover lists. Discover must first read
// a plugin's manifests, so the skills that the folders alone show come in the same request as those.
func (t *Tree) PrefetchOffered(ctx context.Context, top Entry) error {
	var manifests []Entry
	for _, file := range manifestPaths(top) {
		if entry, err := t.resolve(file); err == nil && entry.isFile() {
			manifests = append(manifests, entry)
		}
	}
	if len(manifests) == 0 || t.IsSkill(top) {
		return nil
	}
	d := &discovery{tree: t, top: top, seen: map[string]bool{}}
	places, err := t.skillsFolders(top)
	if err == nil {
		err = d.search(ctx, top, 1)
	}
	for _, place := range places {
		if dir, missing := t.resolve(join(top.Path, place)); err == nil && missing == nil && dir.Mode.IsDir() {
			err = d.search(ctx, dir, 3)
		}
	}
	if err == nil && len(d.found) == 0 { // as in a marketplace that has a folder for each plugin
		err = d.search(ctx, top, 5)
	}
	if err != nil || len(d.found) == 0 {
		return err
	}
	_, err = t.fetch(ctx, d.found, manifests...)
	return err
}

// pluginPlaces takes what it can from a manifest. Fields of another type, such as
// the source of a plugin that lives elsewhere, name no folder here.
func pluginPlaces(data []byte) (places []string) {
	type plugin struct {
		Source json.RawMessage
		Skills []string
	}
	var manifest struct {
		Metadata struct{ PluginRoot string }
		Plugins  []plugin
		Skills   []string
	}
	text, _ := textfile.Decode("", data)
	_ = json.Unmarshal([]byte(text), &manifest)
	for _, p := range manifest.Plugins {
		var dir string
		if p.Source != nil && json.Unmarshal(p.Source, &dir) != nil {
			continue
		}
		for _, place := range append(p.Skills, "skills") {
			places = append(places, path.Join(manifest.Metadata.PluginRoot, dir, place))
		}
	}
	return append(places, manifest.Skills...)
}

// Everywhere lists the skills at any depth below top, top included.
func (t *Tree) Everywhere(ctx context.Context, top Entry) ([]Entry, error) {
	var found []Entry
	err := t.walk(ctx, top, maxDepth, func(dir Entry) bool {
		if t.IsSkill(dir) {
			found = append(found, dir)
		}
		return true
	})
	return found, err
}
