package workspace

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/qwenpaw"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/foreign"
)

// holding is every trace of one skill that skillctl does not track.
type holding struct {
	name string
	// live are the folders in which agents see it, and links those that lead there.
	live, links []*folder
	// shelved are the folders that keep it without running it.
	shelved []*folder
	record  foreign.Record
}

// survey finds what other tools and people have installed, sorted by name. The skills
// that are asked for by name are also found where that would otherwise be a guess.
func (v *view) survey(asked []string) ([]*holding, error) {
	found := map[string]*holding{}
	hold := func(name string) *holding {
		found[name] = cmp.Or(found[name], &holding{name: name})
		return found[name]
	}
	shelves, runs, err := v.lookAtOtherTools()
	if err != nil {
		return nil, err
	}
	records, err := foreign.Locks(v.ws.tree, v.ws.tree.Within, v.ws.options.UserHome, v.ws.options.Getenv("XDG_STATE_HOME"))
	if err != nil {
		return nil, err
	}
	for _, f := range slices.Concat([]*folder{v.customized}, v.placements(), shelves) {
		for _, name := range f.names() {
			if v.records.wanted.Skills[name] != nil || !names.Safe(name) || !v.holdsSkill(f, name) || v.placedByUs(f, name) {
				continue
			}
			switch {
			case f.isLink(name):
				hold(name).links = append(hold(name).links, f)
			case !slices.Contains(asked, name) && v.isSourceCode(f, name, records[name]):
			case f == v.customized || slices.Contains(shelves, f) || runs[f] != nil && !runs[f](name):
				hold(name).shelved = append(hold(name).shelved, f)
			default:
				hold(name).live = append(hold(name).live, f)
			}
		}
	}
	removed := sync.OnceValue(v.removedSkills)
	for name, record := range records {
		if v.records.wanted.Skills[name] != nil || !names.Safe(name) {
			continue
		}
		// The other tool's lockfile still lists what the user has removed with skillctl.
		if found[name] != nil || slices.Contains(asked, name) || !removed()[name] {
			hold(name).record = record
		}
	}
	var holdings []*holding
	for _, name := range slices.Sorted(maps.Keys(found)) {
		h := found[name]
		// A link to anywhere else is someone's own arrangement, and stays.
		h.links = slices.DeleteFunc(h.links, func(f *folder) bool {
			target, _ := v.ws.tree.Resolve(f.wayTo(name))
			return !slices.ContainsFunc(h.folders(), func(holder *folder) bool { return holder.at(name) == target })
		})
		if len(h.folders()) > 0 || h.record.Source != "" {
			holdings = append(holdings, h)
		}
	}
	return holdings, nil
}

// isSourceCode tells a repository's own skills/ from OpenClaw's folder of that name.
func (v *view) isSourceCode(f *folder, name string, record foreign.Record) bool {
	if !v.ws.paths.IsProject || v.ws.place(f.path) != "skills" {
		return false
	}
	if record.Source != "" {
		local, _ := v.localSource(record.Source) // a path that is refused is not this folder
		return local == f.at(name)
	}
	return !foreign.UsesClawHub(v.ws.paths.Root) && !slices.ContainsFunc(f.agents, func(a agents.Agent) bool { return a.Present })
}

// removedSkills are those that an operation in the history has removed.
func (v *view) removedSkills() map[string]bool {
	removed := map[string]bool{}
	_ = v.ws.eachOperation(func(op *operation, undone bool) bool { // what cannot be read removed nothing
		for _, s := range op.Steps {
			if !undone && op.Undoes == 0 && s.Before.Entry != nil && s.After.Entry == nil {
				removed[s.Change.Skill] = true
			}
		}
		return true
	})
	return removed
}

func (h *holding) folders() []*folder { return slices.Concat(h.live, h.shelved) }

// lookAtOtherTools adds the folders that other tools install into, and no agent of the
// table reads. It returns QwenPaw's libraries, and which skills its folders run.
func (v *view) lookAtOtherTools() (shelves []*folder, runs map[*folder]func(string) bool, err error) {
	root, clawHubDirs := v.ws.paths.Root, []string{v.ws.paths.Root}
	if !v.ws.paths.IsProject {
		root = v.ws.options.UserHome
		clawHubDirs = nil
		if root == "" {
			return nil, nil, nil
		}
		for _, dir := range foreign.ClawHubHomes(root) {
			if foreign.UsesClawHub(dir) {
				clawHubDirs = append(clawHubDirs, dir)
			}
		}
	}
	for _, dir := range agents.PrivateDirs(v.ws.machine()) {
		v.addDir(dir)
	}
	v.addDir(filepath.Join(root, ".agent", "skills")) // openskills --universal
	for _, dir := range clawHubDirs {
		skills := v.addDir(filepath.Join(dir, "skills"))
		for _, owner := range skills.names() {
			if strings.HasPrefix(owner, "@") && skills.entries[owner].IsDir() {
				v.addDir(skills.at(owner))
			}
		}
	}
	if v.ws.paths.IsProject {
		return nil, nil, nil
	}
	layout, runs := qwenpaw.Find(v.ws.machine().QwenPaw()), map[*folder]func(string) bool{}
	for _, dir := range layout.Loaded {
		if runs[v.addDir(dir)], err = qwenpaw.Runs(dir); err != nil {
			return nil, nil, err
		}
	}
	for _, dir := range layout.Libraries {
		shelves = append(shelves, v.ws.openFolder(dir))
	}
	v.others = append(v.others, shelves...)
	return shelves, runs, nil
}

// variant is the folders that hold the same content.
type variant struct {
	folders []*folder
	files   skill.Files
	// annotated is the copy with the most of the notes that other tools leave in a skill.
	annotated skill.Files
}

func (v *view) variants(h *holding) (variants []variant, err error) {
	index := map[string]int{}
	for _, f := range h.folders() {
		files, err := v.read(f, h.name)
		if err != nil {
			return nil, err
		}
		digest := foreign.Content(files).Digest()
		if _, seen := index[digest]; !seen {
			index[digest] = len(variants)
			variants = append(variants, variant{files: files})
		}
		same := &variants[index[digest]]
		same.folders = append(same.folders, f)
		if len(files) > len(same.annotated) {
			same.annotated = files
		}
	}
	return variants, nil
}

// agentsOf are the agents that see a holding now, or else those that have it switched off.
func (v *view) agentsOf(h *holding) (ids []string) {
	seenIn := slices.Concat(h.live, h.links)
	if len(seenIn) == 0 {
		seenIn = h.shelved
	}
	for _, f := range seenIn {
		if slices.Contains(v.agentFolders, f) {
			ids = union(ids, f.readers())
		}
	}
	if ids == nil && len(h.shelved) > 0 && h.shelved[0] != v.customized {
		return []string{agents.QwenPaw} // only its library has the skill
	}
	slices.Sort(ids)
	return ids
}
