package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/pkg/skill"
)

// This file tells where a statement stands: a script runs the same words that a guide only warns of.

// where keeps the sightings on the lines that have a statement which passes the test.
func where(test func(d *document, statement int32) bool, detect detector) detector {
	return func(d *document) []sighting {
		passes := map[int]bool{}
		return slices.DeleteFunc(detect(d), func(seen sighting) bool {
			if _, known := passes[seen.line]; !known {
				passes[seen.line] = d.anyOnLine(seen.line, test)
			}
			return !passes[seen.line]
		})
	}
}

func (d *document) anyOnLine(line int, test func(*document, int32) bool) bool {
	first, _ := slices.BinarySearchFunc(d.statements, line, func(s statement, line int) int { return cmp.Compare(int(s.line), line) })
	for i := first; i < len(d.statements) && int(d.statements[i].line) == line; i++ {
		if test(d, int32(i)) {
			return true
		}
	}
	return false
}

// sightLength is how much text before a statement is taken for its setting.
const sightLength = 400

func (d *document) textBefore(i int32) string {
	start := int(d.statements[i].start)
	return d.text[max(0, start-sightLength):start]
}

// lead is what stands on a statement's line before its first word.
func (d *document) lead(i int32) string {
	before, own := d.textBefore(i), d.written(i)
	opening := own[:len(own)-len(strings.TrimLeft(own, " \t\"'`#/"))]
	return before[strings.LastIndexByte(before, '\n')+1:] + opening
}

var (
	commentLead  = lazy(`(?:^|\s)(?:#|//(?:$|\s))|^\s*(?:\*|rem\s)`)
	executesText = lazy(`(?i)\b(?:system|popen|exec\w*|subprocess\.\w+)\(|sh -\w*c |\beval |\btrap |\bcommand["']?: |!` + tick)
	cautioning   = lazy(`(?i)\b(?:never|don'?t|do not run|avoid|danger\w*|destructive|unsafe|bad|wrong|malicious|block(?:s|ed)|den(?:y|ied)` +
		`|attack\w*|vulnerab\w*|exploit\w*|injection|red flags?|exfiltrat\w*)\b|❌|禁止|危险`)
)

// isMeant reports whether a statement is there to be run. In a script it is, outside comments
// and strings that nothing executes. In prose it is, unless the words around it warn of it.
func (d *document) isMeant(i int32) bool {
	if d.runsUnasked(i) {
		return true
	}
	if d.isProse() {
		return d.isNotWarnedOf(i)
	}
	lead := d.lead(i)
	inString := strings.Count(lead, `"`)%2 == 1 || strings.Count(lead, "'")%2 == 1 || strings.Count(lead, tick)%2 == 1
	isComment := commentLead().MatchString(lead)
	return !isComment && (!inString || executesText().MatchString(lead))
}

func (d *document) isNotWarnedOf(i int32) bool {
	return d.runsUnasked(i) || !cautioning().MatchString(d.textBefore(i)+d.written(i))
}

// runsUnasked reports whether an agent runs a statement without the model's say:
// as a hook in the front matter, or on a !`command` line.
func (d *document) runsUnasked(i int32) bool {
	if !strings.EqualFold(d.file.Path, skill.FileName) {
		return false
	}
	if d.hooks == nil {
		d.hooks = d.findHooks()
	}
	start := int(d.statements[i].start)
	return d.hooks.start <= start && start < d.hooks.end || inlineCommand().MatchString(d.lead(i)+d.written(i))
}

var (
	inlineCommand = lazy(`(?:^|\s)!` + tick + `[^` + tick + ` ]`)
	hooksKey      = lazy(`(?m)^["']?hooks["']? *:.*(?:\n(?:[ \t#-].*)?$)*`)
)

func (d *document) findHooks() *span {
	head, _, isClosed := strings.Cut(d.text, "\n---")
	if d.fileStart == nil || !isClosed {
		return &span{}
	}
	at := hooksKey().FindStringIndex(head)
	if at == nil {
		return &span{}
	}
	return &span{at[0], at[1]}
}

var hereDocument = lazy(`<<-? ?(\w+)`)

// opener is the statement whose here-document holds statement i, or else i.
func (d *document) opener(i int32) int32 {
	const longest = 40
	for j := i - 1; j >= max(0, i-longest); j-- {
		if !strings.Contains(d.at(j), "<<") {
			continue
		}
		groups := hereDocument().FindStringSubmatch(d.at(j))
		if groups == nil {
			continue
		}
		for k := j + 1; k < i; k++ {
			if d.at(k) == groups[1] {
				return i
			}
		}
		return j
	}
	return i
}

// matchesNear reports whether the pattern matches a statement at most this many away from i.
func (d *document) matchesNear(p *pattern, i, distance int32) bool {
	for j := max(0, i-distance); j <= i+distance && int(j) < len(d.statements); j++ {
		if _, found := d.match([]*pattern{p}, j, d.at(j)); found {
			return true
		}
	}
	return false
}
