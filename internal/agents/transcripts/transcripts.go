// Package transcripts finds the uses of skills in the records that agents keep of their
// conversations. It keeps none of their text.
package transcripts

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/fault"
)

// mostWorkers bounds the memory, since each worker may hold a line of maxLine.
const mostWorkers = 4

// NameHash stands for a skill's name. Where a name belongs, a record holds whatever
// the model or the user typed, which must not be kept.
type NameHash uint64

// HashName takes a name as an agent lists it, which for a plugin's skill may be PLUGIN:NAME. Letter case does not count.
func HashName(name string) NameHash { return NameHash(hash(strings.ToLower(name))) }

// Use is one time that an agent loaded a skill.
type Use struct {
	Skill NameHash  `json:"skill"`
	Time  time.Time `json:"time"`
	// Agent is set for a read through skillctl's server.
	Agent string `json:"agent,omitempty"`
	// Key is the same wherever the use is recorded again, as in a resumed conversation; 0 if unknown.
	Key uint64 `json:"key,omitempty"`
}

// Records is what one agent's records say.
type Records struct {
	// Since is when the oldest record starts; zero if there is none.
	Since time.Time
	Uses  []Use
}

// ErrUnknownFormat is for an agent whose records this package has no reader for.
var ErrUnknownFormat = errors.New("skillctl does not know its records")

// Reader reads the records on one machine.
type Reader struct {
	Machine agents.Machine
	// CacheDir keeps how far each file was read, and what was found up to there.
	CacheDir string
}

// Agents lists those whose records can be read.
func Agents() []string {
	return []string{"claude-code", "codex", "gemini-cli", "github-copilot", "opencode"}
}

// Read gives an agent's uses. With an error, they are those that could be read.
func (r Reader) Read(ctx context.Context, id string) (Records, error) {
	home := r.Machine.HomeOf(id)
	switch id {
	case "claude-code":
		records, err := r.readLines(ctx, id, claudeFormat(), filepath.Join(home, "projects"))
		older, tallyErr := r.claudeTally(records.Uses)
		records.Uses = append(records.Uses, older...)
		return records, cmp.Or(err, tallyErr)
	case "codex":
		return r.readLines(ctx, id, codexFormat(), filepath.Join(home, "sessions"), filepath.Join(home, "archived_sessions"))
	case "gemini-cli":
		return r.readLines(ctx, id, geminiFormat(), filepath.Join(home, "tmp"))
	case "github-copilot":
		return r.readLines(ctx, id, copilotFormat(), filepath.Join(home, "session-state"))
	case "opencode":
		return r.readOpenCode(ctx)
	}
	return Records{}, ErrUnknownFormat
}

// readLines reads what is new in each of the format's files below the roots.
func (r Reader) readLines(ctx context.Context, name string, f format, roots ...string) (Records, error) {
	paths, problem := findFiles(f, roots)
	before := r.recall(name)
	read := make([]progress, len(paths))
	problems := make([]error, len(paths))
	scanners := make(chan *scanner, min(runtime.GOMAXPROCS(0), mostWorkers))
	for range cap(scanners) {
		scanners <- &scanner{format: f}
	}
	var group errgroup.Group
	group.SetLimit(cap(scanners))
	for i, path := range paths {
		group.Go(func() error {
			s := <-scanners
			read[i], problems[i] = s.catchUp(ctx, path, before[hash(path)])
			scanners <- s
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return Records{}, err
	}
	after := memory{}
	for i, path := range paths {
		if problems[i] == nil {
			after[hash(path)] = read[i]
		} else if !errors.Is(problems[i], fs.ErrNotExist) { // agents delete their old records
			problem = fault.Disk("read", path, problems[i])
		}
	}
	r.remember(name, before, after)
	return sum(read), problem
}

// sum counts a use once, at the latest time that it was recorded.
func sum(files []progress) (records Records) {
	index := map[uint64]int{}
	for _, file := range files {
		if !file.Since.IsZero() && (records.Since.IsZero() || file.Since.Before(records.Since)) {
			records.Since = file.Since
		}
		for _, use := range slices.Concat(file.Uses, file.Unfinished) {
			at, repeated := index[use.Key]
			switch {
			case !repeated || use.Key == 0:
				index[use.Key] = len(records.Uses)
				records.Uses = append(records.Uses, use)
			case use.Time.After(records.Uses[at].Time):
				records.Uses[at].Time = use.Time
			}
		}
	}
	// A file's first line need not be its earliest: Claude Code writes some lines ahead of older ones.
	for _, use := range records.Uses {
		if use.Time.Before(records.Since) {
			records.Since = use.Time
		}
	}
	return records
}

// newUse gives nothing for a record that lacks the skill or the time.
func newUse(skill, id string, at time.Time) []Use {
	skill = strings.TrimPrefix(strings.TrimSpace(skill), "/")
	if skill == "" || at.IsZero() {
		return nil
	}
	use := Use{Skill: HashName(skill), Time: at.UTC()}
	if id != "" {
		use.Key = hash(id + "\n" + skill)
	}
	return []Use{use}
}

func hash[T string | []byte](text T) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}
