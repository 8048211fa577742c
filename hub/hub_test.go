package hub_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func skillText(name string) string {
	return "---\nname: " + name + "\ndescription: About " + name + "\n---\nBody.\n"
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// write makes files below dir. A content of "-> target" makes a link, and one that
// starts with #! an executable.
func write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil && strings.HasPrefix(content, "#!") {
			err = os.WriteFile(path, []byte(content), 0o755)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// world is a GitHub with the repository ana/kit, the hubs and a site, with options
// that reach no other server. standin.Hubs describes the files below root.
type world struct {
	t          testing.TB
	root, repo string
	git        *standin.Git
	servers    map[string]*standin.Flaky
	site       string
	options    hub.Options
}

func newWorld(t testing.TB, git *standin.Git) *world {
	w := &world{t: t, root: t.TempDir(), git: git, servers: map[string]*standin.Flaky{}}
	git.Root = filepath.Join(w.root, "github")
	w.repo = filepath.Join(git.Root, "ana", "kit")
	serve := func(name string, handler http.Handler) string {
		w.servers[name] = &standin.Flaky{Handler: handler}
		server := httptest.NewServer(w.servers[name])
		t.Cleanup(server.Close)
		return server.URL
	}
	hubs := &standin.Hubs{Root: w.root, SkillsMPKey: "sk_live_test"}
	w.site = serve("site", http.FileServer(http.Dir(filepath.Join(w.root, "site"))))
	w.options = hub.Options{
		WorkDir: git.Root, HomeDir: filepath.Join(w.root, "home"), GitHubURL: serve("github", git), ClawHubURL: serve("clawhub", hubs.ClawHub()),
		SkillsShURL: serve("skills.sh", hubs.SkillsSh()), SkillsMPURL: serve("skillsmp", hubs.SkillsMP()), LobeHubURL: w.site, ModelScopeURL: w.site,
	}
	w.options.Environ = []string{
		"HOME=" + w.home(), "GIT_CONFIG_NOSYSTEM=1", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"PATH=" + filepath.Join(w.root, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
	}
	if runtime.GOOS != "windows" {
		w.program("gh", "exit 1") // the developer's own may find a token in the system's keyring
	}
	return w
}

func (w *world) write(files map[string]string) { write(w.t, w.root, files) }

func (w *world) commit(files map[string]string) string {
	write(w.t, w.repo, files)
	return must(standin.Commit(w.repo))
}

func (w *world) run(args ...string) { must(standin.RunGit(w.repo, args...)) }

func (w *world) client() *hub.Client {
	c := hub.New(w.options)
	w.t.Cleanup(func() { _ = c.Close() })
	return c
}

func (w *world) fetch(address string) (hub.Bundle, error) {
	w.t.Helper()
	bundles, err := w.client().Fetch(w.t.Context(), hub.Request{Address: address})
	if err != nil {
		return hub.Bundle{}, err
	}
	if len(bundles) != 1 {
		w.t.Fatalf("%s gave %d bundles", address, len(bundles))
	}
	return bundles[0], bundles[0].Err
}

func paths(b hub.Bundle) string {
	var all []string
	for _, file := range b.Files {
		all = append(all, file.Path)
	}
	return strings.Join(all, " ")
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// fails checks an error's code, and that its message and hint hold each text.
func fails(t testing.TB, err error, code fault.Code, texts ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error, want %s %q", code, texts)
		return
	}
	got := fault.From(err)
	for _, text := range append(texts, "") {
		if got.Code != code || !strings.Contains(got.Message+"\n"+got.Hint, text) || got.Hint == "" {
			t.Errorf("got %s: %s (%s); want %s with %q", got.Code, got.Message, got.Hint, code, text)
			return
		}
	}
}
