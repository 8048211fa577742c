package validate

import (
	"cmp"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/internal/check/finding"
)

const (
	// maxLinkFindings keeps a generated file from burying the other findings.
	maxLinkFindings = 100
	// maxLinkLine bounds the work on one line; a longer one is data, not prose.
	maxLinkLine = 4 << 10
)

var (
	// A link is [text](target), [text](<target>) or, alone on a line, [label]: target.
	link = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\]\( *(?:<([^<>]+)>|((?:[^\s()]|\([^\s()]*\))+))(?: +["'][^"']*["'])? *\)|^ {0,3}\[[^\]^]+\]: +(\S+\.\w+)\s*$`)
	})
	notProse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("``.*?``|`[^`]*`|<!--.*?-->") })
)

// checkLinks looks for the files that the body links to. Code is passed over.
func (c *checker) checkLinks(body string, line int) {
	fence, limit := "", len(c.findings)+maxLinkFindings
	folders := map[string]map[string]string{}
	line--
	for text := range strings.Lines(body) {
		line++
		start := strings.TrimLeft(text, " \t>")
		marker := start[:len(start)-len(strings.TrimLeft(start, "`~"))]
		switch {
		case fence != "":
			if strings.HasPrefix(marker, fence) && strings.TrimSpace(start) == marker {
				fence = ""
			}
		case len(marker) >= 3 && !strings.Contains(start[len(marker):], "`"):
			fence = marker
		case strings.Contains(text, "](") || strings.Contains(text, "]:"):
			text = text[:min(len(text), maxLinkLine)]
			for _, groups := range link().FindAllStringSubmatch(notProse().ReplaceAllString(text, ""), -1) {
				if len(c.findings) < limit {
					c.checkLink(groups[1]+groups[2]+groups[3], line, folders)
				}
			}
		}
	}
}

func (c *checker) checkLink(written string, line int, folders map[string]map[string]string) {
	target := strings.TrimPrefix(strings.TrimPrefix(written, "{baseDir}/"), "${CLAUDE_SKILL_DIR}/")
	if end := strings.IndexAny(target, "#?"); end >= 0 {
		target = target[:end]
	}
	if decoded, err := url.PathUnescape(target); err == nil {
		target = decoded
	}
	// What is left out is an address, a placeholder, or a path on some other machine.
	if !strings.ContainsAny(target, "./") || strings.ContainsAny(target, ":{}<>$*[]@") || strings.Contains(target, "...") ||
		strings.HasPrefix(target, "/") || strings.HasPrefix(target, "~") || strings.HasPrefix(target, "www.") {
		return
	}
	if target = path.Clean(target); strings.HasPrefix(target, "../"+c.folder+"/") {
		target = target[len("../"+c.folder+"/"):]
	}
	switch actual := c.spelling(target, folders); {
	case target == ".." || strings.HasPrefix(target, "../"):
		c.add(finding.Warning, "outside-link", line, "the link to "+brief(written)+" leads out of the skill, and only the skill is installed", "Copy the file into the skill, or link to its address.")
	case actual == "":
		c.add(finding.Error, "broken-link", line, "the link leads to "+brief(target)+", which is not there", "Add the file, or correct the link.")
	case actual != target:
		c.add(finding.Error, "broken-link", line, "the link leads to "+brief(target)+", but the file is "+actual, "Match the letter case: Linux tells the two apart.")
	}
}

// spelling is the path as the disk spells it, or "" if it is not there. It reads
// the folders' lists, so that the answer is the same where letter case is ignored.
func (c *checker) spelling(target string, folders map[string]map[string]string) string {
	actual := "."
	if target == "." {
		return actual
	}
	for name := range strings.SplitSeq(target, "/") {
		spellings, listed := folders[actual]
		if !listed {
			spellings = map[string]string{}
			entries, _ := fs.ReadDir(c.files, actual) // what cannot be listed is not there for an agent either
			for _, entry := range entries {
				spellings[entry.Name()] = entry.Name()
				// No name has a slash, so these keys hide no exact one.
				spellings["/"+strings.ToLower(entry.Name())] = entry.Name()
			}
			folders[actual] = spellings
		}
		found := cmp.Or(spellings[name], spellings["/"+strings.ToLower(name)])
		if found == "" {
			return ""
		}
		actual = path.Join(actual, found)
	}
	return actual
}
