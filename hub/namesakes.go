package hub

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/agents"
)

// This file holds the one rule that settles skills of the same name: copies that are
// the same are one; then the chosen agents' build; then the neutral one.

// fit is how well a skill's place suits a request. Lower is better.
type fit int

const (
	// installedAlready comes first, so that installing again changes nothing.
	installedAlready fit = iota
	// ownBuild is in the own folder of every chosen agent, and sharedBuild in a folder that they all read.
	ownBuild
	sharedBuild
	// These are neutral: in skills/ or at the top, in .agents, or anywhere else that is no agent's.
	inSkillsFolder
	inSharedFolder
	copyOfABuild
	inPlainFolder
	// someAgentsBuild is for one of several chosen agents, and otherAgentsBuild for none.
	someAgentsBuild
	otherAgentsBuild
)

// namesake is one of the skills that have the same name.
type namesake struct {
	*source.Skill
	fit fit
	// order ranks those of equal fit: by the agents' order, then by how usual the folder is for the agent.
	order int
	// unusual is set for one that is offered only at full depth.
	unusual bool
	// copies are the other folders with the same files.
	copies []*source.Skill
}

func isBroken(s *source.Skill) bool { return s.Parsed == nil || s.Parsed.Description == "" }

func (n namesake) compare(other namesake) int {
	last := func(condition bool) int {
		if condition {
			return 1
		}
		return 0
	}
	return cmp.Or(
		cmp.Compare(last(n.fit != installedAlready), last(other.fit != installedAlready)),
		cmp.Compare(last(isBroken(n.Skill)), last(isBroken(other.Skill))),
		cmp.Compare(last(n.unusual), last(other.unusual)),
		cmp.Compare(n.fit, other.fit),
		cmp.Compare(n.order, other.order),
	)
}

// settlement is what the rule makes of the skills that have one name.
type settlement struct {
	// best has one skill, unless the rule cannot tell several apart.
	best []namesake
	rest []namesake
}

func (s *shelf) settle(ctx context.Context, skills []*source.Skill, request Request) (settlement, error) {
	if len(skills) == 1 {
		return settlement{best: []namesake{{Skill: skills[0]}}}, nil
	}
	usual, err := s.usualFolders(ctx)
	if err != nil {
		return settlement{}, err
	}
	all := make([]namesake, len(skills))
	for i, found := range skills {
		all[i] = namesake{Skill: found, unusual: !usual[found.Dir.Path]}
		all[i].fit, all[i].order = s.fitOf(found, request)
	}
	slices.SortStableFunc(all, namesake.compare)
	distinct, err := s.withoutCopies(ctx, all)
	if err != nil {
		return settlement{}, err
	}
	slices.SortStableFunc(distinct, namesake.compare)
	tied := 1
	for tied < len(distinct) && distinct[tied].compare(distinct[0]) == 0 {
		tied++
	}
	return settlement{best: distinct[:tied], rest: distinct[tied:]}, nil
}

// withoutCopies lets the first of the skills that have the same files stand for the others.
func (s *shelf) withoutCopies(ctx context.Context, all []namesake) (distinct []namesake, err error) {
	positions := map[string]int{}
	for _, n := range all {
		fingerprint, err := s.tree.Fingerprint(ctx, n.Dir)
		if err != nil {
			return nil, err
		}
		position, known := positions[fingerprint]
		if !known {
			positions[fingerprint] = len(distinct)
			distinct = append(distinct, n)
			continue
		}
		first := &distinct[position]
		first.copies = append(first.copies, n.Skill)
		if first.fit == inSkillsFolder && n.fit >= someAgentsBuild {
			first.fit = copyOfABuild
		}
	}
	return distinct, nil
}

func (s *shelf) fitOf(found *source.Skill, request Request) (f fit, order int) {
	origin, _, _ := strings.Cut(s.Source(found), "#")
	isInstalled := func(installed string) bool {
		installedOrigin, _, _ := strings.Cut(installed, "#")
		return installedOrigin == origin
	}
	if strings.HasSuffix(origin, found.Dir.Name) && slices.ContainsFunc(request.Installed, isInstalled) {
		return installedAlready, 0
	}
	below := strings.TrimPrefix(strings.TrimPrefix(found.Dir.Path, s.top.Path), "/")
	folder := agentFolder(below)
	owners, readers := 0, 0
	for i, id := range request.Agents {
		own, shares := agents.BuildFolders(agents.Normalize(id))
		if position := slices.Index(own, folder); position >= 0 {
			if owners == 0 {
				order = 100*i + position
			}
			owners++
		} else if shares && folder == agents.SharedFolder {
			readers++
		}
	}
	switch {
	case owners > 0 && owners == len(request.Agents):
		return ownBuild, order
	case readers > 0 && readers == len(request.Agents):
		return sharedBuild, 0
	case owners > 0:
		return someAgentsBuild, order
	case folder == agents.SharedFolder:
		return inSharedFolder, 0
	case folder != "":
		return otherAgentsBuild, 0
	case strings.HasPrefix(below, "skills/"), path.Dir(below) == ".":
		return inSkillsFolder, 0
	default:
		return inPlainFolder, 0
	}
}

// agentFolder is the .claude of .claude/skills/pdf. It is "" for a path that is no agent's.
func agentFolder(dir string) string {
	parts := strings.Split(path.Dir(dir), "/")
	for _, part := range parts[:max(0, slices.Index(parts, "skills"))] {
		if strings.HasPrefix(part, ".") {
			return part
		}
	}
	return ""
}

// explain says in one line which of several different skills of a name was taken, and why.
func explain(taken namesake, others []namesake, request Request) string {
	why := "the neutral one"
	switch {
	case taken.fit == installedAlready:
		why = "which is installed"
	case taken.fit == ownBuild, taken.fit == sharedBuild:
		why = "the build for " + strings.Join(request.Agents, ", ")
	case taken.fit >= someAgentsBuild, taken.compare(others[0]) == 0:
		why = "the first"
	}
	var passed []string
	for _, other := range others {
		passed = append(passed, other.Dir.Path)
		passed = append(passed, pathsOf(other.copies)...)
	}
	passed = append(passed, pathsOf(taken.copies)...)
	return fmt.Sprintf("%d skills are named %s: taking %s, %s, and leaving out %s",
		1+len(passed), taken.Name, cmp.Or(taken.Dir.Path, "the top folder"), why, someOf(passed))
}

func pathsOf(skills []*source.Skill) (paths []string) {
	for _, found := range skills {
		paths = append(paths, found.Dir.Path)
	}
	return paths
}

// oneOfEachName settles the namesakes in a site's index, which has no folders to go by: it keeps the installed one, or else the first.
func oneOfEachName(bundles []Bundle, installed []string) (kept []Bundle, warnings []string) {
	isInstalled := func(b Bundle) bool { return slices.Contains(installed, b.Source) }
	positions := map[string]int{}
	for _, bundle := range bundles {
		position, isTaken := positions[bundle.Name]
		if !isTaken {
			positions[bundle.Name] = len(kept)
			kept = append(kept, bundle)
			continue
		}
		taken, leftOut := kept[position], bundle
		if isInstalled(leftOut) && !isInstalled(taken) {
			taken, leftOut = leftOut, taken
		}
		kept[position] = taken
		warnings = append(warnings, fmt.Sprintf("two skills are named %s: taking %s, and leaving out %s", bundle.Name, taken.Source, leftOut.Source))
	}
	return kept, warnings
}
