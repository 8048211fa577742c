package app

import (
	"context"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// Audit scans skills by name, folder or address, or else those installed. It installs nothing.
func (a *App) Audit(ctx context.Context, args []string) (Checked, error) {
	return a.check(ctx, args, check{folder: a.auditFolder, bundle: auditBundle})
}

func (a *App) auditFolder(t target) []finding.Finding {
	files, err := disk.Read(t.files, t.name, a.Limits)
	if err != nil {
		return []finding.Finding{unreadable(t.name, err)}
	}
	return audit.Scan(files)
}

func auditBundle(bundle hub.Bundle) []finding.Finding {
	if bundle.Err != nil {
		return []finding.Finding{unreadable(bundle.Name, bundle.Err)}
	}
	findings := audit.Scan(bundle.Files)
	if bundle.Suspicion != "" {
		findings = append(findings, finding.Finding{
			Rule: "hub-suspicious", Severity: finding.Error, Message: bundle.Suspicion,
			Fix: "Read the hub's report, and the skill, before you use it.",
		})
	}
	return findings
}
