package author

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/validate"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Packed is what `pack` wrote. The warnings are what validate and audit object to.
type Packed struct {
	Archives []Archive `json:"archives"`
	Index    string    `json:"index,omitempty"`
	Warnings []string  `json:"warnings"`
}

// Archive is one packed skill.
type Archive struct {
	Skill string `json:"skill"`
	Path  string `json:"path"`
	Files int    `json:"files"`
	Bytes int    `json:"bytes"`
	// Digest is that of the files, as in a lockfile, and Checksum that of the archive.
	Digest   string `json:"digest"`
	Checksum string `json:"checksum"`
}

// Pack writes one skill as a zip file; output is NAME.zip by default.
func Pack(ctx context.Context, a *app.App, args []string, output string) (Packed, error) {
	if lower := strings.ToLower(output); output == "-" || strings.HasSuffix(lower, ".tar.gz") || strings.HasSuffix(lower, ".tgz") {
		return Packed{}, fault.New(fault.Usage, "pack writes a zip file, which %q does not name", output).WithHint("End the name in .zip or .skill.")
	}
	bundles, packed, err := packable(ctx, a, args)
	if err != nil {
		return packed, err
	}
	if len(bundles) != 1 {
		return packed, fault.New(fault.Usage, "a zip holds one skill, and there are %d", len(bundles)).WithHint("Name one, or pack them all with --site DIR.")
	}
	bundle := bundles[0]
	path := a.Abs(cmp.Or(output, "."))
	if info, err := os.Stat(path); err == nil && info.IsDir() || strings.HasSuffix(filepath.ToSlash(output), "/") {
		path = filepath.Join(path, bundle.Name+".zip")
	}
	if err := checkReplaceable(path); err != nil {
		return packed, err
	}
	bundle.Files = withoutOutput(bundle, path)
	archive, err := Zip(bundle.Name, bundle.Files)
	packed.add(bundle, path, archive)
	if err != nil || a.DryRun {
		return packed, err
	}
	return packed, atomicfile.WriteFile(path, archive, 0o644)
}

// PackSite adds skills to a folder that any static host can serve as a hub.
func PackSite(ctx context.Context, a *app.App, args []string, dir string) (Packed, error) {
	bundles, packed, err := packable(ctx, a, args)
	if err != nil {
		return packed, err
	}
	site, err := OpenSite(a.Abs(dir))
	if err != nil {
		return packed, err
	}
	for _, bundle := range bundles {
		bundle.Files = withoutOutput(bundle, filepath.Dir(site.Index()))
		archive, path, err := site.Add(bundle.Name, bundle.Skill.Description, bundle.Files)
		if err != nil {
			return packed, err
		}
		packed.add(bundle, path, archive)
	}
	packed.Index = site.Index()
	if a.DryRun {
		return packed, nil
	}
	return packed, site.Write()
}

// withoutOutput leaves out the file, or the site's folder, that is about to be written inside the skill.
func withoutOutput(bundle hub.Bundle, output string) skill.Files {
	return slices.DeleteFunc(bundle.Files, func(file skill.File) bool {
		path := filepath.Join(bundle.Source, file.Path)
		return path == output || filepath.Dir(path) == output
	})
}

func (p *Packed) add(bundle hub.Bundle, path string, archive []byte) {
	for _, file := range bundle.Files {
		if name := filepath.Base(file.Path); name == ".env" || name == ".env.local" {
			p.Warnings = append(p.Warnings, bundle.Name+": "+file.Path+" is in the archive; if it holds secrets, move it out and pack again")
		}
	}
	p.Archives = append(p.Archives, Archive{bundle.Name, path, len(bundle.Files), len(archive), bundle.Files.Digest(), Checksum(archive)})
}

// packable reads skills exactly as installing their folders would.
func packable(ctx context.Context, a *app.App, args []string) (bundles []hub.Bundle, packed Packed, err error) {
	packed.Warnings = []string{}
	targets, others, err := inspect.Targets(ctx, a, args, false)
	if err != nil {
		return nil, packed, err
	} else if others != nil || targets == nil {
		return nil, packed, fault.New(fault.NotFound, "there is no skill to pack at %s", app.WithoutSecrets(append(others, a.WorkDir)[0])).
			WithHint("Name a skill's folder, or an installed skill.")
	}
	client := a.Hub()
	defer client.Close()
	for _, t := range targets {
		bundle, err := readTarget(ctx, a, client, t)
		if err != nil {
			return nil, packed, err
		}
		var earlier []string
		bundle.Files, earlier = withoutEarlierOutput(bundle.Name, bundle.Files)
		for _, file := range earlier {
			a.Tell(app.Notice{Text: bundle.Name + ": " + file + " is left out, since pack wrote it."})
		}
		bundles = append(bundles, bundle)
		objections := slices.Concat(validate.Check(t.Files, bundle.Name, validate.Options{Limits: a.Limits}), audit.Scan(bundle.Files), audit.Signature(bundle.Files))
		for _, objection := range objections {
			if objection.Severity != finding.Note {
				packed.Warnings = append(packed.Warnings, bundle.Name+": "+objection.String())
			}
		}
		packed.Warnings = append(packed.Warnings, bundle.Warnings...)
	}
	return bundles, packed, nil
}

func readTarget(ctx context.Context, a *app.App, client *hub.Client, t inspect.Target) (bundle hub.Bundle, err error) {
	if t.Dir != "" {
		bundles, err := client.Fetch(ctx, hub.Request{Address: t.Dir})
		if err != nil {
			return bundle, err
		}
		return bundles[0], bundles[0].Err
	}
	if bundle.Files, err = disk.Read(t.Files, t.Name, a.Limits); err != nil {
		return bundle, err
	}
	main, _ := bundle.Files.Find(skill.FileName)
	text, err := main.Bytes()
	if err != nil {
		return bundle, err
	}
	bundle.Name = t.Name
	bundle.Skill, err = skill.Parse(t.Name, text, a.Limits)
	return bundle, err
}
