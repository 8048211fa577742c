package git

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
)

// setting is one line of git's configuration. Git prints a key's first and last part in lower case.
type setting struct{ key, value string }

// setup is the git on this machine, as its user has configured it.
type setup struct {
	programs
	// git is the program's path, or "" if there is none.
	git      string
	settings []setting

	// helperRuns has a place for each credential helper that may run. Many repositories may want a login at once.
	helperRuns chan struct{}
	// ghLogins are by host.
	ghLogins source.Once[*login]
}

const maxHelperRuns = 8

// setup reads the user's settings once, with one run of git.
func (h *Hub) setup(ctx context.Context) (*setup, error) {
	return h.setups.Do(ctx, "", func() (*setup, error) {
		s := &setup{programs: newPrograms(h.Environ, h.ProgramDir), helperRuns: make(chan struct{}, maxHelperRuns)}
		s.git = s.findGit(ctx)
		if s.git == "" {
			return s, ctx.Err()
		}
		listing, _ := s.output(ctx, "", s.git, "config", "--list", "-z")
		for entry := range strings.SplitSeq(listing, "\x00") {
			s.settings = append(s.settings, parseSetting(entry))
		}
		if s.has("includeif.") {
			s.addConditional(ctx, h.ProgramDir)
		}
		return s, ctx.Err()
	})
}

func (p programs) findGit(ctx context.Context) string {
	path := p.find("git")
	if runtime.GOOS == "darwin" && path == "/usr/bin/git" {
		// Without Apple's developer tools, that program only opens a dialog that offers them.
		if _, installed := p.output(ctx, "", "/usr/bin/xcode-select", "-p"); !installed {
			return ""
		}
	}
	return path
}

func parseSetting(entry string) setting {
	key, value, hasValue := strings.Cut(entry, "\n")
	if !hasValue {
		value = "true"
	}
	return setting{key, value}
}

// addConditional takes over what the user's own files say only inside the working folder's
// repository, as with [includeIf "gitdir:~/work/"]. What that repository says is left out.
func (s *setup) addConditional(ctx context.Context, workDir string) {
	inside := s.without("GIT_DIR")
	inside.dir = workDir
	listing, _ := inside.output(ctx, "", s.git, "config", "--list", "-z", "--show-scope")
	var added []setting
	for pair := range slices.Chunk(strings.Split(listing, "\x00"), 2) {
		if scope := pair[0]; len(pair) < 2 || scope != "system" && scope != "global" {
			continue
		}
		found := parseSetting(pair[1])
		// What an include brings is in the listing already, and git refuses a relative one from the environment.
		isInclude := strings.HasPrefix(found.key, "include.") || strings.HasPrefix(found.key, "includeif.")
		if !isInclude && !slices.Contains(s.settings, found) {
			added = append(added, found)
		}
	}
	s.settings = append(s.settings, added...)
	s.programs = s.withSettings(added...)
}

func (s *setup) has(prefix string) bool {
	return slices.ContainsFunc(s.settings, func(found setting) bool { return strings.HasPrefix(found.key, prefix) })
}

func (s *setup) get(key string) string {
	for _, found := range slices.Backward(s.settings) {
		if found.key == key {
			return found.value
		}
	}
	return ""
}

// rewrite applies url.*.insteadOf. The result may hold a secret.
func (s *setup) rewrite(ctx context.Context, url string) string {
	mayApply := slices.ContainsFunc(s.settings, func(found setting) bool {
		return strings.HasSuffix(found.key, ".insteadof") && strings.HasPrefix(url, found.value)
	})
	if !mayApply {
		return url
	}
	if rewritten, ok := s.output(ctx, "", s.git, "ls-remote", "--get-url", "--", url); ok {
		return strings.TrimSpace(rewritten)
	}
	return url
}

// httpVariables start the names of the variables that change how git, and not Go, speaks HTTP.
var httpVariables = []string{"GIT_SSL_", "GIT_HTTP_", "GIT_PROXY_", "ALL_PROXY=", "all_proxy="}

// isHTTPVariable also counts a proxy with a login, which git may complete from a helper or by Kerberos, and SOCKS.
func isHTTPVariable(entry string) bool {
	name, value, _ := strings.Cut(strings.ToLower(entry), "=")
	if name == "http_proxy" || name == "https_proxy" {
		return strings.Contains(value, "@") || strings.HasPrefix(value, "socks")
	}
	return value != "" && slices.ContainsFunc(httpVariables, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
}

// shapesHTTP reports whether any setting of the user's applies to HTTP requests for a URL.
func (s *setup) shapesHTTP(ctx context.Context, url string) bool {
	hasVariable := slices.ContainsFunc(s.env, isHTTPVariable)
	if hasVariable || !s.has("http.") {
		return hasVariable && s.git != ""
	}
	_, applies := s.output(ctx, "", s.git, "config", "--get-urlmatch", "http", url)
	return applies
}
