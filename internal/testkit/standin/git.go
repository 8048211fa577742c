// Package standin has loopback servers that stand in for git hosts and hubs in tests.
package standin

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// Git serves the repositories below Root with git's own HTTP backend. As on
// GitHub, /owner/repo.git is Root/owner/repo in any letter case.
type Git struct {
	Root string
	// NoFilter is git's default set-up: no partial fetch.
	NoFilter bool
	// OnlyTips sends no object by its hash in version 0, unless a ref points at it. It may still filter.
	OnlyTips bool
	// Version0 ignores a client's wish for version 2 of the protocol.
	Version0 bool
	// Token makes every repository private: a 404 without it, a 401 with a wrong one.
	Token string
	// Challenge answers 401 in place of that 404.
	Challenge bool

	// LargeFiles maps the SHA-256 of each file in Git LFS to its content; see Large.
	LargeFiles sync.Map
	// LargeFilesURL is where their downloads point, if not at this server.
	LargeFilesURL string

	// Requests and BytesSent count what was served.
	Requests, BytesSent atomic.Int64
}

func (g *Git) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.Requests.Add(1)
	user, password, hasCredentials := r.BasicAuth()
	if g.Token != "" && password != g.Token && user != g.Token {
		if !hasCredentials && !g.Challenge {
			http.Error(w, "Repository not found.", http.StatusNotFound)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
		return
	}
	if strings.Contains(r.URL.Path, ".git/info/lfs/") {
		g.ServeLarge(w, r)
		return
	}
	program, err := exec.LookPath("git")
	body, readErr := io.ReadAll(r.Body)
	if err != nil || readErr != nil {
		http.Error(w, "git is needed", http.StatusInternalServerError)
		return
	}
	r = r.Clone(r.Context())
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	r.URL.Path = g.onDisk(r.URL.Path)
	if g.Version0 {
		r.Header.Del("Git-Protocol")
	}
	backend := &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
		Env: append(uploadPackEnv(!g.NoFilter), "GIT_PROJECT_ROOT="+g.Root, "GIT_HTTP_EXPORT_ALL=1"),
	}
	if g.OnlyTips {
		backend.Env = append(backend.Env, "GIT_CONFIG_VALUE_1=false")
	}
	backend.ServeHTTP(countedResponse{w, countingWriter{w, &g.BytesSent}}, r)
}

func uploadPackEnv(filter bool) []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=uploadpack.allowFilter", "GIT_CONFIG_VALUE_0=" + strconv.FormatBool(filter),
		"GIT_CONFIG_KEY_1=uploadpack.allowAnySHA1InWant", "GIT_CONFIG_VALUE_1=" + strconv.FormatBool(filter),
	}
}

// onDisk respells a URL's path as the folders are spelled.
func (g *Git) onDisk(path string) string {
	parts := strings.Split(path, "/")
	for i := 1; i < min(3, len(parts)); i++ {
		entries, _ := os.ReadDir(filepath.Join(g.Root, filepath.Join(parts[:i]...)))
		for _, entry := range entries {
			if strings.EqualFold(strings.TrimSuffix(entry.Name(), ".git"), strings.TrimSuffix(parts[i], ".git")) {
				parts[i] = entry.Name()
			}
		}
	}
	return strings.Join(parts, "/")
}

type countingWriter struct {
	to    io.Writer
	count *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.count.Add(int64(len(p)))
	return w.to.Write(p)
}

type countedResponse struct {
	http.ResponseWriter
	body countingWriter
}

func (r countedResponse) Write(p []byte) (int, error) { return r.body.Write(p) }

// RunGit runs git in dir with no outside settings, and gives its output.
func RunGit(dir string, args ...string) (string, error) {
	command := exec.Command("git", args...)
	command.Dir = dir
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// Commit commits everything in dir, which becomes a repository if it is none, and gives the commit.
func Commit(dir string) (string, error) {
	steps := [][]string{{"add", "-A"}, {"commit", "-q", "--allow-empty", "-m", "Change"}}
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		steps = append([][]string{{"init", "-q", "-b", "main", "--template="}}, steps...)
	}
	for _, step := range steps {
		if _, err := RunGit(dir, step...); err != nil {
			return "", err
		}
	}
	return RunGit(dir, "rev-parse", "HEAD")
}
