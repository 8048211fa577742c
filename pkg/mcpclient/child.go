package mcpclient

import (
	"bufio"
	"errors"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
)

// exitGrace is how long a child gets to exit: first after its input is closed, then again after it is asked to stop.
const exitGrace = time.Second

// child is the link to a server that runs as a process of ours.
type child struct {
	*pipes
	command string
	cmd     *exec.Cmd
	family  *family
	// exited is closed once the process, and all that it started, are gone.
	exited chan struct{}
	output *lastLines
	stop   sync.Once
}

func startChild(config Config, options Options, scrub *strings.Replacer) (link, error) {
	env := map[string]string{}
	for _, name := range inherited {
		if value := options.Getenv(name); value != "" {
			env[name] = value
		}
	}
	maps.Copy(env, config.Env)
	home := options.Getenv(homeVariable)
	dir := locate(config.Cwd, options.Dir, home)
	if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
		return nil, fault.New(fault.NotFound, "its cwd, %s, is not a folder", dir).WithHint("Create the folder, or correct cwd.")
	}
	path, err := findCommand(config.Command, env["PATH"], dir, home)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, config.Args...)
	cmd.Dir, cmd.Env = dir, []string{} // nil would pass on our own environment
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	cmd.Env = append(cmd.Env, options.ChildEnv...)
	c := &child{command: config.Command, cmd: cmd, exited: make(chan struct{}), output: &lastLines{log: options.Log, scrub: scrub}}
	if err := c.start(); err != nil {
		return nil, fault.New(fault.IO, "cannot start %s: %w", config.Command, err).WithHint("Check that the command runs in a shell.")
	}
	return c, nil
}

// locate resolves a path that may start with ~ or be relative to dir.
func locate(path, dir, home string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok && home != "" {
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// findCommand searches the child's PATH, where exec.Command would search our own.
func findCommand(command, searchPath, dir, home string) (string, error) {
	var candidates []string
	if filepath.Base(command) != command {
		if path, err := filepath.Abs(locate(command, dir, home)); err == nil {
			candidates = append(candidates, path)
		}
	} else {
		for _, folder := range filepath.SplitList(searchPath) {
			if filepath.IsAbs(folder) {
				candidates = append(candidates, filepath.Join(folder, command))
			}
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	hint := "Install it, or give its full path."
	if strings.Contains(command, " ") {
		hint = "The command is the program alone; what follows it belongs in args."
	}
	return "", fault.New(fault.NotFound, "the command %s is not found, or is not executable", command).WithHint("%s", hint)
}

// start uses pipes of its own, because with those of exec.Cmd, Wait would last
// as long as any grandchild holds one open.
func (c *child) start() (err error) {
	var readers, writers [3]*os.File
	defer func() {
		unused := []*os.File{readers[0], writers[1], writers[2]}
		if err != nil {
			unused = append(readers[:], writers[:]...)
		}
		for _, file := range unused {
			file.Close()
		}
	}()
	for i := range readers {
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			return err
		}
	}
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = readers[0], writers[1], writers[2]
	if c.family, err = startFamily(c.cmd); err != nil {
		return err
	}
	c.pipes = newPipes(writers[0], readers[1], c.output.add)
	heard := make(chan struct{})
	go func() {
		defer close(heard)
		c.output.read(readers[2])
	}()
	go func() {
		defer close(c.exited)
		_ = c.cmd.Wait() // explain reads the outcome from ProcessState
		c.family.kill()
		select {
		case <-heard:
		case <-time.After(exitGrace):
			c.out.Close() // a process that left the family holds the pipes
		}
		readers[2].Close()
	}()
	return nil
}

func (c *child) close() {
	c.stop.Do(func() {
		c.in.Close()
		for _, insist := range []func(){c.family.interrupt, c.family.kill} {
			if !c.exitsWithin(exitGrace) {
				insist()
			}
		}
		<-c.exited
		c.out.Close()
	})
}

func (c *child) exitsWithin(limit time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

func (c *child) explain(err error) *fault.Error {
	if c.broken.Load() && !errors.Is(err, errTooLong) && !errors.Is(err, errSilent) && serverError(err) == nil && c.exitsWithin(exitGrace) {
		err = errors.New(c.command + " ended (" + c.cmd.ProcessState.String() + ")")
	}
	return fault.New(fault.IO, "%w%s", err, c.output.String()).WithHint("Run the server's command in a shell to see more, and check its args and env.")
}

// lastLines keeps the end of what a child printed beside the protocol.
type lastLines struct {
	log   *slog.Logger
	scrub *strings.Replacer
	mu    sync.Mutex
	lines []string
}

func (l *lastLines) read(stream *os.File) {
	reader := bufio.NewReaderSize(stream, 16<<10)
	for midLine := false; ; {
		line, more, err := reader.ReadLine()
		if err != nil {
			return
		}
		if !midLine {
			l.add(string(line))
		}
		midLine = more
	}
}

func (l *lastLines) add(line string) {
	const keptLines, keptBytes = 8, 300
	if line = strings.TrimSpace(l.scrub.Replace(line)); line == "" {
		return
	}
	line = strings.ToValidUTF8(strings.Clone(line[:min(len(line), keptBytes)]), "")
	l.log.Debug("MCP server output", "line", line)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines[max(0, len(l.lines)-keptLines+1):], line)
}

func (l *lastLines) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.lines) == 0 {
		return ""
	}
	return "; it printed:\n" + strings.Join(l.lines, "\n")
}
