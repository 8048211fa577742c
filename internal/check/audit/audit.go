// Package audit reads a skill's files for signs of harm. It runs nothing.
//
// A file becomes a document: statements in one plain spelling (statements.go).
// One pass finds the words that patterns depend on (cues.go, filters.go), so regular
// expressions see only a few short statements. Each row of rules.go then looks
// for one behaviour, most of them by following a value from where it arises to
// where it does harm (flow.go).
package audit

import (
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
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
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
	largestFirst := slices.SortedFunc(slices.Values(files), func(a, b skill.File) int { return cmp.Compare(b.Size(), a.Size()) })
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
	if file.Size() < worthSharing {
		return scanFile(file)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%x %s", file.Sum(), file.Path))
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
	done := spool.TakeTurn(file.Size())
	defer done()
	tallies := make([]tally, len(rules))
	for doc, err := range pieces(file) {
		if err != nil {
			failure := fault.From(err)
			return []finding.Finding{{Rule: "unreadable", Severity: finding.Error, File: file.Path, Message: failure.Message, Fix: failure.Hint}}
		}
		for i, seen := range doc.sightingsBothWays() {
			tallies[i].add(rules[i], doc, seen)
		}
	}
	var findings []finding.Finding
	for _, t := range tallies {
		findings = append(findings, t.total()...)
	}
	return withoutReplaced(findings)
}

// withoutReplaced drops each warning that an error on its line stands for.
func withoutReplaced(findings []finding.Finding) []finding.Finding {
	type ruleOnLine struct {
		rule string
		line int
	}
	replaced := map[ruleOnLine]bool{}
	for _, found := range findings {
		r := rules[slices.IndexFunc(rules, func(r rule) bool { return r.id == found.Rule })]
		for _, id := range r.replaces {
			replaced[ruleOnLine{id, found.Line}] = true
		}
	}
	return slices.DeleteFunc(findings, func(found finding.Finding) bool { return replaced[ruleOnLine{found.Rule, found.Line}] })
}

// sightingsBothWays also reads a text without its aliases, so that a made-up one cannot hide a real call.
func (d *document) sightingsBothWays() [][]sighting {
	sightings := d.sightings(maxNesting)
	if plainer := d.unaliased(); plainer != "" {
		for i, seen := range newPiece(d.file, plainer, d.place).sightings(0) {
			sightings[i] = append(sightings[i], seen...)
		}
	}
	return sightings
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
				revision := rules[i].revision
				i = slices.IndexFunc(rules, func(r rule) bool { return r.id == encodedExec && r.revision == revision })
			}
			all[i] = append(all[i], sighting{hidden.line, "inside encoded text", hidden.text})
		}
	}
	return all
}

// A tally turns one rule's sightings in one file into findings, one for each line.
// Every sighting goes into some key, so that none can ride on a finding that was accepted before.
type tally struct {
	findings []finding.Finding
	// line is that of the latest sighting, and evidence hashes all that the last finding stands for.
	line     int
	evidence hash.Hash
	// more counts the lines past maxPerFile.
	more int
	// previous holds the sightings in the piece before, which this one overlaps.
	previous []sighting
}

func (t *tally) add(r rule, doc *document, sightings []sighting) {
	slices.SortStableFunc(sightings, func(a, b sighting) int { return cmp.Compare(a.line, b.line) })
	counted := map[sighting]bool{}
	for _, seen := range t.previous {
		counted[seen] = true
	}
	for _, seen := range sightings {
		if !counted[seen] {
			t.count(r, doc, seen)
		}
	}
	t.previous = sightings
}

func (t *tally) count(r rule, doc *document, seen sighting) {
	switch {
	case len(t.findings) > 0 && seen.line == t.line:
	case len(t.findings) == maxPerFile:
		t.more++
	default:
		f := finding.Finding{Rule: r.id, Severity: r.severity, File: doc.file.Path, Message: r.reason, Fix: r.fix, Revision: r.revision}
		if seen.detail != "" {
			f.Message += " (" + seen.detail + ")"
		}
		if !doc.binary {
			f.Line = seen.line
		}
		t.findings = append(t.findings, f)
		t.evidence = sha256.New()
	}
	t.line = seen.line
	fmt.Fprintln(t.evidence, strings.Join(strings.Fields(seen.evidence), " "))
	t.findings[len(t.findings)-1].Key = fmt.Sprintf("%s:%s:%x", r.id, doc.file.Path, t.evidence.Sum(nil)[:10])
}

func (t *tally) total() []finding.Finding {
	if t.more > 0 {
		t.findings[maxPerFile-1].Message += fmt.Sprintf(", as do %d later lines", t.more)
	}
	return t.findings
}
