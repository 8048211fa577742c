// Package inspect holds the commands that look and judge: audit, validate, verify,
// doctor and context. The rules themselves are in internal/check.
package inspect

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// A Target is a skill on this machine that a check reads.
type Target struct {
	Name string
	// Dir is "" for a builtin that is only in the binary.
	Dir   string
	Files fs.FS
}

func folderTarget(dir string) Target { return Target{filepath.Base(dir), dir, disk.Disk{}.FS(dir)} }

// Targets finds the skills that names and folders stand for, and returns the other
// arguments as addresses. With nested, a skill inside another is a target too.
func Targets(ctx context.Context, a *app.App, args []string, nested bool) (found []Target, addresses []string, err error) {
	if len(args) == 0 && disk.MainFile(os.DirFS(a.WorkDir)) != "" {
		args = []string{a.WorkDir}
	}
	var installed []app.Skill
	if len(args) == 0 || slices.ContainsFunc(args, address.IsBareName) {
		if installed, _, err = a.Skills(ctx); err != nil { // the check itself reports what cannot be read
			return nil, nil, err
		}
		installed = withStrangers(a, installed)
	}
	if len(args) == 0 {
		tellOfMissing(a, installed)
		found = installedTargets(installed, func(l workspace.Location) bool { return !app.IsIdleBuiltin(l) })
	}
	for _, arg := range args {
		path := a.Abs(arg)
		info, missing := os.Stat(path)
		named := installedTargets(installed, func(l workspace.Location) bool { return l.Name == arg })
		switch {
		case named != nil && (missing != nil || disk.MainFile(os.DirFS(path)) == ""):
			found = append(found, named...)
		case missing == nil && info.IsDir():
			below, err := skillsBelow(ctx, path, nested)
			if err != nil {
				return nil, nil, err
			}
			found = append(found, below...)
		case missing == nil && strings.EqualFold(info.Name(), skill.FileName):
			found = append(found, folderTarget(filepath.Dir(path)))
		case missing != nil && address.IsBareName(arg):
			var known []string
			for _, s := range installed {
				known = append(known, s.Name)
			}
			return nil, nil, fault.New(fault.NotFound, "there is no skill or folder named %s", arg).
				WithHint("%s", fault.DidYouMean(arg, known, "`skillctl list` shows the names."))
		default:
			addresses = append(addresses, arg)
		}
	}
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(found, func(t Target) bool {
		key := [2]string{t.Name, t.Dir}
		repeated := seen[key]
		seen[key] = true
		return repeated
	}), addresses, nil
}

// withStrangers adds the skills that agents load from folders which skillctl does not write.
func withStrangers(a *app.App, installed []app.Skill) []app.Skill {
	known := map[string]bool{}
	for _, s := range installed {
		known[s.Dir] = true
	}
	return append(installed, slices.DeleteFunc(activeSkills(a, installed), func(s app.Skill) bool { return known[s.Dir] })...)
}

// tellOfMissing keeps a check in a fresh clone from passing for one that has read the skills.
func tellOfMissing(a *app.App, installed []app.Skill) {
	var missing []string
	for _, s := range installed {
		if s.Missing {
			missing = append(missing, s.Name)
		}
	}
	if len(missing) > 0 {
		a.Tell(app.Notice{Text: "Not there to be read: " + strings.Join(missing, ", ") + ". `skillctl sync` brings the locked skills."})
	}
}

func installedTargets(installed []app.Skill, wanted func(workspace.Location) bool) (found []Target) {
	for _, s := range installed {
		if s.FS != nil && wanted(s.Location) {
			found = append(found, Target{s.Name, s.Dir, s.FS})
		}
	}
	return found
}

// skillsBelow finds the skills at any depth. A link is followed only if it leads
// straight to a skill, as in an agent's folder. A folder with none stands for itself.
func skillsBelow(ctx context.Context, top string, nested bool) (found []Target, err error) {
	err = fs.WalkDir(os.DirFS(top), ".", func(rel string, entry fs.DirEntry, err error) error {
		path := filepath.Join(top, rel)
		switch {
		case err != nil:
			return fault.Disk("read", path, err)
		case entry.IsDir() && rel != "." && names.Ignored(entry.Name()):
			return fs.SkipDir
		case (entry.IsDir() || entry.Type() == fs.ModeSymlink) && disk.MainFile(os.DirFS(path)) != "":
			found = append(found, folderTarget(path))
			if entry.IsDir() && !nested {
				return fs.SkipDir
			}
		}
		return ctx.Err()
	})
	if found == nil {
		found = []Target{folderTarget(top)}
	}
	return withoutLinksToOthers(found), err
}

// withoutLinksToOthers keeps one target for each real folder, the folder itself if it is there.
func withoutLinksToOthers(all []Target) []Target {
	kept := all[:0]
	index := map[string]int{}
	for _, t := range all {
		resolved, err := filepath.EvalSymlinks(t.Dir)
		if err != nil {
			resolved = t.Dir
		}
		t.Files = disk.Disk{}.FS(resolved)
		if at, seen := index[resolved]; !seen {
			index[resolved] = len(kept)
			kept = append(kept, t)
		} else if info, err := os.Lstat(t.Dir); err == nil && info.IsDir() {
			kept[at] = t
		}
	}
	return kept
}
