// Package ignore finds what .gitignore and .clawhubignore keep out of a skill. It needs
// neither git nor a repository, and gives the same answer on every machine.
package ignore

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

// fileNames are read in this order, so that a later one can take back what an earlier one ignores.
var fileNames = []string{".gitignore", ".clawhubignore", ".clawdhubignore"}

// Paths lists what is ignored in a skill's folder, with forward slashes. An ignored folder
// stands for all that is in it. SKILL.md is never ignored.
//
// The ignore files above the folder count too, up to the root of its repository, except
// for the rules that ignore the skill itself: those were not written with its files in mind.
func Paths(dir string) ([]string, error) {
	above, err := readAbove(dir)
	if err != nil {
		return nil, err
	}
	if above.hidesSkill {
		above.rules = slices.DeleteFunc(above.rules, func(r rule) bool { return rules{r}.hide(above.place) })
	}
	return above.rules.walk(dir, above.place, "")
}

// OwnPaths is Paths by the ignore files in the skill alone.
func OwnPaths(dir string) ([]string, error) {
	return rules{}.walk(dir, "", "")
}

// Hides reports whether the ignore files above a folder, or a file, ignore all of it.
func Hides(dir string) (bool, error) {
	above, err := readAbove(dir)
	return above.hidesSkill, err
}

// Repository is the root of the git repository that dir is in, or "".
func Repository(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// inherited is what the folders above a skill say.
type inherited struct {
	rules rules
	// place is the skill's path in its repository, from which all rules are matched.
	place      string
	hidesSkill bool
}

func readAbove(dir string) (above inherited, err error) {
	root := Repository(dir)
	if root == "" {
		return above, nil
	}
	above.rules, err = above.rules.with(gitFolder(root), "", "info/exclude")
	if err != nil {
		return above, err
	}
	for _, name := range strings.FieldsFunc(filepath.ToSlash(dir[len(root):]), func(r rune) bool { return r == '/' }) {
		above.rules, err = above.rules.with(filepath.Join(root, above.place), above.place, fileNames...)
		if err != nil {
			return above, err
		}
		above.place = path.Join(above.place, name)
	}
	above.hidesSkill = above.rules.hide(above.place)
	return above, nil
}

// gitFolder is where a repository keeps info/exclude. In a submodule or a linked
// worktree, .git is a file that names a folder, and a worktree's names the shared one.
func gitFolder(root string) string {
	follow := func(dir, file, prefix string) (target string, ok bool) {
		text, err := os.ReadFile(filepath.Join(dir, file))
		target = strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		return target, err == nil
	}
	own, isElsewhere := follow(root, ".git", "gitdir:")
	if !isElsewhere {
		return filepath.Join(root, ".git")
	}
	if shared, isWorktree := follow(own, "commondir", ""); isWorktree {
		return shared
	}
	return own
}

// rule is one line of an ignore file.
type rule struct {
	// below is the place of the file's folder, with a closing slash unless it is the root.
	below, glob           string
	takesBack, onlyFolder bool
}

type rules []rule

// with adds the rules of those of the files that dir has.
func (all rules) with(dir, place string, files ...string) (rules, error) {
	all = slices.Clip(all)
	for _, name := range files {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.Mode().IsRegular() {
			continue
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, fault.Disk("read", file, err)
		}
		text, err := textfile.Decode(file, data)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(text) {
			if r, ok := parseRule(line); ok {
				r.below = strings.TrimPrefix(place+"/", "/")
				all = append(all, r)
			}
		}
	}
	return all, nil
}

func parseRule(line string) (r rule, ok bool) {
	line = strings.TrimRight(line, "\r\n")
	glob := strings.TrimRight(line, " ")
	if strings.HasSuffix(glob, `\`) && glob != line {
		glob += " "
	}
	if glob == "" || glob[0] == '#' {
		return r, false
	}
	glob, r.takesBack = strings.CutPrefix(glob, "!")
	glob, r.onlyFolder = strings.CutSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	// For git, braces are plain characters, and a/** is what is inside a but not a itself.
	glob = strings.NewReplacer(`\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`).Replace(glob)
	if strings.HasSuffix(glob, "/**") {
		glob += "/*"
	}
	r.glob = strings.TrimPrefix(glob, "/")
	return r, doublestar.ValidatePattern(r.glob)
}

func (all rules) ignores(place string, isFolder bool) bool {
	for _, r := range slices.Backward(all) {
		inside, isBelow := strings.CutPrefix(place, r.below)
		if isBelow && (isFolder || !r.onlyFolder) && doublestar.MatchUnvalidated(r.glob, inside) {
			return !r.takesBack
		}
	}
	return false
}

// hide reports whether the rules ignore the skill at place: its folder, one above that, or its SKILL.md.
func (all rules) hide(place string) bool {
	for folder := path.Clean(place); folder != "."; folder = path.Dir(folder) {
		if all.ignores(folder, true) {
			return true
		}
	}
	return all.ignores(path.Join(place, skill.FileName), false)
}

// walk lists what is ignored in dir, which is at place in the repository and at inSkill in the skill.
func (all rules) walk(dir, place, inSkill string) (ignored []string, err error) {
	all, err = all.with(dir, place, fileNames...)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fault.Disk("read", dir, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case names.Ignored(name), inSkill == "" && strings.EqualFold(name, skill.FileName):
		case all.ignores(path.Join(place, name), entry.IsDir()):
			ignored = append(ignored, path.Join(inSkill, name))
		case entry.IsDir():
			below, err := all.walk(filepath.Join(dir, name), path.Join(place, name), path.Join(inSkill, name))
			if err != nil {
				return nil, err
			}
			ignored = append(ignored, below...)
		}
	}
	return ignored, nil
}
