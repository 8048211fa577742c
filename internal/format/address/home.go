package address

import (
	"path/filepath"
	"strings"
)

// Home is a user's home folder. Their own files spell the sources below it from ~, and so fit
// a machine where the home has another path. The empty Home changes no source.
type Home string

// homeURL stands for the home in a git URL, as ~ does in ssh://host/~/repo.
const homeURL = "file:///~/"

// Shorten spells a source from ~ if it is below the home.
func (h Home) Shorten(source string) string {
	if h == "" {
		return source
	}
	if rest, ok := strings.CutPrefix(source, h.folder()); ok {
		return "~/" + filepath.ToSlash(rest)
	}
	if rest, ok := strings.CutPrefix(source, h.url()); ok {
		return homeURL + rest
	}
	return source
}

// Expand is the reverse of Shorten.
func (h Home) Expand(source string) string {
	if h == "" {
		return source
	}
	if rest, ok := strings.CutPrefix(source, homeURL); ok {
		return h.url() + rest
	}
	rest, ok := strings.CutPrefix(source, "~/")
	if !ok {
		return source
	}
	// The slashes of a repository's //folder and #ref are no part of the path.
	end := len(rest)
	for _, mark := range []string{"//", "#"} {
		if at := strings.Index(rest, mark); at >= 0 {
			end = min(end, at)
		}
	}
	return h.folder() + filepath.FromSlash(rest[:end]) + rest[end:]
}

func (h Home) folder() string { return filepath.Clean(string(h)) + string(filepath.Separator) }

func (h Home) url() string { return fileURL(filepath.Clean(string(h))) + "/" }
