package author

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/ignore"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/frontmatter"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Patch is the user's edits to a skill, for `git apply`. Its text is untrusted.
type Patch struct {
	Skill    string `json:"skill"`
	Source   string `json:"source"`
	Resolved string `json:"resolved"`
	// Folder is the skill's place in its repository. It is "" at the root, and where there is no repository.
	Folder string `json:"folder"`
	Text   string `json:"patch"`
}

// MakePatch compares a skill with the version that was installed.
func MakePatch(ctx context.Context, a *app.App, ws *workspace.Workspace, name string) (Patch, error) {
	edits, err := ws.Edits(ctx, name)
	if err != nil {
		return Patch{}, err
	}
	patch := Patch{Skill: name, Source: edits.Pin.Source, Resolved: edits.Pin.Resolved, Folder: folderInRepository(edits.Pin)}
	if err := undoRename(ctx, a, &edits); err != nil {
		return patch, err
	}
	after, err := withoutPrivateFiles(a, edits)
	if err != nil {
		return patch, err
	}
	if err := checkNoNewSecret(edits.Before, after); err != nil {
		return patch, err
	}
	patch.Text, err = gitDiff(ctx, patch.Folder, edits.Before, after)
	return patch, err
}

func folderInRepository(pin hub.Pin) string {
	switch source := address.Stored(cmp.Or(pin.Upstream, pin.Source)); source.Kind {
	case address.Git:
		return cmp.Or(pin.Folder, source.Path)
	case address.Local:
		if root := ignore.Repository(pin.Source); root != "" && app.IsFolder(pin.Source) {
			if below, _ := pathBelow(root, filepath.Join(pin.Source, pin.Folder)); below != "." {
				return below
			}
		}
	}
	return ""
}

// withoutPrivateFiles keeps from the skill's author the user's own .env, and new files
// that the skill ignores, such as a login that one of its scripts has saved.
func withoutPrivateFiles(a *app.App, edits workspace.Edits) (after skill.Files, err error) {
	ignored, err := ignoredAmong(edits.After)
	if err != nil {
		return nil, err
	}
	for _, file := range edits.After {
		original, wasThere := edits.Before.Find(file.Path)
		isEdited := !wasThere || original.Sum() != file.Sum()
		isIgnored := slices.ContainsFunc(ignored, func(path string) bool { return strings.HasPrefix(file.Path+"/", path+"/") })
		switch {
		case isEdited && isSecretsFile(file.Path):
			a.Tell(app.Notice{Text: file.Path + " is not in the patch, since it may hold secrets."})
			if wasThere {
				after = append(after, original)
			}
		case !wasThere && isIgnored:
			a.Tell(app.Notice{Text: file.Path + " is not in the patch, since the skill ignores it."})
		default:
			after = append(after, file)
		}
	}
	return after, nil
}

// ignoredAmong works on a copy, so that only the skill's own ignore files count.
func ignoredAmong(files skill.Files) ([]string, error) {
	temporary, err := os.MkdirTemp("", "skillctl-patch")
	if err != nil {
		return nil, fault.Disk("create a folder in", os.TempDir(), err)
	}
	defer os.RemoveAll(temporary)
	copied := filepath.Join(temporary, "skill")
	if err := disk.PublishFolder(copied, files); err != nil {
		return nil, err
	}
	return ignore.OwnPaths(copied)
}

// checkNoNewSecret lets through what the source has itself, so that a patch can remove that.
func checkNoNewSecret(before, after skill.Files) error {
	theirs := secretsIn(before)
	for _, found := range secretsIn(after) {
		if !slices.ContainsFunc(theirs, func(f finding.Finding) bool { return f.Key == found.Key }) {
			return fault.New(fault.Risky, "no patch is made, since it could give away a secret: %s", found.String()).
				WithHint("Take it out of the skill, or write a plain placeholder such as YOUR_KEY, and make the patch again.")
		}
	}
	return nil
}

// undoRename gives both sides the source's own `name`, which `install --as` has changed.
func undoRename(ctx context.Context, a *app.App, edits *workspace.Edits) error {
	before, _ := edits.Before.Find(skill.FileName)
	after, isKept := edits.After.Find(skill.FileName)
	if edits.Pin.Name == edits.Pin.InstalledAs || !isKept || before.Sum() == after.Sum() {
		return nil
	}
	client := a.Hub()
	defer client.Close()
	bundle := client.Restore(ctx, []hub.Pin{edits.Pin})[0]
	if bundle.Err != nil {
		return bundle.Err
	}
	original, _ := bundle.Files.Find(skill.FileName)
	originalText, originalErr := original.Bytes()
	edits.Before, edits.After = slices.Clone(edits.Before), slices.Clone(edits.After)
	for _, files := range []skill.Files{edits.Before, edits.After} {
		i := slices.IndexFunc(files, func(file skill.File) bool { return file.Path == skill.FileName })
		text, err := files[i].Bytes()
		if err := errors.Join(originalErr, err); err != nil {
			return err
		}
		files[i] = skill.File{Path: skill.FileName, Mode: files[i].Mode, Data: frontmatter.CopyName(originalText, text)}
	}
	return nil
}

// gitDiff lets git write the patch, so that it is exact for modes, binary files and odd names.
func gitDiff(ctx context.Context, folder string, before, after skill.Files) (string, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return "", fault.New(fault.NotFound, "a patch is made with git, which is not on the PATH").WithHint("Install git, or read the edits with plain `skillctl diff`.")
	}
	dir, err := os.MkdirTemp("", "skillctl-patch")
	if err != nil {
		return "", fault.Disk("create a folder in", os.TempDir(), err)
	}
	defer os.RemoveAll(dir)
	if !filepath.IsLocal(cmp.Or(folder, ".")) {
		return "", fault.New(fault.Invalid, "the skill's folder, %q, is outside its repository", folder).WithHint("Install the skill again.")
	}
	for side, files := range map[string]skill.Files{"a": before, "b": after} {
		if err := disk.PublishFolder(filepath.Join(dir, side, folder), files); err != nil {
			return "", err
		}
	}
	// The folders a and b are the prefixes. No setting or repository of the user's may change the format.
	diff := exec.CommandContext(ctx, git, "diff", "--no-index", "--no-prefix", "--binary", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv", "a", "b")
	diff.Dir, diff.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=" + os.DevNull}
	var complaint bytes.Buffer
	diff.Stderr = &complaint
	text, err := diff.Output()
	const differs = 1
	if err != nil && (diff.ProcessState.ExitCode() != differs || len(text) == 0) {
		return "", fault.New(fault.IO, "git could not make the patch: %w: %s", err, strings.TrimSpace(complaint.String())).WithHint("Check that `git diff --no-index` works.")
	}
	return string(text), nil
}
