package inspect

import (
	"context"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// Audit scans skills by name, folder or address, or else those installed. It installs nothing.
func Audit(ctx context.Context, a *app.App, args []string) (Checked, error) {
	return runCheck(ctx, a, args, check{folder: func(t Target) []finding.Finding { return auditFolder(a, t) }, bundle: auditBundle})
}

func auditFolder(a *app.App, t Target) []finding.Finding {
	files, err := disk.Read(t.Files, t.Name, a.Limits)
	if err != nil {
		return []finding.Finding{unreadable(t.Name, err)}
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
