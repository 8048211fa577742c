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
	// Rule is changed, added, missing, mode, link, leftover, stale-lock or unreadable.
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
		stale, selected := v.records.staleNames(), names
		for _, name := range names {
			if v.records.of(name).Entry == nil {
				return v.unknown(name)
			}
		}
		if len(names) == 0 {
			selected = slices.Concat(slices.Collect(maps.Keys(v.records.manifest.Skills)), slices.Collect(maps.Keys(v.leftovers())))
			slices.Sort(selected)
		}
		found := make([][]Problem, len(selected))
		inParallel(len(selected), func(i int) {
			_, isStale := slices.BinarySearch(stale, selected[i])
			found[i] = v.verify(selected[i], isStale)
		})
		if problems = slices.Concat(found...); v.downloads.pending() {
			return errPending
		}
		return nil
	})
	return problems, err
}

const fixBySync = "Run `skillctl sync`."

func (v *view) verify(name string, stale bool) []Problem {
	switch {
	case stale:
		return []Problem{{name, "stale-lock", v.ws.paths.Root, filepath.Base(v.ws.paths.Lockfile()), "the lockfile disagrees with the manifest", fixBySync}}
	case v.records.of(name).Entry == nil:
		if !slices.ContainsFunc(v.placements(), func(f *folder) bool { return f.has(name) && v.placedByUs(f, name) }) {
			return nil
		}
		return []Problem{{name, "leftover", v.active.at(name), "", "agents still see it, but it is not in the manifest", fixBySync}}
	}
	_, p, err := v.inspect(name)
	if err == nil && p.content.digest == "" {
		return []Problem{{name, "missing", v.customized.at(name), "", "the skill's folder is missing", fixBySync}}
	}
	var problems []Problem
	if err == nil {
		problems = p.verifyTier()
		// What a forced plan would exchange is what is out of place.
		p.intent.force, p.intent.exact = true, true
		err = p.planPlacements()
	}
	if err != nil {
		failure := fault.From(err)
		return append(problems, Problem{name, "unreadable", v.customized.at(name), "", failure.Message, failure.Hint})
	}
	for _, e := range p.step.Exchanges {
		problems = append(problems, p.verifyPlacement(e)...)
	}
	return problems
}

func (p *planner) verifyTier() []Problem {
	lock, dir := p.before.Lock, p.view.customized.at(p.name)
	if p.intent.entry.Source == "" {
		return nil
	}
	fix := "Keep it with `skillctl verify --accept " + p.name + "`, or restore the locked files with `skillctl sync " + p.name + " --force`."
	switch {
	case lock.Is(p.tierDigest) && lock.Patched != "":
		return []Problem{{p.name, "changed", dir, "", "the patch that the lockfile accepts is not applied", "Run `skillctl sync`, or forget the patch with `skillctl verify --accept " + p.name + "`."}}
	case p.tierDigest == lock.Imported:
		return nil
	case p.tierDigest == lock.Digest || p.tierDigest == lock.Patched:
		return p.modeProblems(dir, p.tier.Executables(), lock.Executable, fix)
	}
	if patch := p.acceptedPatch(); patch != nil {
		return p.fileProblems(dir, p.tier, disk.TreeOf(patch), "the accepted patch", fix)
	}
	files, err := p.mergeBase(cmp.Or(lock.Imported, lock.Digest))
	var problems []Problem
	if err == nil {
		problems = p.fileProblems(dir, p.tier, disk.TreeOf(files), "the locked version", fix)
	}
	if len(problems) == 0 && !errors.Is(err, errPending) {
		return []Problem{{p.name, "changed", dir, "", "its digest is not the locked one, and the locked files are not at hand to say more", fix}}
	}
	return problems
}

func (p *planner) verifyPlacement(e exchange) []Problem {
	problem := Problem{Skill: p.name, Rule: "link", Dir: e.Path, Message: "it is not the link or copy that belongs here", Fix: fixBySync}
	f := p.view.placements()[slices.IndexFunc(p.view.placements(), func(f *folder) bool { return f.path == e.folder() })]
	switch {
	case !e.Displaces:
		problem.Rule, problem.Message = "missing", "the skill is enabled, but is not here"
	case !e.adds():
		problem.Rule, problem.Message = "leftover", "the skill is here, but is not enabled for this folder"
	case f.entries[p.name].IsDir():
		tree, _ := p.view.scan(f, p.name) // the plan has just read it
		fix := fixBySync
		if !p.copyIsClean(tree.Digest(), p.wrote(f)) {
			fix = "Keep the edits with `skillctl sync " + p.name + " --from active`, or drop them with `skillctl sync " + p.name + " --force`."
		}
		problems := slices.Concat(p.fileProblems(e.Path, tree, p.content.tree, "the skill that this is a copy of", fix),
			p.modeProblems(e.Path, tree.Executables(), p.content.tree.Executables(), fixBySync))
		if len(problems) > 0 {
			return problems
		}
	}
	return []Problem{problem}
}

func (p *planner) fileProblems(dir string, tree, base disk.Tree, baseName, fix string) (problems []Problem) {
	for _, d := range tree.Since(base) {
		problems = append(problems, Problem{p.name, d.How, dir, d.Path, d.How + ", compared with " + baseName, fix})
	}
	return problems
}

func (p *planner) modeProblems(dir string, has, want []string, fix string) (problems []Problem) {
	report := func(paths, others []string, message string) {
		for _, path := range paths {
			if disk.HasModes && !slices.Contains(others, path) {
				problems = append(problems, Problem{p.name, "mode", dir, path, message, fix})
			}
		}
	}
	report(want, has, "it is no longer executable")
	report(has, want, "it has become executable")
	return problems
}

// Accept records the edits to installed skills in the lockfile, as deliberate patches
// that Verify passes. An update still has to merge them.
func (w *Workspace) Accept(ctx context.Context, names ...string) (Report, error) {
	if len(names) == 0 {
		return newReport(), fault.New(fault.Usage, "--accept needs the names of skills").WithHint("`skillctl verify` shows which are edited.")
	}
	return w.change(ctx, "verify --accept", func(v *view) (wish, error) {
		stale := v.records.staleNames()
		return wish{tasks: v.eachTracked(names, func(name string) (intent, error) {
			in, p, err := v.inspect(name)
			switch {
			case err != nil:
				return in, err
			case in.entry.Source == "":
				return in, errAlreadySo
			case !p.inTier() || slices.Contains(stale, name):
				return in, fault.New(fault.StaleLock, "%s is not installed as the manifest says", name).WithHint(fixBySync)
			}
			lock := *in.lock
			if lock.Patched = p.tierDigest; lock.Is(lock.Patched) {
				lock.Patched = ""
			}
			if disk.HasModes {
				lock.Executable = p.tier.Executables()
			}
			in.action, in.lock, in.message = ActionUpdate, &lock, "edits accepted in the lockfile"
			return in, nil
		})}, nil
	})
}
