package hub

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/shell"
)

// These word the errors for a skill or a folder that a source does not have.

// notThere lists what is there instead.
func (s *shelf) notThere(ctx context.Context, name string) error {
	dirs, err := s.tree.Everywhere(ctx, s.top)
	if err != nil {
		return err
	}
	return s.explainMissing(ctx, noSuch(s.tree.Label, "skill named", name, s.tree.KnownNames(dirs)), dirs)
}

// noFolder lists the folders that are there instead. It suggests whole addresses, since a skill's name may be just what was typed.
func (s *shelf) noFolder(ctx context.Context, what, typed string) error {
	dirs, err := s.tree.Everywhere(ctx, s.top)
	if err != nil {
		return err
	}
	folders := make([]string, len(dirs))
	for i, dir := range dirs {
		folders[i] = cmp.Or(dir.Path, ".")
	}
	missing := noSuch(s.tree.Label, what, typed, folders)
	if len(dirs) > 0 {
		missing = fault.From(missing).WithHint("%s", s.folderHint(ctx, path.Base(typed), dirs))
	}
	return s.explainMissing(ctx, missing, dirs)
}

// folderHint gives the addresses of the skills with that name, or else with the nearest one.
func (s *shelf) folderHint(ctx context.Context, name string, dirs []source.Entry) string {
	const advice = "After // comes a folder's whole path."
	if !sourceSaysFolder(s.Release, source.Skill{Dir: dirs[0]}) {
		return "Tell the skill's owner." // a hub named the folder
	}
	if same := slices.DeleteFunc(slices.Clone(dirs), func(dir source.Entry) bool { return dir.Name != name }); len(same) > 0 {
		dirs = same // which saves downloading every SKILL.md
	}
	skills, _ := s.tree.Headers(ctx, dirs) // it only chooses a hint
	var known []string
	for _, found := range skills {
		known = append(known, found.Name, found.Dir.Name)
	}
	if !slices.Contains(known, name) {
		name = fault.Nearest(name, known)
	}
	var meant []string
	for _, found := range skills {
		if name != "" && (found.Name == name || found.Dir.Name == name) {
			meant = append(meant, "`"+shell.Command(s.Source(found))+"`")
		}
	}
	if meant == nil {
		return advice + " To see every skill, leave the folder out and add --list."
	}
	const mostSuggested = 3
	return "Did you mean " + strings.Join(meant[:min(len(meant), mostSuggested)], " or ") + "? " + advice
}

// explainMissing adds where else to look, beside the skills in dirs.
func (s *shelf) explainMissing(ctx context.Context, missing error, dirs []source.Entry) error {
	if _, unreadable := s.tree.ClosedSubmodules(ctx, s.top); unreadable != nil {
		return fmt.Errorf("%s; and %w", missing.Error(), unreadable[0])
	}
	if len(dirs) == 0 {
		return s.pointToBaseline(missing)
	}
	return missing
}

// pointToBaseline adds to the error for a folder with no skills the address of its skillctl.yaml, if it has one.
func (s *shelf) pointToBaseline(err error) error {
	baseline := s.exactAddress()
	switch {
	case !s.tree.Has(s.top, layout.ManifestName):
		return err
	case baseline.Kind == address.Git:
		baseline.Path = path.Join(baseline.Path, layout.ManifestName)
	case baseline.Kind == address.Local && !address.IsArchive(baseline.Location):
		baseline.Location = filepath.Join(baseline.Location, layout.ManifestName)
	default:
		return err
	}
	return fault.From(err).WithHint("It has a %s. To take the skills and the policy that this lists, run `skillctl install %s`.",
		layout.ManifestName, shell.Command(baseline.String()))
}

func noSuch(where, what, name string, there []string) error {
	if len(there) == 0 {
		return fault.New(fault.NotFound, "%s has no %s %s, nor any other skill", where, what, name).WithHint("Check the address.")
	}
	there = slices.Compact(slices.Sorted(slices.Values(there)))
	return fault.New(fault.NotFound, "%s has no %s %s; it has %s", where, what, name, strings.Join(firstFew(there), ", ")).
		WithHint("%s", fault.DidYouMean(path.Base(name), there, "Add --list to see every skill at an address."))
}
