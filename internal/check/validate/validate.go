// Package validate checks a skill against the Agent Skills format, and for the
// mistakes that make an agent pass it over without a word.
package validate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/skillctl/skillctl/internal/agents/tolerance"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/check/tokens"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/frontmatter"
	"github.com/skillctl/skillctl/pkg/skill"
)

// The format's advice on the size of a SKILL.md.
const (
	maxBodyLines  = 500
	maxBodyTokens = 5000
)

// Options shape a check.
type Options struct {
	// Strict makes an error of what only the letter of the format forbids.
	Strict bool
	Limits skill.Limits
}

type checker struct {
	Options
	files fs.FS
	// folder is the name that the skill must have, and file that of its main file.
	folder, file string
	findings     []finding.Finding
}

// Check returns the findings on the skill in files, whose folder has that name.
func Check(files fs.FS, folder string, options Options) []finding.Finding {
	options.Limits = options.Limits.OrDefault()
	c := &checker{Options: options, files: files, folder: folder, file: skill.FileName}
	if data, found := c.readMainFile(); found {
		c.checkText(data)
	}
	finding.Sort(c.findings)
	return c.findings
}

func (c *checker) add(severity finding.Severity, rule string, line int, message, fix string) {
	c.findings = append(c.findings, finding.Finding{Rule: rule, Severity: severity, File: c.file, Line: line, Message: message, Fix: fix})
}

// lenient is the severity of what agents accept although the format does not.
func (c *checker) lenient(severity finding.Severity) finding.Severity {
	if c.Strict {
		return finding.Error
	}
	return severity
}

func (c *checker) readMainFile() (data []byte, found bool) {
	entries, err := fs.ReadDir(c.files, ".")
	var exact fs.DirEntry
	var others []string
	for _, entry := range entries {
		if entry.Name() == skill.FileName {
			exact = entry
		} else if strings.EqualFold(entry.Name(), skill.FileName) {
			others = append(others, entry.Name())
		}
	}
	switch {
	case err != nil:
	case exact == nil && others == nil:
		c.add(finding.Error, "no-skill-file", 0, "the folder has no "+skill.FileName, "Add one, or name the folder that holds the skill.")
		return nil, false
	case exact == nil:
		c.file = others[0]
		c.add(finding.Error, "file-name", 1, "the file is named "+c.file+", but agents read only "+skill.FileName, "Rename it to "+skill.FileName+".")
	case others != nil:
		c.add(finding.Warning, "file-name", 1, others[0]+" stands beside it, and macOS and Windows can hold only one of the two", "Delete or rename "+others[0]+".")
	case exact.Type() == fs.ModeSymlink:
		c.add(finding.Warning, "linked-skill-file", 1, "the file is a link, which Codex does not follow", "Put the file itself here.")
	}
	if err == nil {
		data, err = readAtMost(c.files, c.file, c.Limits.SkillFileBytes+1)
	}
	if err != nil {
		failure := fault.Disk("read", c.file, err)
		c.add(finding.Error, "unreadable", 0, failure.Message, failure.Hint)
	}
	return data, err == nil
}

func readAtMost(files fs.FS, name string, limit int64) ([]byte, error) {
	if info, err := fs.Stat(files, name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// Unparsed is the finding on a skill that could not be loaded.
func Unparsed(err error) finding.Finding {
	failure := fault.From(err)
	f := finding.Finding{Rule: "unreadable", Severity: finding.Error, File: skill.FileName, Message: failure.Message, Fix: failure.Hint}
	if mistake, ok := errors.AsType[*skill.ParseError](err); ok {
		f.Rule, f.Line, f.Message = "front-matter", mistake.Line, mistake.Reason
	}
	return f
}

func (c *checker) checkText(data []byte) {
	s, err := skill.Parse(c.file, data, c.Limits)
	if s == nil {
		failure := Unparsed(err)
		c.add(failure.Severity, failure.Rule, failure.Line, failure.Message, failure.Fix)
		return
	}
	text, _ := textfile.Decode(c.file, data) // Parse has just done both
	doc, _ := frontmatter.Split(text, c.Limits.FrontMatterBytes)
	c.checkEncoding(data)
	if doc.Fields == nil {
		c.add(finding.Error, "no-front-matter", 1, "there is no front matter, so agents skip the skill", "Start the file with `name:` and `description:` between two `---` lines.")
	} else {
		c.checkStart(data)
		c.checkFields(s, doc.Fields)
	}
	c.checkBody(doc.Body, textfile.LineAt(text, len(text)-len(doc.Body)))
}

func (c *checker) checkStart(data []byte) {
	for _, flaw := range tolerance.OfStart(data) {
		severity := finding.Warning
		if flaw == tolerance.ByteOrderMark { // the format does not forbid one
			severity = finding.Note
		}
		c.add(severity, flaw.Rule(), 1, flaw.AtStart()+"; "+flaw.Consequence(), "Make `---` the very start of the file.")
	}
}

func (c *checker) checkEncoding(data []byte) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		c.add(finding.Error, "encoding", 1, "the file is UTF-16, and agents read it as UTF-8", "Save it as UTF-8.")
	case !utf8.Valid(data):
		line := 1
		for text := range bytes.Lines(data) {
			if !utf8.Valid(text) {
				break
			}
			line++
		}
		c.add(finding.Error, "encoding", line, "the line is not valid UTF-8", "Save the file as UTF-8.")
	}
}

func (c *checker) checkBody(body string, firstLine int) {
	const fix = "Move detail into files under references/, and link to them."
	switch lines, size := strings.Count(strings.TrimSpace(body), "\n")+1, tokens.Estimate(body); {
	case strings.TrimSpace(body) == "":
		c.add(finding.Warning, "empty-body", max(1, firstLine-1), "there are no instructions after the front matter", "Write what the agent should do.")
	case lines > maxBodyLines:
		c.add(finding.Warning, "body-length", firstLine, fmt.Sprintf("the body has %d lines; the format advises at most %d", lines, maxBodyLines), fix)
	case size > maxBodyTokens:
		c.add(finding.Warning, "body-length", firstLine, fmt.Sprintf("the body has about %d tokens; the format advises at most %d", size, maxBodyTokens), fix)
	}
	c.checkLinks(body, firstLine)
}
