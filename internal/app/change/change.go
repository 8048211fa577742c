// Package change is the one path that a change to a workspace takes, whether it
// comes from the command line or the REST API: build a Request, and Run it.
package change

import (
	"context"
	"time"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Verb is one call on a workspace.
type Verb func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error)

// Request is a change that is asked for.
type Request struct {
	// Workspace is where it happens. With nil, that is the current one.
	Workspace *workspace.Workspace
	Verb      Verb
}

// Outcome is what a change did, in the shape that --json and the REST API give.
type Outcome struct {
	workspace.Report
	Scope  workspace.Scope `json:"scope"`
	Root   string          `json:"workspace"`
	DryRun bool            `json:"dry_run,omitempty"`
	// Error is the first failure. Other skills may have changed in spite of it.
	Error *fault.Error `json:"error,omitempty"`

	// Workspace is nil if it could not be opened.
	Workspace *workspace.Workspace `json:"-"`
	Took      time.Duration        `json:"-"`
}

// OnlyFailed reports whether the error is all there is to tell: no skill changed or was skipped.
func (o Outcome) OnlyFailed() bool { return o.Error != nil && len(o.Changes) == 0 }

// Run finds the workspace and calls the verb. Progress goes to a.Progress.
func Run(ctx context.Context, a *app.App, request Request) Outcome {
	started := time.Now()
	outcome := Outcome{DryRun: a.DryRun}
	if err := outcome.carryOut(ctx, a, request); err != nil {
		outcome.Error = fault.From(err)
	}
	outcome.Took = time.Since(started)
	// In JSON, an empty list is [] and not null.
	outcome.Changes = append([]workspace.Change{}, outcome.Changes...)
	outcome.Warnings = append([]string{}, outcome.Warnings...)
	return outcome
}

func (o *Outcome) carryOut(ctx context.Context, a *app.App, request Request) (err error) {
	ws := request.Workspace
	if ws == nil {
		if ws, err = a.Workspace(ctx); err != nil {
			return err
		}
	}
	o.Workspace = ws
	o.Scope = ws.Scope()
	o.Root = ws.Root()
	o.Report, err = request.Verb(ctx, ws)
	tellOfTrust(a, *o)
	return err
}
