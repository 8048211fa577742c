package workspace

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/memo"
)

// Tier is where a skill's files come from.
type Tier string

// A customized skill overrides a builtin of the same name.
const (
	TierBuiltin    Tier = "builtin"
	TierCustomized Tier = "customized"
)

// Location is what is known of a skill without reading its files.
type Location struct {
	Name    string `json:"name"`
	Tier    Tier   `json:"tier"`
	Scope   Scope  `json:"scope"`
	Enabled bool   `json:"enabled"`
	// OnDemand is set for a skill that is in no agent's folder, but is served over MCP. It is not Enabled.
	OnDemand bool `json:"on_demand"`
	// Collection is the one that it is a member of, or "".
	Collection string `json:"collection"`
	// Untracked is set for a skill that skillctl did not put there.
	Untracked bool `json:"untracked"`
	// Source is "" for a hand-written or builtin skill.
	Source   string `json:"source"`
	Resolved string `json:"resolved"`
	// Link is the folder that the manifest says it is used from in place, or "".
	Link string `json:"link,omitempty"`
	// Dir is the absolute folder. It is "" for a disabled builtin that is in the binary.
	Dir string `json:"path"`
	// FS holds the skill's files, and no link leads out of it. It is nil if they are missing.
	FS fs.FS `json:"-"`
}

// Skill is a row of List.
type Skill struct {
	Location
	Description string `json:"description"`
	Edited      bool   `json:"edited"`
	// Missing is set for a skill of the manifest whose files are not there; Sync brings them.
	Missing bool `json:"missing"`
	// Agents are those that can see it.
	Agents []string `json:"agents"`
	// NeededBy names the skills for whose sake it was installed.
	NeededBy []string `json:"needed_by"`
	// Version is its release: a git tag or a hub's version. It is "" where only a commit is known.
	Version string `json:"version"`
	// License is what its front matter says, or "".
	License string `json:"license"`
	// Signer is who signed the locked version, or "". It is trusted only where a policy says so.
	Signer string `json:"signer"`
	// Digest is that of the locked files, and Accepted the keys of the audit findings that the lockfile lets through.
	Digest   string   `json:"digest"`
	Accepted []string `json:"accepted"`

	// lags is set while the agents have yet to follow a change in the records.
	lags bool
}

// Locate finds the skills of the builtin and customized tiers, sorted by name. It
// reads none of them.
func (w *Workspace) Locate(ctx context.Context) (found []Location, err error) {
	found, err = w.locateEvenMissing(ctx)
	return slices.DeleteFunc(found, func(l Location) bool { return l.FS == nil }), err
}

func (w *Workspace) locateEvenMissing(ctx context.Context) (found []Location, err error) {
	err = w.guarded(ctx, false, func() error {
		v, err := w.look()
		if err != nil {
			return err
		}
		defer v.close()
		found = v.locateAll()
		return nil
	})
	return found, err
}

// List describes every skill, sorted by name: those of the tiers, and the untracked
// ones in the agents' folders. The warnings name what could not be read.
func (w *Workspace) List(ctx context.Context) (skills []Skill, warnings []string, err error) {
	err = w.withView(ctx, false, func(v *view) error {
		v, done := v.glance()
		defer done()
		for _, location := range v.locateAll() {
			skills = append(skills, Skill{Location: location, Missing: location.FS == nil, Agents: []string{}})
		}
		skills = append(skills, v.strangers()...)
		slices.SortStableFunc(skills, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
		problems := make([]error, len(skills))
		inParallel(len(skills), func(i int) { problems[i] = v.describe(&skills[i]) })
		warnings = slices.Concat(v.warnings, v.warnOfLag(skills))
		for _, problem := range problems {
			if problem != nil {
				warnings = append(warnings, problem.Error())
			}
		}
		return nil
	})
	return skills, warnings, err
}

func (v *view) locateAll() (found []Location) {
	all := slices.Concat(slices.Collect(maps.Keys(v.records.wanted.Skills)), slices.Collect(maps.Keys(v.builtins)), v.customized.names())
	slices.Sort(all)
	for _, name := range slices.Compact(all) {
		if location, ok := v.locate(name); ok {
			found = append(found, location)
		}
	}
	return found
}

func (v *view) locate(name string) (l Location, ok bool) {
	r := v.records.of(name)
	l = Location{Name: name, Tier: TierCustomized, Scope: v.ws.Scope(), Enabled: r.Entry != nil && !r.Entry.Disabled, Dir: v.customized.wayTo(name)}
	if r.Entry != nil {
		l.OnDemand = r.Entry.OnDemand
		l.Collection = r.Entry.From
	}
	if r.Entry != nil && r.Entry.Link != "" {
		l.Link = v.ws.pathOf(r.Entry.Link)
	}
	if r.Entry != nil && r.Entry.Source != "" {
		l.Source = r.Entry.Source
		if r.Lock != nil {
			l.Resolved = r.Lock.Resolved
		}
	}
	found, isBuiltin := v.builtins[name]
	switch {
	case v.isCustomized(name) && (r.Entry != nil || names.Safe(name) && v.holdsSkill(v.customized, name)):
		l.Untracked = r.Entry == nil
		l.FS = v.filesAt(v.customized, name)
	case isBuiltin && l.Source == "":
		l.Tier = TierBuiltin
		l.Dir = found.Dir
		l.FS = found.FS
		if l.Enabled && v.active.entries[name].IsDir() {
			l.Dir = v.active.at(name)
			l.FS = v.filesAt(v.active, name)
		}
	default:
		return l, r.Entry != nil
	}
	return l, true
}

// filesAt is nil for a link that leads out of a project.
func (v *view) filesAt(f *folder, name string) fs.FS {
	path := f.wayTo(name)
	if f.isLink(name) {
		var err error
		if path, err = v.ws.tree.Resolve(path); err != nil {
			return nil
		}
	}
	return v.ws.tree.FS(path)
}

// strangers are the skills that others put in the active tier or in an agent's folder.
func (v *view) strangers() (found []Skill) {
	index := map[string]int{}
	for _, f := range v.placements() {
		for _, name := range f.names() {
			if v.records.wanted.Skills[name] != nil || !names.Safe(name) || v.placedByUs(f, name) || !v.holdsSkill(f, name) {
				continue
			}
			if _, seen := index[name]; !seen {
				index[name] = len(found)
				found = append(found, Skill{Agents: []string{}, Location: Location{
					Name: name, Tier: TierCustomized, Scope: v.ws.Scope(), Enabled: true, Untracked: true, Dir: f.wayTo(name), FS: v.filesAt(f, name),
				}})
			}
			if f != v.active {
				found[index[name]].Agents = union(found[index[name]].Agents, f.readers())
			}
		}
	}
	return found
}

// readers are the agents on this machine that read the folder.
func (f *folder) readers() (ids []string) {
	for _, agent := range f.agents {
		if agent.Present {
			ids = append(ids, agent.ID)
		}
	}
	if ids == nil {
		return []string{f.representative()}
	}
	return ids
}

func (v *view) describe(s *Skill) (err error) {
	s.lags = v.isPlacedUnwanted(s.Name)
	s.NeededBy = append([]string{}, v.records.neededBy(s.Name)...)
	s.Accepted = []string{}
	if lock := v.records.lockfile.Skills[s.Name]; lock != nil && !s.Untracked {
		s.Digest = lock.Digest
		s.Signer = lock.Signer
		s.Version = v.records.versionOf(lock)
		s.Accepted = append(s.Accepted, lock.Accepted...)
	}
	if entry := v.records.wanted.Skills[s.Name]; entry != nil {
		if s.Enabled {
			s.Agents = append(s.Agents, v.seenBy(s.Name, entry, v.records.manifest.Settings)...)
		}
		var found *installed
		if found, err = v.inspect(s.Name); err == nil {
			s.lags = s.lags || found.lag() != inStep
			s.Edited, err = found.isEdited()
		}
	}
	if s.FS == nil {
		return err
	}
	about, problem := v.memo.About(s.Dir, func() (memo.About, error) {
		parsed, err := s.Load(v.ws.options.Limits)
		parsed = cmp.Or(parsed, &skill.Skill{})
		return memo.About{Description: parsed.Description, License: parsed.License}, err
	})
	s.Description, s.License = about.Description, about.License
	return cmp.Or(err, problem)
}

// versionOf is a locked skill's release, as people would name it, or "".
func (r *records) versionOf(lock *lockfile.Entry) string {
	if c := r.lockfile.Collections[lock.Collection]; c != nil && c.Resolved == lock.Resolved && lock.Tag == "" {
		return c.Tag
	}
	return cmp.Or(lock.Tag, address.Stored(lock.Source).Release(lock.Resolved))
}

// Load parses the skill's SKILL.md, as skill.Load does.
func (l Location) Load(limits skill.Limits) (*skill.Skill, error) {
	if l.Dir != "" {
		return skill.Load(l.Dir, limits)
	}
	data, err := fs.ReadFile(l.FS, disk.MainFile(l.FS))
	if err != nil {
		return nil, err
	}
	return skill.Parse(l.Name+"/"+skill.FileName, data, limits)
}
