package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

type bench struct {
	rounds    int
	only      *regexp.Regexp
	roundTrip time.Duration
	// earlier are the paths of earlier builds of skillctl.
	earlier []string
	// catalogSize is the number of skills in the large catalog.
	catalogSize int

	work   string
	env    []string
	server *standin.Distant
}

type result struct {
	contender
	// near are the times with no delay, and far those with it.
	near, far, cpu times
	peakMiB        int
	// traffic is that of the last run with the delay.
	traffic standin.Traffic
}

// outcome is one run. cpu is the command's own and its children's, without the server's.
type outcome struct {
	wall, cpu time.Duration
	output    string
}

type times []time.Duration

func (t times) median() float64 { return milliseconds(slices.Sorted(slices.Values(t))[len(t)/2]) }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// measure lets the contenders take turns, so that a busy moment slows them all alike.
func (b *bench) measure(c benchCase) (results []*result, err error) {
	if c.movedOn {
		for _, contender := range c.contenders {
			if _, err := b.prepare(contender.setUp); err != nil {
				return nil, err
			}
		}
		if err := switchTeam(b.work, nextBranch); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, switchTeam(b.work, "main")) }()
	}
	for _, contender := range c.contenders {
		_, peakMiB, err := b.weigh(contender) // this run is not timed: it warms the page cache
		switch {
		case err == nil:
			results = append(results, &result{contender: contender, peakMiB: peakMiB})
		case contender.isEarlier:
			fmt.Printf("  left out, since it fails: %s\n", contender.command)
		default:
			return nil, err
		}
	}
	for range b.rounds {
		for _, r := range results {
			if err := b.takeTurn(r); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

// weigh is a run that also gives the peak memory.
func (b *bench) weigh(c contender) (ran outcome, peakMiB int, err error) {
	memory := filepath.Join(b.work, "memory")
	if ran, err = b.once(c, "time -f %M -o "+memory+" "); err != nil {
		return ran, 0, err
	}
	text, _ := os.ReadFile(memory) // Atoi refuses what is missing
	kib, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return ran, 0, fmt.Errorf("GNU time is needed: %w", err)
	}
	return ran, kib / 1024, nil
}

// takeTurn times one run with no delay and, if the bench has a delay, one with it.
func (b *bench) takeTurn(r *result) error {
	near, err := b.once(r.contender, "")
	r.near = append(r.near, near.wall)
	r.cpu = append(r.cpu, near.cpu)
	if err != nil || b.roundTrip == 0 {
		return err
	}
	b.server.Traffic()
	b.server.SetRoundTrip(b.roundTrip)
	defer b.server.SetRoundTrip(0)
	far, err := b.once(r.contender, "")
	r.far = append(r.far, far.wall)
	r.traffic = b.server.Traffic()
	return err
}

func (b *bench) once(c contender, prefix string) (outcome, error) {
	dir, err := b.prepare(c.setUp)
	if err == nil && c.onlyRecords {
		dir, err = b.copyRecords(dir)
	}
	if err == nil && c.coldCache {
		err = os.RemoveAll(filepath.Join(dir, "home", ".skillctl", "cache"))
	}
	if err != nil {
		return outcome{}, err
	}
	ran, err := b.execute(dir, prefix+c.command)
	if err != nil {
		return ran, err
	}
	if found, _ := filepath.Glob(filepath.Join(dir, "project", c.leaves)); found == nil {
		return ran, fmt.Errorf("`%s` left no %s", c.command, c.leaves)
	}
	if !strings.Contains(ran.output, c.prints) {
		return ran, fmt.Errorf("`%s` did not print %q:\n%s", c.command, c.prints, ran.output)
	}
	return ran, nil
}

// copyRecords gives a new folder whose project has only the manifest and lockfile of another's.
func (b *bench) copyRecords(from string) (dir string, err error) {
	if dir, err = b.prepare(""); err != nil {
		return "", err
	}
	for _, name := range []string{"skillctl.yaml", "skillctl.lock"} {
		data, err := os.ReadFile(filepath.Join(from, "project", name))
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(dir, "project", name), data, 0o644); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// prepare gives a folder with a home and a project, in which setUp has been run. Nothing is
// deleted before the end, since ext4 is slow to create files just after many were deleted.
func (b *bench) prepare(setUp string) (dir string, err error) {
	if setUp == "" {
		dir, err = os.MkdirTemp(b.work, "run")
	} else {
		dir = filepath.Join(b.work, fmt.Sprintf("%x", sha256.Sum256([]byte(setUp))))
		if os.Mkdir(dir, 0o755) != nil {
			return dir, nil //nolint:nilerr // it has been set up already
		}
	}
	for _, name := range []string{"home", "project", "project/.claude"} {
		if err == nil {
			err = os.Mkdir(filepath.Join(dir, name), 0o755)
		}
	}
	if err == nil && setUp != "" {
		_, err = b.execute(dir, setUp)
		time.Sleep(100 * time.Millisecond) // the stamps of files that have only just changed are not trusted
	}
	return dir, err
}

func (b *bench) execute(dir, line string) (outcome, error) {
	words := strings.Fields(line)
	var out bytes.Buffer
	command := exec.Command(b.lookUp(words[0]), words[1:]...)
	command.Dir, command.Env = filepath.Join(dir, "project"), append(slices.Clone(b.env), "HOME="+filepath.Join(dir, "home"))
	command.Stdout, command.Stderr = &out, &out
	started := time.Now()
	if err := command.Run(); err != nil {
		return outcome{}, fmt.Errorf("`%s`: %w\n%s", line, err, out.Bytes()[max(0, out.Len()-2000):])
	}
	return outcome{wall: time.Since(started), cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime(), output: out.String()}, nil
}

// lookUp searches the contenders' PATH, which is not this program's.
func (b *bench) lookUp(program string) string {
	for _, dir := range filepath.SplitList(strings.TrimPrefix(b.env[0], "PATH=")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path
		}
	}
	return program
}
