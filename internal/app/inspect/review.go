package inspect

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/abilities"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/tokens"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Reviewed is what someone should know of a skill before installing it. Its text is untrusted.
type Reviewed struct {
	Description, Text string
	Files             int
	Size              int64
	Findings          []finding.Finding
	Abilities         *abilities.Set
	Cost
}

// Review downloads and audits the very files that installing the pin would bring.
func Review(ctx context.Context, a *app.App, pin hub.Pin) (Reviewed, error) {
	client := a.Hub()
	defer client.Close()
	bundle := client.Restore(ctx, []hub.Pin{pin})[0]
	if bundle.Err != nil {
		return Reviewed{}, bundle.Err
	}
	main, _ := bundle.Files.Find(skill.FileName)
	data, err := main.Bytes()
	if err != nil {
		return Reviewed{}, err
	}
	parsed, err := skill.Parse(skill.FileName, data, a.Limits)
	if parsed == nil {
		return Reviewed{}, err
	}
	return Reviewed{
		Description: parsed.Description, Text: parsed.Body, Files: len(bundle.Files), Size: bundle.Files.Size(),
		Findings: auditBundle(bundle), Abilities: abilities.Of(bundle.Files), Cost: CostOf(parsed.Name, parsed.Description, parsed.Body),
	}, nil
}

// CostOf estimates what a skill that is not installed yet would cost.
func CostOf(name, description, body string) Cost {
	return Cost{Listing: tokens.Estimate(name + ": " + description), Body: tokens.Estimate(body)}
}

// InWords is the cost as a sentence without its full stop.
func (c Cost) InWords() string {
	words := fmt.Sprintf("About %d tokens on every turn", c.Listing)
	if c.Body > 0 {
		words += ", and " + humanize.Comma(int64(c.Body)) + " when it is used"
	}
	return words
}
