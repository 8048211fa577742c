// Package similar finds texts that say nearly the same.
package similar

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
)

const (
	// threshold is the share of their phrases that two texts must have in common.
	threshold = 0.7
	// sampleSize bounds the phrases kept of a long text. Those with the lowest
	// hashes are kept, so similar texts keep similar ones.
	sampleSize = 128
)

// Earlier gives, for each text, the index of an earlier one that is nearly the same,
// or -1. Texts are compared by their phrases of that many words, and one with fewer
// than least phrases is like no other.
func Earlier(texts []string, words, least int) []int {
	sets, frequency := make([][]uint64, len(texts)), map[uint64]int{}
	for i, text := range texts {
		sets[i] = phrases(text, words)
		for _, phrase := range sets[i] {
			frequency[phrase]++
		}
	}
	// Two sets that are alike share one of their rarest phrases, so only those are indexed.
	holders, earlier := map[uint64][]int{}, make([]int, len(texts))
	for i, set := range sets {
		earlier[i] = -1
		if len(set) < least {
			continue
		}
		rarest := slices.SortedStableFunc(slices.Values(set), func(a, b uint64) int { return cmp.Compare(frequency[a], frequency[b]) })
		rarest = rarest[:min(len(set), len(set)-int(threshold*float64(len(set)))+1)]
		var candidates []int
		for _, phrase := range rarest {
			candidates = append(candidates, holders[phrase]...)
		}
		slices.Sort(candidates)
		candidates = slices.Compact(candidates)
		if at := slices.IndexFunc(candidates, func(j int) bool { return overlap(set, sets[j]) >= threshold }); at >= 0 {
			earlier[i] = candidates[at]
			continue
		}
		for _, phrase := range rarest {
			holders[phrase] = append(holders[phrase], i)
		}
	}
	return earlier
}

// phrases is the sorted set of hashes of each run of n words. A Chinese character counts as a word.
func phrases(text string, n int) (set []uint64) {
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if strings.ContainsFunc(word, func(r rune) bool { return r >= 0x2e80 }) {
			words = append(words, strings.Split(word, "")...)
		} else {
			words = append(words, word)
		}
	}
	hash := fnv.New64a()
	for i := 0; i+n <= len(words); i++ {
		hash.Reset()
		for _, word := range words[i : i+n] {
			hash.Write([]byte(word))
		}
		set = append(set, hash.Sum64()*0x9e3779b97f4a7c15) // spreads short phrases evenly
	}
	slices.Sort(set)
	set = slices.Compact(set)
	return slices.Clone(set[:min(len(set), sampleSize)])
}

// overlap is the Jaccard index of two sorted sets.
func overlap(a, b []uint64) float64 {
	all, shared := len(a)+len(b), 0
	for _, phrase := range a {
		if _, found := slices.BinarySearch(b, phrase); found {
			shared++
		}
	}
	return float64(shared) / float64(all-shared)
}
