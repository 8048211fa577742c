package hub

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/hub/internal/marketplace"
	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// skillFolders finds the plugin's skills, with a warning for each listed path that has none.
func (p *plugin) skillFolders(ctx context.Context) (dirs []source.Entry, warnings []string, err error) {
	for _, written := range p.definition.Skills {
		listed, err := p.skillsAt(ctx, written)
		if err != nil {
			return nil, nil, p.failed(err)
		}
		if len(listed) == 0 {
			warnings = append(warnings, fmt.Sprintf("the plugin %s lists skills at %q, where there are none", p.entry.Name, written))
		}
		dirs = append(dirs, listed...)
	}
	// Plugins that share the marketplace's top folder would else all have each other's skills.
	isWholeList := len(dirs) > 0 && p.entry.Source.IsRoot() && !p.entry.Unlisted && !slices.ContainsFunc(p.definition.Skills, isTopFolder)
	if !isWholeList {
		usual, err := p.skillsAt(ctx, "skills")
		if err != nil {
			return nil, nil, p.failed(err)
		}
		dirs = append(usual, dirs...)
	}
	// A plugin may be one skill. An archive that holds only skills/ has lost that folder in unpacking.
	if len(dirs) == 0 && (p.shelf.tree.IsSkill(p.shelf.top) || p.shelf.tree.RootName == "skills") {
		dirs, err = p.skillsAt(ctx, ".")
	}
	slices.SortFunc(dirs, func(a, b source.Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(dirs, func(a, b source.Entry) bool { return a.Path == b.Path }), warnings, err
}

func isTopFolder(written string) bool { return path.Clean(written) == "." }

// skillsAt reads one of a plugin's paths: a skill, a folder of skills, or one of Cursor's patterns.
func (p *plugin) skillsAt(ctx context.Context, written string) ([]source.Entry, error) {
	below, err := marketplace.Inside(written, "the plugin")
	if err != nil {
		return nil, err
	}
	tree, place := p.shelf.tree, path.Join(p.shelf.top.Path, below)
	if strings.ContainsAny(below, "*?") {
		all, err := tree.Everywhere(ctx, p.shelf.top)
		return slices.DeleteFunc(all, func(dir source.Entry) bool { return !fitsPattern(place, dir.Path) }), err
	}
	dir, found, err := tree.Folder(ctx, place)
	if err != nil || !found {
		return nil, err
	}
	dirs, err := tree.SkillsIn(ctx, dir)
	if err != nil || !p.definition.Nested || tree.IsSkill(dir) {
		return dirs, err
	}
	deeper, err := tree.Everywhere(ctx, dir)
	return append(dirs, deeper...), err
}

// fitsPattern matches a skill's folder or its SKILL.md. From a ** on, a pattern takes every skill below.
func fitsPattern(pattern, dir string) bool {
	if above, _, isDeep := strings.Cut(pattern, "**"); isDeep {
		return strings.HasPrefix(dir+"/", above)
	}
	asFolder, _ := path.Match(pattern, dir)
	asFile, _ := path.Match(pattern, path.Join(dir, skill.FileName))
	return asFolder || asFile
}

// pick takes the skills that a request names from the plugin's folders, or all if it names none.
func (p *plugin) pick(ctx context.Context, dirs []source.Entry, request Request, whole bool) (picks []pick, err error) {
	s := p.shelf
	takesAll := len(request.Skills) == 0 || slices.Contains(request.Skills, "*")
	if takesAll && whole {
		if err := s.tree.Prefetch(ctx, dirs); err != nil {
			return nil, err
		}
	}
	skills, err := s.tree.Headers(ctx, dirs)
	if err != nil {
		return nil, err
	}
	var passed passedOver
	if takesAll {
		_, picks, err = s.offered(ctx, withoutInternal(skills, &passed), request, true, &passed)
	} else {
		picks, err = p.pickNamed(ctx, skills, request, &passed)
	}
	passed.tell(request)
	for i := range picks {
		picks[i].contested = true // another plugin of the same source may have a skill of that name
	}
	return picks, err
}

func (p *plugin) pickNamed(ctx context.Context, skills []*source.Skill, request Request, passed *passedOver) (picks []pick, err error) {
	there := make([]string, len(skills))
	for i, found := range skills {
		there[i] = found.Name
	}
	for _, name := range request.Skills {
		matches := slices.DeleteFunc(slices.Clone(skills), func(found *source.Skill) bool {
			return !address.SameName(name, found.Name) && !strings.EqualFold(name, found.Dir.Name)
		})
		if len(matches) == 0 {
			picks = append(picks, pick{from: p.release, name: name, err: noSuch("the plugin "+p.entry.Name, "skill named", name, there)})
			continue
		}
		named, err := p.shelf.pickAmong(ctx, name, matches, request, passed)
		if err != nil {
			return nil, err
		}
		for _, next := range named {
			if next.err != nil || !slices.ContainsFunc(picks, func(earlier pick) bool { return earlier.err == nil && earlier.dir.Path == next.dir.Path }) {
				picks = append(picks, next)
			}
		}
	}
	return picks, nil
}

// leftOut says which parts of the plugin are not installed, and how to add its MCP servers.
func (p *plugin) leftOut(ctx context.Context) (warnings []string, err error) {
	parts := p.definition.OtherParts(func(file string) bool { return p.shelf.tree.Has(p.shelf.top, file) })
	if len(parts) > 0 {
		warnings = append(warnings, fmt.Sprintf("the plugin %s has %s, which are not installed: skillctl takes only skills", p.entry.Name, english.WordSeries(parts, "and")))
	}
	files, err := p.shelf.readFiles(ctx, p.definition.ServerFiles())
	if err != nil {
		return nil, p.failed(err)
	}
	return append(warnings, p.definition.ServerAdvice(files)...), nil
}
