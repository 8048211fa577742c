package author

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Submit adds a hand-written skill from the text of its files, by path. It is
// checked as a folder given to `install` is.
func Submit(ctx context.Context, a *app.App, ws *workspace.Workspace, name string, files map[string]string, how workspace.Installation) (workspace.Report, error) {
	if len(files) > a.Limits.Files {
		return workspace.Report{}, fault.New(fault.Invalid, "a skill has at most %d files", a.Limits.Files).WithHint("Send fewer, or raise limits.max_files.")
	}
	parsed, err := skill.Parse(skill.FileName, []byte(files[skill.FileName]), a.Limits)
	if err != nil {
		return workspace.Report{}, err
	}
	dir, err := os.MkdirTemp("", "skillctl-submit")
	if err != nil {
		return workspace.Report{}, fault.Disk("create a folder in", os.TempDir(), err)
	}
	defer os.RemoveAll(dir)
	if err := writeSubmitted(dir, files); err != nil {
		return workspace.Report{}, err
	}
	client := a.Hub()
	defer client.Close()
	if how.Bundles, err = client.Fetch(ctx, hub.Request{Address: dir}); err != nil {
		return workspace.Report{}, err
	}
	for i := range how.Bundles {
		how.Bundles[i].Source = "" // hand-written
	}
	if name != parsed.Name {
		how.As = name
	}
	return ws.Install(ctx, how)
}

func writeSubmitted(dir string, files map[string]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fault.Disk("open", dir, err)
	}
	defer root.Close()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !fs.ValidPath(name) || strings.Contains(name, `\`) ||
			root.MkdirAll(path.Dir(name), 0o755) != nil || root.WriteFile(name, []byte(files[name]), 0o644) != nil {
			return fault.New(fault.Invalid, "%q cannot be a file of the skill", name).WithHint("Use a relative path with forward slashes, such as references/guide.md.")
		}
	}
	return nil
}
