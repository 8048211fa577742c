package workspace

import (
	"context"

	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// DefaultAgents are those that a new skill is for, unless its Installation names
// others: the manifest's, or else those found on this machine.
func (w *Workspace) DefaultAgents(ctx context.Context) (ids []string, err error) {
	err = w.withView(ctx, false, func(v *view) error {
		ids, _ = v.audience(&manifest.Entry{}, v.records.manifest.Settings)
		return nil
	})
	return ids, err
}
