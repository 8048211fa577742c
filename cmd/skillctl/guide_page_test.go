package main

import (
	"fmt"
	"regexp"
	"strings"
)

// A guideStep is a heading, a command or a file on a page.
type guideStep struct {
	line int
	// kind is heading, sh, console, or a mark: write, append, shows or keeps running.
	kind string
	// subject is the heading, the command or the file's path.
	subject string
	// shown is what the page gives as the command's output or the file's content.
	shown string
}

var (
	// guideMark is a comment on the line before a code block, which readers do not see.
	guideMark = regexp.MustCompile(`^<!-- (?:(write|append|shows|not run:) (\S.*)|(keeps running)) -->$`)
	// unfinished is the end of a line whose command goes on in the next.
	unfinished = regexp.MustCompile(`(\\|&&|\|)\n$`)
)

func parseGuide(page string) ([]guideStep, error) {
	var steps []guideStep
	lines := strings.Split(strings.ReplaceAll(page, "\r", ""), "\n")
	for at := 0; at < len(lines); at++ {
		if strings.HasPrefix(lines[at], "#") {
			steps = append(steps, guideStep{line: at + 1, kind: "heading", subject: strings.TrimLeft(lines[at], "# ")})
		}
		indent, language, found := strings.Cut(lines[at], "```")
		if !found || strings.TrimSpace(indent) != "" {
			continue
		}
		opening := at
		fence := indent + "```" + strings.Repeat("`", strings.Count(language, "`"))
		var body strings.Builder
		for at++; at < len(lines) && lines[at] != fence; at++ {
			body.WriteString(strings.TrimPrefix(lines[at], indent) + "\n")
		}
		before := strings.TrimSpace(lines[max(opening-1, 0)])
		block, err := blockSteps(opening+1, before, strings.TrimLeft(language, "`"), body.String())
		if err != nil {
			return nil, err
		}
		steps = append(steps, block...)
	}
	return steps, nil
}

func blockSteps(line int, before, language, body string) ([]guideStep, error) {
	mark := guideMark.FindStringSubmatch(before)
	switch {
	case mark != nil && mark[1] == "not run:":
		return nil, nil
	case mark != nil && mark[1] != "":
		return []guideStep{{line: line, kind: mark[1], subject: mark[2], shown: body}}, nil
	case language != "sh" && language != "console":
		return nil, fmt.Errorf("line %d: nothing checks this block; mark it with write, append, shows or not run", line)
	case language == "console" && !strings.HasPrefix(body, "$ "):
		return nil, fmt.Errorf("line %d: a console block starts with a command, after `$ `", line)
	}
	steps := commandSteps(line, language, body)
	if mark != nil && len(steps) > 0 {
		steps[len(steps)-1].kind = mark[3]
	}
	return steps, nil
}

func commandSteps(line int, language, body string) []guideStep {
	var steps []guideStep
	for text := range strings.Lines(body) {
		line++
		last := len(steps) - 1
		switch {
		case last >= 0 && unfinished.MatchString(steps[last].subject):
			steps[last].subject += text
		case language == "sh" || strings.HasPrefix(text, "$ "):
			steps = append(steps, guideStep{line: line, kind: language, subject: strings.TrimPrefix(text, "$ ")})
		default:
			steps[last].shown += text
		}
	}
	return steps
}

// runToRun is what differs from one run to the next, in the order that shownPattern takes it.
var runToRun = regexp.MustCompile(`(\s*\n *… *(?:\n\s*|$)|^…(?:\n\s*|$))|(…)|(\s+)|(\b[0-9a-f]{7,64}\b)|(\([\d.]+ s\))|(\d{4}-\d\d-\d\d|\d\d:\d\d(?::\d\d)?)`)

// shownPattern matches the output that a page shows. A `…` stands for any part of a line, and
// alone on a line for any lines. Spacing, commits, digests, durations, dates and times may differ.
func shownPattern(shown string) *regexp.Regexp {
	standsFor := []string{`(?s:.*)`, `.*`, `\s+`, `[0-9a-f]{7,64}`, `\([\d.]+ s\)`, `[\d:-]+`}
	shown = strings.TrimSpace(shown)
	var pattern strings.Builder
	done := 0
	for _, match := range runToRun.FindAllStringSubmatchIndex(shown, -1) {
		pattern.WriteString(regexp.QuoteMeta(shown[done:match[0]]))
		for group, replacement := range standsFor {
			if match[2*group+2] >= 0 {
				pattern.WriteString(replacement)
			}
		}
		done = match[1]
	}
	return regexp.MustCompile(`^\s*` + pattern.String() + regexp.QuoteMeta(shown[done:]) + `\s*$`)
}
