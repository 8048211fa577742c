package hub

import (
	"context"
	"slices"

	"github.com/skillctl/skillctl/internal/format/frontmatter"
	"github.com/skillctl/skillctl/pkg/skill"
)

// matchDigests replaces a bundle that is not its pin's with the same commit as git stores
// it, with LFS pointers and without submodules, if that is. Release 1 locked that form.
func (c *Client) matchDigests(ctx context.Context, pins []Pin, bundles []Bundle) {
	const commitLength = 40
	var unmatched []Pin
	var places []*Bundle
	for i, pin := range pins {
		if pin.Digest != "" && len(pin.Resolved) == commitLength && !pin.matches(bundles[i]) {
			unmatched = append(unmatched, pin)
			places = append(places, &bundles[i])
		}
	}
	jobs := c.jobs(unmatched)
	for i := range jobs {
		jobs[i].address.Known.AsCommitted = true
	}
	for i, committed := range c.run(ctx, jobs, false) {
		if unmatched[i].matches(committed) {
			*places[i] = committed
		}
	}
}

func (p Pin) matches(b Bundle) bool {
	if b.Err != nil {
		return false
	}
	files := b.Files
	if i := slices.IndexFunc(files, func(file skill.File) bool { return file.Path == skill.FileName }); i >= 0 && p.InstalledAs != "" && p.InstalledAs != b.Name {
		text, err := files[i].Bytes()
		if err == nil {
			text, err = frontmatter.Rename(skill.FileName, text, p.InstalledAs)
		}
		if err != nil {
			return false
		}
		files = slices.Clone(files)
		files[i] = skill.File{Path: skill.FileName, Data: text}
	}
	return files.Digest() == p.Digest
}
