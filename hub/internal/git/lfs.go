package git

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
)

// maxPointerBytes is the limit in Git LFS's specification.
const maxPointerBytes = 1023

// pointer is what Git LFS commits in place of a large file.
type pointer struct {
	OID  string `json:"oid"`
	Size int64  `json:"size"`
}

func (p pointer) String() string {
	return "version https://git-lfs.github.com/spec/v1\noid sha256:" + p.OID + "\nsize " + strconv.FormatInt(p.Size, 10) + "\n"
}

// parsePointer accepts no pointer with an extension, since only a program of the author's can undo one.
func parsePointer(content skill.Content) (pointer, bool) {
	const shortest = 120
	if content.Size() < shortest || content.Size() > maxPointerBytes {
		return pointer{}, false
	}
	var data [maxPointerBytes]byte
	n, _ := content.ReadAt(data[:content.Size()], 0) // a failure shows when the file is written
	if !strings.HasPrefix(string(data[:8]), "version ") {
		return pointer{}, false
	}
	words := strings.Fields(string(data[:n]))
	if len(words) != 6 || words[2] != "oid" || words[4] != "size" ||
		words[1] != "https://git-lfs.github.com/spec/v1" && words[1] != "https://hawser.github.com/spec/v1" {
		return pointer{}, false
	}
	oid, isSHA256 := strings.CutPrefix(words[3], "sha256:")
	size, err := strconv.ParseInt(words[5], 10, 64)
	return pointer{OID: oid, Size: size}, isSHA256 && len(oid) == 64 && strings.Trim(oid, "0123456789abcdef") == "" && err == nil && size >= 0
}

// largeFile is the outcome of fetching what a pointer stands for.
type largeFile struct {
	content skill.Content
	err     error
}

// keepLarge takes a large file from a reader, and checks it against its pointer.
func keepLarge(label string, p pointer, from io.Reader) largeFile {
	content, err := spool.Keep(from, p.Size)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return largeFile{err: err}
	}
	if err == nil {
		if sum := content.Sum(); hex.EncodeToString(sum[:]) == p.OID {
			return largeFile{content: content}
		}
	}
	return largeFile{err: wrongBytes(label)}
}

func wrongBytes(label string) error {
	return fault.New(fault.Integrity, "%s sent other bytes than its pointer names", label).WithHint("Try again; if it stays so, tell its owner.")
}

// fetchLarge gets the real content of those files that are pointers, and gives the size of
// all the files. A failure is kept for readReal, so that it fails only the skills that have that file.
func (p *part) fetchLarge(ctx context.Context, files []source.Entry, limit int64) (int64, error) {
	var size int64
	users := map[pointer][]source.Entry{}
	for _, file := range files {
		content, err := p.smallOrFetched(file, limit-size)
		if err != nil {
			continue // Read reports it
		}
		found, isPointer := parsePointer(content)
		switch {
		case !isPointer || !file.Mode.IsRegular():
			size += content.Size()
		case found.Size <= p.limits.Bytes:
			if users[found] == nil {
				size += found.Size
			}
			users[found] = append(users[found], file)
		}
	}
	if len(users) == 0 {
		return size, nil
	}
	if size > limit {
		return 0, source.ErrTooLarge
	}
	var missing []pointer
	for found := range users {
		if _, known := p.largeFiles.Load(found); !known {
			missing = append(missing, found)
		}
	}
	outcomes := p.downloadLarge(ctx, missing)
	if ctx.Err() != nil {
		return 0, ctx.Err()
	}
	for found, outcome := range outcomes {
		if fault.Is(outcome.err, fault.NotFound) && !slices.ContainsFunc(users[found], func(file source.Entry) bool { return p.mayUseLFS(ctx, file) }) {
			outcome = largeFile{} // it is a text that only looks like a pointer, as in a manual
		}
		p.largeFiles.Store(found, outcome)
	}
	return size, nil
}

// smallOrFetched opens a file unless that means copying a large one out of a repository on this machine,
// or more than there is room for. A pointer is always opened.
func (p *part) smallOrFetched(file source.Entry, room int64) (skill.Content, error) {
	if _, isDisk := p.backend.(*disk); isDisk {
		return p.Read(file, max(maxPointerBytes, min(room, largeObjectBytes)))
	}
	return p.Read(file, maxFetchBytes)
}

// readReal is Read, with a pointer replaced by its file.
func (p *part) readReal(file source.Entry, limit int64) (skill.Content, error) {
	content, err := p.Read(file, max(limit, maxPointerBytes))
	if err != nil {
		return nil, err
	}
	if found, isPointer := parsePointer(content); isPointer && file.Mode.IsRegular() {
		known, isKnown := p.largeFiles.Load(found)
		outcome, _ := known.(largeFile)
		switch {
		case outcome.err != nil:
			cause := fault.From(outcome.err)
			return nil, fault.New(cause.Code, "cannot get %s from Git LFS: %s", file.Path, cause.Message).WithHint("%s", cause.Hint)
		case outcome.content != nil:
			content = outcome.content
		case !isKnown && found.Size > limit:
			return nil, source.ErrTooLarge
		case !isKnown:
			return nil, source.ErrNotFetched
		}
	}
	if content.Size() > limit {
		return nil, source.ErrTooLarge
	}
	return content, nil
}

// mayUseLFS reports whether a .gitattributes above a file hands anything to Git LFS.
func (p *part) mayUseLFS(ctx context.Context, file source.Entry) bool {
	folder := p.root
	for name := range strings.SplitSeq(strings.TrimPrefix(file.Path[len(p.dir):], "/"), "/") {
		attributes, entries, err := p.smallFile(ctx, folder, ".gitattributes")
		i := slices.IndexFunc(entries, func(entry source.Entry) bool { return entry.Name == name })
		if err != nil || i < 0 || strings.Contains(attributes, "filter=lfs") {
			return true
		}
		folder = entries[i].ID
	}
	return false
}

// downloadLarge gives an outcome for each pointer.
func (p *part) downloadLarge(ctx context.Context, pointers []pointer) map[pointer]largeFile {
	outcomes := map[pointer]largeFile{}
	if len(pointers) == 0 {
		return outcomes
	}
	if local, ok := p.backend.(*disk); ok {
		for _, found := range pointers {
			outcomes[found] = local.largeFile(found)
		}
		return outcomes
	}
	settings, err := p.settingsFile(ctx, ".lfsconfig")
	if err == nil {
		server := &lfsServer{web: p.hub.Web, route: p.route, named: settings.Section("lfs").Option("url")}
		err = server.download(ctx, pointers, outcomes)
	}
	for _, found := range pointers {
		if _, settled := outcomes[found]; !settled {
			outcomes[found] = largeFile{err: err}
		}
	}
	return outcomes
}

// largeFile reads from where Git LFS keeps its files in a repository.
func (d *disk) largeFile(p pointer) largeFile {
	file, err := os.Open(filepath.Join(d.commonDir, "lfs", "objects", p.OID[:2], p.OID[2:4], p.OID))
	if err != nil {
		return largeFile{err: fault.New(fault.NotFound, "%s does not have the file", d.path).WithHint("Run `git lfs fetch --all` there.")}
	}
	defer file.Close()
	return keepLarge(d.path, p, file)
}
