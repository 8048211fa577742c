package pristine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/disk"
)

// Origin is what a lock entry claims of a digest: that this source served those files
// for this skill at this version.
type Origin struct{ Source, Resolved, Name string }

// key is a hash, since a source may be a private address.
func (o Origin) key() string {
	sum := sha256.Sum256([]byte(o.Source + "\x00" + o.Resolved + "\x00" + o.Name))
	return fmt.Sprintf("%x", sum[:16])
}

// Verdict is what the store knows of a claim.
type Verdict int

const (
	// Unknown files were never seen to come from any source.
	Unknown Verdict = iota
	// Confirmed files have come from that origin.
	Confirmed
	// Doubted files have come only from other origins.
	Doubted
)

// originsName is the file beside an archive that has one line for each origin that served it.
func originsName(digest string) string {
	return strings.TrimSuffix(archiveName(digest), ".tar") + ".from"
}

// Check says whether a digest has come from an origin.
func (s Store) Check(digest string, origin Origin) Verdict {
	verdict := Unknown
	for _, dir := range []string{s.Bases, s.Cache} {
		keys := readKeys(filepath.Join(dir, originsName(digest)))
		if slices.Contains(keys, origin.key()) {
			return Confirmed
		}
		if len(keys) > 0 {
			verdict = Doubted
		}
	}
	return verdict
}

// Confirm records that an origin has served a digest which was just Put.
func (s Store) Confirm(digest string, origin Origin) error {
	base, cached := filepath.Join(s.Bases, originsName(digest)), filepath.Join(s.Cache, originsName(digest))
	if err := addKey(base, origin.key()); err != nil {
		return err
	}
	// A hard link costs less than a second file. The cache is a convenience, so failing to fill it fails nothing.
	if os.Link(base, cached) != nil {
		_ = addKey(cached, origin.key())
	}
	return nil
}

// Remember records in the cache alone that an origin has served something which is not stored.
func (s Store) Remember(digest string, origin Origin) {
	// The cache is a convenience, so failing to fill it fails nothing.
	_ = os.MkdirAll(s.Cache, 0o755)
	_ = addKey(filepath.Join(s.Cache, originsName(digest)), origin.key())
}

// HasBase reports whether the workspace itself keeps a digest, whatever the cache holds.
func (s Store) HasBase(digest string) bool {
	_, err := os.Lstat(filepath.Join(s.Bases, archiveName(digest)))
	return err == nil
}

func readKeys(path string) []string {
	file, err := os.OpenFile(path, os.O_RDONLY|disk.NoWait, 0)
	if err != nil {
		return nil // no file, no origin
	}
	defer file.Close()
	data, _ := io.ReadAll(file) // a key that is cut short matches none
	return strings.Fields(string(data))
}

func addKey(path, key string) error {
	if slices.Contains(readKeys(path), key) {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|disk.NoWait, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(key + "\n")
	return errors.Join(err, file.Close())
}
