package foreign

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Matches reports whether files are those that the tool hashed.
func (r Record) Matches(files skill.Files) bool {
	switch {
	case r.Tool == toolClawHub:
		return r.Hash == fingerprint(files)
	case len(r.Hash) == 40:
		return r.Hash == gitTree(files).String()
	}
	return r.Hash == computedHash(files)
}

// Proves reports whether the tool installed this release, given the files on disk now.
func (r Record) Proves(release skill.Files, resolved string, onDisk skill.Files) bool {
	installed := r.AsInstalled(release, onDisk)
	if r.Matches(release) || installed.Digest() == onDisk.Digest() {
		return true
	}
	// The version alone proves too little: another registry may have a skill of that name.
	return r.Tool == toolClawHub && r.Version != "" && resolved == r.Version && (r.Hash == "" || r.Matches(installed))
}

// inLocaleOrder sorts as JavaScript's localeCompare does, in which scripts/ comes before SKILL.md.
func inLocaleOrder(files skill.Files) skill.Files {
	collator := collate.New(language.English)
	return slices.SortedFunc(slices.Values(files), func(a, b skill.File) int { return collator.CompareString(a.Path, b.Path) })
}

func computedHash(files skill.Files) string {
	hash := sha256.New()
	for _, file := range inLocaleOrder(files) {
		hash.Write([]byte(file.Path))
		_, _ = spool.Copy(hash, file.Open()) // a file that cannot be read matches no hash
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func fingerprint(files skill.Files) string {
	var lines []string
	for _, file := range inLocaleOrder(files) {
		if !strings.Contains("/"+file.Path, "/.") {
			lines = append(lines, fmt.Sprintf("%s:%x", file.Path, file.Sum()))
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "\n"))))
}

// gitTree is the id that git gives a folder of these files.
func gitTree(files skill.Files) plumbing.Hash {
	entries, folders := map[string][]byte{}, map[string]skill.Files{}
	entry := func(mode, name string, id plumbing.Hash) []byte {
		return append([]byte(mode+" "+name+"\x00"), id[:]...)
	}
	for _, file := range files {
		if folder, rest, nested := strings.Cut(file.Path, "/"); nested {
			file.Path = rest
			folders[folder] = append(folders[folder], file)
			continue
		}
		mode := map[fs.FileMode]string{0o644: "100644", 0o755: "100755", fs.ModeSymlink: "120000"}[file.Mode]
		blob := plumbing.NewHasher(plumbing.BlobObject, file.Size())
		_, _ = spool.Copy(blob, file.Open()) // a file that cannot be read matches no hash
		entries[file.Path] = entry(mode, file.Path, blob.Sum())
	}
	for folder, inside := range folders {
		entries[folder+"/"] = entry("40000", folder, gitTree(inside)) // git sorts a folder as if it ended in a slash
	}
	var tree []byte
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		tree = append(tree, entries[name]...)
	}
	return plumbing.ComputeHash(plumbing.TreeObject, tree)
}

func isBookkeeping(file skill.File) bool {
	folder, _, _ := strings.Cut(file.Path, "/")
	return slices.Contains([]string{".clawhub", ".clawdhub", ".openskills.json", "_meta.json", "skill-card.md"}, folder)
}

// Content is a skill's files without those that tools add to it.
func Content(files skill.Files) skill.Files {
	return slices.DeleteFunc(slices.Clone(files), isBookkeeping)
}

// AsInstalled is what the tool made of a source's files: what it added, left out or
// rewrote is taken from the files on disk. Any other difference is a person's edit.
func (r Record) AsInstalled(source, onDisk skill.Files) skill.Files {
	installed := Content(source)
	for _, file := range onDisk {
		if isBookkeeping(file) {
			installed = append(installed, file)
		}
	}
	installed = slices.DeleteFunc(installed, func(file skill.File) bool {
		if r.Tool != toolSkills || !strings.HasSuffix("/"+file.Path, "/metadata.json") && !strings.Contains("/"+file.Path, "/__pypackages__/") {
			return false
		}
		_, kept := onDisk.Find(file.Path)
		return !kept
	})
	i := slices.IndexFunc(installed, func(file skill.File) bool { return file.Path == skill.FileName })
	if r.Tool == toolGH && i >= 0 && sameFields(parseMain(source), parseMain(onDisk)) {
		original := mainText(source)
		text := slices.Concat(frontMatter(mainText(onDisk)), original[len(frontMatter(original)):])
		installed[i] = skill.File{Path: skill.FileName, Mode: installed[i].Mode, Data: text}
	}
	return installed
}

// sameFields compares front matter apart from its layout and its metadata.
func sameFields(a, b *skill.Skill) bool {
	if a == nil || b == nil {
		return false
	}
	for _, s := range []*skill.Skill{a, b} {
		s.Metadata, s.Body, s.Warnings = nil, "", nil
	}
	return reflect.DeepEqual(a, b)
}

// frontMatter is all that comes before the first word of the body.
func frontMatter(main []byte) []byte {
	_, body, _ := bytes.Cut(main, []byte("\n---"))
	return main[:len(main)-len(bytes.TrimLeft(body, " \r\n"))]
}
