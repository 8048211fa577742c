package inspect

import (
	"context"
	"errors"
	"path"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Checked is the outcome of audit or validate.
type Checked struct {
	Findings []finding.Finding
	Skills   int
}

// A check judges one skill, whether it is on this machine or comes from an address.
type check struct {
	// nested makes a skill inside another a target of its own.
	nested bool
	folder func(Target) []finding.Finding
	bundle func(hub.Bundle) []finding.Finding
}

// runCheck runs c on each skill that the arguments stand for, several at a time. It installs nothing.
func runCheck(ctx context.Context, a *app.App, args []string, c check) (Checked, error) {
	targets, addresses, err := Targets(ctx, a, args, c.nested)
	if err != nil {
		return Checked{}, err
	}
	if len(args) == 0 && len(targets) == 0 {
		a.Tell(app.Notice{Text: "No skill is installed. To check a folder, name it."})
	}
	bundles, err := fetchToCheck(ctx, a, addresses)
	if err != nil {
		return Checked{}, err
	}
	found := make([][]finding.Finding, len(targets)+len(bundles))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range found {
		group.Go(func() error {
			switch {
			case ctx.Err() != nil:
			case i < len(targets):
				found[i] = finding.About(targets[i].Name, targets[i].Dir, c.folder(targets[i]))
			default:
				bundle := bundles[i-len(targets)]
				found[i] = finding.About(bundle.Name, "", c.bundle(bundle))
			}
			return ctx.Err()
		})
	}
	err = group.Wait()
	return Checked{slices.Concat(found...), len(found)}, err
}

// fetchToCheck gets what `install --all` would. A mistake in a SKILL.md is that
// skill's finding, also where it is the only skill at its address.
func fetchToCheck(ctx context.Context, a *app.App, addresses []string) (all []hub.Bundle, err error) {
	if addresses == nil {
		return nil, nil
	}
	client := a.Hub()
	defer client.Close()
	for _, address := range addresses {
		passedOver := func(line string) { a.Tell(app.Notice{Text: line}) }
		bundles, err := client.Fetch(ctx, hub.Request{Address: address, All: true, PassedOver: passedOver})
		if _, mistaken := errors.AsType[*skill.ParseError](err); mistaken {
			bundles = []hub.Bundle{{Name: path.Base(app.WithoutSecrets(address)), Err: err}}
		} else if err != nil {
			return nil, err
		}
		all = append(all, bundles...)
	}
	return all, nil
}

// unreadable makes a finding of a failure, so that the other skills are still checked.
func unreadable(name string, err error) finding.Finding {
	failure := fault.From(err)
	return finding.Finding{Skill: name, Rule: "unreadable", Severity: finding.Error, Message: failure.Message, Fix: failure.Hint}
}
