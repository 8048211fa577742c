package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/builtin"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/memo"
)

// view is a workspace at one moment: its records, and the names in its folders.
type view struct {
	ws                 *Workspace
	records            *records
	customized, active *folder
	// agentFolders has one folder for each real path, however many agents share it.
	agentFolders []*folder
	// folderOf finds a folder by an agent's id, and folderAt by its path.
	folderOf, folderAt map[string]*folder
	// others are folders that are only read.
	others    []*folder
	agents    []agents.Agent
	builtins  map[string]builtin.Skill
	downloads *downloads
	warnings  []string
	// lender is the user's own workspace, from which a project can take skills and profiles. It gives nil outside a project.
	lender func() (*view, error)
	// standingPolicies are all but the baselines'. policies are all, and collectionLocks the collections that they go with.
	standingPolicies, policies func() (policy.Set, error)
	collectionLocks            map[string]*lockfile.Collection
	// memo is set only in a view from which nothing is changed; see glance.
	memo *memo.Memo
}

// folder is a place where skills stand side by side.
type folder struct {
	path   string
	agents []agents.Agent
	// root is nil if the folder does not exist, and err says why it cannot be used.
	root    *os.Root
	err     error
	entries map[string]fs.FileMode
	// stowed has the entries that GNU stow made without folding.
	stowed map[string]stowed
	// wasWritten is set if any skill has been placed here.
	wasWritten bool
	// spellings maps a name in lower case to the entry that has it.
	spellings func() map[string]string
}

// look reads the records and the two tiers. The caller closes the view.
func (w *Workspace) look() (*view, error) {
	r, err := w.readRecords(nil)
	if err != nil {
		return nil, err
	}
	v := &view{ws: w, records: r, customized: w.openFolder(w.paths.Customized()), active: w.openFolder(w.paths.Active())}
	v.lender = sync.OnceValues(v.lookAtUser)
	v.standingPolicies = sync.OnceValues(v.readStandingPolicies)
	v.usePolicies(nil)
	v.builtins, v.warnings = builtin.Find(w.options.BuiltinDirs)
	v.warnings = append(v.warnings, slices.Concat(r.manifest.Warnings, r.wanted.Warnings)...)
	if err := cmp.Or(v.customized.err, v.active.err); err != nil {
		v.close()
		return nil, err
	}
	v.findUnstowed()
	return v, nil
}

// lookAtAgents adds the agents' folders to the view: the table's, those that the
// manifest names, and any other that a skill was once placed in.
func (v *view) lookAtAgents() {
	v.agents, v.folderOf = agents.On(v.ws.machine()), map[string]*folder{}
	// An agent whose folder is a link to a tier reads that tier, and needs nothing more.
	v.folderAt = map[string]*folder{v.customized.path: v.customized, v.active.path: v.active}
	tree := v.ws.tree.AtOneMoment()
	for _, agent := range v.agents {
		if agent.Dir != "" {
			v.addAgent(tree, agent)
		}
	}
	v.addDirAgents(v.records.manifest.Agents)
	for _, entry := range v.records.wanted.Skills {
		v.addDirAgents(entry.Agents)
	}
	for _, c := range v.records.manifest.Collections {
		v.addDirAgents(c.Entry.Agents)
	}
	seen := map[string]bool{}
	for _, places := range v.records.written {
		for place := range places {
			if dir := path.Dir(filepath.ToSlash(place)); !seen[dir] {
				seen[dir] = true
				v.addDir(v.ws.pathOf(dir + "/")).wasWritten = true
			}
		}
	}
}

func (v *view) addAgent(tree disk.Disk, agent agents.Agent) *folder {
	f := v.folderAt[agent.Dir]
	if f == nil {
		f = v.ws.openFolderOn(tree, agent.Dir)
		if same := v.folderAt[f.path]; same != nil {
			f.close()
			f = same
		} else {
			v.agentFolders = append(v.agentFolders, f)
		}
		v.folderAt[agent.Dir], v.folderAt[f.path] = f, f
	}
	f.agents, v.folderOf[agent.ID] = append(f.agents, agent), f
	return f
}

// addDirAgents adds the dir: agents among ids. They get copies, which also work in a container.
func (v *view) addDirAgents(ids []string) {
	for _, id := range ids {
		if place, isDir := strings.CutPrefix(id, agents.DirPrefix); isDir && v.folderOf[id] == nil {
			v.addAgent(v.ws.tree, agents.Agent{ID: id, Dir: v.ws.pathOf(place), Copies: true})
		}
	}
}

// addDir is the view's folder at a path; one that no agent reads gets a dir: agent.
func (v *view) addDir(dir string) *folder {
	if f := v.folderAt[dir]; f != nil {
		return f
	}
	return v.addAgent(v.ws.tree, agents.Agent{ID: agents.DirPrefix + v.ws.place(dir), Dir: dir, Copies: true})
}

func (v *view) close() {
	for _, f := range slices.Concat(v.placements(), v.others, []*folder{v.customized}) {
		f.close()
	}
}

// placements are the folders that an enabled skill can be placed in, the active tier first.
func (v *view) placements() []*folder { return append([]*folder{v.active}, v.agentFolders...) }

func (w *Workspace) openFolder(path string) *folder { return w.openFolderOn(w.tree, path) }

func (w *Workspace) openFolderOn(tree disk.Disk, path string) *folder {
	f := &folder{path: path}
	f.spellings = sync.OnceValue(func() map[string]string {
		spellings := make(map[string]string, len(f.entries))
		for name := range f.entries {
			spellings[strings.ToLower(name)] = name
		}
		return spellings
	})
	resolved, err := tree.Resolve(path)
	if err != nil {
		f.err = err
		return f
	}
	f.path = resolved
	entries, err := listUnsorted(resolved)
	if err == nil {
		f.root, err = w.tree.Open(resolved)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.err = fault.Disk("read", path, err)
	}
	f.entries = make(map[string]fs.FileMode, len(entries))
	for _, entry := range entries {
		f.entries[entry.Name()] = entry.Type()
	}
	if !w.paths.IsProject {
		f.findStowed()
	}
	return f
}

func listUnsorted(path string) ([]fs.DirEntry, error) {
	dir, err := os.Open(path + string(filepath.Separator)) // so that nothing but a folder is opened
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}

func (f *folder) close() {
	if f.root != nil {
		f.root.Close()
	}
}

// at needs no cleaning, since the path is resolved and names are validated.
func (f *folder) at(name string) string { return f.path + string(filepath.Separator) + name }

func (f *folder) has(name string) bool {
	_, found := f.entries[name]
	return found
}

func (f *folder) isLink(name string) bool { return f.entries[name] == fs.ModeSymlink }

func (f *folder) names() []string { return slices.Sorted(maps.Keys(f.entries)) }

// inSkill opens a skill's folder; a link there is followed as far as the workspace allows.
func (v *view) inSkill(f *folder, name string, use func(fs.FS) error) error {
	var root *os.Root
	var err error
	if f.isLink(name) {
		var resolved string
		if resolved, err = v.ws.tree.Resolve(f.wayTo(name)); err == nil {
			root, err = v.ws.tree.Open(resolved)
		}
	} else {
		root, err = f.root.OpenRoot(name)
	}
	if err == nil {
		defer root.Close()
		err = use(disk.Files(root))
	}
	if err == nil {
		return nil
	}
	path := f.at(name)
	if inner, ok := errors.AsType[*fs.PathError](err); ok && root != nil {
		path = disk.LinkPath(path, inner.Path)
	}
	return fault.Disk("read", path, err)
}

// glance is the view with a memo, which spares reading the files that have not changed.
func (v *view) glance() (quick *view, done func()) {
	copied := *v
	copied.memo = memo.Open(v.ws.memoFile)
	return &copied, func() {
		if !v.ws.options.DryRun {
			copied.memo.Save()
		}
		copied.memo.Close()
	}
}

func (v *view) scan(f *folder, name string) (tree disk.Tree, err error) {
	if v.memo != nil && !f.isLink(name) {
		return v.memo.Tree(f.path, name, func(scan func(fs.FS) error) error { return v.inSkill(f, name, scan) })
	}
	err = v.inSkill(f, name, func(files fs.FS) error {
		tree, err = disk.Scan(files)
		return err
	})
	return tree, err
}

func (v *view) read(f *folder, name string) (files skill.Files, err error) {
	err = v.inSkill(f, name, func(folder fs.FS) error {
		files, err = disk.Read(folder, f.at(name), v.ws.options.Limits)
		return err
	})
	return files, err
}

// isCustomized reports whether the customized tier has a folder, or a live link, of that name.
func (v *view) isCustomized(name string) bool {
	if v.customized.isLink(name) {
		return !dangles(v.customized.wayTo(name))
	}
	return v.customized.entries[name].IsDir()
}

func dangles(link string) bool {
	_, err := os.Stat(link)
	return err != nil && !errors.Is(err, fs.ErrPermission)
}
