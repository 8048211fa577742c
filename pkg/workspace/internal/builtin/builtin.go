// Package builtin is the builtin tier: the skills embedded in the binary, and
// those in the read-only folders that the user names.
package builtin

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

//go:embed skills
var embedded embed.FS

// Skill is one builtin skill.
type Skill struct {
	Name string
	FS   fs.FS
	// Dir is "" for a skill in the binary.
	Dir string
}

// Find returns the builtin skills by name. A later folder wins over an earlier
// one, and any folder over the binary.
func Find(dirs []string) (skills map[string]Skill, warnings []string) {
	skills = map[string]Skill{}
	entries, _ := embedded.ReadDir("skills") // embedded files are always there
	for _, entry := range entries {
		files, _ := fs.Sub(embedded, path.Join("skills", entry.Name()))
		skills[entry.Name()] = Skill{Name: entry.Name(), FS: files}
	}
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("builtin_dirs in config.json: %v", err))
		}
		for _, entry := range entries {
			found := Skill{Name: entry.Name(), Dir: filepath.Join(dir, entry.Name())}
			if found.FS = (disk.Disk{}).FS(found.Dir); names.Safe(found.Name) && disk.MainFile(found.FS) != "" {
				skills[found.Name] = found
			}
		}
	}
	return skills, warnings
}

// Files reads the skill as it is installed, with its main file spelled SKILL.md.
func (s Skill) Files(limits skill.Limits) (skill.Files, error) {
	files, err := disk.Read(s.FS, "the builtin skill "+s.Name, limits)
	if _, exact := files.Find(skill.FileName); !exact {
		if i := slices.IndexFunc(files, func(f skill.File) bool { return strings.EqualFold(f.Path, skill.FileName) }); i >= 0 {
			files[i].Path = skill.FileName
		}
	}
	return files, err
}

// IsEmbedded reports whether the binary has a skill of that name.
func IsEmbedded(name string) bool {
	_, err := fs.Stat(embedded, path.Join("skills", name, skill.FileName))
	return err == nil
}
