// Package committed reads earlier states of a workspace from the repository that it is in, using the user's git.
package committed

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Repository is the one that Dir is in. Paths in it start at Dir.
type Repository struct {
	Dir    string
	Limits skill.Limits
	// Offline keeps a partial clone from fetching what it lacks.
	Offline bool
}

func (r Repository) git(ctx context.Context, input io.Reader, args ...string) ([]byte, error) {
	if r.Offline {
		args = append([]string{"-c", "protocol.allow=never"}, args...)
	}
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", r.Dir, "--literal-pathspecs"}, args...)...)
	cmd.Stdin = input
	out, err := cmd.Output()
	exit, hasRun := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !hasRun:
		return nil, fault.New(fault.NotFound, "--since needs git: %w", err).WithHint("Install git, and put it on the PATH.")
	}
	return nil, fault.New(fault.Invalid, "git cannot read the history of %s: %s", r.Dir, bytes.TrimSpace(exit.Stderr)).
		WithHint("Run this in a project whose skillctl.lock is kept in git.")
}

// Resolve gives the commit that a ref names.
func (r Repository) Resolve(ctx context.Context, ref string) (commit string, err error) {
	if _, err := r.git(ctx, nil, "rev-parse", "--git-dir"); err != nil {
		return "", err
	}
	out, err := r.git(ctx, nil, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if fault.Is(err, fault.Invalid) {
		return "", fault.New(fault.NotFound, "the repository of %s has no commit %s", r.Dir, ref).
			WithHint("Name a branch, a tag or a commit. A shallow clone may need `git fetch` first.")
	}
	return strings.TrimSpace(string(out)), err
}

// LastChangeOf is the latest commit of the current branch that added text to a file or took it out, or "".
func (r Repository) LastChangeOf(ctx context.Context, text, file string) (commit string, err error) {
	out, err := r.git(ctx, nil, "log", "-1", "--format=%H", "--no-show-signature", "--no-textconv", "-S"+text, "--", file)
	return strings.TrimSpace(string(out)), err
}

var modes = map[string]fs.FileMode{"100644": 0o644, "100755": 0o755, "120000": fs.ModeSymlink}

// Files reads what a commit has at or below place.
func (r Repository) Files(ctx context.Context, commit, place string) (skill.Files, error) {
	listing, err := r.git(ctx, nil, "ls-tree", "-r", "-l", "-z", commit, "--", place)
	if err != nil {
		return nil, err
	}
	var files skill.Files
	var ids bytes.Buffer
	var total int64
	for line := range strings.SplitSeq(string(listing), "\x00") {
		facts, path, _ := strings.Cut(line, "\t")
		var mode, id string
		var size int64
		if _, err := fmt.Sscanf(facts, "%s blob %s %d", &mode, &id, &size); err != nil {
			continue // a submodule, or the end
		}
		total += size
		files = append(files, skill.File{Path: path, Mode: modes[mode]})
		ids.WriteString(id + "\n")
	}
	if len(files) > r.Limits.Files || total > r.Limits.Bytes {
		return nil, fault.New(fault.Invalid, "%s held more than %d files or %s", place, r.Limits.Files, humanize.IBytes(uint64(r.Limits.Bytes))).
			WithHint("Raise limits.max_files and limits.max_bytes in config.json.")
	}
	if len(files) == 0 {
		return nil, nil
	}
	blobs, err := r.git(ctx, &ids, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	return files, fill(files, bufio.NewReader(bytes.NewReader(blobs)))
}

// fill gives each file its content, which comes as a line with the size, the bytes, and a line end.
func fill(files skill.Files, blobs *bufio.Reader) error {
	for i := range files {
		var size int64
		if _, err := fmt.Fscanf(blobs, "%d\n", &size); err != nil {
			return fault.New(fault.Invalid, "git does not have the content of %s", files[i].Path).WithHint("Run `git fetch`, or `git fsck`.")
		}
		content, err := spool.Keep(io.LimitReader(blobs, size), size)
		if err != nil {
			return err
		}
		files[i].Content = content
		_, _ = blobs.Discard(1) // if it is missing, so is the next size
	}
	return nil
}
