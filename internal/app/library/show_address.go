package library

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/abilities"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Preview is what an address holds: one skill, or a choice of them.
type Preview struct {
	// Offers is set if there are several skills; Shown is then nil.
	Offers []hub.Candidate
	// PassedOver goes with Offers, and says what else is at the address.
	PassedOver []string
	Shown      *Shown
	files      skill.Files
}

// PreviewAddress reads the skill at an address, and installs nothing.
func PreviewAddress(ctx context.Context, a *app.App, typed string, section Section) (*Preview, error) {
	client := a.Hub()
	defer client.Close()
	passedOver := []string{}
	request := hub.Request{Address: typed, PassedOver: func(line string) { passedOver = append(passedOver, line) }}
	offers, err := client.List(ctx, request)
	if err != nil || len(offers) != 1 {
		return &Preview{Offers: offers, PassedOver: passedOver}, err
	}
	passedOver = nil // Fetch tells it again
	bundles, err := client.Fetch(ctx, request)
	if err != nil {
		return nil, err
	}
	bundle := bundles[0]
	if bundle.Err != nil {
		return nil, bundle.Err
	}
	s := bundle.Skill
	shown := &Shown{
		Found: Found{
			Name: cmp.Or(s.Name, bundle.Name), Description: s.Description, Source: bundle.Source, Risk: s.Risk,
			Category: cmp.Or(strings.ToLower(s.Category), "uncategorized"), Tags: append([]string{}, s.Tags...),
		},
		Resolved: bundle.Resolved, Size: bundle.Files.Size(), Versions: offers[0].Versions, Warnings: slices.Concat(passedOver, bundle.Warnings),
	}
	if bundle.Suspicion != "" {
		shown.Warnings = append(shown.Warnings, bundle.Suspicion)
	}
	if app.IsFolder(bundle.Source) {
		shown.Path = bundle.Source
	}
	locations, _ := a.Locate(ctx) // an address can be looked at even from a broken workspace
	shown.Installed = slices.ContainsFunc(locations, func(l workspace.Location) bool { return l.Source == bundle.Source })
	for _, file := range bundle.Files {
		shown.Files = append(shown.Files, file.Path)
	}
	main, _ := bundle.Files.Find(skill.FileName)
	text, err := main.Bytes()
	if err != nil {
		return nil, err
	}
	withBody := *s // a streamed bundle has none
	if whole, _ := skill.Parse(skill.FileName, text, a.Limits); whole != nil {
		withBody.Body = whole.Body
	}
	shown.setBody(&withBody, section)
	shown.Abilities = abilities.Of(bundle.Files)
	return &Preview{Shown: shown, files: bundle.Files}, nil
}

// PreviewName reads ClawHub's skill of a name that this machine lacks, as
// install would. The name may be a slip, so a hub that does not have it, or
// is slow or down, leaves notHere as the answer.
func PreviewName(ctx context.Context, a *app.App, name string, section Section, notHere error) (*Preview, error) {
	const patience = 3 * time.Second
	if a.Offline || !address.IsBareName(name) {
		return nil, notHere
	}
	typed := "clawhub:" + name
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	a.Tell(app.AskingHubs{Hub: "ClawHub"})
	preview, err := PreviewAddress(brief, a, typed, section)
	switch {
	case fault.Is(err, fault.NotFound):
		return nil, notHere
	case err != nil && (brief.Err() != nil || fault.Is(err, fault.Network)):
		return nil, fault.New(fault.NotFound, "%w on this machine, and ClawHub did not answer", notHere).
			WithHint("%s To ask ClawHub again, run `skillctl show %s`.", fault.From(notHere).Hint, typed)
	}
	return preview, err
}

// ReadFile returns one file of the skill.
func (p *Preview) ReadFile(typed string) ([]byte, error) {
	path, err := cleanFile(p.Shown.Name, typed)
	if err != nil {
		return nil, err
	}
	file, ok := p.files.Find(path)
	if !ok {
		return nil, noSuchFile(p.Shown.Name, path, p.Shown.Files)
	}
	return file.Bytes()
}
