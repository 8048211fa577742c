package change

import (
	"context"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/pkg/workspace"
)

// installedNames replaces each @owner/slug, which is how ClawHub's client names an
// installed skill, with the name of the skill that came from there.
func installedNames(ctx context.Context, ws *workspace.Workspace, words []string) ([]string, error) {
	if !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "@") }) {
		return words, nil
	}
	skills, _, err := ws.List(ctx)
	words = slices.Clone(words)
	for _, skill := range skills {
		origin, _, _ := strings.Cut(skill.Source, "@")
		slug, fromClawHub := strings.CutPrefix(origin, "clawhub:")
		if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, "@"+slug) }); fromClawHub && i >= 0 {
			words[i] = skill.Name
		}
	}
	return words, err
}
