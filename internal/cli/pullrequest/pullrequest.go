// Package pullrequest writes a review as the body of a pull request. All that comes
// from a skill or a lockfile stands in code, where GitHub makes no link, mention or markup of it.
package pullrequest

import (
	"fmt"
	"regexp"
	"sort"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/app/review"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

const (
	// maxBytes leaves some of GitHub's 65,536 characters for what a workflow adds.
	maxBytes = 60_000
	// A section has its own room, so that a flood in one hides no other. The diffs get the rest.
	sectionBytes = 9000
	textBytes    = 300
	// leastPatch is the shortest that a diff is cut to. With less room, later files are left out.
	leastPatch = 600
	// mostBackticks in a row are kept. GitHub's parser gives up on code that is marked with very many.
	mostBackticks = 16
)

// Body is a review in GitHub's Markdown.
func Body(r workspace.Review) string {
	sections := review.Sections(r)
	if len(sections) == 0 {
		return "No skill has changed since " + code(r.Since) + ".\n"
	}
	var out strings.Builder
	for _, section := range sections {
		out.WriteString(list(section))
	}
	out.WriteString(diffs(r, maxBytes-out.Len()))
	return strings.TrimSuffix(out.String(), "\n")
}

func list(section review.Section) string {
	var out strings.Builder
	out.WriteString("## " + section.Title + "\n\n")
	omitted := 0
	for _, line := range section.Lines {
		item := "- " + line.Write(code) + "\n"
		if out.Len()+len(item) > sectionBytes {
			omitted++
			continue
		}
		out.WriteString(item)
	}
	if omitted > 0 {
		fmt.Fprintf(&out, "- **and %d more that do not fit here**\n", omitted)
	}
	return out.String() + "\n"
}

// block is one file's part of the diffs.
type block struct{ heading, patch string }

func diffs(r workspace.Review, room int) string {
	var blocks []block
	for _, s := range r.Skills {
		for _, file := range s.Files {
			blocks = append(blocks, block{"### " + code(s.Name+"/"+file.Path) + ": " + describe(file) + "\n\n", withShortRuns(term.Text(file.Patch))})
		}
	}
	if len(blocks) == 0 {
		return ""
	}
	const title = "## Diffs\n\n"
	rest := "For all of it, run " + code("skillctl diff --since "+r.Since) + ".\n\n"
	const countBytes = 60
	room -= len(title) + len(rest) + countBytes
	most := patchLimit(blocks, room)
	var out strings.Builder
	isWhole := true
	for i, b := range blocks {
		text := b.write(most)
		if out.Len()+len(text) > room {
			return title + out.String() + "**Not shown: " + english.Plural(len(blocks)-i, "more file", "") + ".** " + rest
		}
		out.WriteString(text)
		isWhole = isWhole && len(b.patch) <= most
	}
	if !isWhole {
		out.WriteString(rest)
	}
	return title + out.String()
}

// patchLimit is the greatest length at which all diffs fit, so that only the longest are cut.
func patchLimit(blocks []block, room int) int {
	const fencesAndNote = 90
	tooLong := sort.Search(maxBytes, func(most int) bool {
		size := 0
		for _, b := range blocks {
			size += len(b.heading) + min(len(b.patch), most) + fencesAndNote
		}
		return size > room
	})
	return max(tooLong-1, leastPatch)
}

func (b block) write(most int) string {
	if b.patch == "" {
		return b.heading
	}
	patch, note := b.patch, ""
	if len(patch) > most {
		patch = strings.ToValidUTF8(patch[:most], "")
		note = fmt.Sprintf("**Cut: %d more bytes.**\n\n", len(b.patch)-len(patch))
	}
	fence := delimiter(patch, "```")
	return b.heading + fence + "diff\n" + strings.TrimSuffix(patch, "\n") + "\n" + fence + "\n\n" + note
}

func describe(file workspace.FileDiff) string {
	what := file.Status
	switch {
	case file.Status == "mode" && file.NewExecutable:
		return "**now executable**"
	case file.Status == "mode":
		return "no longer executable"
	case file.NewExecutable:
		what += ", **executable**"
	}
	if file.Binary {
		what += ", **binary**"
	}
	return what
}

// code is a code span on one line.
func code(untrusted string) string {
	text := term.Line(untrusted)
	if len(text) > textBytes {
		text = strings.ToValidUTF8(text[:textBytes], "") + "…"
	}
	text = withShortRuns(text)
	marks := delimiter(text, "`")
	if len(marks) > 1 || text == "" {
		text = " " + text + " "
	}
	return marks + text + marks
}

// delimiter is the shortest run of backticks, from least on, that text does not hold.
func delimiter(text, least string) string {
	for strings.Contains(text, least) {
		least += "`"
	}
	return least
}

func withShortRuns(text string) string {
	tooMany := strings.Repeat("`", mostBackticks+1)
	if !strings.Contains(text, tooMany) {
		return text
	}
	return regexp.MustCompile(tooMany+"+").ReplaceAllStringFunc(text, func(run string) string { return fmt.Sprintf("[%d backticks]", len(run)) })
}
