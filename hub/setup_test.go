package hub_test

import (
	"bytes"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// The functions here set up the world's user: git's settings, variables and programs.

func (w *world) home() string { return w.options.HomeDir }

func (w *world) setenv(entries ...string) {
	w.options.Environ = slices.Concat(w.options.Environ, entries)
}

// configure adds pairs of key and value to ~/.gitconfig.
func (w *world) configure(pairs ...string) {
	w.write(map[string]string{"home/.keep": ""})
	for i := 0; i < len(pairs); i += 2 {
		must(standin.RunGit(w.root, "config", "--file", filepath.Join(w.home(), ".gitconfig"), "--add", pairs[i], pairs[i+1]))
	}
}

// store gives git's credential store a line for each user:password on a server.
func (w *world) store(server string, logins ...string) {
	lines := ""
	for _, login := range logins {
		lines += withLogin(server, login) + "\n"
	}
	w.write(map[string]string{"home/.git-credentials": lines})
	w.configure("credential.helper", "store")
}

func withLogin(url, login string) string { return strings.Replace(url, "://", "://"+login+"@", 1) }

// program puts a shell script first on the user's PATH, and gives its path.
func (w *world) program(name, script string) string {
	if runtime.GOOS == "windows" {
		w.t.Skip("needs shell scripts")
	}
	w.write(map[string]string{"bin/" + name: "#!/bin/sh\n" + script + "\n"})
	return filepath.Join(w.root, "bin", name)
}

// withoutPrograms leaves the user with no git and no ssh.
func (w *world) withoutPrograms() { w.setenv("PATH=" + filepath.Join(w.root, "bin")) }

func (w *world) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.root, name))
	return string(data)
}

// userGit runs plain git as the world's user.
func (w *world) userGit(dir string, args ...string) (string, error) {
	git := exec.Command("git", args...)
	git.Dir, git.Env = dir, append([]string{"GIT_TERMINAL_PROMPT=0"}, w.options.Environ...)
	out, err := git.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w\n%s", args[0], err, out)
	}
	return string(out), nil
}

// kit commits the skill tide beside a large file that no install should download, and gives the commit.
func (w *world) kit() string {
	noise := make([]byte, 300<<10)
	_, _ = rand.Read(noise)
	return w.commit(map[string]string{"skills/tide/SKILL.md": skillText("tide"), "skills/tide/notes.md": "-> ../../notes.md", "notes.md": "Notes.", "large.bin": string(noise)})
}

// reaches checks that plain git lists the repository at url, and that the skill at address
// then arrives from the same commit, without the large file.
func (w *world) reaches(url, address string) {
	w.t.Helper()
	w.git.BytesSent.Store(0)
	b, err := w.fetch(address)
	if err != nil {
		w.t.Errorf("%s: %v", address, err)
	}
	if sent := w.git.BytesSent.Load(); sent > 50<<10 && !w.git.NoFilter {
		w.t.Errorf("%s: %d bytes were sent", address, sent)
	}
	listing, err := w.userGit(w.root, "ls-remote", url)
	if err != nil || !strings.Contains(listing, b.Resolved+"\t") || paths(b) != "SKILL.md notes.md" {
		w.t.Errorf("%s gave %q at %s; plain git says %s %v", address, paths(b), b.Resolved, listing, err)
	}
}

// refuses checks that neither plain git nor the hub reaches a repository, and gives the hub's error.
func (w *world) refuses(url string) error {
	w.t.Helper()
	_, err := w.fetch(url)
	if _, gitErr := w.userGit(w.root, "ls-remote", url); gitErr == nil || err == nil {
		w.t.Errorf("%s: plain git says %v, and the hub %v", url, gitErr, err)
	}
	return err
}

// serve starts another server on loopback, and gives its URL.
func (w *world) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	w.t.Cleanup(server.Close)
	return server.URL
}

// serveTLS serves under a certificate that no system trusts, and gives the URL and the certificate's file.
func (w *world) serveTLS(handler http.Handler) (url, authority string) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	w.t.Cleanup(server.Close)
	w.write(map[string]string{"company.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
	return server.URL, filepath.Join(w.root, "company.pem")
}

// eachCarrier runs a test with our own HTTP client, and with a setting that makes git carry the requests.
func eachCarrier(t *testing.T, git func() *standin.Git, test func(*testing.T, *world)) {
	for _, carrier := range []string{"own client", "git"} {
		t.Run(carrier, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, git())
			w.options.CacheDir = filepath.Join(w.root, "cache")
			if carrier == "git" {
				w.configure("http.userAgent", "git/configured")
			}
			test(t, w)
		})
	}
}

// filesWith names the files in the user's home and cache that hold a text.
func (w *world) filesWith(text string) (names string) {
	for _, dir := range []string{w.home(), w.options.CacheDir} {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
				names += filepath.Base(path)
			}
			return nil
		})
	}
	return names
}
