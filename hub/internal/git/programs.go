package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// programs starts the user's own git, ssh and gh. It is a value: each with… method gives a changed copy.
type programs struct {
	env []string
	dir string
}

// repositoryVariables tie git to one repository. They are set while a git hook runs.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_CONFIG",
}

// newPrograms runs programs so that they ask nothing, and so that git sees no
// repository: the .git/config of a project could name a command.
func newPrograms(env []string, workDir string) programs {
	if env == nil {
		env = new(exec.Cmd).Environ() // what any child process inherits
	}
	p := programs{env: env, dir: workDir}
	// The user's settings may hold relative paths. But Windows also looks for programs in the working folder.
	if _, err := os.Stat(workDir); err != nil || runtime.GOOS == "windows" {
		p.dir = string(os.PathSeparator)
	}
	p = p.without(repositoryVariables...).with("GIT_DIR="+os.DevNull, "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "LC_ALL=C")
	if p.getenv("VSCODE_GIT_ASKPASS_MAIN") != "" {
		p = p.without("GIT_ASKPASS") // the editor's is a dialog, where others are scripts that print a token
	}
	return p
}

func isVariable(entry, name string) bool {
	key, _, _ := strings.Cut(entry, "=")
	return key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name)
}

func (p programs) getenv(name string) string {
	for _, entry := range slices.Backward(p.env) {
		if isVariable(entry, name) {
			_, value, _ := strings.Cut(entry, "=")
			return value
		}
	}
	return ""
}

func (p programs) with(entries ...string) programs {
	p.env = slices.Concat(p.env, entries)
	return p
}

func (p programs) without(names ...string) programs {
	p.env = slices.DeleteFunc(slices.Clone(p.env), func(entry string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return isVariable(entry, name) })
	})
	return p
}

// withSettings adds to git's settings through the environment, where other users cannot read them.
func (p programs) withSettings(added ...setting) programs {
	count, _ := strconv.Atoi(p.getenv("GIT_CONFIG_COUNT"))
	for _, s := range added {
		index := strconv.Itoa(count)
		count++
		p = p.with("GIT_CONFIG_KEY_"+index+"="+s.key, "GIT_CONFIG_VALUE_"+index+"="+s.value, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
	}
	return p
}

// find gives the path of a program on the PATH, or "". Relative folders of the PATH do not count.
func (p programs) find(name string) string {
	for _, dir := range filepath.SplitList(p.getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

// command prepares a program that may use the terminal.
func (p programs) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env, cmd.Dir = p.env, p.dir
	// Killed outright at its prompt, ssh would leave the terminal without echo.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 200 * time.Millisecond // ssh can leave a shared connection behind that holds its output open
	return cmd
}

// silent prepares a program that can reach neither the terminal nor the desktop's password dialog.
func (p programs) silent(ctx context.Context, path string, args ...string) *exec.Cmd {
	if !p.scriptsPassphrase() {
		p = p.without("SSH_ASKPASS").with("SSH_ASKPASS_REQUIRE=never")
	}
	cmd := p.command(ctx, path, args...)
	detach(cmd)
	return cmd
}

// scriptsPassphrase reports whether the user told ssh to take every answer from SSH_ASKPASS, as CI jobs do.
func (p programs) scriptsPassphrase() bool { return p.getenv("SSH_ASKPASS_REQUIRE") == "force" }

// output runs a short command, and gives what it printed if it succeeded.
func (p programs) output(ctx context.Context, input, path string, args ...string) (string, bool) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := p.silent(ctx, path, args...)
	cmd.Stdin = strings.NewReader(input)
	out, _ := cmd.Output() // a helper's daemon that keeps the output open is no failure
	if cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		return "", false
	}
	return string(out), true
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (l *lastBytes) Write(p []byte) (int, error) {
	*l = append(*l, p...)
	*l = (*l)[max(0, len(*l)-4096):]
	return len(p), nil
}
