package workspace

import (
	"slices"

	"github.com/skillctl/skillctl/internal/files/ignore"
)

// guardLineEnds adds the workspace's .gitattributes, without which git could change digests.
// The user's gets it only with a change to its records, so that a restore leaves an older home as it was.
func (w *Workspace) guardLineEnds(op *operation) error {
	changesRecords := op.Creates || slices.ContainsFunc(op.Steps, func(s *step) bool { return !s.Before.sameWish(s.After) })
	if !op.matters() || !w.paths.IsProject && !changesRecords {
		return nil
	}
	data, path, err := w.tree.ReadFile(w.paths.GitAttributes())
	if err == nil && data == nil {
		op.add(fileStep("", path, nil, []byte("# Skills are hashed byte for byte, so git must not convert their line ends.\n* -text\n"), 0o644))
	}
	return err
}

// repositoryLeftBy is the git repository that a skill in f would leave by moving to the customized tier, or "".
func (v *view) repositoryLeftBy(f *folder, name string) string {
	repository := ignore.Repository(f.path)
	// A repository that is the whole home folder often ignores all but a few files.
	if repository != ignore.Repository(v.customized.path) || !v.ws.paths.IsProject && gitIgnores(v.customized.at(name)) {
		return repository
	}
	return ""
}

func gitIgnores(path string) bool {
	isIgnored, _ := ignore.Hides(path) // rules that cannot be read hide nothing
	return isIgnored
}

// isSharedProject is true for a project whose manifest a commit would take along.
func (w *Workspace) isSharedProject() bool {
	return w.paths.IsProject && !gitIgnores(w.paths.Manifest())
}

// warnIfGitIgnores speaks up when a project's skill comes to hold work that no source has, and that a commit would leave out.
func (p *planner) warnIfGitIgnores() {
	if !p.step.After.needsItsFolder() || p.step.Before.needsItsFolder() {
		return
	}
	if dir := p.view.customized.at(p.name); p.ws.isSharedProject() && gitIgnores(dir) {
		p.warn("git ignores " + p.ws.place(dir) + ", so other checkouts would not get your work on it; make an exception for it in .gitignore")
	}
}

// ignoredAgentFolders are those of a shared project in which a commit would leave out an enabled skill.
func (v *view) ignoredAgentFolders() (dirs []string) {
	if !v.ws.isSharedProject() {
		return nil
	}
	for _, f := range v.agentFolders {
		isIgnoredSkill := func(name string) bool { return v.records.wanted.Skills[name] != nil && gitIgnores(f.at(name)) }
		if slices.ContainsFunc(f.names(), isIgnoredSkill) {
			dirs = append(dirs, f.path)
		}
	}
	return dirs
}

// needsItsFolder is true for a skill that is hand-written or has an accepted patch, so that no download can restore it.
func (r record) needsItsFolder() bool {
	if r.Lock != nil {
		return r.Lock.Patched != ""
	}
	return r.Entry != nil && r.Entry.Source == "" && r.Entry.Link == ""
}
