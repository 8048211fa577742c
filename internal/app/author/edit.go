package author

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/validate"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Edit hands a skill's SKILL.md to an editor, validates it, and passes the change on to
// its copies unless it has errors. An edited builtin becomes an override.
func Edit(ctx context.Context, a *app.App, ws *workspace.Workspace, name string, editor func(path string) error) (workspace.Report, []finding.Finding, error) {
	all, err := ws.Locate(ctx)
	if err != nil {
		return workspace.Report{}, nil, err
	}
	var known []string
	for _, l := range all {
		known = append(known, l.Name)
	}
	i := slices.Index(known, name)
	if i < 0 && app.IsImportable(ctx, ws, name) {
		return workspace.Report{}, nil, fault.New(fault.NotFound, "skillctl does not manage %s yet", name).WithHint("Take it over with `skillctl import %s`.", name)
	} else if i < 0 {
		return workspace.Report{}, nil, fault.New(fault.NotFound, "there is no skill %q in %s", name, ws.Root()).
			WithHint("%s", fault.DidYouMean(name, known, "Start a new one with `skillctl create`."))
	}
	if all[i].Tier == workspace.TierBuiltin {
		return override(ctx, a, ws, all[i], editor)
	}
	main := disk.MainFile(all[i].FS)
	if main == "" {
		return workspace.Report{}, nil, fault.New(fault.NotFound, "%s has no SKILL.md", all[i].Dir).WithHint("Restore it with `skillctl sync %s --force`.", name)
	}
	if err := editor(filepath.Join(all[i].Dir, main)); err != nil {
		return workspace.Report{}, nil, err
	}
	findings := finding.About(name, all[i].Dir, validate.Check(all[i].FS, name, validate.Options{Limits: a.Limits}))
	if _, unreadable := all[i].Load(a.Limits); unreadable != nil || all[i].Untracked {
		return workspace.Report{}, findings, nil //nolint:nilerr // the findings say why it cannot be read
	}
	report, err := ws.Sync(ctx, workspace.SyncOptions{Names: []string{name}})
	return report, findings, err
}

// override edits a scratch copy of a builtin, which stays if it cannot be installed.
func override(ctx context.Context, a *app.App, ws *workspace.Workspace, builtin workspace.Location, editor func(string) error) (workspace.Report, []finding.Finding, error) {
	original, err := disk.Read(builtin.FS, builtin.Name, a.Limits)
	if err != nil {
		return workspace.Report{}, nil, err
	}
	scratch, err := os.MkdirTemp("", "skillctl-edit-")
	if err != nil {
		return workspace.Report{}, nil, fault.Disk("create a folder in", os.TempDir(), err)
	}
	dir := filepath.Join(scratch, builtin.Name)
	if err = disk.PublishFolder(dir, original); err == nil {
		err = editor(filepath.Join(dir, disk.MainFile(builtin.FS)))
	}
	files, readErr := disk.Read(os.DirFS(dir), dir, a.Limits)
	if readErr == nil && files.Digest() == original.Digest() {
		os.RemoveAll(scratch)
		return workspace.Report{Unchanged: []string{builtin.Name}}, nil, err
	}
	var report workspace.Report
	if err == nil && readErr == nil {
		// Force: the scratch copy began as the active copy, and so holds any edits made there.
		report, err = ws.Install(ctx, workspace.Installation{Bundles: []hub.Bundle{{Name: builtin.Name, Files: files}}, NoEnable: !builtin.Enabled, Force: true})
	}
	if err != nil || readErr != nil {
		a.Tell(app.Notice{Text: "Your edits are kept in " + dir})
		return report, nil, cmp.Or(err, readErr)
	}
	findings := finding.About(builtin.Name, "", validate.Check(os.DirFS(dir), builtin.Name, validate.Options{Limits: a.Limits}))
	os.RemoveAll(scratch)
	return report, findings, nil
}
