package clawhubwriter

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
)

const (
	maxFileBytes  = 10 << 20
	maxSkillBytes = 50 << 20
)

// Omits reports whether a file is not published. ClawHub writes two files itself, and
// its client sends no hidden one; sending the same files lets each program recognize the other's versions.
func Omits(path string) bool {
	path = strings.ToLower(path)
	return path == "_meta.json" || path == "skill-card.md" || strings.Contains("/"+path, "/.") || strings.Contains("/"+path, "/__macosx/")
}

// CheckFiles refuses what ClawHub would, before anything is sent.
func CheckFiles(name string, files skill.Files) error {
	for _, file := range files {
		if file.Size() > maxFileBytes {
			return fault.New(fault.Invalid, "%s: %s is too large, at %s", name, file.Path, humanize.IBytes(uint64(file.Size()))).WithHint(tooLargeHint)
		}
		if strings.Contains(file.Path, "..") || file.Path != strings.TrimSpace(file.Path) {
			return fault.New(fault.Invalid, "%s: ClawHub does not take the path %q", name, file.Path).
				WithHint("Rename the file, with no two dots in a row and no space at either end.")
		}
	}
	if files.Size() > maxSkillBytes {
		return fault.New(fault.Invalid, "%s is too large, at %s", name, humanize.IBytes(uint64(files.Size()))).WithHint(tooLargeHint)
	}
	return nil
}

// Fingerprint is how ClawHub knows a set of files. The order is that of JavaScript's localeCompare.
func Fingerprint(files skill.Files) string {
	collator := collate.New(language.English)
	var lines []string
	for _, file := range slices.SortedFunc(slices.Values(files), func(a, b skill.File) int { return collator.CompareString(a.Path, b.Path) }) {
		lines = append(lines, fmt.Sprintf("%s:%x", file.Path, file.Sum()))
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "\n"))))
}
