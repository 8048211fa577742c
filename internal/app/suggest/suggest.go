// Package suggest offers a few skills that fit a project: those that its dependencies
// ship, then the catalogs' best for each technology that it uses.
package suggest

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/project"
)

// Offer is a skill, with why it is offered and what it would cost.
type Offer struct {
	library.SearchResult
	Because string `json:"because"`
	// Cost has no body for a skill that is only on a hub.
	inspect.Cost
	// Shipped is set for a skill that one of the project's dependencies ships.
	Shipped bool `json:"shipped,omitempty"`
}

// Report has the best offer first.
type Report struct {
	Results  []Offer  `json:"results"`
	Warnings []string `json:"warnings"`
	// HasManifests is false for a folder that names no dependency and no language.
	HasManifests bool `json:"-"`
}

// Suggest reads the project in the working folder. Only with askHubs does any name leave the machine.
func Suggest(ctx context.Context, a *app.App, lib *library.Library, askHubs bool) (*Report, error) {
	read, err := project.Read(a.WorkDir)
	if err != nil {
		return nil, err
	}
	s := &suggester{app: a, library: lib, taken: map[string]bool{}}
	s.report = Report{Results: []Offer{}, Warnings: append(lib.Warnings(), read.Warnings...), HasManifests: len(read.Dependencies) > 0}
	if err := s.noteInstalled(ctx); err != nil {
		return nil, err
	}
	s.stack = stackOf(read.Dependencies)
	s.offerShipped(read.Dependencies)
	if err := s.offerBest(ctx, askHubs); err != nil {
		return nil, err
	}
	s.report.Warnings = append([]string{}, s.report.Warnings...)
	return &s.report, ctx.Err()
}

type suggester struct {
	app     *app.App
	library *library.Library
	stack   *stack
	// prose is that of every description in the index.
	prose  prose
	report Report
	// taken holds the names and sources of what is installed or offered already.
	taken map[string]bool
}

// noteInstalled counts the skills that another tool put in an agent's folder too.
func (s *suggester) noteInstalled(ctx context.Context) error {
	skills, _, err := s.app.Skills(ctx)
	for _, installed := range skills {
		if !app.IsIdleBuiltin(installed.Location) {
			s.taken[names.Folder(installed.Name)] = true
			s.taken[installed.Source] = installed.Source != ""
		}
	}
	return err
}

func (s *suggester) isTaken(found library.Found) bool {
	return found.Installed || s.taken[names.Folder(found.Name)] || s.taken[found.Source]
}

func (s *suggester) add(offer Offer, body string) {
	offer.Cost = inspect.CostOf(offer.Name, offer.Description, body)
	s.taken[names.Folder(offer.Name)] = true
	s.report.Results = append(s.report.Results, offer)
}

func (s *suggester) warn(warning string) {
	if !slices.Contains(s.report.Warnings, warning) {
		s.report.Warnings = append(s.report.Warnings, warning)
	}
}

// Tokens is the cost in short, for a column.
func (o Offer) Tokens() string {
	if o.Body == 0 {
		return fmt.Sprintf("%d tokens", o.Listing)
	}
	return fmt.Sprintf("%d+%d tokens", o.Listing, o.Body)
}
