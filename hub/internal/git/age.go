package git

import (
	"bytes"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/format/address"
)

// commitHeader is what a commit says of its place in the history. Its date is the committer's word.
type commitHeader struct {
	date time.Time
	// parent is the first one, along which a branch has moved; it is zero for none.
	parent id
}

// headerOf reads a commit that has been fetched. It is the zero value for any other.
func (r *repository) headerOf(commit id) (header commitHeader) {
	data, _ := r.backend.read(commit, maxTreeBytes)
	head, _, _ := bytes.Cut(data, []byte("\n\n"))
	for line := range strings.Lines(string(head)) {
		fields := strings.Fields(line)
		switch {
		case strings.HasPrefix(line, "parent ") && len(fields) == 2 && header.parent == (id{}):
			header.parent, _ = parseID(fields[1])
		case strings.HasPrefix(line, "committer ") && len(fields) > 2:
			if seconds, err := strconv.ParseInt(fields[len(fields)-2], 10, 64); err == nil {
				header.date = time.Unix(seconds, 0).UTC()
			}
		}
	}
	return header
}

// oldEnough moves a choice back along its branch or range, to the newest commit that is not after
// a.Known.NotAfter or is the installed one. Where there is none, or no choice, it stays.
func (r *repository) oldEnough(ctx context.Context, a address.Address, newest choice) (choice, error) {
	installed, _ := parseID(a.Known.Installed)
	if _, isCommit := parseID(a.Version); isCommit || a.Known.NotAfter.IsZero() || newest.commit == installed {
		return newest, nil
	}
	if _, err := r.rootOf(ctx, newest.commit); err != nil {
		return choice{}, err
	}
	fits := func(commit id) bool {
		date := r.headerOf(commit).date
		return commit == installed || !date.IsZero() && !date.After(a.Known.NotAfter)
	}
	refs, _ := r.refs(ctx) // the choice has read them
	_, isBranch := refs[headsPrefix+strings.TrimPrefix(a.Version, headsPrefix)]
	_, isTag := refs[tagsPrefix+a.Version]
	if fits(newest.commit) || !newest.inRange && a.Version != "" && (isTag || !isBranch) {
		return newest, nil
	}
	if _, err := r.history.Do(ctx, "", func() ([]id, error) { return r.backend.commits(ctx) }); err != nil {
		return choice{}, err
	}
	all, _ := r.releases(ctx)
	if newest.inRange {
		allowed, _ := address.TagRange(a.Version)
		older, found := all.highest([]string{newest.release.series}, func(found release) bool { return allowed.Check(found.version) && fits(found.commit) })
		if found {
			return choice{commit: older.commit, release: older, inRange: true}, nil
		}
		return newest, nil
	}
	for commit := newest.commit; commit != (id{}); commit = r.headerOf(commit).parent {
		if fits(commit) {
			tagged, _ := all.at(commit, seriesOf(a))
			return choice{commit: commit, release: tagged}, nil
		}
	}
	return newest, nil
}

// label is a choice's tag, or its short commit.
func (c choice) label() string {
	if c.release.tag != "" {
		return c.release.tag
	}
	return c.commit.String()[:7]
}
