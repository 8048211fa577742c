package git

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach takes the console from a program and all that it starts.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	cmd.Cancel = func() error { return cmd.Process.Kill() }
}
