package servers

import (
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/files/ignore"
)

// Exposure is secrets of the list that git would commit.
type Exposure struct{ Message, Fix string }

// Exposure is nil unless config.json holds a secret, and is in a repository that does not ignore it.
func (l List) Exposure() *Exposure {
	file, err := filepath.EvalSymlinks(l.app.Home.Config())
	if err != nil {
		return nil
	}
	repository := ignore.Repository(filepath.Dir(file))
	if isIgnored, _ := ignore.Hides(file); repository == "" || isIgnored { // rules that cannot be read hide nothing
		return nil
	}
	list, _ := l.File().Read() // `mcp list` reports a list that cannot be read
	keys := slices.DeleteFunc(list.Keys(), func(key string) bool { return list[key].Masked().SameServer(list[key]) })
	if len(keys) == 0 {
		return nil
	}
	return &Exposure{
		Message: "config.json is in the git repository " + l.app.Short(repository) + ", and may hold a secret of " + english.WordSeries(keys, "and"),
		Fix:     "Write ${VAR} in the place of each secret, or add the file to .gitignore.",
	}
}
