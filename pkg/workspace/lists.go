package workspace

import "slices"

// union is a, then the items of b that are new, in their order.
func union(a, b []string) []string {
	all, seen := slices.Clone(a), setOf(a)
	for _, item := range b {
		if !seen[item] {
			seen[item] = true
			all = append(all, item)
		}
	}
	return all
}

// without is the items of a that are not in b.
func without(a, b []string) (rest []string) {
	dropped := setOf(b)
	for _, item := range a {
		if !dropped[item] {
			rest = append(rest, item)
		}
	}
	return rest
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
