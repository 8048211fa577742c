package workspace

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// Importable is a skill that another tool, or a person, installed.
type Importable struct {
	Name string
	// Dirs has one folder for each different content. With several, Import needs a choice.
	Dirs []string
}

// Importables lists what Import would take over. It asks no source.
func (w *Workspace) Importables(ctx context.Context) (found []Importable, err error) {
	err = w.withView(ctx, false, func(v *view) error {
		if v.records.manifestSource.data == nil && v.ws.whyNotNew() != "" {
			return nil
		}
		holdings, err := v.survey(nil)
		for _, h := range holdings {
			importable := Importable{Name: h.name}
			variants, _ := v.variants(h) // Import says what is wrong with it
			for _, variant := range variants {
				importable.Dirs = append(importable.Dirs, variant.folders[0].at(h.name))
			}
			found = append(found, importable)
		}
		return err
	})
	return found, err
}

// ImportOptions shape Import. The zero value takes over everything that needs no choice.
type ImportOptions struct {
	// Names limits it to these skills. Only one that is named is moved out of a git repository.
	Names []string
	// Prefer settles different copies of a skill: the first agent, skills folder or
	// skill's folder named here that has one wins, and the others go to the history.
	Prefer []string
	// AllowRisky is for skills that have to be downloaded; those on disk are only warned about.
	AllowRisky bool
}

// Import takes over the skills that other tools and people installed, as one operation.
// The files on disk win, and the other tools' lockfiles stay as they are.
func (w *Workspace) Import(ctx context.Context, options ImportOptions) (Report, error) {
	return w.change(ctx, "import", func(v *view) (wanted wish, err error) {
		holdings, err := v.survey(options.Names)
		if err != nil {
			return wanted, err
		}
		for _, name := range options.Names {
			if !slices.ContainsFunc(holdings, func(h *holding) bool { return h.name == name }) {
				return wanted, fault.New(fault.NotFound, "there is no skill %q to import in %s", name, w.paths.Root).
					WithHint("`skillctl import --dry-run` lists what there is.")
			}
		}
		wanted.warnings = v.idlePreferences(options.Prefer)
		spellings := map[string]string{}
		for name := range v.records.wanted.Skills {
			spellings[strings.ToLower(name)] = name
		}
		var taken []*holding
		var names, twins []string
		for _, h := range holdings {
			if len(options.Names) > 0 && !slices.Contains(options.Names, h.name) {
				continue
			}
			if repository := v.repositoryOf(h); repository != "" && len(options.Names) == 0 {
				wanted.warnings = append(wanted.warnings, h.name+" stays in the git repository "+repository+
					"; `"+v.command("import", h.name)+"` moves it out of there")
				continue
			}
			taken = append(taken, h)
			names = append(names, h.name)
			twins = append(twins, spellings[strings.ToLower(h.name)])
			spellings[strings.ToLower(h.name)] = h.name
		}
		wanted.intents = intendEach(names, func(i int) (intent, error) {
			if twins[i] != "" {
				return intent{}, fault.New(fault.NameTaken, "%s differs from %s only in letter case", names[i], twins[i]).WithHint("Rename one of the folders.")
			}
			return v.takeOver(taken[i], options)
		})
		return wanted, nil
	})
}

// repositoryOf is a git repository, such as the user's dotfiles, that taking a skill over would move files out of, or "".
func (v *view) repositoryOf(h *holding) string {
	for _, f := range h.folders() {
		if repository := v.repositoryLeftBy(f, h.name); repository != "" {
			return repository
		}
	}
	return ""
}

func (v *view) takeOver(h *holding, options ImportOptions) (intent, error) {
	in := intent{action: ActionInstall, entry: &manifest.Entry{Agents: v.agentsOf(h)}, takenOver: slices.Concat(h.live, h.links)}
	if len(h.folders()) == 0 {
		return in, v.importFromSource(h, &in, options.AllowRisky)
	}
	chosen, err := v.choose(h, options.Prefer)
	if err != nil {
		return in, err
	}
	in.absorb = chosen.folders[0]
	in.entry.Disabled = len(in.takenOver) == 0
	if slices.Contains(chosen.folders, v.customized) {
		in.absorb = v.customized
	}
	if reach := v.reachesOut(in.absorb, chosen.files); reach != "" {
		if len(h.links) > 0 {
			return in, fault.New(fault.Conflict, "%s, which the agents that link to it would no longer find", reach).
				WithHint("Copy that into %s, then import again.", in.absorb.at(h.name))
		}
		in.entry.Copy = true
		in.warnings = []string{h.name + " stays a copy in each agent's folder, since " + reach}
	}
	record := h.record.Complete(chosen.annotated)
	if record.Source == "" && record.Problem != "" {
		in.warnings = append(in.warnings, h.name+" becomes hand-written: "+record.Problem)
	}
	local, outside := v.localSource(record.Source)
	if record.Source == "" || outside != nil || slices.ContainsFunc(h.folders(), func(f *folder) bool { return f.at(h.name) == local }) {
		in.message = "hand-written"
		return in, nil //nolint:nilerr // a source outside the project is as good as none
	}
	return in, v.pin(h.name, &in, record, chosen.files)
}

// reachesOut describes a link or a relative path by which a skill in f depends on its
// neighbours, and which would lead nowhere from the customized tier.
func (v *view) reachesOut(f *folder, files skill.Files) string {
	if f == v.customized {
		return ""
	}
	for _, file := range files {
		if file.Mode != fs.ModeSymlink {
			continue
		}
		link, _ := file.Bytes() // a failure shows when the files are written
		if target := string(link); !filepath.IsAbs(target) && !filepath.IsLocal(filepath.Join(filepath.Dir(file.Path), target)) {
			return file.Path + " links to " + target
		}
	}
	main, _ := files.Find(skill.FileName)
	text, _ := main.Bytes()
	if !bytes.Contains(text, []byte("../")) {
		return ""
	}
	for _, neighbour := range f.names() {
		if bytes.Contains(text, []byte("../"+neighbour)) && !v.holdsSkill(f, neighbour) {
			return skill.FileName + " refers to ../" + neighbour
		}
	}
	return ""
}

func (v *view) choose(h *holding, prefer []string) (variant, error) {
	variants, err := v.variants(h)
	if err != nil {
		return variant{}, err
	}
	for _, preference := range prefer {
		path, _ := realPath(v.ws.abs(preference)) // "" matches nothing
		for _, candidate := range variants {
			if slices.ContainsFunc(candidate.folders, func(f *folder) bool {
				return v.folderOf[agents.Typed(preference)] == f || f.path == path || f.at(h.name) == path
			}) {
				return candidate, nil
			}
		}
	}
	if len(variants) == 1 {
		return variants[0], nil
	}
	var paths []string
	for _, candidate := range variants {
		paths = append(paths, candidate.folders[0].at(h.name))
	}
	hint := "Choose with `skillctl import --prefer AGENT` or --prefer FOLDER. The others go to the history."
	if len(prefer) > 0 {
		hint = "No --prefer names one of these. Add --prefer with the folder to keep. The others go to the history."
	}
	return variant{}, fault.New(fault.ChoiceNeeded, "the copies of %s differ:\n%s", h.name, strings.Join(paths, "\n")).WithHint("%s", hint)
}

// idlePreferences warns of those that can match no copy. They are no error, since one script may serve several machines.
func (v *view) idlePreferences(prefer []string) (warnings []string) {
	for _, preference := range prefer {
		id := agents.Typed(preference)
		if info, err := os.Stat(v.ws.abs(preference)); v.folderOf[id] != nil || err == nil && info.IsDir() {
			continue
		}
		why := "it is no agent and no folder. " + fault.DidYouMean(id, agents.IDs(), "`skillctl agents --all` lists the agents.")
		if slices.Contains(agents.IDs(), id) {
			why = "that agent has no skills folder in a " + string(v.ws.Scope()) + " workspace. Name another agent, or a folder."
		}
		warnings = append(warnings, "--prefer "+preference+" matches nothing, since "+why)
	}
	return warnings
}
