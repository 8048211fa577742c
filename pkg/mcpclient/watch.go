package mcpclient

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/skillctl/skillctl/internal/files/config"
	"github.com/skillctl/skillctl/internal/files/stamp"
)

const watchInterval = 2 * time.Second

// Watcher follows the list in a file. Set its three fields before the first call.
type Watcher struct {
	File File
	// Apply gets the list at the first look, and whenever it has changed; never twice at a time.
	Apply func(List)
	// Report hears once of a file that is broken or half written. Such a file changes nothing.
	Report func(error)

	mu       sync.Mutex
	reported string
	// settled is the stamp of the file when it last held a whole list.
	settled stamp.Stamp
	// applied is the hash of the section last handed over; nil before the first.
	applied    *[sha256.Size]byte
	wasMissing bool
}

// Run looks at once, and then every 2 s until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	for w.Look(); pause(ctx, watchInterval); {
		w.Look()
	}
}

// Look looks now, for a caller that knows that the file has changed.
func (w *Watcher) Look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	list, err := w.read()
	switch {
	case err == nil:
		w.reported = ""
	case err.Error() != w.reported:
		w.reported = err.Error()
		w.Report(err)
	}
	if list != nil {
		w.Apply(list)
	}
}

// read returns the list if it is new, and nil otherwise.
func (w *Watcher) read() (List, error) {
	info, err := os.Stat(w.File.Path)
	missing, missingBefore := errors.Is(err, fs.ErrNotExist), w.wasMissing
	w.wasMissing = missing
	stamped := stamp.OfInfo(info)
	if w.settled.Matches(stamped) {
		return nil, nil
	}
	w.settled = stamp.OfInfo(nil)
	file, err := config.Read(w.File.Path)
	if err != nil {
		return nil, err
	}
	// Editors empty the file, or move it away, before they write. It counts as
	// deleted when two looks in a row miss it.
	if deleted := missing && missingBefore; file.Blank() && w.applied != nil && !deleted {
		return nil, nil
	}
	s, err := w.File.section(file)
	if err != nil {
		return nil, err
	}
	w.settled = stamped
	compact, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(compact)
	if w.applied != nil && hash == *w.applied {
		return nil, nil
	}
	w.applied = &hash
	return w.File.list(s), nil
}
