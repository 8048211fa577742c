package author

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/skillctl/skillctl/internal/check/needs"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
)

// advice names what would disappoint someone who installs the skill, though it breaks no rule.
// main is its SKILL.md, and named is what other checks have said.
func (s *shipment) advice(main string, has func(name string) bool, named []string) (lines []string) {
	if line := templateLine(main); line != "" {
		lines = append(lines, skill.FileName+" still has a template's text: "+line)
	}
	if !saysWhen(s.skill) {
		lines = append(lines, `the description does not say when to use the skill, and agents choose by it; add "Use when …"`)
	}
	for _, need := range s.needs() {
		if !has(need) {
			lines = append(lines, "it needs the skill "+need+", which does not go with it")
		}
	}
	for _, missing := range s.missingPaths(main, has) {
		if !slices.ContainsFunc(named, func(said string) bool { return strings.Contains(said, missing) }) {
			lines = append(lines, skill.FileName+" uses "+missing+", which will be missing")
		}
	}
	return lines
}

// templateLine finds what `create`, `skills init` or Anthropic's templates left to be replaced.
func templateLine(main string) string {
	for _, line := range []string{
		outlineStart, outlineEnd, "A brief description of what this skill does", "Describe when this skill should be used",
		"Instructions for the agent to follow when this skill is activated", "Replace with description of the skill", "[TODO: Complete",
	} {
		if strings.Contains(main, line) {
			return `"` + line + `"`
		}
	}
	return ""
}

var occasion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(when(ever)?|if|before|after|during|while|trigger\w*|activat\w+|invoke\w*|(use|used|useful) (it |this |this skill )?(for|to|on|in|with)|cuando|quando|quand|lorsque|wenn|wanneer)\b`)
})

// saysWhen gives the benefit of the doubt to a description in another script, and to a skill that only people start.
func saysWhen(s *skill.Skill) bool {
	isOtherScript := strings.ContainsFunc(s.Description, func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) })
	return isOtherScript || occasion().MatchString(s.Description) || s.Extra["when_to_use"] != nil || string(s.Extra["disable-model-invocation"]) == "true"
}

// needs are the skills that this one cannot do without. Its siblings are in the folders beside it.
func (s *shipment) needs() []string {
	found := needs.Read(s.skill, s.files).Find(func(name string) (needs.Sibling, bool) {
		folder := os.DirFS(filepath.Join(filepath.Dir(s.dir), name))
		has := func(path string) bool {
			_, err := fs.Stat(folder, path)
			return err == nil
		}
		return needs.Sibling{Name: name, Has: has}, s.dir != "" && filepath.IsLocal(name) && disk.MainFile(folder) != ""
	}, s.name, filepath.Base(s.dir))
	return slices.Concat(found.Needs, found.Missing)
}

var pathLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_.@+/-]*[./][\pL\pN_.@+/-]*[\pL\pN_]`) })

// missingPaths are those in SKILL.md that lead to something on the author's disk which is not
// shipped, or to nothing in a folder that is.
func (s *shipment) missingPaths(main string, has func(name string) bool) (missing []string) {
	const most = 10
	shipped := map[string]bool{}
	for _, file := range s.files {
		for above := file.Path; above != "."; above = path.Dir(above) {
			shipped[above] = true
		}
	}
	seen := map[string]bool{}
	for _, written := range pathLike().FindAllString(main, -1) {
		target := path.Clean(strings.TrimPrefix(written, "/")) // as in ${CLAUDE_SKILL_DIR}/scripts/run.sh
		target = strings.TrimPrefix(target, "../"+s.name+"/")
		neighbour, _, _ := strings.Cut(strings.TrimPrefix(target, "../"), "/")
		isOutside := strings.HasPrefix(target, "../")
		if shipped[target] || seen[target] || isSecretsFile(target) || isOutside && has(neighbour) || len(missing) == most {
			continue
		}
		seen[target] = true
		_, err := os.Stat(filepath.Join(s.dir, target))
		isOnDisk := err == nil && s.dir != "" && path.Base(target) != ".."
		isInShippedFolder := shipped[path.Dir(target)] && path.Ext(target) != ""
		if isOnDisk || isInShippedFolder {
			missing = append(missing, target)
		}
	}
	return missing
}
