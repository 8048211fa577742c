package skill

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/prompt"
)

// Set is the skills of one agent. Every method asks the loaders again, so it
// sees changes without being rebuilt. It is as safe for concurrent use as they are.
type Set struct{ loaders []Loader }

// NewSet joins any mix of paths (see Path), skills and other loaders. Of
// several skills with one name, the first is used.
func NewSet(loaders ...Loader) *Set { return &Set{slices.Clone(loaders)} }

// Skills lists each name once, in the order of the loaders. It fails if one of them does.
func (s *Set) Skills(ctx context.Context) (skills []*Skill, warnings []string, err error) {
	byName := map[string]*Skill{}
	for _, loader := range s.loaders {
		found, problems, err := loader.Skills(ctx)
		if err != nil {
			return nil, nil, err
		}
		warnings = append(warnings, problems...)
		for _, next := range found {
			if first, taken := byName[next.Name]; !taken {
				byName[next.Name] = next
				skills = append(skills, next)
			} else if first != next && (first.Dir != next.Dir || next.Dir == "") {
				warnings = append(warnings, fmt.Sprintf("the skill %s in %s is left out: %s has one of that name",
					next.Name, cmp.Or(next.Dir, "memory"), cmp.Or(first.Dir, "an earlier loader")))
			}
		}
	}
	return skills, warnings, nil
}

// Prompt is the fragment for a system prompt: the instruction to read a skill before
// using it, and each skill's name, description and location. With no skills it is "".
func (s *Set) Prompt(ctx context.Context) (string, error) {
	skills, _, err := s.Skills(ctx)
	if len(skills) == 0 {
		return "", err
	}
	entries := make([]prompt.Entry, len(skills))
	for i, skill := range skills {
		entries[i] = prompt.Entry{Name: skill.Name, Description: skill.Description}
		if skill.Dir != "" {
			entries[i].Location = filepath.Join(skill.Dir, mainName(skill.Dir))
		}
	}
	return prompt.Fragment(entries), nil
}

// View finds the skill that a model asks for: answer its tool call with Body and Dir.
// The error for an unknown name is written for the model too.
func (s *Set) View(ctx context.Context, name string) (*Skill, error) {
	skills, _, err := s.Skills(ctx)
	if err != nil {
		return nil, err
	}
	known := make([]string, len(skills))
	for i, skill := range skills {
		known[i] = skill.Name
		if skill.Name == name {
			return skill, nil
		}
	}
	return nil, fault.New(fault.NotFound, "there is no skill %q. %s", name, fault.DidYouMean(name, known, "Use a name from <available_skills>."))
}
