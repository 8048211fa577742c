package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"io"
	"io/fs"
	"strconv"
	"sync"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// maxTreeBytes bounds one commit, tag or tree object.
const maxTreeBytes = 32 << 20

// id is an object's SHA-1.
type id [20]byte

func (i id) String() string { return hex.EncodeToString(i[:]) }

func parseID(text string) (i id, ok bool) {
	if len(text) != 2*len(i) {
		return i, false
	}
	_, err := hex.Decode(i[:], []byte(text))
	return i, err == nil
}

// backend is where a repository's objects come from.
type backend interface {
	io.Closer
	// refs maps HEAD, branches and tags to their commits.
	refs(ctx context.Context) (map[string]id, error)
	// otherRef looks up a full name that is no branch or tag, such as refs/pull/1/head.
	otherRef(ctx context.Context, name string) (id, bool, error)
	// fetchTrees makes a commit and all its trees readable.
	fetchTrees(ctx context.Context, commit id) error
	fetchBlobs(ctx context.Context, blobs []id, limit int64) error
	// commits lists the whole history.
	commits(ctx context.Context) ([]id, error)
	// open and read fail as source.Store's Read does. read is for small objects.
	open(object id, limit int64) (skill.Content, error)
	read(object id, limit int64) ([]byte, error)
}

// repository asks its backend for each thing once. It is a source.Store for all its
// commits as git stores them: with LFS pointers, and without the content of submodules.
type repository struct {
	hub     *Hub
	label   string
	address address.Address
	route   *route
	backend backend
	limits  skill.Limits

	refList     source.Once[map[string]id]
	releaseList source.Once[releases]
	history     source.Once[[]id]
	roots       source.Once[id]
	trees       source.Once[*source.Tree]
	// largeFiles maps each pointer of Git LFS that was looked up to its largeFile.
	largeFiles sync.Map
}

// rootOf makes a commit's folders readable, and gives the top one.
func (r *repository) rootOf(ctx context.Context, commit id) (id, error) {
	return r.roots.Do(ctx, commit.String(), func() (id, error) {
		if err := r.backend.fetchTrees(ctx, commit); err != nil {
			return id{}, err
		}
		data, err := r.backend.read(commit, maxTreeBytes)
		root, ok := firstField(data, "tree ")
		if err != nil || !ok {
			return id{}, noCommit(r.label, commit.String())
		}
		return root, nil
	})
}

// tree is a commit as a checkout has it.
func (r *repository) tree(ctx context.Context, commit id) (*source.Tree, error) {
	return r.trees.Do(ctx, commit.String(), func() (*source.Tree, error) {
		root, err := r.rootOf(ctx, commit)
		if err != nil {
			return nil, err
		}
		store := &checkout{parts: map[string]*part{"": {repository: r, root: root}}}
		return source.NewTree(r.label, store, root, r.limits), nil
	})
}

// treeAsCommitted is a commit as git stores it.
func (r *repository) treeAsCommitted(ctx context.Context, commit id) (*source.Tree, error) {
	return r.trees.Do(ctx, "as committed "+commit.String(), func() (*source.Tree, error) {
		root, err := r.rootOf(ctx, commit)
		if err != nil {
			return nil, err
		}
		return source.NewTree(r.label, r, root, r.limits), nil
	})
}

// firstField reads the id that starts a commit or a tag.
func firstField(object []byte, prefix string) (id, bool) {
	line, _, _ := bytes.Cut(object, []byte("\n"))
	text, ok := bytes.CutPrefix(line, []byte(prefix))
	if !ok {
		return id{}, false
	}
	return parseID(string(text))
}

func noCommit(label, commit string) error {
	return fault.New(fault.NotFound, "%s has no commit %s", label, commit).
		WithHint("Check the commit. If the history was rewritten, `skillctl update` moves to a commit that exists.")
}

func (r *repository) damaged(what string) error {
	return fault.New(fault.Integrity, "%s is damaged: %s", r.label, what).WithHint("Try again; if it stays so, tell its owner.")
}

func (r *repository) List(dir source.Entry) ([]source.Entry, error) {
	data, err := r.backend.read(dir.ID, maxTreeBytes)
	if err != nil {
		return nil, r.damaged("the folder " + strconv.Quote(dir.Path) + " cannot be read")
	}
	var entries []source.Entry
	for len(data) > 0 {
		header, rest, _ := bytes.Cut(data, []byte{0})
		octal, name, _ := bytes.Cut(header, []byte(" "))
		mode, err := strconv.ParseUint(string(octal), 8, 32)
		if err != nil || len(rest) < len(id{}) {
			return nil, r.damaged("the folder " + strconv.Quote(dir.Path) + " is not a git tree")
		}
		entries = append(entries, source.Entry{Name: string(name), Mode: entryMode(mode), ID: id(rest)})
		data = rest[len(id{}):]
	}
	return entries, nil
}

func entryMode(mode uint64) fs.FileMode {
	switch mode &^ 0o7777 {
	case 0o040000:
		return fs.ModeDir
	case 0o120000:
		return fs.ModeSymlink
	case 0o160000:
		return source.Submodule
	default:
		return source.PlainMode(fs.FileMode(mode & 0o777))
	}
}

func (r *repository) Prefetch(ctx context.Context, files []source.Entry, limit int64) error {
	blobs := make([]id, len(files))
	for i, file := range files {
		blobs[i] = file.ID
	}
	return r.backend.fetchBlobs(ctx, blobs, limit)
}

func (r *repository) Read(file source.Entry, limit int64) (skill.Content, error) {
	return r.backend.open(file.ID, limit)
}
