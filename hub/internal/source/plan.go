package source

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skillctl/skillctl/internal/agents/tolerance"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

// plan says which entries become which files of a skill. It reads nothing but links.
type plan struct {
	tree *Tree
	dir  Entry

	entries []Entry
	paths   []string
	size    int64
	visited int
	// links are the links and submodules that must be fetched before the plan is complete.
	links []Entry
	// nested are the main files of other skills inside this one.
	nested   []string
	borrows  bool
	warnings []string
	err      error
}

func (t *Tree) plan(dir Entry) *plan {
	p := &plan{tree: t, dir: dir}
	if _, oversized := t.oversized.Load(dir.Path); oversized {
		p.err = TooLarge(p.label(), t.limits)
		return p
	}
	p.err = p.addFolder(dir, "", []string{dir.Path})
	if p.err != nil {
		p.links = nil
	}
	if len(p.nested) > 0 {
		inside := shortened(p.nested[0])
		if len(p.nested) > 1 {
			inside += fmt.Sprintf(" (and %d more)", len(p.nested)-1)
		}
		p.warnings = append(p.warnings, inside+" is inside the skill; "+tolerance.NestedSkill.Consequence())
	}
	return p
}

// addFolder adds dir's content under the path as. trail holds the folders that led here.
func (p *plan) addFolder(dir Entry, as string, trail []string) error {
	entries, err := p.tree.list(dir)
	if err != nil {
		return err
	}
	if len(trail) > maxDepth {
		return p.refuse("%q is nested too deeply", shortened(dir.Path))
	}
	folded := make(map[string]string, len(entries))
	for _, entry := range entries {
		if err := p.checkName(entry, folded); err != nil {
			return err
		}
		name := entry.Name
		if as == "" && strings.EqualFold(name, skill.FileName) {
			name = skill.FileName
		} else if name == skill.FileName {
			p.nested = append(p.nested, join(as, name))
		}
		if err := p.add(entry, join(as, name), trail); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) add(entry Entry, as string, trail []string) error {
	limits := p.tree.limits
	p.visited++
	if p.visited > 4*limits.Files+maxDepth {
		return TooMany(p.label(), limits)
	}
	if entry.Mode == fs.ModeSymlink {
		target, err := p.tree.resolve(entry.Path)
		if err == nil && target.Mode.IsDir() && slices.ContainsFunc(trail, func(dir string) bool { return within(target.Path, dir) }) {
			err = errLoops
		}
		switch {
		case errors.Is(err, ErrNotFetched):
			p.links = append(p.links, target)
			return nil
		case leadsNowhere(err):
			p.warnings = append(p.warnings, entry.Path+" is a link that "+err.Error()+", and was left out")
			return nil
		case err != nil:
			return err
		}
		entry = target
		p.borrows = p.borrows || !within(p.dir.Path, target.Path)
	}
	switch {
	case entry.Mode.IsDir():
		return p.addFolder(entry, as, append(trail, entry.Path))
	case entry.Mode == Submodule:
		return p.addSubmodule(entry)
	case !entry.Mode.IsRegular():
		p.warnings = append(p.warnings, entry.Path+" is a device, pipe or socket, and was left out")
	case len(p.entries) == limits.Files:
		return TooMany(p.label(), limits)
	case p.size+entry.Size > limits.Bytes:
		return TooLarge(p.label(), limits)
	default:
		p.entries = append(p.entries, entry)
		p.paths = append(p.paths, as)
		p.size += entry.Size
	}
	return nil
}

// addSubmodule is for one that is not open. An open one is a folder.
func (p *plan) addSubmodule(entry Entry) error {
	switch state := p.tree.submoduleState(entry); {
	case errors.Is(state, ErrNotFetched):
		p.links = append(p.links, entry)
	case errors.Is(state, ErrLeftOut):
		p.warnings = append(p.warnings, entry.Path+" is a git submodule, and was left out")
	default:
		return state
	}
	return nil
}

// checkName refuses what would not be the same file on every system.
func (p *plan) checkName(entry Entry, folded map[string]string) error {
	key := strings.ToLower(norm.NFC.String(entry.Name))
	if unsafeName(entry.Name) {
		return p.refuse("the path %q could escape the skill's folder, or is not a valid name", shortened(entry.Path))
	}
	if other, taken := folded[key]; taken {
		return p.refuse("%s and %s differ only by letter case or accents' encoding, and would be one file on macOS and Windows", shortened(other), shortened(entry.Path))
	}
	folded[key] = entry.Path
	if names.WindowsReserved(entry.Name) {
		if runtime.GOOS == "windows" {
			return p.refuse("Windows does not allow the name of %s", entry.Path)
		}
		p.warnings = append(p.warnings, entry.Path+" has a name that Windows does not allow, so the skill cannot be installed there")
	}
	return nil
}

func unsafeName(name string) bool {
	return name == "" || name == "." || name == ".." || len(name) > 255 || strings.EqualFold(name, ".git") ||
		strings.ContainsAny(name, `/\`) || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl)
}

func (p *plan) label() string { return join(p.tree.Label, p.dir.Path) }

func (p *plan) refuse(format string, args ...any) error {
	return fault.New(fault.Invalid, "%s: "+format, append([]any{p.tree.Label}, args...)...).WithHint("Rename or remove that file at the source.")
}
