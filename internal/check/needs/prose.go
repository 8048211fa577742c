package needs

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/pkg/skill"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// lead is what may stand before the first word of a sentence: marks of lists, quotes and emphasis.
const lead = `^[\s>*_+\d.)-]*`

var (
	// requiredLabel starts a sentence that lists what is required.
	requiredLabel = pattern(`\b(?:REQUIRED(?: [A-Z-]+)?|PREREQUISITES?)\**:|` +
		`(?i)` + lead + `(?:requires|depends on|prerequisites?|(?:required|prerequisite) (?:sub-?)?(?:skills?|background|reading))\**:`)
	// requiredBefore ends just before a name that is required, and requiredAfter starts at one.
	requiredBefore = pattern(`(?i)(?:^|[^\w-])(?:requires|depends on|(?:must|always)\W+(?:first |also )?(?:use|load|read|run|invoke|follow|install))\W+(?:(?:the|skill|sibling|companion)\W+)*$`)
	requiredAfter  = pattern(`(?i)^\S+(?: skill)?\W+(?:is required|must be (?:installed|loaded|available))`)
	// readBefore ends just before a path that is to be read, or before the target of a link to it.
	readBefore = pattern(`(?i)\b(?:read|load|follow) (?:the )?(?:\W*|\[[^\]]*\]\()$`)
	// order tells the reader to work from a document, where a link alone only points at it.
	order = pattern(`(?i)(?:` + lead + `|, |\b(?:and|then|must|always|first) )(?:read|load|follow|use|apply|dispatch)\b`)
	// doubt makes a sentence conditional, optional, negative or an example.
	doubt = pattern(`(?i)\b(?:if|when|whenever|unless|optional(?:ly)?|not|no|never|don't|instead|otherwise|example|e\.g|see|good|bad|similar|same \S+ \S+ as)\b`)
	// aside is a remark in brackets that names no file. Its words say nothing of the sentence around it.
	aside = pattern(`\([^()/]*\)`)

	requiredHeading = pattern(`(?i)^#+\W*(?:(?:required|prerequisite) (?:sub-?)?skills?|skill (?:dependencies|prerequisites))\W*$`)
	relatedHeading  = pattern(`(?i)related|see also|further reading|next steps|troubleshoot|when not|out of scope`)
)

// longestHeading keeps the work for each statement small, whatever stands above it.
const longestHeading = 200

// statement is a sentence, a row of a table or a line of code.
type statement struct {
	text, heading string
	isCode        bool
}

// statements joins the lines of each paragraph or list item, and splits it at the ends of sentences.
func statements(markdown string) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		var paragraph []string
		var heading string
		inCode := false
		for line := range strings.Lines(markdown) {
			line = strings.TrimSpace(strings.TrimLeftFunc(line, func(r rune) bool { return r == '>' || r == ' ' || r == '\t' }))
			if len(paragraph) > 0 && startsBlock(line) {
				if !yieldSentences(paragraph, heading, yield) {
					return
				}
				paragraph = paragraph[:0]
			}
			switch {
			case strings.HasPrefix(line, "```"), strings.HasPrefix(line, "~~~"):
				inCode = !inCode
			case inCode:
				if !yield(statement{text: line, heading: heading, isCode: true}) {
					return
				}
			case strings.HasPrefix(line, "#"):
				heading = line[:min(len(line), longestHeading)]
			case line != "":
				paragraph = append(paragraph, line)
			}
		}
		yieldSentences(paragraph, heading, yield)
	}
}

func yieldSentences(lines []string, heading string, yield func(statement) bool) bool {
	rest := strings.Join(lines, " ")
	if strings.Contains(rest, ".g. ") { // quicker than looking for the common letter e
		rest = strings.ReplaceAll(rest, "e.g. ", "e.g., ")
	}
	for rest != "" {
		var sentence string
		sentence, rest, _ = strings.Cut(rest, ". ")
		if !yield(statement{text: sentence, heading: heading}) {
			return false
		}
	}
	return true
}

func startsBlock(line string) bool {
	if line == "" {
		return true
	}
	if isLetter(line[0]) {
		return false
	}
	isNumbered := strings.HasPrefix(strings.TrimLeftFunc(line, func(r rune) bool { return '0' <= r && r <= '9' }), ". ")
	return isNumbered || strings.IndexByte("#|-*+~", line[0]) >= 0 || strings.HasPrefix(line, "```")
}

// readProse reads a SKILL.md.
func (f *finder) readProse(markdown string) {
	for s := range statements(markdown) {
		var reading *wording
		for r := range references(s.text) {
			sibling, found := f.sibling(r.name)
			if !found && !r.asSkill && !r.beside && !r.qualified {
				continue
			}
			if reading == nil {
				reading = s.wording()
			}
			r.asSkill = r.asSkill || reading.labelSaysSkill && (r.qualified || r.marked && r.file == "")
			required := reading.requires(r)
			switch {
			case required && found:
				f.record(sibling.Name, needed)
			case required && r.asSkill:
				f.record(strings.ToLower(r.name), missing)
			case reading.uses(r) && f.recordFileUse(r):
			case found && (r.isDistinct() || r.marked):
				f.record(sibling.Name, mentioned)
			}
		}
	}
}

// wording is how a statement is worded. It is worked out only for those that name a skill.
type wording struct {
	statement
	// labelEnd, orderEnd and doubtStart are places in the text. Each is its length where there is none.
	labelEnd, orderEnd, doubtStart int
	underRequired, underRelated    bool
	// labelSaysSkill is set for a label such as REQUIRED SUB-SKILL, after which even a plain name is a skill's.
	labelSaysSkill bool
}

// cues are parts of the words that a need takes, in the statement or its heading. A statement with none, and
// with no file but a SKILL.md or a section, can only mention; most do, and are spared the patterns.
var cues = []string{"requir", "prereq", "depend", "must", "always", "read", "load", "follow"}

func (s statement) mayNeed() bool {
	if s.isCode && !strings.Contains(s.text, "/") { // code can only use a file
		return false
	}
	text := strings.ToLower(s.heading + " " + s.text)
	if slices.ContainsFunc(cues, func(cue string) bool { return strings.Contains(text, cue) }) {
		return true
	}
	for r := range references(s.text) {
		if r.file != "" && r.file != skill.FileName && (!r.toSection || !isDocument(r.file)) {
			return true
		}
	}
	return false
}

func (s statement) wording() *wording {
	if !s.mayNeed() {
		return &wording{statement: s, doubtStart: -1} // in doubt before its first word
	}
	endOf := func(expression *regexp.Regexp) int {
		if span := expression.FindStringIndex(s.text); span != nil {
			return span[1]
		}
		return len(s.text)
	}
	w := &wording{statement: s, underRequired: requiredHeading().MatchString(s.heading), underRelated: relatedHeading().MatchString(s.heading)}
	w.labelEnd, w.orderEnd = endOf(requiredLabel()), endOf(order())
	w.labelSaysSkill = w.labelEnd < len(s.text) && strings.Contains(strings.ToLower(s.text[max(0, w.labelEnd-len("skills**:")):w.labelEnd]), "skill")
	w.doubtStart = len(s.text)
	blanked := aside().ReplaceAllStringFunc(s.text, func(remark string) string {
		if strings.Contains(strings.ToLower(remark), "optional") {
			return remark
		}
		return strings.Repeat(" ", len(remark))
	})
	if span := doubt().FindStringIndex(blanked); span != nil {
		w.doubtStart = span[0]
	}
	return w
}

func (w *wording) hasDoubt() bool { return w.doubtStart < len(w.text) }

// requires reports whether the statement calls a name required.
func (w *wording) requires(r reference) bool {
	if w.isCode || w.doubtStart < r.at || !r.isDistinct() {
		return false
	}
	if w.labelEnd <= r.at {
		return true
	}
	before, after := w.before(r), w.text[r.at:min(len(w.text), r.at+near)]
	return !w.hasDoubt() && !w.underRelated && (w.underRequired || requiredBefore().MatchString(before) || requiredAfter().MatchString(after))
}

// uses reports whether the statement puts a file to work. Naming a script does.
func (w *wording) uses(r reference) bool {
	switch {
	case r.file == "", w.underRelated, w.isCode && isComment(w.text):
		return false
	case !isDocument(r.file):
		return w.isCode || r.at < w.doubtStart
	case w.hasDoubt(), strings.HasPrefix(w.text, "|"), r.toSection:
		return false
	case r.file == skill.FileName: // "use" before a link to a skill only says which skill is for what
		return r.beside && readBefore().MatchString(w.before(r))
	}
	// A document at a sibling's top describes that skill, and one in a subfolder is material to work from.
	return w.orderEnd <= r.at || r.beside && strings.Contains(r.file, "/")
}

// near is how far from a name the words about it are looked for.
const near = 80

func (w *wording) before(r reference) string { return w.text[max(0, r.at-near):r.at] }
