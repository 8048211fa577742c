package workspace

import (
	"context"
	"time"

	"github.com/skillctl/skillctl/internal/check/policy"
)

// Rules are what the policies in force say of skills that are not downloaded yet.
type Rules struct {
	// NotAfter is for a hub.Request, so that it passes over versions that are too new.
	NotAfter time.Time

	ws       *Workspace
	policies policy.Set
}

// Rules reads the policies of the machine, the user, the workspace and its baselines. It asks no source.
func (w *Workspace) Rules(ctx context.Context) (rules Rules, err error) {
	err = w.withView(ctx, false, func(v *view) error {
		set, err := v.recordedPolicies()
		rules = Rules{NotAfter: v.notAfter(), ws: w, policies: set}
		return err
	})
	return rules, err
}

// Check is the error that allow or deny has for a skill from a source at some commit or version, if any.
func (r Rules) Check(name, source, resolved string) error {
	if len(r.policies) == 0 {
		return nil
	}
	return r.policies.CheckOrigins(name, []policy.Origin{r.ws.origin("comes from", source, resolved, name)})
}

// Version is the same for the same rules, and is "" if there are none.
func (r Rules) Version() (version string) {
	for _, p := range r.policies {
		version += p.Rules()
	}
	return version
}
