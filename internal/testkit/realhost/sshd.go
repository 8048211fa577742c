package realhost

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const sshdSettings = `ListenAddress 127.0.0.1:{port}
HostKey {dir}/host-key
AuthorizedKeysFile {dir}/authorized-keys
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
PermitOpen 127.0.0.1:*
SetEnv HOME={dir} GIT_CONFIG_NOSYSTEM=1
`

// StartSSHD runs sshd until the test ends, and gives its host and port. It lets the current
// account in with one key. Like a default sshd it drops GIT_PROTOCOL, so git speaks version 0.
func StartSSHD(t testing.TB, program string, hostKey, authorizedKey []byte) string {
	t.Helper()
	dir, port := t.TempDir(), freePort(t)
	settings := strings.NewReplacer("{dir}", dir, "{port}", port).Replace(sshdSettings)
	writeFiles(t, dir, map[string][]byte{"sshd_config": []byte(settings), "host-key": hostKey, "authorized-keys": authorizedKey})
	serve(t, exec.Command(program, "-D", "-e", "-f", filepath.Join(dir, "sshd_config")), "127.0.0.1:"+port)
	return "127.0.0.1:" + port
}
