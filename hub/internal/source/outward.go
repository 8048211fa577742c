package source

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// outwardPath matches a path that starts with ../ or with the skill's own folder and then ../,
// in a link, in backticks or in a command.
var outwardPath = sync.OnceValue(func() *regexp.Regexp {
	const start = `(?:^|[^\w./-]|(?:\}|SKILL_DIR|^\.|[^\w.]\.)/)`
	return regexp.MustCompile(start + `((?:\.\./)+[\pL\pN_.@+-][\pL\pN_./@+-]*)`)
})

// outwardPaths lists the paths in a skill's text that start by leaving its folder.
func outwardPaths(body string) (paths []string) {
	const most = 100
	for line := range strings.Lines(body) {
		if !strings.Contains(line, "../") {
			continue
		}
		for _, groups := range outwardPath().FindAllStringSubmatch(line, most) {
			written := strings.TrimRight(groups[1], "./") // a sentence may end here
			if written == "" || len(written) > maxPathBytes || slices.Contains(paths, written) {
				continue
			}
			paths = append(paths, strings.Clone(written))
			if len(paths) == most {
				return paths
			}
		}
	}
	return paths
}

// LeftBehind lists the files outside a skill that its SKILL.md uses and its source has.
// Those of a skill that is installed beside it can still be reached, and are not listed.
// onDisk, which may be nil, tells whether a path that leaves the tree exists.
func (t *Tree) LeftBehind(s *Skill, beside map[string]bool, onDisk func(path string) bool) (missing []string) {
	for _, written := range s.outward {
		neighbour, _, _ := strings.Cut(strings.TrimPrefix(path.Clean(written), "../"), "/")
		if neighbour == s.Name || beside[neighbour] {
			continue
		}
		target := path.Join(s.Dir.Path, written)
		_, err := t.resolve(target)
		if err == nil || errors.Is(err, ErrNotFetched) || errors.Is(err, errLeaves) && onDisk != nil && onDisk(target) {
			missing = append(missing, written)
		}
	}
	return missing
}
