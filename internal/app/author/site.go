package author

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/pkg/skill"
)

const schema = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"

// Site is the well-known index of a folder, with the archives that are to join it.
type Site struct {
	dir      string
	entries  []entry
	archives map[string][]byte
}

type entry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Type        string `json:"type"`
	URL         string `json:"url"`
	Digest      string `json:"digest"`
}

type index struct {
	Schema string  `json:"$schema"`
	Skills []entry `json:"skills"`
}

// OpenSite reads the index that a site may have already, so that its other skills stay.
func OpenSite(root string) (*Site, error) {
	s := &Site{dir: filepath.Join(root, ".well-known", "agent-skills"), archives: map[string][]byte{}}
	data, err := os.ReadFile(s.Index())
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return nil, fault.Disk("read", s.Index(), err)
	}
	var old index
	if text, err := textfile.Decode(s.Index(), data); err != nil || json.Unmarshal([]byte(text), &old) != nil || old.Schema != schema {
		return nil, fault.New(fault.Invalid, "%s is not an index of the kind that pack writes", s.Index()).WithHint("Move it away, or choose another folder.")
	}
	s.entries = old.Skills
	return s, nil
}

// Index is the path of the index.
func (s *Site) Index() string { return filepath.Join(s.dir, "index.json") }

// Add lists a skill, in place of any of its name, and returns its archive and where that goes.
func (s *Site) Add(name, description string, files skill.Files) (archive []byte, path string, err error) {
	if len(name) > 64 || !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(name) {
		return nil, "", fault.New(fault.Invalid, "a site cannot list the name %q", name).WithHint("Rename the skill, using only a-z, 0-9 and single hyphens.")
	}
	file := name + ".zip"
	if s.archives[file] != nil {
		return nil, "", fault.New(fault.NameTaken, "two of the skills are named %s", name).WithHint("Pack only one of them.")
	}
	if archive, err = Zip("", files); err != nil {
		return nil, "", err
	}
	if runes := []rune(description); len(runes) > 1024 {
		description = string(runes[:1024]) // clients skip an entry with a longer one
	}
	s.archives[file] = archive
	s.entries = append(slices.DeleteFunc(s.entries, func(e entry) bool { return e.Name == name }), entry{name, description, "archive", file, Checksum(archive)})
	return archive, filepath.Join(s.dir, file), nil
}

// Write saves the archives, and the index last.
func (s *Site) Write() error {
	for file, archive := range s.archives {
		if err := atomicfile.WriteFile(filepath.Join(s.dir, file), archive, 0o644); err != nil {
			return err
		}
	}
	slices.SortFunc(s.entries, func(a, b entry) int { return strings.Compare(a.Name, b.Name) })
	data, err := textfile.EncodeJSON(index{schema, s.entries})
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(s.Index(), data, 0o644)
}
