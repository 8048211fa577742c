package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// Problem is one way in which the disk differs from the manifest and the lockfile.
type Problem struct {
	Skill string
	// Rule is changed, added, missing, mode, link, leftover, stale-lock, integrity, policy or unreadable.
	Rule string
	// Dir is the skill's folder or link, and File a path in it, or "" for all of it.
	Dir, File string
	Message   string
	Fix       string
}

// Verify hashes every file of the named skills, or of all, and of each copy of them.
// It downloads a locked version only to name the files of a skill that differs.
func (w *Workspace) Verify(ctx context.Context, names ...string) (problems []Problem, err error) {
	err = w.withView(ctx, false, func(v *view) error {
		stale, chosen := v.records.staleNames(), v.selectAll(names)
		selected := chosen.skills
		for _, name := range selected {
			if v.records.of(name).Entry == nil {
				return v.unknown(name)
			}
		}
		if len(names) == 0 {
			selected = slices.AppendSeq(selected, maps.Keys(v.leftovers()))
		}
		for _, name := range v.records.wanted.Stale {
			if len(names) == 0 || slices.Contains(chosen.collections, name) {
				selected = append(selected, groupOf(name))
			}
		}
		slices.Sort(selected)
		found := make([][]Problem, len(selected))
		inParallel(len(selected), func(i int) {
			_, isStale := slices.BinarySearch(stale, selected[i])
			found[i] = v.verify(selected[i], isStale)
		})
		breaches, err := v.verifyPolicies(chosen.skills, len(names) == 0)
		problems = append(slices.Concat(found...), breaches...)
		if v.downloads.pending() {
			return errPending
		}
		return err
	})
	return problems, err
}

const fixBySync = "Run `skillctl sync`."

func (v *view) verify(name string, stale bool) []Problem {
	switch {
	case stale:
		return []Problem{{name, "stale-lock", v.ws.paths.Root, filepath.Base(v.ws.paths.Lockfile()), "the lockfile disagrees with the manifest", fixBySync}}
	case v.records.of(name).Entry == nil:
		if !v.isPlacedUnwanted(name) {
			return nil
		}
		return []Problem{v.leftover(name)}
	}
	found, err := v.inspect(name)
	if err != nil {
		return []Problem{v.unreadable(name, err)}
	}
	if found.content.digest == "" {
		return []Problem{found.missing()}
	}
	problems := found.verifyTier()
	// What a forced sync would exchange is what is out of place.
	p := newPlanner(found, intent{entry: found.record.Entry, force: true, exact: true})
	if err := p.planPlacements(); err != nil {
		return append(problems, v.unreadable(name, err))
	}
	for _, e := range p.step.Exchanges {
		problems = append(problems, found.verifyPlacement(e)...)
	}
	return problems
}

// leftover has sync's own advice where sync would refuse to take the skill away.
func (v *view) leftover(name string) Problem {
	problem := Problem{name, "leftover", v.active.at(name), "", "agents still see it, but it is not in the manifest", fixBySync}
	if _, err := v.plan(intent{name: name, exact: true}, wish{}); fault.Is(err, fault.Edited) {
		problem.Message = fault.From(err).Message
		problem.Fix = fault.From(err).Hint
	}
	return problem
}

// missing says what to bring, if it is something that no sync can.
func (s *installed) missing() Problem {
	problem := Problem{s.name, "missing", s.view.customized.at(s.name), "", "the skill's folder is missing", fixBySync}
	if s.record.Entry.Source != "" {
		return problem
	}
	if err := newPlanner(s, intent{entry: s.record.Entry}).planTier(); fault.Is(err, fault.NotFound) {
		problem.Message = fault.From(err).Message
		problem.Fix = fault.From(err).Hint
	}
	return problem
}

func (v *view) unreadable(name string, err error) Problem {
	failure := fault.From(err)
	return Problem{name, "unreadable", v.customized.at(name), "", failure.Message, failure.Hint}
}

func (s *installed) verifyTier() []Problem {
	if s.record.Entry.Source == "" {
		return nil
	}
	lock, dir := s.record.Lock, s.view.customized.at(s.name)
	if err := s.view.checkClaim(s.name, lock); fault.Is(err, fault.Integrity) {
		return []Problem{{s.name, "integrity", dir, "", err.Error(), "Bring the lockfile back from version control, or take the source's real files with `skillctl update " + s.name + "`."}}
	}
	switch s.lag() { // --accept would record the old version as a patch of the new one
	case behind:
		return []Problem{{s.name, "changed", dir, "", "the lockfile has moved to another version since it was installed", fixBySync}}
	case behindWithEdits:
		merge := "Keep your edits with `skillctl sync " + s.name + " --merge`, or drop them with --force."
		return []Problem{{s.name, "changed", dir, "", "you edited it, and the lockfile has moved to another version since it was installed", merge}}
	}
	accept := "`skillctl verify --accept " + s.name + "`"
	fix := "Keep it with " + accept + ", or restore the locked files with `skillctl sync " + s.name + " --force`."
	switch {
	case lock.Is(s.tier.digest) && lock.Patched != "":
		fix = "Run `skillctl sync`, or forget the patch with " + accept + "."
		if s.view.acceptedPatch(s.name, lock) == nil {
			fix = "Its files are not on this machine. Have whoever accepted it commit " + s.view.ws.place(dir) + ", or forget the patch with " + accept + "."
		}
		return []Problem{{s.name, "changed", dir, "", "the patch that the lockfile accepts is not applied", fix}}
	case s.tier.digest == lock.Imported:
		return nil
	case s.tier.digest == lock.Digest || s.tier.digest == lock.Patched:
		return s.modeProblems(dir, s.tier.tree.Executables(), lock.Executable, fix)
	}
	if patch := s.view.acceptedPatch(s.name, lock); patch != nil {
		return s.fileProblems(dir, s.tier.tree, disk.TreeOf(patch), "the accepted patch", fix)
	}
	files, err := s.base(cmp.Or(lock.Imported, lock.Digest))
	var problems []Problem
	if err == nil {
		problems = s.fileProblems(dir, s.tier.tree, disk.TreeOf(files), "the locked version", fix)
	}
	if len(problems) == 0 && !errors.Is(err, errPending) {
		return []Problem{{s.name, "changed", dir, "", "it differs from the locked version, which is not on this machine to compare with", fix}}
	}
	return problems
}

// verifyPlacement explains one exchange of a forced sync.
func (s *installed) verifyPlacement(e exchange) []Problem {
	switch {
	case !e.Displaces:
		return []Problem{{s.name, "missing", e.Path, "", "the skill is enabled, but is not here", fixBySync}}
	case !e.adds():
		return []Problem{{s.name, "leftover", e.Path, "", "the skill is here, but is not enabled for this folder", fixBySync}}
	}
	misplaced := []Problem{{s.name, "link", e.Path, "", "it is not the link or copy that belongs here", fixBySync}}
	if !e.Expects.IsFolder() {
		return misplaced
	}
	f := s.view.folderAt[e.folder()]
	tree, _ := s.view.scan(f, s.name) // the plan has just read it
	fix := fixBySync
	if !s.copyIsClean(f, tree.Digest()) {
		fix = "Keep the edits with `skillctl sync " + s.name + " --from active`, or drop them with `skillctl sync " + s.name + " --force`."
	}
	problems := slices.Concat(
		s.fileProblems(e.Path, tree, s.content.tree, "the skill that this is a copy of", fix),
		s.modeProblems(e.Path, tree.Executables(), s.content.tree.Executables(), fixBySync))
	if len(problems) == 0 && e.Result != tree.Digest() {
		return misplaced
	}
	return problems
}

func (s *installed) fileProblems(dir string, tree, base disk.Tree, baseName, fix string) (problems []Problem) {
	for _, d := range tree.Since(base) {
		problems = append(problems, Problem{s.name, d.How, dir, d.Path, d.How + ", compared with " + baseName, fix})
	}
	return problems
}

// modeProblems passes over the bits that skillctl itself has carried over for the user.
func (s *installed) modeProblems(dir string, has, want []string, fix string) (problems []Problem) {
	if !disk.HasModes {
		return nil
	}
	kept := s.record.Notes.KeptModes
	for _, path := range without(without(want, has), kept) {
		problems = append(problems, Problem{s.name, "mode", dir, path, "it is no longer executable", fix})
	}
	for _, path := range without(without(has, want), kept) {
		problems = append(problems, Problem{s.name, "mode", dir, path, "it has become executable", fix})
	}
	return problems
}
