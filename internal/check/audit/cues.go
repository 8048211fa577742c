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

func slide(window uint32, c byte) uint32 { return window<<8 | uint32(cueByte[c]) }
func slot(window uint32) uint32          { return window * 2654435761 >> 18 }

var cueTable = sync.OnceValue(func() *cueIndex {
	table := &cueIndex{lists: [][]cue{nil}}
	for _, p := range patterns {
		groups := strings.Split(p.filter, " + ")
		for _, group := range groups[1:] {
			needs := strings.Fields(group)
			for i := range needs {
				needs[i] = strings.ReplaceAll(needs[i], "·", " ")
			}
			p.needs = append(p.needs, needs)
		}
		for word := range strings.FieldsSeq(groups[0]) {
			word, isPrefix := strings.CutSuffix(word, "*")
			var window uint32
			for _, c := range []byte(word + " ")[:3] {
				window = slide(window, c)
			}
			list := &table.slots[slot(window)]
			if *list == 0 {
				*list, table.lists = uint16(len(table.lists)), append(table.lists, nil)
			}
			table.lists[*list] = append(table.lists[*list], cue{word, isPrefix, p.index})
		}
	}
	return table
})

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
