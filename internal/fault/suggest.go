package fault

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice that typed most likely means, or "" if none is close.
func Nearest(typed string, choices []string) string {
	typed = strings.ToLower(typed)
	best, bestDistance := "", max(2, len(typed)/3)+1
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		distance := levenshtein.ComputeDistance(typed, lower)
		if len(typed) >= 3 && strings.HasPrefix(lower, typed) || distance == 2 && SameLetters(typed, lower) {
			distance = min(distance, 1)
		}
		if distance < bestDistance && distance < len(typed) {
			best, bestDistance = choice, distance
		}
	}
	return best
}

// SameLetters reports whether two words differ only in order, as after a swap, the commonest slip.
func SameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
}

// DidYouMean asks about the nearest choice, if there is one, ahead of the general advice.
func DidYouMean(typed string, choices []string, advice string) string {
	if near := Nearest(typed, choices); near != "" {
		return "Did you mean " + near + "? " + advice
	}
	return advice
}
