package project

import (
	"encoding/json"
	"strings"

	"github.com/skillctl/skillctl/internal/files/textfile"
)

func readComposer(m manifest) error {
	var file struct {
		Name       string
		Require    json.RawMessage
		RequireDev json.RawMessage `json:"require-dev"`
	}
	if err := textfile.DecodeJSON(m.file, m.text, &file); err != nil {
		return err
	}
	m.defines(Composer, file.Name)
	m.add(Language, "PHP", false)
	for i, group := range []json.RawMessage{file.Require, file.RequireDev} {
		packages, _ := textfile.Members(string(group)) // PHP writes an empty table as []
		for _, name := range sortedKeys(packages) {
			if strings.Contains(name, "/") { // php and ext-* are the platform
				m.add(Composer, name, i == 1)
			}
		}
	}
	return nil
}
