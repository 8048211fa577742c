package audit

import (
	"strings"
	"sync"
)

type cue struct {
	word     string
	isPrefix bool
	pattern  int
}

// cueIndex finds cues by a window of four bytes: the one before a word, and its first
// three. The slots are small, so that they stay in the processor's cache.
type cueIndex struct {
	slots [1 << 14]uint16
	lists [][]cue
}

// slide moves the window on by one byte.
func slide(window uint32, c byte) uint32 { return window<<8 | uint32(cueByte[c]) }

// slot hashes a window to 14 bits, by multiplying with 2³² over the golden ratio.
func slot(window uint32) uint32 { return window * 2654435761 >> 18 }

// Deriving the filters takes longer than auditing a skill, so it is done ahead.
//go:generate go test -run TestFiltersFollowFromThePatterns -update

// cueTable indexes the cues, on the first scan.
var cueTable = sync.OnceValue(func() *cueIndex {
	table := &cueIndex{lists: [][]cue{nil}}
	for _, p := range patterns {
		for _, word := range filters[p.index].words {
			table.add(cue{word: word, pattern: p.index})
		}
		for _, start := range filters[p.index].starts {
			table.add(cue{word: start, isPrefix: true, pattern: p.index})
		}
	}
	return table
})

func (table *cueIndex) add(c cue) {
	var window uint32
	for _, b := range []byte(c.word + " ")[:3] {
		window = slide(window, b)
	}
	list := &table.slots[slot(window)]
	if *list == 0 {
		*list = uint16(len(table.lists))
		table.lists = append(table.lists, nil)
	}
	table.lists[*list] = append(table.lists[*list], c)
}

// findCues reads a document once, and lists for each pattern the statements that hold a cue.
func findCues(d *document) [][]int32 {
	table, cued := cueTable(), make([][]int32, len(patterns))
	for n := range int32(len(d.statements)) {
		text := d.at(n)
		if text[0] == '$' || text[0] == '.' && text[1] == ' ' {
			cued[variableAsCommand.index] = append(cued[variableAsCommand.index], n)
		}
		var window uint32
		for i := range len(text) {
			if window = slide(window, text[i]); table.slots[slot(window)] != 0 && i >= 2 {
				table.note(window, text[i-2:], n, cued)
			}
		}
		table.note(slide(window, ' '), text[len(text)-2:], n, cued)
	}
	return cued
}

// note records the cues that rest starts with.
func (table *cueIndex) note(window uint32, rest string, statement int32, cued [][]int32) {
	if window>>24 != 0 {
		return
	}
	size := 0
	for size < len(rest) && isAlnum(rest[size]) {
		size++
	}
	for _, c := range table.lists[table.slots[slot(window)]] {
		if (c.isPrefix || size == len(c.word)) && strings.HasPrefix(rest, c.word) {
			if list := cued[c.pattern]; len(list) == 0 || list[len(list)-1] != statement {
				cued[c.pattern] = append(list, statement)
			}
		}
	}
}
