package author

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
)

// Packed is what `pack` wrote. The warnings are the pre-flight's.
type Packed struct {
	Archives []Archive `json:"archives"`
	Index    string    `json:"index,omitempty"`
	Plugin   *Plugin   `json:"plugin,omitempty"`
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
	targets, err := findTargets(ctx, a, args)
	if err != nil {
		return Packed{}, err
	}
	if len(targets) != 1 {
		return Packed{}, fault.New(fault.Usage, "a zip holds one skill, and there are %d", len(targets)).WithHint("Name one, or pack them all with --site DIR or --plugin DIR.")
	}
	path := a.Abs(cmp.Or(output, "."))
	intoFolder := app.IsFolder(path) || strings.HasSuffix(filepath.ToSlash(output), "/")
	hidden := ""
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		hidden = path
	}
	shipments, err := readShipments(ctx, a, targets, hidden)
	if err != nil {
		return Packed{}, err
	}
	s := shipments[0]
	if intoFolder {
		path = filepath.Join(path, s.name+".zip")
	}
	if err := checkReplaceable(path); err != nil {
		return Packed{}, err
	}
	packed, err := checkPacked(a, shipments, preflight{onlyWarns: true, has: among(shipments)})
	if err != nil {
		return packed, err
	}
	archive, err := Zip(s.name, s.files)
	packed.add(s, path, archive)
	if err != nil || a.DryRun {
		return packed, err
	}
	return packed, atomicfile.WriteFile(path, archive, 0o644)
}

// PackSite adds skills to a folder that any static host can serve as a hub. Their earlier
// archives stay, so that lockfiles restore, but none has a version number.
func PackSite(ctx context.Context, a *app.App, args []string, dir string) (Packed, error) {
	targets, err := findTargets(ctx, a, args)
	if err != nil {
		return Packed{}, err
	}
	targets = withoutIgnoredSkills(a, args, targets)
	if len(targets) == 0 {
		return Packed{}, noSkillAt(strings.Join(args, ", "))
	}
	shipments, err := readShipments(ctx, a, targets, siteOutput(a.Abs(dir)))
	if err != nil {
		return Packed{}, err
	}
	var packed Packed
	err = changeSite(ctx, a, dir, func(site *site) (err error) {
		packed, err = checkPacked(a, shipments, preflight{onlyWarns: true, has: site.listsOr(among(shipments))})
		if err != nil {
			return err
		}
		packed.Index = site.index()
		for _, s := range shipments {
			archive, path, err := site.addUnnumbered(s)
			if err != nil {
				return err
			}
			packed.add(s, path, archive)
		}
		return nil
	})
	return packed, err
}

func checkPacked(a *app.App, shipments []*shipment, p preflight) (Packed, error) {
	for _, s := range shipments {
		if s.leftOut != nil {
			a.Tell(app.Notice{Text: s.name + ": ignored, and left out: " + SomeOf(s.leftOut)})
		}
	}
	p.limits = a.Limits
	warnings, err := p.check(shipments)
	return Packed{Archives: []Archive{}, Warnings: append([]string{}, warnings...)}, err
}

func (p *Packed) add(s *shipment, path string, archive []byte) {
	p.Archives = append(p.Archives, Archive{s.name, path, len(s.files), len(archive), s.files.Digest(), Checksum(archive)})
}

func among(shipments []*shipment) func(name string) bool {
	return func(name string) bool {
		return slices.ContainsFunc(shipments, func(s *shipment) bool { return s.name == name })
	}
}

// SomeOf joins the first few paths.
func SomeOf(paths []string) string {
	const most = 8
	if len(paths) > most {
		return strings.Join(paths[:most], ", ") + " and more"
	}
	return strings.Join(paths, ", ")
}
