package author

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/ignore"
	"github.com/skillctl/skillctl/pkg/skill"
)

// shipment is a skill on its way out, with the files that are to go.
type shipment struct {
	name string
	// dir is "" for a builtin that is only in the binary.
	dir   string
	skill *skill.Skill
	files skill.Files
	// leftOut are the ignored files and folders, and omitted the files that the destination does not take.
	leftOut, omitted []string
	// warnings are what an install would say.
	warnings []string
}

// findTargets gives the skills that names and folders stand for, as the checks find them.
func findTargets(ctx context.Context, a *app.App, args []string) ([]inspect.Target, error) {
	targets, others, err := inspect.Targets(ctx, a, args, false)
	if err == nil && (others != nil || targets == nil) {
		err = noSkillAt(app.WithoutSecrets(append(others, a.WorkDir)[0]))
	}
	return targets, err
}

func noSkillAt(place string) error {
	return fault.New(fault.NotFound, "there is no skill at %s", place).WithHint("Name a skill's folder, a folder of skills, or an installed skill.")
}

// findOwnTargets is findTargets for what goes to other people. With no argument it looks in the
// working folder. In a folder of skills it passes over those that are likely someone else's, or copies.
func findOwnTargets(ctx context.Context, a *app.App, args []string) (own []inspect.Target, err error) {
	if len(args) == 0 {
		args = []string{a.WorkDir}
	}
	targets, err := findTargets(ctx, a, args)
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		if disk.MainFile(t.Files) == "" {
			return nil, noSkillAt(t.Dir)
		}
		if why := whyPassedOver(a, args, t); why != "" {
			tellPassedOver(a, t, why)
		} else {
			own = append(own, t)
		}
	}
	if own == nil {
		return nil, noSkillAt(strings.Join(args, ", "))
	}
	return own, nil
}

// foundIn gives the nearest folder among args that a skill lies below, and its path from there.
// Both are "" for a skill that was named itself.
func foundIn(a *app.App, args []string, t inspect.Target) (folder, path string) {
	for _, arg := range args {
		below, isBelow := pathBelow(a.Abs(arg), t.Dir)
		if arg == t.Name && !isBelow || below == "." {
			return "", ""
		}
		if isBelow && (path == "" || len(below) < len(path)) {
			folder, path = a.Abs(arg), below
		}
	}
	return folder, path
}

func tellPassedOver(a *app.App, t inspect.Target, why string) {
	a.Tell(app.Notice{Text: a.Short(t.Dir) + " is passed over, since " + why + "; name it to include it."})
}

// withoutIgnoredSkills passes over the ignored skills of a folder, unless that whole folder is ignored.
func withoutIgnoredSkills(a *app.App, args []string, targets []inspect.Target) (kept []inspect.Target) {
	for _, t := range targets {
		if folder, _ := foundIn(a, args, t); folder != "" && isIgnored(t.Dir) && !isIgnored(folder) {
			tellPassedOver(a, t, "it is ignored")
		} else {
			kept = append(kept, t)
		}
	}
	return kept
}

func isIgnored(dir string) bool {
	hides, _ := ignore.Hides(dir) // reading the skill reports a broken ignore file
	return hides
}

func whyPassedOver(a *app.App, args []string, t inspect.Target) string {
	_, path := foundIn(a, args, t)
	if path == "" {
		return ""
	}
	if strings.Contains("/"+path, "/.") {
		return "it is in a hidden folder"
	}
	if isIgnored(t.Dir) {
		return "it is ignored"
	}
	if parsed, err := skill.Load(t.Dir, a.Limits); err == nil && parsed.Internal {
		return "it is marked as internal"
	}
	return ""
}

// pathBelow gives path as seen from dir, with forward slashes, if it is dir or inside it.
func pathBelow(dir, path string) (string, bool) {
	below, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsLocal(below) {
		return "", false
	}
	return filepath.ToSlash(below), true
}

// readShipments reads skills as installing their folders would, less what is ignored, and less
// output, which is about to be written and may lie inside a skill.
func readShipments(ctx context.Context, a *app.App, targets []inspect.Target, output string) (all []*shipment, err error) {
	client := a.Hub()
	defer client.Close()
	dirs := map[string]string{}
	for _, t := range targets {
		s, err := readShipment(ctx, a, client, t, output)
		if err != nil {
			return nil, err
		}
		if other, isTaken := dirs[s.name]; isTaken {
			return nil, fault.New(fault.NameTaken, "two of the skills are named %s: %s and %s", s.name, other, s.dir).WithHint("Name only one of them.")
		}
		dirs[s.name] = s.dir
		var earlier []string
		s.files, earlier = withoutEarlierOutput(s.name, s.files)
		for _, file := range earlier {
			a.Tell(app.Notice{Text: s.name + ": " + file + " is left out, since pack wrote it."})
		}
		all = append(all, s)
	}
	return all, nil
}

func readShipment(ctx context.Context, a *app.App, client *hub.Client, t inspect.Target, output string) (*shipment, error) {
	if t.Dir == "" {
		return readBuiltin(t, a.Limits)
	}
	realDir, err := filepath.EvalSymlinks(t.Dir)
	if err != nil {
		return nil, fault.Disk("read", t.Dir, err)
	}
	leftOut, err := ignore.Paths(realDir)
	if err != nil {
		return nil, err
	}
	hidden := slices.Clone(leftOut)
	if below, isInside := pathBelow(t.Dir, output); isInside && below != "." {
		hidden = append(hidden, below)
	}
	bundle, err := fetchWithout(ctx, a, client, t, hidden)
	if err != nil {
		return nil, err
	}
	return &shipment{name: bundle.Name, dir: t.Dir, skill: bundle.Skill, files: bundle.Files, leftOut: leftOut, warnings: bundle.Warnings}, nil
}

// fetchWithout installs from a copy that lacks the hidden paths. What is hidden then counts
// against no limit, and no link can bring it back in.
func fetchWithout(ctx context.Context, a *app.App, client *hub.Client, t inspect.Target, hidden []string) (hub.Bundle, error) {
	fetch := func(dir string) (hub.Bundle, error) {
		bundles, err := client.Fetch(ctx, hub.Request{Address: dir})
		if err != nil {
			return hub.Bundle{}, err
		}
		return bundles[0], bundles[0].Err
	}
	if len(hidden) == 0 {
		return fetch(t.Dir)
	}
	slices.Sort(hidden)
	files, err := disk.Read(without{t.Files, hidden}, t.Dir, a.Limits)
	if err != nil {
		return hub.Bundle{}, err
	}
	temporary, err := os.MkdirTemp("", "skillctl-pack")
	if err != nil {
		return hub.Bundle{}, fault.Disk("create a folder in", os.TempDir(), err)
	}
	defer os.RemoveAll(temporary)
	copied := filepath.Join(temporary, filepath.Base(t.Dir))
	if err := disk.PublishFolder(copied, files); err != nil {
		return hub.Bundle{}, err
	}
	bundle, err := fetch(copied)
	if err != nil && !errors.Is(err, context.Canceled) {
		failure := fault.From(err)
		failure.Message = strings.ReplaceAll(failure.Message, copied, t.Dir)
		return bundle, failure
	}
	return bundle, err
}

// without is a folder whose listings lack some paths, which are sorted.
type without struct {
	fs.FS
	hidden []string
}

func (w without) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, dir)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		_, isHidden := slices.BinarySearch(w.hidden, strings.TrimPrefix(dir+"/"+entry.Name(), "./"))
		return isHidden
	}), err
}

func (w without) ReadLink(name string) (string, error)   { return fs.ReadLink(w.FS, name) }
func (w without) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(w.FS, name) }

func readBuiltin(t inspect.Target, limits skill.Limits) (*shipment, error) {
	files, err := disk.Read(t.Files, t.Name, limits)
	if err != nil {
		return nil, err
	}
	main, _ := files.Find(skill.FileName)
	text, err := main.Bytes()
	if err != nil {
		return nil, err
	}
	parsed, err := skill.Parse(t.Name, text, limits)
	return &shipment{name: t.Name, skill: parsed, files: files}, err
}
