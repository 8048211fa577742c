// Package audit reads a skill's files for signs of harm. It runs nothing.
//
// A file becomes a document: statements in one plain spelling (statements.go).
// One pass finds the words that patterns depend on (cues.go), so regular
// expressions see only a few short statements. Each row of rules.go then looks
// for one behaviour, most of them by following a value from where it arises to
// where it does harm (flow.go).
package audit

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/pkg/skill"
)

// maxPerFile bounds one rule's findings in one file. The last stands for the rest.
const maxPerFile = 20

// A sighting is one place where a rule's behaviour shows.
type sighting struct {
	line int
	// detail is added to the rule's reason. It holds known words, never a value from the file.
	detail string
	// evidence is the text that the finding's key depends on.
	evidence string
}

// Scan returns the findings in a skill's files, by file and line. It leaves their
// Skill empty, and is safe for concurrent use.
func Scan(files skill.Files) []finding.Finding {
	largestFirst := slices.SortedFunc(slices.Values(files), func(a, b skill.File) int { return cmp.Compare(len(b.Data), len(a.Data)) })
	found := make([][]finding.Finding, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range largestFirst {
		group.Go(func() error {
			found[i] = scanOnce(file)
			return nil
		})
	}
	_ = group.Wait() // no task fails
	findings := slices.Concat(found...)
	finding.Sort(findings)
	return findings
}

// Skills of one repository often carry the same large files, such as schemas or a
// shared library. scans holds the outcome for each, by a digest of path and content.
var scans = struct {
	sync.Mutex
	byDigest map[[sha256.Size]byte]*sharedScan
}{byDigest: map[[sha256.Size]byte]*sharedScan{}}

type sharedScan struct {
	once     sync.Once
	findings []finding.Finding
}

// scanOnce returns findings that the caller must copy before it changes them.
func scanOnce(file skill.File) []finding.Finding {
	const worthSharing, maxShared = 8 << 10, 4096
	if len(file.Data) < worthSharing || bytes.IndexByte(file.Data[:worthSharing], 0) >= 0 {
		return scanFile(file)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%x %s", sha256.Sum256(file.Data), file.Path))
	scans.Lock()
	if len(scans.byDigest) == maxShared {
		clear(scans.byDigest)
	}
	scan := cmp.Or(scans.byDigest[key], &sharedScan{})
	scans.byDigest[key] = scan
	scans.Unlock()
	scan.once.Do(func() { scan.findings = scanFile(file) })
	return scan.findings
}

func scanFile(file skill.File) []finding.Finding {
	doc := read(file)
	sightings := doc.sightings(maxNesting)
	// The file is read both ways, so that a made-up alias cannot hide a real call.
	if plainer := doc.unaliased(); plainer != "" {
		for i, seen := range newDocument(file, plainer).sightings(0) {
			sightings[i] = append(sightings[i], seen...)
		}
	}
	var findings []finding.Finding
	for i, r := range rules {
		findings = append(findings, r.findings(doc, sightings[i])...)
	}
	return findings
}

// sightings has one list for each rule. What encoded text hides counts as seen on its line.
func (d *document) sightings(nesting int) [][]sighting {
	all := make([][]sighting, len(rules))
	for i, r := range rules {
		for _, detect := range r.detectors {
			all[i] = append(all[i], detect(d)...)
		}
	}
	if nesting == 0 {
		return all
	}
	for _, hidden := range d.payloads {
		inner := newDocument(skill.File{}, hidden.text)
		inner.concealed = true
		for i, seen := range inner.sightings(nesting - 1) {
			if len(seen) == 0 {
				continue
			}
			if rules[i].id == downloadExec {
				i = slices.IndexFunc(rules, func(r rule) bool { return r.id == encodedExec })
			}
			all[i] = append(all[i], sighting{hidden.line, "inside encoded text", hidden.text})
		}
	}
	return all
}

// findings makes one finding for each line. Every sighting goes into some key, so
// that none can ride on a finding that was accepted before.
func (r rule) findings(doc *document, sightings []sighting) []finding.Finding {
	slices.SortStableFunc(sightings, func(a, b sighting) int { return cmp.Compare(a.line, b.line) })
	var findings []finding.Finding
	var sum hash.Hash
	more := 0
	for i, seen := range sightings {
		switch {
		case i > 0 && seen.line == sightings[i-1].line:
		case len(findings) == maxPerFile:
			more++
		default:
			f := finding.Finding{Rule: r.id, Severity: r.severity, File: doc.file.Path, Message: r.reason, Fix: r.fix, Revision: r.revision}
			if seen.detail != "" {
				f.Message += " (" + seen.detail + ")"
			}
			if !doc.binary {
				f.Line = seen.line
			}
			findings, sum = append(findings, f), sha256.New()
		}
		fmt.Fprintln(sum, strings.Join(strings.Fields(seen.evidence), " "))
		findings[len(findings)-1].Key = fmt.Sprintf("%s:%s:%x", r.id, doc.file.Path, sum.Sum(nil)[:10])
	}
	if more > 0 {
		findings[maxPerFile-1].Message += fmt.Sprintf(", as do %d later lines", more)
	}
	return findings
}
