package author

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/filelock"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/wellknown"
)

const (
	siteFolder = ".well-known/agent-skills"
	indexName  = "index.json"
)

// site is the well-known index of a folder, with the archives that are to join it.
type site struct {
	root string
	// members are the index's top-level keys. They stay as they were written, since another tool may have added some.
	members  members
	entries  []*entry
	archives map[string][]byte
	// wantsPage adds an index.html. One that skillctl wrote before is always kept up to date.
	wantsPage bool
}

// members is a JSON object, of which only some keys are known.
type members map[string]json.RawMessage

// overlay gives the object with the keys of known set.
func overlay[T any](m members, known T) (members, error) {
	text, err := textfile.EncodeJSON(known)
	if err != nil {
		return nil, err
	}
	if m == nil {
		m = members{}
	}
	return m, json.Unmarshal(text, &m)
}

// entry is one skill of the index. Type, URL and Digest are those of its current version.
type entry struct {
	Name        string             `json:"name"`
	Description string             `json:"description"`
	Type        string             `json:"type"`
	URL         string             `json:"url"`
	Digest      string             `json:"digest"`
	Versions    wellknown.Versions `json:"versions"`

	written   members
	isChanged bool
}

// siteOutput is the part of a site that must stay out of a skill that it lies in.
func siteOutput(root string) string { return filepath.Join(root, siteFolder) }

// changeSite lets change work on the site in dir, and saves it unless this is a dry run.
func changeSite(ctx context.Context, a *app.App, dir string, change func(*site) error) error {
	root := a.Abs(dir)
	if !a.DryRun {
		if err := os.MkdirAll(root, 0o755); err != nil {
			return fault.Disk("create", root, err)
		}
		lock, err := filelock.AcquireFolder(ctx, root, filelock.Options{})
		if err != nil {
			return err
		}
		defer lock.Release()
	}
	s, err := openSite(root)
	if err != nil {
		return err
	}
	if err := change(s); err != nil || a.DryRun {
		return err
	}
	return s.write()
}

func openSite(root string) (*site, error) {
	s := &site{root: root, archives: map[string][]byte{}}
	data, err := os.ReadFile(s.index())
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return nil, fault.Disk("read", s.index(), err)
	}
	text, err := textfile.Decode(s.index(), data)
	if err == nil {
		err = textfile.DecodeJSON(s.index(), text, &s.members)
	}
	if err != nil {
		return nil, err
	}
	if !s.parse([]byte(text)) {
		return nil, fault.New(fault.Invalid, "%s is not an index of the kind that skillctl writes", s.index()).WithHint("Repair it, move it away, or choose another folder.")
	}
	return s, nil
}

func (s *site) parse(text []byte) (ok bool) {
	var index struct {
		Schema string            `json:"$schema"`
		Skills []json.RawMessage `json:"skills"`
	}
	if json.Unmarshal(text, &index) != nil || index.Schema != wellknown.Schema {
		return false
	}
	for _, written := range index.Skills {
		e := &entry{}
		if json.Unmarshal(written, e) != nil || json.Unmarshal(written, &e.written) != nil {
			return false
		}
		// What release 1 or another tool listed may be in someone's lockfile too.
		if e.URL != "" && e.current() == nil {
			e.Versions = append(e.Versions, wellknown.Version{Type: e.Type, URL: e.URL, Digest: e.Digest})
		}
		s.entries = append(s.entries, e)
	}
	return true
}

func (s *site) index() string { return s.path(indexName) }

func (s *site) path(file string) string { return filepath.Join(s.root, siteFolder, file) }

// find gives nil for a name that is not listed.
func (s *site) find(name string) *entry {
	if i := slices.IndexFunc(s.entries, func(e *entry) bool { return e.Name == name }); i >= 0 {
		return s.entries[i]
	}
	return nil
}

func (s *site) listsOr(has func(name string) bool) func(name string) bool {
	return func(name string) bool { return s.find(name) != nil || has(name) }
}

// write saves the archives, then the index, then the page, so that none names what is not there.
func (s *site) write() error {
	slices.SortStableFunc(s.entries, func(a, b *entry) int { return strings.Compare(a.Name, b.Name) })
	index, err := s.encode()
	if err != nil {
		return err
	}
	if len(index) > wellknown.MaxIndexBytes {
		return fault.New(fault.Invalid, "%s would be over 8 MiB, which is more than an install reads", s.index()).WithHint("Publish further skills to another folder.")
	}
	for file, archive := range s.archives {
		if err := atomicfile.WriteFile(s.path(file), archive, 0o644); err != nil {
			return err
		}
	}
	if err := atomicfile.WriteFile(s.index(), index, 0o644); err != nil {
		return err
	}
	return s.writePage()
}

func (s *site) encode() (text []byte, err error) {
	skills := []members{}
	for _, e := range s.entries {
		if e.isChanged {
			e.written, err = overlay(e.written, e)
		}
		if err != nil {
			return nil, err
		}
		skills = append(skills, e.written)
	}
	s.members, err = overlay(s.members, struct {
		Schema string    `json:"$schema"`
		Skills []members `json:"skills"`
	}{wellknown.Schema, skills})
	if err != nil {
		return nil, err
	}
	return textfile.EncodeJSON(s.members)
}
