package needs

import (
	"iter"
	"path"
	"strings"

	"github.com/skillctl/skillctl/pkg/skill"
)

// reference is a word of a text that may be a skill's name.
type reference struct {
	name string
	// at is where the word starts, with the path or the plugin that leads to it.
	at int
	// file is the path that follows the name, as in name/scripts/run.sh.
	file string
	// toSection is set for a link to one heading of that file.
	toSection bool
	// beside is set for ../name/, which is where an installed sibling lies.
	beside bool
	// asSkill is set where the spelling says that this is a skill: plugin:name, [[name]], name/SKILL.md or "name skill".
	asSkill bool
	// qualified is set for plugin:name, which with a plain name may also be an image or a module.
	qualified bool
	// marked is set for a word in backticks, or a /command.
	marked bool
}

// isDistinct is false for a plain word, which may mean anything although a sibling has that name.
func (r reference) isDistinct() bool {
	return r.asSkill || r.beside || r.qualified || strings.Contains(r.name, "-") || strings.Contains(r.name, "_")
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isInName(c byte) bool {
	return isLetter(c) || '0' <= c && c <= '9' || c == '-' || c == '_' || c >= 0x80
}

func isInPath(c byte) bool { return isInName(c) || c == '.' || c == '/' || c == ':' }

// isSign holds the bytes of paths and compound names, and the marks around names.
var isSign = [256]bool{'-': true, '_': true, '/': true, ':': true, '`': true, '[': true, '*': true}

// references yields the words that stand out from plain prose. Those of a web address do not count.
func references(text string) iter.Seq[reference] {
	return func(yield func(reference) bool) {
		const longestPath = 300
		for end := 0; ; {
			var start int
			if start, end = nextCandidate(text, end); start == len(text) {
				return
			}
			word := strings.TrimRightFunc(text[start:end], func(r rune) bool { return r == '.' || r == ':' })
			if word != "" && len(word) <= longestPath && !strings.Contains(word, "://") && !yieldParts(text, start, word, yield) {
				return
			}
		}
	}
}

// nextCandidate finds the next word, from a place on, that has one of the signs in it or beside it.
// Most of a text has none, and is passed over. Both results are the text's length if there is no such word.
func nextCandidate(text string, from int) (start, end int) {
	for sign := from; sign < len(text); sign++ {
		if !isSign[text[sign]] {
			continue
		}
		start, end = sign, sign
		for start > from && isInPath(text[start-1]) {
			start--
		}
		if start == sign && !isInPath(text[sign]) { // a mark before a word
			start, end = sign+1, sign+1
		}
		for end < len(text) && isInPath(text[end]) {
			end++
		}
		if start < end {
			return start, end
		}
	}
	return len(text), len(text)
}

// yieldParts yields a word that starts at a place in text or, if it is a path, each folder on it.
func yieldParts(text string, at int, word string, yield func(reference) bool) bool {
	before, after := text[:at], text[at+len(word):]
	if !strings.Contains(strings.TrimPrefix(word, "/"), "/") {
		plugin, name, hasPlugin := strings.Cut(strings.TrimPrefix(word, "/"), ":")
		if !hasPlugin {
			name = plugin
		}
		r := reference{name: name, at: at, qualified: hasPlugin, marked: word[0] == '/' || strings.HasSuffix(before, "`")}
		r.asSkill = hasPlugin && strings.Contains(name, "-") || strings.HasSuffix(before, "[[") || isCalledSkill(after, r.marked)
		return !r.isDistinct() && !r.marked || yield(r)
	}
	above := ""
	for rest := word; strings.Contains(rest, "/"); {
		var folder string
		folder, rest, _ = strings.Cut(rest, "/")
		r := reference{name: folder, at: at, file: rest, beside: above == "..", asSkill: rest == skill.FileName, marked: above == "skills"}
		r.toSection = strings.HasPrefix(after, "#")
		if strings.Trim(folder, ".") != "" && !yield(r) {
			return false
		}
		above = folder
	}
	return true
}

// isCalledSkill looks at what follows a name. "The testing skill" may be any, so a plain word must be marked.
func isCalledSkill(after string, marked bool) bool {
	rest, isSkill := strings.CutPrefix(strings.TrimLeftFunc(after[:min(len(after), 12)], func(r rune) bool { return r == '`' || r == '*' }), " skill")
	return isSkill && (marked || strings.HasPrefix(after, "*")) && (rest == "" || !isInName(rest[0]))
}

func isDocument(file string) bool {
	switch strings.ToLower(path.Ext(file)) {
	case ".md", ".mdx", ".txt", "":
		return true
	}
	return false
}

// recordFileUse takes a path that the skill uses. It reports whether that is a file of a sibling.
func (f *finder) recordFileUse(r reference) bool {
	sibling, found := f.sibling(r.name)
	switch {
	case r.file == "":
	case found && (r.isDistinct() || r.marked) && sibling.Has(r.file):
		f.record(sibling.Name, needed)
		return true
	case !found && r.beside && strings.Contains(r.name, "-") && path.Ext(r.file) != "":
		f.record(strings.ToLower(r.name), stray)
	}
	return false
}
