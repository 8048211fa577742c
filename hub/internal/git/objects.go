package git

import (
	"sync"
	"sync/atomic"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
)

// kind is an object's type as a pack numbers it.
type kind byte

const (
	commitKind      kind = 1
	offsetDeltaKind kind = 6
	refDeltaKind    kind = 7
)

var kindNames = [8]string{1: "commit", 2: "tree", 3: "blob", 4: "tag"}

// object is inflated content.
type object struct {
	kind    kind
	content *spool.Content
}

// objects holds what was fetched. It is safe for concurrent use.
type objects struct {
	mu   sync.Mutex
	byID map[id]*object
	// unpacked counts every byte, since a server without filters sends every file of the commit.
	unpacked atomic.Int64
}

func newObjects() *objects { return &objects{byID: map[id]*object{}} }

func (s *objects) put(name id, o *object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byID[name] = o
}

func (s *objects) get(name id) *object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID[name]
}

// missing gives, once each, those of the objects that are not here.
func (s *objects) missing(names []id) (absent []id) {
	seen := map[id]bool{}
	for _, name := range names {
		if !seen[name] && s.get(name) == nil {
			absent = append(absent, name)
			seen[name] = true
		}
	}
	return absent
}

func (s *objects) ofKind(k kind) (names []id) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, o := range s.byID {
		if o.kind == k {
			names = append(names, name)
		}
	}
	return names
}

func (s *objects) open(name id, limit int64) (skill.Content, error) {
	o := s.get(name)
	switch {
	case o == nil:
		return nil, source.ErrNotFetched
	case o.content.Size() > limit:
		return nil, source.ErrTooLarge
	}
	return o.content, nil
}

func (s *objects) read(name id, limit int64) ([]byte, error) {
	content, err := s.open(name, limit)
	if err != nil {
		return nil, err
	}
	return skill.File{Path: name.String(), Content: content}.Bytes()
}

// Close lets go of the objects. Those that became files of a skill stay readable.
func (s *objects) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.byID)
	return nil
}
