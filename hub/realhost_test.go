package hub_test

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/realhost"
	"github.com/skillctl/skillctl/internal/testkit/testenv"
)

const giteaLogin = realhost.GiteaUser + ":" + realhost.GiteaPassword

// installLFS gives the user the real git-lfs, as `git lfs install` sets it up.
func (w *world) installLFS() {
	w.program("git-lfs", "exec "+filepath.Join(testenv.Forge(w.t), "bin", "git-lfs")+` "$@"`)
	w.configure("filter.lfs.process", "git-lfs filter-process", "filter.lfs.required", "true")
}

// push puts the world's repository on a Gitea.
func (w *world) push(gitea *realhost.Gitea, name string, private bool) {
	gitea.Create(name, private)
	must(w.userGit(w.repo, "push", "-q", withLogin(gitea.URL, giteaLogin)+"/ana/"+name+".git", "refs/*:refs/*"))
}

// sameAsClone checks that the skill moon arrives exactly as `git clone` gives it, with its large file.
func (w *world) sameAsClone(url string) {
	w.t.Helper()
	const dir = "skills/moon"
	b, err := w.fetch(url + "//" + dir)
	if err != nil {
		w.t.Fatalf("%s: %v (%s)", url, err, fault.From(err).Hint)
	}
	w.installLFS()
	clone := filepath.Join(w.t.TempDir(), "clone")
	must(w.userGit(w.root, "clone", "-q", "--recurse-submodules", url, clone))
	equal(w.t, url, b.Files.Digest(), must(w.fetch(filepath.Join(clone, dir))).Files.Digest())
	equal(w.t, "the large file", text(b, "model.bin"), "weights")
	equal(w.t, "from the clone's own store", must(w.fetch("file://"+clone+"//"+dir)).Files.Digest(), b.Files.Digest())
}

func TestRealGitea(t *testing.T) {
	t.Parallel()
	hostKey, host := newKey()
	userKey, userSigner := newKey()
	gitea := realhost.StartGitea(t, filepath.Join(testenv.Forge(t), "bin", "gitea"), inPEM(hostKey))
	gitea.API(http.MethodPost, "/user/keys", fmt.Sprintf(`{"title":"test","key":%q}`, ssh.MarshalAuthorizedKey(userSigner.PublicKey())))

	// kit is public. secret is private, and has the private moon, with a large file, as a submodule.
	author := newWorld(t, public())
	author.installLFS()
	moon := author.other("ana/moon")
	moon.commit(map[string]string{"SKILL.md": skillText("moon"), ".gitattributes": lfsAttributes})
	write(t, moon.repo, map[string]string{"model.bin": "weights"})
	must(moon.userGit(moon.repo, "add", "model.bin"))
	moon.run("commit", "-qm", "Add a large file")
	moon.push(gitea, "moon", true)
	must(moon.userGit(moon.repo, "lfs", "push", "--all", withLogin(gitea.URL, giteaLogin)+"/ana/moon.git"))
	first := author.kit()
	author.run("tag", "-a", "-m", "v1.0.0", "v1.0.0")
	author.commit(map[string]string{"notes.md": "Newer."})
	author.run("branch", "feature/x")
	author.push(gitea, "kit", false)
	author.addSubmodule("skills/moon", "../moon.git", strings.TrimSpace(must(moon.userGit(moon.repo, "rev-parse", "HEAD"))))
	author.push(gitea, "former", true)
	gitea.API(http.MethodPatch, "/repos/ana/former", `{"name":"secret"}`)

	overSSH := func(w *world) string {
		w.trust(gitea.SSH, host)
		w.sshConfig("IdentityFile " + w.saveKey("key", userKey))
		return "ssh://git@" + gitea.SSH + "/ana/"
	}
	behindTLS := func(w *world) (server, authority string) {
		return w.serveTLS(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(must(url.Parse(gitea.URL)))
			r.SetXForwarded()
			r.Out.Host = r.In.Host
		}})
	}
	base := gitea.URL + "/ana/"
	for name, test := range map[string]func(*testing.T, *world){
		"public": func(t *testing.T, w *world) {
			w.reaches(base+"kit.git", base+"kit.git")
			w.reaches(base+"kit", base+"kit")
			w.withoutPrograms()
			equal(t, "a range, with no git", must(w.fetch(base+"kit.git#^1")).Resolved, first)
			equal(t, "a restore", w.client().Restore(t.Context(), []hub.Pin{{Source: base + "kit.git//skills/tide", Resolved: first}})[0].Err, nil)
		},
		"private": func(t *testing.T, w *world) {
			fails(t, w.refuses(base+"secret.git"), fault.Auth, "asks for credentials")
			fails(t, w.refuses(base+"secret"), fault.Auth, "asks for credentials")
			fails(t, w.refuses(withLogin(base, "ana:wrong")+"secret.git"), fault.Auth, "the login in the address")
			w.store(gitea.URL, giteaLogin)
			w.reaches(base+"secret.git", base+"secret.git@tide")
			w.reaches(base+"secret", base+"secret#main@tide")
		},
		"renamed": func(_ *testing.T, w *world) {
			w.store(gitea.URL, giteaLogin)
			w.reaches(base+"former.git", base+"former.git@tide")
			w.sameAsClone(base + "former.git")
		},
		"pages": func(t *testing.T, w *world) {
			_, err := w.fetch(base + "secret/src/branch/main/skills/tide")
			fails(t, err, fault.Auth, "asks for credentials")
			w.store(gitea.URL, giteaLogin)
			for page, want := range map[string]string{
				"kit/src/branch/feature/x/skills/tide":        "kit//skills/tide#feature/x",
				"secret/src/tag/v1.0.0/skills/tide/SKILL.md":  "secret//skills/tide#v1.0.0",
				"secret/src/commit/" + first + "/skills":      "secret//skills/tide#" + first,
				"secret/raw/branch/main/skills/tide/SKILL.md": "secret//skills/tide#main",
				"kit/raw/branch/main/skills/tide/SKILL.md":    "kit/raw/branch/main/skills/tide/SKILL.md",
			} {
				b, err := w.fetch(base + page)
				equal(t, page, fmt.Sprint(b.Source, err), base+want+"<nil>")
			}
		},
		"LFS and a submodule, with no git": func(t *testing.T, w *world) {
			w.withoutPrograms()
			equal(t, "the large file", text(must(w.fetch(withLogin(base, giteaLogin)+"secret.git@moon")), "model.bin"), "weights")
		},
		"LFS and a submodule": func(_ *testing.T, w *world) {
			w.store(gitea.URL, giteaLogin)
			w.sameAsClone(base + "secret.git")
		},
		"SSH": func(t *testing.T, w *world) {
			base := overSSH(w)
			w.reaches(base+"secret.git", base+"secret.git@tide")
			fails(t, w.refuses(base+"none.git"), fault.NotFound, "cannot be read")
			w.sameAsClone(base + "secret.git")
		},
		"a company's certificate authority": func(t *testing.T, w *world) {
			server, authority := behindTLS(w)
			fails(t, w.refuses(server+"/ana/kit.git"), fault.Network, "the certificate of")
			w.configure("http.sslCAInfo", authority)
			w.store(server, giteaLogin)
			w.reaches(server+"/ana/secret", server+"/ana/secret/src/branch/main/skills/tide")
			w.installLFS()
			w.sameAsClone(server + "/ana/secret.git")
		},
		"a jump host": func(t *testing.T, w *world) {
			jump := realhost.StartSSHD(t, testenv.SSHD(t), inPEM(hostKey), ssh.MarshalAuthorizedKey(userSigner.PublicKey()))
			_, port, _ := strings.Cut(gitea.SSH, ":")
			w.sshConfig("IdentityFile " + w.saveKey("key", userKey) + "\nHost work\nHostName 127.0.0.1\nUser git\nPort " + port + "\nProxyJump " + jump)
			w.trust(gitea.SSH, host)
			fails(t, w.refuses("work:ana/secret.git"), fault.Auth, "jump host", "not in known_hosts")
			w.write(map[string]string{"home/.ssh/known_hosts": knownhosts.Line([]string{gitea.SSH, jump}, host.PublicKey()) + "\n"})
			w.reaches("work:ana/secret.git", "work:ana/secret.git@tide")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, public()))
		})
	}
}

func TestRealSSHD(t *testing.T) {
	t.Parallel()
	hostKey, host := newKey()
	userKey, userSigner := newKey()
	at := realhost.StartSSHD(t, testenv.SSHD(t), inPEM(hostKey), ssh.MarshalAuthorizedKey(userSigner.PublicKey()))
	w := newWorld(t, public())
	w.repo = filepath.Join(w.root, "it's a kit!")
	tagged := w.kit()
	w.run("tag", "-a", "-m", "v1", "v1")
	old := w.commit(map[string]string{"notes.md": "Older."})
	w.commit(map[string]string{"notes.md": "Newer."})
	url := "ssh://" + must(user.Current()).Username + "@" + at + w.repo

	w.trust(at, host)
	w.sshConfig("")
	fails(t, w.refuses(url), fault.Auth, "accepts none of your SSH keys")
	w.sshConfig("IdentityFile " + w.saveKey("key", userKey))
	w.reaches(url, url)
	equal(t, "an annotated tag", must(w.fetch(url+"#v1")).Resolved, tagged)
	equal(t, "an older commit", text(w.client().Restore(t.Context(), []hub.Pin{{Source: url + "//skills/tide", Resolved: old}})[0], "notes.md"), "Older.")
	fails(t, w.refuses(url+"x"), fault.NotFound, "does not appear to be a git repository")
}
