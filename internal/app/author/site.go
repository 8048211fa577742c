package author

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/pkg/skill"
)

const (
	schema     = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
	siteFolder = ".well-known/agent-skills"
	indexName  = "index.json"
)

// Site is the well-known index of a folder, with the archives that are to join it.
type Site struct {
	dir string
	// members are the index's top-level keys, and entries its skills. Both stay as
	// they were written, since another tool may have added fields.
	members  map[string]json.RawMessage
	entries  []listing
	archives map[string][]byte
}

type entry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Type        string `json:"type"`
	URL         string `json:"url"`
	Digest      string `json:"digest"`
}

// listing is one skill of the index, in JSON.
type listing struct {
	name string
	text json.RawMessage
}

// OpenSite reads the index that a site may have already, so that its other skills stay.
func OpenSite(root string) (*Site, error) {
	s := &Site{dir: filepath.Join(root, siteFolder), members: map[string]json.RawMessage{}, archives: map[string][]byte{}}
	data, err := os.ReadFile(s.Index())
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return nil, fault.Disk("read", s.Index(), err)
	}
	text, err := textfile.Decode(s.Index(), data)
	if err != nil || !s.parse([]byte(text)) {
		return nil, fault.New(fault.Invalid, "%s is not an index of the kind that pack writes", s.Index()).WithHint("Move it away, or choose another folder.")
	}
	return s, nil
}

func (s *Site) parse(text []byte) (ok bool) {
	var index struct {
		Schema string            `json:"$schema"`
		Skills []json.RawMessage `json:"skills"`
	}
	if json.Unmarshal(text, &index) != nil || index.Schema != schema || json.Unmarshal(text, &s.members) != nil {
		return false
	}
	for _, written := range index.Skills {
		var listed entry
		if json.Unmarshal(written, &listed) != nil {
			return false
		}
		s.entries = append(s.entries, listing{listed.Name, written})
	}
	return true
}

// Index is the path of the index.
func (s *Site) Index() string { return filepath.Join(s.dir, indexName) }

// Add lists a skill, in place of any of its name, and returns its archive and where that goes.
func (s *Site) Add(name, description string, files skill.Files) (archive []byte, path string, err error) {
	if len(name) > 64 || !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(name) {
		return nil, "", fault.New(fault.Invalid, "a site cannot list the name %q", name).WithHint("Rename the skill, using only a-z, 0-9 and single hyphens.")
	}
	file := name + ".zip"
	if s.archives[file] != nil {
		return nil, "", fault.New(fault.NameTaken, "two of the skills are named %s", name).WithHint("Pack only one of them.")
	}
	path = filepath.Join(s.dir, file)
	if err := checkReplaceable(path); err != nil {
		return nil, "", err
	}
	if archive, err = Zip("", files); err != nil {
		return nil, "", err
	}
	if runes := []rune(description); len(runes) > 1024 {
		description = string(runes[:1024]) // clients skip an entry with a longer one
	}
	text, err := textfile.EncodeJSON(entry{name, description, "archive", file, Checksum(archive)})
	if err != nil {
		return nil, "", err
	}
	s.archives[file] = archive
	s.entries = slices.DeleteFunc(s.entries, func(old listing) bool { return old.name == name })
	s.entries = append(s.entries, listing{name, text})
	return archive, path, nil
}

// Write saves the archives, and the index last.
func (s *Site) Write() error {
	for file, archive := range s.archives {
		if err := atomicfile.WriteFile(filepath.Join(s.dir, file), archive, 0o644); err != nil {
			return err
		}
	}
	slices.SortFunc(s.entries, func(a, b listing) int { return strings.Compare(a.name, b.name) })
	var texts []json.RawMessage
	for _, listed := range s.entries {
		texts = append(texts, listed.text)
	}
	skills, err := textfile.EncodeJSON(texts)
	if err != nil {
		return err
	}
	s.members["$schema"] = json.RawMessage(strconv.Quote(schema))
	s.members["skills"] = skills
	data, err := textfile.EncodeJSON(s.members)
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(s.Index(), data, 0o644)
}
