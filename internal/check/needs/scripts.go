package needs

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Larger scripts are generated or bundled, and those of one skill are read up to a total.
const (
	maxScriptBytes  = 256 << 10
	maxScriptsBytes = 2 << 20
)

// readScripts finds the siblings' files that the skill's own scripts run or load.
func (f *finder) readScripts(files skill.Files) {
	room := int64(maxScriptsBytes)
	for _, file := range files {
		if !isScript(file.Path) || file.Size() > min(room, maxScriptBytes) {
			continue
		}
		room -= file.Size()
		data, _ := file.Bytes() // a failure shows when the file is installed
		for line := range strings.Lines(string(data)) {
			if !strings.Contains(line, "/") || isComment(line) {
				continue
			}
			for r := range references(line) {
				_, isSibling := f.sibling(r.name) // a script's ../ starts wherever it runs, so only a known name counts
				if isSibling && !isDocument(r.file) {
					f.recordFileUse(r)
				}
			}
		}
	}
}

// FilesIn reads those files of a skill's folder that Find looks at. One that cannot be read is left out.
func FilesIn(folder fs.FS, limits skill.Limits) (files skill.Files) {
	room := limits.OrDefault().SkillFileBytes + maxScriptsBytes
	_ = fs.WalkDir(folder, ".", func(file string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && names.Ignored(entry.Name()):
			return fs.SkipDir
		case file == skill.FileName || isScript(file):
			info, err := fs.Stat(folder, file)
			if err == nil && info.Mode().IsRegular() && info.Size() <= room {
				data, _ := fs.ReadFile(folder, file)
				files = append(files, skill.File{Path: file, Data: data})
				room -= info.Size()
			}
		}
		return nil
	})
	return files
}

func isScript(file string) bool {
	isTest := strings.Contains(file, "test") || strings.HasPrefix(file, "evals/")
	return !isTest && slices.Contains([]string{".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1"}, path.Ext(file))
}

func isComment(line string) bool {
	text := strings.TrimSpace(line)
	return strings.HasPrefix(text, "#") || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "* ")
}
