package hub

import (
	"context"
	"path"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Locate says what the address of a file in a git repository means now, and downloads nothing.
// The Collection is named after the file's folder, and has no Bundles; known is as for Collect.
func (c *Client) Locate(ctx context.Context, request Request, known string) (Collection, error) {
	release, err := c.locateRequest(ctx, request, known)
	if err != nil {
		return Collection{}, err
	}
	if err := needsGit(release.Address); err != nil {
		return Collection{}, err
	}
	collection, err := describeCollection(ctx, release, known)
	folder := release.Address
	folder.Path = path.Dir("/" + folder.Path)[1:]
	exact := collection.Source
	collection.locateAt(folder)
	collection.Source = exact
	return collection, err
}

// Beside downloads single files at a pin whose Source is a file in a git repository. The paths
// start at that file's folder. One that leads to no file is left out.
func (c *Client) Beside(ctx context.Context, pin Pin, paths ...string) (skill.Files, error) {
	a, err := c.parser.Parse(pin.Source)
	if err == nil {
		err = needsGit(a)
	}
	var release *source.Release
	if err == nil {
		release, err = c.locate(ctx, a, pin.Resolved)
	}
	if err != nil {
		return nil, err
	}
	tree, err := release.Open(ctx)
	if err != nil {
		return nil, err
	}
	files, err := tree.FilesAt(ctx, path.Dir(release.Address.Path), paths)
	if err == nil && !c.stream {
		err = bringIntoMemory(files)
	}
	return files, err
}

func needsGit(a address.Address) error {
	if a.Kind == address.Git {
		return nil
	}
	return fault.New(fault.Invalid, "%s is not in a git repository", a).WithHint("Name the file as in owner/repo/%s.", path.Base(a.Location))
}
