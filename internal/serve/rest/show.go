package rest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"unicode/utf8"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/registry"
)

// withSkill finds the named skill as `show` does.
func (c *call) withSkill(use func(*library.Library, registry.Entry) (any, error)) (any, error) {
	lib, err := library.Open(c.Context(), c.app, library.Options{Dir: c.dir, Plugins: true, Permitted: true})
	if err != nil {
		return nil, err
	}
	defer lib.Close()
	entry, err := lib.Lookup(c.Context(), c.PathValue("name"))
	if err != nil {
		return nil, err
	}
	body, err := use(lib, entry)
	if err != nil {
		return nil, err
	}
	access.LogRead(c.Context(), c.log, "rest", entry.Slug, c.PathValue("path"))
	return body, nil
}

func (c *call) showSkill() (any, error) {
	const related = 5
	section := cmp.Or(library.Section(c.URL.Query().Get("section")), library.SectionSummary)
	return c.withSkill(func(lib *library.Library, entry registry.Entry) (any, error) {
		shown, err := lib.Show(c.Context(), entry, section, related)
		if err != nil {
			return nil, err
		}
		lib.AddAbilities(entry, shown)
		return shown, nil
	})
}

func (c *call) readFile() (any, error) {
	return c.withSkill(func(lib *library.Library, entry registry.Entry) (any, error) {
		data, err := lib.ReadFile(c.Context(), entry, c.PathValue("path"))
		file := map[string]string{"name": entry.Name, "file": c.PathValue("path"), "encoding": "utf-8", "content": string(data)}
		if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
			file["encoding"] = "base64"
			file["content"] = base64.StdEncoding.EncodeToString(data)
		}
		return file, err
	})
}
