//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// detach takes the terminal from a program and all that it starts, and ends them together.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
