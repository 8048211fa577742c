package mcpfile

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
)

// Claude Code's user file also keeps servers for single folders, which is where `claude mcp add` puts them by default.
const foldersKey = "projects"

type folderSettings struct{ MCPServers members }

func (d *Document) folders() (settings map[string]folderSettings) {
	data, _ := d.file.Get(foldersKey) // another agent's file has none
	_ = json.Unmarshal(data, &settings)
	return settings
}

// ForFolder is the servers that the file keeps for one folder alone. A change to it changes the file.
func (d *Document) ForFolder(root string) *Document {
	folder := filepath.ToSlash(root)
	return d.part(folder, d.folders()[folder])
}

// ForEachFolder is ForFolder for all that the file has.
func (d *Document) ForEachFolder() (documents []*Document) {
	all := d.folders()
	for _, folder := range slices.Sorted(maps.Keys(all)) {
		documents = append(documents, d.part(folder, all[folder]))
	}
	return documents
}

func (d *Document) part(folder string, settings folderSettings) *Document {
	return &Document{agent: d.agent, path: d.path, file: d.file, folder: folder, entries: settings.MCPServers}
}
