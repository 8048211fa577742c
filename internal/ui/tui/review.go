package tui

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/ui/widget"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// review is what to know before installing: the source, the cost, the audit's findings and the text.
func (b *browser) review(ctx context.Context, lib *library.Library, result library.SearchResult, width int) []string {
	if result.Plugin || result.Tier == workspace.TierBuiltin {
		reading, err := library.Read(ctx, b.app, result.Found)
		lines := b.text(reading.Body, err, width)
		if result.Plugin {
			lines = append(lines, "", b.style.Faint("Its skills are audited when it is installed."))
		}
		return lines
	}
	reviewed, err := inspect.Review(ctx, b.app, lib.Pin(result))
	if err != nil {
		return b.text("", err, width)
	}
	lines := wrapped(fmt.Sprintf("%s\n%s, %s. %s.", b.app.Short(result.Source),
		english.Plural(reviewed.Files, "file", ""), humanize.Bytes(uint64(reviewed.Size)), reviewed.InWords()), width)
	for i, line := range lines {
		lines[i] = b.style.Faint(line)
	}
	for _, line := range widget.Break(b.wording.Abilities(reviewed.Abilities), width) {
		lines = append(lines, b.style.Caution(line))
	}
	gap := []string{""}
	return slices.Concat(b.findingLines(reviewed.Findings, width), gap, lines, gap, wrapped(reviewed.Description, width), gap, b.text(reviewed.Text, nil, width))
}

func (b *browser) findingLines(findings []finding.Finding, width int) []string {
	if len(findings) == 0 {
		return []string{b.style.Good("✓ The audit found nothing.") + b.style.Faint(" That is no guarantee: read on.")}
	}
	lines := []string{b.style.Bold("The audit has " + english.Plural(len(findings), "finding", "") + ":")}
	colours := map[finding.Severity]func(string) string{finding.Error: b.style.Bad, finding.Warning: b.style.Caution, finding.Note: b.style.Faint}
	for _, severity := range []finding.Severity{finding.Error, finding.Warning, finding.Note} {
		for _, f := range findings {
			if f.Severity != severity {
				continue
			}
			for _, line := range wrapped(string(severity)+": "+f.String(), width) {
				lines = append(lines, colours[severity](line))
			}
		}
	}
	return lines
}
