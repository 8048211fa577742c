// Package names holds the rules for the names of skills and of their files.
package names

import (
	"slices"
	"strings"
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

// isWindowsDevice is true for names such as NUL, also with spaces or an extension after them.
func isWindowsDevice(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	stem = strings.TrimRight(stem, " ")
	if len(stem) < len("nul") || len(stem) > len("com¹") {
		return false
	}
	number := stem[3:]
	switch strings.ToLower(stem[:3]) {
	case "con", "prn", "aux", "nul":
		return number == ""
	case "com", "lpt":
		return slices.Contains(strings.Split("123456789¹²³", ""), number)
	}
	return false
}

// WindowsReserved reports whether Windows refuses, or alters, this name of a file or folder.
func WindowsReserved(name string) bool {
	return isWindowsDevice(name) || strings.ContainsAny(name, `<>:"\|?*`) ||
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
