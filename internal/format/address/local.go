package address

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func (p Parser) isLocal(text string) bool {
	first, rest, _ := strings.Cut(strings.ReplaceAll(text, `\`, "/"), "/")
	switch {
	case first == "", first == "~", first[0] == '.', len(first) == 2 && first[1] == ':':
		return true
	case !IsArchive(text) || strings.Contains(first, ":"):
		return false
	case rest == "":
		return true
	}
	// dist/tide.skill can also be a repository, and example.com/tide.zip a URL.
	_, err := os.Lstat(filepath.Join(p.WorkDir, text))
	return err == nil || !strings.Contains(first, ".") && !strings.HasSuffix(text, ".skill")
}

func (p Parser) parseLocal(text string) (Address, string) {
	abs := func(path string) string {
		if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
			return filepath.Join(p.HomeDir, path[1:])
		}
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(p.WorkDir, path)
	}
	if text[0] == '~' && p.HomeDir == "" {
		return Address{}, "there is no home folder"
	}
	path := abs(text)
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() && strings.EqualFold(info.Name(), "SKILL.md") {
		return Address{Kind: Local, Location: filepath.Dir(path)}, ""
	}
	if err == nil && !isBareRepository(path) {
		return Address{Kind: Local, Location: path}, ""
	}
	// A bare repository, or a work tree with #ref, is read through git.
	rest, ref, _ := strings.Cut(text, "#")
	repo, folder, _ := strings.Cut(rest, "//")
	if _, err := os.Stat(filepath.Join(abs(repo), ".git")); isBareRepository(abs(repo)) || err == nil && ref != "" {
		return withPath(Address{Kind: Git, Location: fileURL(abs(repo)), Version: ref}, folder)
	}
	return Address{Kind: Local, Location: path}, ""
}

func isBareRepository(dir string) bool {
	return !slices.ContainsFunc([]string{"HEAD", "objects", "refs"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err != nil
	})
}

func fileURL(path string) string {
	return "file:///" + escapePath(strings.TrimPrefix(filepath.ToSlash(path), "/"))
}

// LocalPath is the folder, archive or repository on this machine that a reads.
func (a Address) LocalPath() (string, bool) {
	if a.Kind == Local {
		return a.Location, true
	}
	path, ok := strings.CutPrefix(a.Location, "file://")
	if !ok {
		return "", false
	}
	path = filepath.FromSlash(unescape(path))
	if filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	}
	return filepath.Clean(path), true
}

// LocalPath is that of a typed address, if it is valid.
func (p Parser) LocalPath(typed string) (string, bool) {
	if text := strings.TrimSpace(typed); !p.isLocal(text) && !strings.Contains(text, ":") { // so it is no file: URL either
		return "", false
	}
	a, _ := p.Parse(typed) // the zero Address is not local
	return a.LocalPath()
}
