package inspect

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/names"
)

// Audit scans skills by name, folder or address, or else those installed. It installs nothing.
func Audit(ctx context.Context, a *app.App, args []string) (Checked, error) {
	admissions := admissionsByFolder(ctx, a)
	signed := sync.OnceValue(func() map[string]bool { return signedDigests(ctx, a) })
	return runCheck(ctx, a, args, check{bundle: auditBundle, folder: func(t Target) []finding.Finding {
		findings := auditFolder(a, t, signed)
		if admission, isLocked := admissions[realFolder(t.Dir)]; isLocked {
			return admission.Soften(findings)
		}
		return findings
	}})
}

// admissionsByFolder is what the lockfiles in sight say of their skills, by each skill's real folder.
// A workspace that cannot be read accepts nothing.
func admissionsByFolder(ctx context.Context, a *app.App) map[string]audit.Admission {
	byFolder := map[string]audit.Admission{}
	quiet := *a
	quiet.Progress = nil // finding the targets tells of the workspaces
	all, _ := quiet.Workspaces()
	for _, ws := range all {
		admissions, _ := ws.Admissions()
		located, _ := ws.Locate(ctx)
		for _, l := range located {
			if admission, isLocked := admissions[l.Name]; isLocked && l.Dir != "" {
				byFolder[realFolder(l.Dir)] = audit.Admission(admission)
			}
		}
	}
	return byFolder
}

func realFolder(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

// signedDigests are those of the installed skills that arrived with a good signature.
func signedDigests(ctx context.Context, a *app.App) map[string]bool {
	quiet := *a
	quiet.Progress = nil
	skills, _, _ := quiet.Skills(ctx) // a workspace that cannot be read vouches for nothing
	digests := map[string]bool{}
	for _, s := range skills {
		if s.Signer != "" {
			digests[s.Digest] = true
		}
	}
	return digests
}

func auditFolder(a *app.App, t Target, signed func() map[string]bool) []finding.Finding {
	files, err := disk.Read(t.Files, t.Name, a.Limits)
	if err != nil {
		return []finding.Finding{unreadable(t.Name, err)}
	}
	ofSignature := audit.Signature(files)
	if ofSignature != nil && signed()[files.Digest()] {
		ofSignature = nil // only the name that it was installed under differs from what was signed
	}
	return slices.Concat(audit.Scan(files), ofSignature, notRead(t.Files))
}

// notRead names the code that no digest covers. It is never installed, but a clone can hold it.
func notRead(folder fs.FS) (findings []finding.Finding) {
	_ = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error { // the files were just read
		if err != nil || !names.Ignored(entry.Name()) {
			return err
		}
		if !slices.Contains([]string{".git", ".DS_Store", "Thumbs.db"}, entry.Name()) {
			findings = append(findings, finding.Finding{
				Rule: "not-read", Severity: finding.Note, File: path,
				Message: "was not read: no lockfile covers it, though the skill's scripts may run it",
				Fix:     "If you did not make it yourself, delete it, or audit it as a folder of its own.",
			})
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return findings
}

func auditBundle(bundle hub.Bundle) []finding.Finding {
	if bundle.Err != nil {
		return []finding.Finding{unreadable(bundle.Name, bundle.Err)}
	}
	findings := append(audit.Scan(bundle.Files), audit.Signature(bundle.Files)...)
	if bundle.Suspicion != "" {
		findings = append(findings, finding.Finding{
			Rule: "hub-suspicious", Severity: finding.Error, Message: bundle.Suspicion,
			Fix: "Read the hub's report, and the skill, before you use it.",
		})
	}
	return findings
}
