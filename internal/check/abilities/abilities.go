// Package abilities says what a skill can do, as far as its files show it plainly.
// It judges nothing and runs nothing, and takes time in step with the files' size.
package abilities

import (
	"crypto/sha256"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Set is what one skill can do. Each list is sorted, and its text is untrusted.
type Set struct {
	// Hooks and Commands run without the model's say: the first on an agent's events, the second as the skill loads.
	Hooks    []string `json:"hooks,omitempty"`
	Commands []string `json:"commands,omitempty"`
	// AllowedTools may be used without the user being asked.
	AllowedTools []string `json:"allowed_tools,omitempty"`
	Scripts      []string `json:"scripts,omitempty"`
	// Hosts has a * where a variable stands in a name.
	Hosts     []string `json:"hosts,omitempty"`
	Variables []string `json:"variables,omitempty"`
	// Unread names the files, or the front matter, that could hide more.
	Unread []string `json:"unread,omitempty"`
}

// Kind is one of a Set's lists, with the words for it.
type Kind struct {
	Label string
	Items []string
}

func (s *Set) lists() []*[]string {
	return []*[]string{&s.Hooks, &s.Commands, &s.AllowedTools, &s.Scripts, &s.Hosts, &s.Variables, &s.Unread}
}

// labels are in the order of lists.
var labels = []string{"hooks", "auto-runs", "may use", "scripts", "hosts", "variables", "not read"}

// Kinds are the lists that are not empty, the weightiest first. s may be nil.
func (s *Set) Kinds() (kinds []Kind) {
	if s == nil {
		return nil
	}
	for i, list := range s.lists() {
		if len(*list) > 0 {
			kinds = append(kinds, Kind{labels[i], *list})
		}
	}
	return kinds
}

// Of reads a skill's files.
func Of(files skill.Files) *Set {
	s := &Set{}
	for _, file := range files {
		s.addFile(file)
	}
	for _, list := range s.lists() {
		*list = distinct(*list)
	}
	return s
}

// Added is what after can do and before could not, or nil if there is nothing.
func Added(before, after skill.Files) *Set {
	type version struct {
		path string
		mode fs.FileMode
		sum  [sha256.Size]byte
	}
	known := make(map[version]bool, len(before))
	for _, file := range before {
		known[version{file.Path, file.Mode, file.Sum()}] = true
	}
	added := Of(slices.DeleteFunc(slices.Clone(after), func(file skill.File) bool { return known[version{file.Path, file.Mode, file.Sum()}] }))
	if added.Kinds() == nil {
		return nil
	}
	old := Of(before)
	old.Unread = nil // what could not be read has changed, and may hide something new
	for i, list := range added.lists() {
		had := *old.lists()[i]
		*list = slices.DeleteFunc(*list, func(item string) bool {
			_, found := slices.BinarySearch(had, item)
			return found
		})
	}
	if added.Kinds() == nil {
		return nil
	}
	return added
}

// distinct copies each item, so that none keeps its whole file in memory.
func distinct(items []string) []string {
	slices.Sort(items)
	items = slices.Compact(items)
	for i, item := range items {
		items[i] = strings.Clone(item)
	}
	return items
}

func (s *Set) addFile(file skill.File) {
	if file.Mode&fs.ModeSymlink != 0 {
		return
	}
	done := spool.TakeTurn(file.Size())
	defer done()
	data, err := file.Bytes()
	if err != nil {
		s.Unread = append(s.Unread, file.Path)
		return
	}
	text, notText := textfile.Decode(file.Path, data)
	extension := strings.ToLower(path.Ext(file.Path))
	isExecutable := file.Mode&0o100 != 0 && !slices.Contains(dataExtensions, extension)
	isScript := isExecutable || strings.HasPrefix(text, "#!") || slices.Contains(shellExtensions, extension) || slices.Contains(programExtensions, extension)
	isMain := strings.EqualFold(file.Path, skill.FileName)
	if isScript {
		s.Scripts = append(s.Scripts, file.Path)
	}
	if notText != nil {
		if !isScript && !isMain {
			return
		}
		text = string(data) // a shell runs a script with a zero byte in it
	}
	if isMain {
		s.addMain(text)
	}
	s.Hosts = append(s.Hosts, distinct(hostsIn(text))...)
	s.Variables = append(s.Variables, distinct(variablesIn(text, !slices.Contains(programExtensions, extension)))...)
}

var (
	shellExtensions = []string{".sh", ".bash", ".zsh", ".ksh", ".fish", ".command"}
	// In these languages, $NAME is no environment variable.
	programExtensions = []string{
		".py", ".pyc", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".rb", ".pl", ".php", ".lua", ".r", ".go", ".swift",
		".ps1", ".psm1", ".bat", ".cmd", ".vbs", ".applescript", ".scpt", ".exe", ".jar",
	}
	// Some repositories mark every file as executable.
	dataExtensions = []string{".md", ".txt", ".json", ".yaml", ".yml", ".toml", ".csv", ".xml", ".xsd", ".html", ".css", ".png", ".jpg", ".svg", ".pdf", ".ttf"}
)
