package realhost

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The account that owns every repository on a Gitea.
const (
	GiteaUser     = "ana"
	GiteaPassword = "correct-horse"
)

// Gitea is the real program, running on loopback with HTTP, SSH and Git LFS.
type Gitea struct {
	t testing.TB
	// URL is its address over HTTP, and SSH the host and port of its own SSH server.
	URL, SSH string
}

// giteaSettings make it contact nothing: no update check, avatars, mirrors or mail.
const giteaSettings = `WORK_PATH = {dir}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {http}
DOMAIN = 127.0.0.1
ROOT_URL = http://127.0.0.1:{http}/
PUBLIC_URL_DETECTION = auto
OFFLINE_MODE = true
LFS_START_SERVER = true
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = {ssh}
SSH_ROOT_PATH = {dir}/ssh
SSH_SERVER_HOST_KEYS = {dir}/host-key
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
`

// StartGitea runs the program until the test ends. hostKey is its private SSH key, in PEM.
func StartGitea(t testing.TB, program string, hostKey []byte) *Gitea {
	t.Helper()
	dir, httpPort, sshPort := t.TempDir(), freePort(t), freePort(t)
	settings := strings.NewReplacer("{dir}", dir, "{http}", httpPort, "{ssh}", sshPort).Replace(giteaSettings)
	writeFiles(t, dir, map[string][]byte{"app.ini": []byte(settings), "host-key": hostKey})
	gitea := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--config", filepath.Join(dir, "app.ini")}, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "USER=" + os.Getenv("USER")}
		return cmd
	}
	g := &Gitea{t: t, URL: "http://127.0.0.1:" + httpPort, SSH: "127.0.0.1:" + sshPort}
	serve(t, gitea("web"), "127.0.0.1:"+httpPort, g.SSH)
	create := gitea("admin", "user", "create", "--username", GiteaUser, "--password", GiteaPassword, "--email", "ana@example.com", "--must-change-password=false")
	if out, err := create.CombinedOutput(); err != nil {
		t.Fatalf("gitea admin: %v\n%s", err, out)
	}
	return g
}

// API sends JSON to a path below /api/v1, as GiteaUser.
func (g *Gitea) API(method, path, body string) {
	g.t.Helper()
	request, err := http.NewRequestWithContext(g.t.Context(), method, g.URL+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		g.t.Fatal(err)
	}
	request.SetBasicAuth(GiteaUser, GiteaPassword)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		g.t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		said, _ := io.ReadAll(response.Body)
		g.t.Fatalf("%s %s: %s %s", method, path, response.Status, said)
	}
}

// Create makes an empty repository.
func (g *Gitea) Create(name string, private bool) {
	g.t.Helper()
	g.API(http.MethodPost, "/user/repos", fmt.Sprintf(`{"name":%q,"private":%t,"default_branch":"main"}`, name, private))
}
