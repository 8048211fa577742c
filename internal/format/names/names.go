// Package names holds the rules for the names of skills and of their files.
package names

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const maxFolderRunes = 60 // four bytes each still fit a file name

// Folder makes a skill's name safe for a folder on every system:
// "Convex Best Practices" becomes convex-best-practices, and make_plan stays.
// It is empty for a name with no letter or digit.
func Folder(name string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(name)), func(r rune) bool { return !inFolder(r) })
	folder := strings.Trim(strings.Join(words, "-"), ".-")
	limit := 64
	if len(folder) > 4*maxFolderRunes {
		limit = maxFolderRunes
	}
	if runes := []rune(folder); len(runes) > limit {
		folder = strings.TrimRight(string(runes[:limit]), ".-")
	}
	if WindowsReserved(folder) {
		return "skill-" + folder
	}
	return folder
}

// Strict is the nearest name that the Agent Skills format allows.
func Strict(name string) string {
	return strings.Join(strings.FieldsFunc(Folder(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
}

func inFolder(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_' || r == '.' || r == '-'
}

// Safe reports whether name can be an installed skill's folder. It is wider than
// Folder, since hand-written skills keep their capitals and spaces.
func Safe(name string) bool {
	return name != "" && len(name) <= 255 && name[0] != '.' && name[0] != '-' && name[0] != ' ' &&
		!WindowsReserved(name) && !Ignored(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == '/' || !unicode.IsPrint(r) })
}

var windowsDevice = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]) *(\.|$)`)
})

// WindowsReserved reports whether Windows refuses, or alters, this name of a file or folder.
func WindowsReserved(name string) bool {
	return windowsDevice().MatchString(name) || strings.ContainsAny(name, `<>:"\|?*`) ||
		strings.HasSuffix(name, ".") || strings.HasSuffix(name, " ")
}

// Ignored reports whether a file or folder of this name is never installed and
// never hashed. The list is part of lockfile version 1: changing it changes digests.
func Ignored(name string) bool {
	switch name {
	case ".git", "__pycache__", "node_modules", ".venv", ".DS_Store", "Thumbs.db":
		return true
	}
	return strings.HasSuffix(name, ".pyc")
}
