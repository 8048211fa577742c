package library

import (
	"io/fs"

	"github.com/skillctl/skillctl/internal/check/abilities"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry"
)

// notDownloaded is what a git catalog lacks of a skill.
const notDownloaded = "the files beside SKILL.md, which the catalog lacks; `skillctl show ADDRESS` downloads them"

// AddAbilities reads the files that Show has listed, which agents' calls are spared.
func (l *Library) AddAbilities(entry registry.Entry, shown *Shown) {
	if catalog, ok := l.catalogOf(entry); ok && catalog.isGit() && !shown.Partial {
		entry.Dir = l.catalogs.skillDir(catalog, entry.Path)
	}
	shown.Abilities = abilitiesIn(l.filesOf(entry), shown.Files, l.app.Limits)
	if shown.Partial {
		shown.Abilities.Unread = append(shown.Abilities.Unread, notDownloaded)
	}
}

// abilitiesIn reads no more than a skill may hold, and names the files that it leaves.
func abilitiesIn(folder fs.FS, paths []string, limits skill.Limits) *abilities.Set {
	var files skill.Files
	var unread []string
	room := limits.Bytes
	for _, path := range paths {
		file, err := readWithMode(folder, "", path, room)
		if err != nil {
			unread = append(unread, path)
			continue
		}
		room -= file.Size()
		files = append(files, file)
	}
	found := abilities.Of(files)
	found.Unread = append(found.Unread, unread...)
	return found
}
