package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

type bench struct {
	work   string
	env    []string
	rounds int
}

type result struct {
	milliseconds, cpuMilliseconds float64
	peakMiB                       int
}

// timing is one run. cpu is the command's own and its children's, without the server's.
type timing struct{ wall, cpu time.Duration }

func medianMilliseconds(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// measure lets the contenders take turns, so that a busy moment slows them all alike.
// Each one's first run is not timed: it gives the peak memory, and warms the page cache.
func (b bench) measure(c benchCase) ([]result, error) {
	results := make([]result, len(c.contenders))
	wall, cpu := make([][]time.Duration, len(c.contenders)), make([][]time.Duration, len(c.contenders))
	memory := filepath.Join(b.work, "memory")
	for i, contender := range c.contenders {
		if _, err := b.once(contender, "time -f %M -o "+memory+" "); err != nil {
			return nil, err
		}
		text, _ := os.ReadFile(memory) // Atoi refuses what is missing
		kib, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			return nil, fmt.Errorf("GNU time is needed: %w", err)
		}
		results[i].peakMiB = kib / 1024
	}
	for range b.rounds {
		for i, contender := range c.contenders {
			took, err := b.once(contender, "")
			if err != nil {
				return nil, err
			}
			wall[i] = append(wall[i], took.wall)
			cpu[i] = append(cpu[i], took.cpu)
		}
	}
	for i := range results {
		results[i].milliseconds = medianMilliseconds(wall[i])
		results[i].cpuMilliseconds = medianMilliseconds(cpu[i])
	}
	return results, nil
}

func (b bench) once(c contender, prefix string) (timing, error) {
	dir, err := b.prepare(c.setUp)
	if err == nil && c.coldCache {
		err = os.RemoveAll(filepath.Join(dir, "home", ".skillctl", "cache"))
	}
	if err != nil {
		return timing{}, err
	}
	took, err := b.execute(dir, prefix+c.command)
	if found, _ := filepath.Glob(filepath.Join(dir, "project", c.leaves)); err == nil && found == nil {
		err = fmt.Errorf("`%s` left no %s", c.command, c.leaves)
	}
	return took, err
}

// prepare gives a folder with a home and a project, in which setUp has been run. Nothing is
// deleted before the end, since ext4 is slow to create files just after many were deleted.
func (b bench) prepare(setUp string) (dir string, err error) {
	if setUp == "" {
		dir, err = os.MkdirTemp(b.work, "run")
	} else {
		dir = filepath.Join(b.work, fmt.Sprintf("%x", setUp))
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

func (b bench) execute(dir, line string) (timing, error) {
	words := strings.Fields(line)
	var out bytes.Buffer
	command := exec.Command(b.lookUp(words[0]), words[1:]...)
	command.Dir, command.Env = filepath.Join(dir, "project"), append(slices.Clone(b.env), "HOME="+filepath.Join(dir, "home"))
	command.Stdout, command.Stderr = &out, &out
	started := time.Now()
	if err := command.Run(); err != nil {
		return timing{}, fmt.Errorf("`%s`: %w\n%s", line, err, out.Bytes()[max(0, out.Len()-2000):])
	}
	return timing{wall: time.Since(started), cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime()}, nil
}

// lookUp searches the contenders' PATH, which is not this program's.
func (b bench) lookUp(program string) string {
	for _, dir := range filepath.SplitList(strings.TrimPrefix(b.env[0], "PATH=")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path
		}
	}
	return program
}
