// Package source is what every hub has in common: a hub turns an address into a
// tree of files, and this package finds the skills in such a tree and checks them.
package source

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Hub serves one kind of address.
type Hub interface {
	// Locate settles what the address means now, or meant at an earlier Resolved
	// if that is not empty. It downloads as little as it can.
	Locate(ctx context.Context, a address.Address, resolved string) (*Release, error)
}

// Searcher is a hub that can be searched.
type Searcher interface {
	// Search gives at most limit hits, best first.
	Search(ctx context.Context, query string, limit int) ([]Hit, error)
}

// Hit is a skill that a search found. Its fields are as the hub sent them.
type Hit struct {
	Name, Description string
	// Address is one that a user could type.
	Address         string
	Installs, Stars int64
}

// Release is one state of a source.
type Release struct {
	// Address has nothing left to guess but Name, PathOrName and FlatPath.
	Address  address.Address
	Resolved string
	// Open gives the files. Releases of one commit give the same Tree.
	Open func(context.Context) (*Tree, error)
	// Source is the stored address of one of the tree's skills.
	Source func(*Skill) string
	// Offers stands in for Open where the source is only a list of other addresses.
	// Rejects are the entries of that list that have a Problem.
	Offers, Rejects []Offer

	// DefaultName lets a skill with incomplete front matter in, as its hub does.
	DefaultName string
	// Description is the hub's own summary, for a skill that has none.
	Description string
	// Outside reports whether a path that leaves the tree exists. It may be nil.
	Outside   func(path string) bool
	Suspicion string
	Warnings  []string
	// Versions lists the other releases, newest first. It may be nil.
	Versions func(context.Context) ([]string, error)
	// Earlier gives what else the address has served, newest first, for a lockfile that
	// has a digest and no Resolved. It may be nil.
	Earlier func() []*Release

	// Tag is the git tag that names Resolved as a version, if that is known already.
	Tag string
	// Date is when the release was made, or the zero time. It may be nil, and holds only after Open.
	Date func() time.Time
	// TooNew is the newest version, if it was passed over for the address's NotAfter.
	TooNew string
	// Upstream is the git address of the files, where the source only points at them.
	Upstream string
	// ArchiveSum is the SHA-256, in hexadecimal, of a source that is one downloaded archive.
	ArchiveSum string
	// VersionedApart says that the address's range may give each skill another release.
	VersionedApart bool
	// Standing compares the release with the others and with the installed one. It may be nil.
	Standing func(ctx context.Context, installed string) (Standing, error)
}

// Standing is where a release stands among those of its source. Any field may be empty.
type Standing struct {
	Tag, InstalledTag string
	// HeldBack is the newest release, if the address's version keeps it out.
	HeldBack string
}

// Offer is an entry in a list of skills.
type Offer struct {
	Name, Description, Problem string
	Address                    address.Address
}

// Submodule is the Mode of an entry that stands for another repository.
const Submodule = fs.ModeIrregular | fs.ModeSticky

// Entry is a file, folder or link in a Store. The zero Path is the root.
type Entry struct {
	Name, Path string
	// Mode is 0o644, 0o755, or a type with no permissions.
	Mode fs.FileMode
	// Size is 0 where it is not known before the file is read.
	Size int64
	// ID is the store's own.
	ID [20]byte
}

func (e Entry) isFile() bool { return e.Name != "" && e.Mode.IsRegular() }

// Holds reports whether other is this folder, or lies below it.
func (e Entry) Holds(other Entry) bool { return within(e.Path, other.Path) }

// PlainMode reduces a file's mode to what an Entry keeps of it.
func PlainMode(mode fs.FileMode) fs.FileMode {
	switch {
	case !mode.IsRegular():
		return mode.Type()
	case mode&0o100 != 0:
		return 0o755
	default:
		return 0o644
	}
}

// Store holds the files of a release. It is safe for concurrent use.
type Store interface {
	// List gives the entries of a folder, in any order and without their Path.
	List(dir Entry) ([]Entry, error)
	// Prefetch makes files readable, and gives ErrTooLarge once they exceed limit bytes.
	Prefetch(ctx context.Context, files []Entry, limit int64) error
	// Read gives a file's content or a link's target.
	Read(file Entry, limit int64) (skill.Content, error)
}

// The outcomes of Read that are not failures of the store.
var (
	ErrNotFetched = errors.New("the source did not send this file")
	ErrTooLarge   = errors.New("over the size limit")
)

// Once remembers one outcome for each key. Its zero value is ready for use.
type Once[V any] struct{ calls sync.Map }

// Do runs work unless another call with this key has, and gives that call's outcome.
func (o *Once[V]) Do(ctx context.Context, key string, work func() (V, error)) (V, error) {
	call, _ := o.calls.LoadOrStore(key, sync.OnceValues(work))
	value, err := call.(func() (V, error))()
	if err != nil && ctx.Err() != nil {
		o.calls.Delete(key) // an interruption says nothing about the source
	}
	return value, err
}
