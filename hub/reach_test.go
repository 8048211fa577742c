package hub_test

import (
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func public() *standin.Git  { return &standin.Git{} }
func private() *standin.Git { return &standin.Git{Token: "s3cret", Challenge: true} }

func TestInsteadOf(t *testing.T) {
	eachServer(t, func(t *testing.T, w *world) {
		old := w.kit()
		w.run("tag", "-a", "-m", "v1", "v1")
		middle := w.commit(map[string]string{"notes.md": "Middle."})
		w.commit(map[string]string{"notes.md": "Newest."})
		origin := w.serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the mirror was passed by") }))
		w.configure("url."+w.options.GitHubURL+"/.insteadOf", origin+"/", "url."+w.options.GitHubURL+"/ana/.insteadOf", "corp:", "url."+w.git.Root+"/.insteadOf", "disk:")
		w.reaches(origin+"/ana/kit.git", origin+"/ana/kit.git")
		w.reaches(origin+"/ana/kit", origin+"/ana/kit")
		w.reaches("corp:kit", "corp:kit//skills/tide")
		w.reaches("disk:ana/kit", "disk:ana/kit")
		for version, want := range map[string]string{"v1": old, middle: middle, middle[:8]: middle} {
			b, err := w.fetch("corp:kit#" + version)
			equal(t, version, fmt.Sprint(b.Resolved, " ", paths(b), err), want+" SKILL.md notes.md<nil>")
		}
		equal(t, "stored as typed", must(w.fetch("corp:kit")).Source, "corp:kit//skills/tide")
		_, err := w.fetch("corp:kit#" + strings.Repeat("1", 40))
		fails(t, err, fault.NotFound, "has no commit 1111")
	})
}

func TestInsteadOfWithAToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t, private())
	w.kit()
	mirror := w.options.GitHubURL
	w.options.GitHubURL, w.options.GitHubToken = w.site, "for-github-only"
	w.configure("url."+withLogin(mirror, "ci:s3cret")+"/ana/.insteadOf", w.site+"/ana/",
		"url."+withLogin(mirror, "stale-token")+"/ana/.insteadOf", "stale:")
	w.program("git", `echo "$@" >>`+w.root+`/commands; exec `+must(exec.LookPath("git"))+` "$@"`)
	w.reaches(w.site+"/ana/kit.git", "ana/kit")
	err := w.refuses("stale:kit")
	fails(t, err, fault.Auth, "stale:kit")
	seen := fmt.Sprint(err, fault.From(err).Hint, w.read("commands"))
	equal(t, "git was run", strings.Contains(seen, "remote-http"), true)
	equal(t, "a secret in "+seen, strings.Contains(seen, "s3cret") || strings.Contains(seen, "stale-token"), false)
	for _, request := range w.servers["github"].Log() {
		equal(t, "GitHub's token in "+request, strings.Contains(request, "eC1hY2Nlc3MtdG9rZW46"), false)
	}
}

func TestCompanyCertificate(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.kit()
	server, authority := w.serveTLS(w.git)
	fails(t, w.refuses(server+"/ana/kit.git"), fault.Network, "the certificate of", "http.sslCAInfo")
	fails(t, w.refuses(server+"/ana/kit"), fault.Network, "the certificate of")
	w.configure("http.postBuffer", "5000000")
	byGit := w.refuses(server + "/ana/kit.git")
	fails(t, byGit, fault.Network, "the certificate of", "http.sslCAInfo")
	equal(t, "a variable that git may ignore", strings.Contains(fault.From(byGit).Hint, "SSL_CERT_FILE"), false)

	mistyped := *w
	mistyped.setenv("GIT_SSL_CAINFO=" + authority + ".missing")
	fails(t, mistyped.refuses(server+"/ana/kit.git"), fault.Network, "lacks a certificate file", "http.sslCAInfo")

	byVariable := *w
	byVariable.setenv("GIT_SSL_CAINFO=" + authority)
	byVariable.reaches(server+"/ana/kit.git", server+"/ana/kit.git")
	w.configure("http."+server+".sslCAInfo", authority)
	w.reaches(server+"/ana/kit.git", server+"/ana/kit.git")
	w.reaches(server+"/ana/kit", server+"/ana/kit")
	w.reaches(server+"/ana/kit", server+"/ana/kit/tree/main/skills/tide")
}

func TestGitsProxy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.kit()
	origin := w.serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the proxy was passed by") }))
	w.configure("http.proxy", w.options.GitHubURL) // a proxy's request names the same path
	w.reaches(origin+"/ana/kit.git", origin+"/ana/kit.git")
}

func TestAProxyWhosePasswordGitHasStored(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.kit()
	proxy := w.serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic bWU6czNjcmV0" {
			out.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
			out.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		w.git.ServeHTTP(out, r)
	}))
	w.setenv("http_proxy=" + withLogin(proxy, "me"))
	w.store(proxy, "me:s3cret")
	w.reaches(w.site+"/ana/kit.git", w.site+"/ana/kit.git")
}

func TestTwoStoredAccounts(t *testing.T) {
	eachCarrier(t, private, func(t *testing.T, w *world) {
		commit := w.kit()
		server := w.options.GitHubURL
		w.store(server, "personal:other", "work:s3cret")
		b := must(w.fetch(withLogin(server, "work") + "/ana/kit.git"))
		equal(t, "stored", fmt.Sprint(b.Source, b.Warnings), server+"/ana/kit.git//skills/tide[]")
		w.store(server, "personal:other", "work:s3cret") // git moves the login that worked to the top
		equal(t, "later, with no account named", w.client().Restore(t.Context(), []hub.Pin{{Source: b.Source, Resolved: commit}})[0].Err, nil)
		equal(t, "both are still stored", strings.Count(w.read("home/.git-credentials"), "\n"), 2)
		w.reaches(withLogin(server, "work")+"/ana/kit.git", withLogin(server, "work")+"/ana/kit.git")
	})
}

func TestARefusalNamesTheLogin(t *testing.T) {
	t.Parallel()
	w := newWorld(t, private())
	w.kit()
	w.store(w.options.GitHubURL, "personal:other")
	w.options.GitHubToken = "expired"
	_, err := w.fetch("ana/kit")
	fails(t, err, fault.Auth, "the token in GITHUB_TOKEN", "git has stored for personal")
	w.store(w.options.GitHubURL, "work:s3cret")
	_, err = w.fetch("ana/none")
	fails(t, err, fault.NotFound, "does not exist, or is private and closed to", "stored for work")
}

func TestAPrivateRepositoryThatRedirects(t *testing.T) {
	eachCarrier(t, private, func(t *testing.T, w *world) {
		w.kit()
		former := w.serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			http.Redirect(out, r, w.options.GitHubURL+strings.Replace(r.URL.String(), "/old", "/kit", 1), http.StatusMovedPermanently)
		}))
		_, err := w.fetch(withLogin(former, "me:s3cret") + "/ana/old.git")
		fails(t, err, fault.Auth) // a login for one server does not follow to another
		w.store(w.options.GitHubURL, "me:s3cret")
		w.reaches(former+"/ana/old.git", former+"/ana/old.git")
	})
}

func TestAnonymousDownloadsAreThrottled(t *testing.T) {
	eachCarrier(t, public, func(t *testing.T, w *world) {
		w.kit()
		w.servers["github"].Handler = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); r.Method == http.MethodPost && password != "s3cret" {
				out.Header().Set("WWW-Authenticate", `Basic realm="git"`)
				out.WriteHeader(http.StatusUnauthorized)
				return
			}
			w.git.ServeHTTP(out, r)
		})
		url := w.options.GitHubURL + "/ana/kit.git"
		fails(t, w.refuses(url), fault.RateLimited, "limiting anonymous requests")
		w.store(w.options.GitHubURL, "me:s3cret")
		w.reaches(url, "ana/kit")
	})
}

func TestTokensReachGitHubAndNoFile(t *testing.T) {
	for _, challenge := range []bool{true, false} {
		eachCarrier(t, func() *standin.Git { return &standin.Git{Token: "s3cret", Challenge: challenge} }, func(t *testing.T, w *world) {
			w.kit()
			w.configure("credential.helper", "store")
			w.options.GitHubToken = "s3cret"
			equal(t, "from the variable", must(w.fetch("ana/kit")).Name, "tide")

			w.options.GitHubToken = ""
			w.program("gh", `test "$*" = "auth token --hostname github.com" && echo s3cret`)
			equal(t, "from gh", must(w.fetch("ana/kit")).Name, "tide")
			_, err := w.fetch(w.serve(w.git) + "/ana/kit.git")
			equal(t, "gh's token opens another server", err == nil, false)
			equal(t, "files with the token", w.filesWith("s3cret"), "")
		})
	}
}

func TestLoginsThatOnlyGitKnows(t *testing.T) {
	for name, setUp := range map[string]func(*world){
		".netrc": func(w *world) {
			w.write(map[string]string{"home/.netrc": "machine 127.0.0.1 login me password s3cret\n"})
		},
		"GIT_ASKPASS": func(w *world) { w.setenv("GIT_ASKPASS=" + w.program("token", "echo s3cret")) },
		"extraHeader": func(w *world) { w.configure("http.extraHeader", "Authorization: Basic bWU6czNjcmV0") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, private())
			w.kit()
			setUp(w)
			w.reaches(w.options.GitHubURL+"/ana/kit.git", "ana/kit")
		})
	}
}

func TestNoDialogOpens(t *testing.T) {
	eachCarrier(t, private, func(t *testing.T, w *world) {
		w.kit()
		dialog := w.program("dialog", "echo opened >"+w.root+"/asked")
		w.setenv("SSH_ASKPASS="+dialog, "GIT_ASKPASS="+dialog, "VSCODE_GIT_ASKPASS_MAIN=main.js", "DISPLAY=:99")
		_, err := w.fetch("ana/kit")
		fails(t, err, fault.Auth, "asks for credentials")
		equal(t, "the dialog", w.read("asked"), "")
	})
}

func TestOnlyTheUsersOwnSettingsCount(t *testing.T) {
	t.Parallel()
	w := newWorld(t, private())
	w.kit()
	url, project := w.options.GitHubURL+"/ana/kit.git", filepath.Join(w.root, "work", "project")
	w.write(map[string]string{"work/project/README.md": ""})
	must(standin.Commit(project))
	must(standin.RunGit(project, "config", "credential.helper", "!echo ran >"+filepath.ToSlash(w.root)+"/planted; :"))
	w.options.WorkDir = project
	inHook := *w
	inHook.setenv("GIT_DIR=" + filepath.Join(project, ".git"))
	for _, user := range []*world{w, &inHook} {
		_, err := user.fetch(url)
		fails(t, err, fault.Auth, "asks for credentials")
	}

	w.write(map[string]string{
		"home/work.inc":  "[include]\n\tpath = login.inc\n",
		"home/login.inc": "[http]\n\textraHeader = Authorization: Basic bWU6czNjcmV0\n",
	})
	w.configure("includeIf.gitdir:work/.path", "work.inc")
	equal(t, "with the user's settings for that folder", must(w.fetch(url)).Name, "tide")
	equal(t, "the project's helper", w.read("planted"), "")
	must(w.userGit(project, "ls-remote", url))
}

func TestGitIsAskedOnceWhereItIsNotSetUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.kit()
	w.configure("credential.helper", "store", "url.corp:.insteadOf", "other:")
	w.program("git", `echo "$1" >>`+w.root+`/commands; exec `+must(exec.LookPath("git"))+` "$@"`)
	must(w.fetch("ana/kit"))
	equal(t, "runs of git", w.read("commands"), "config\n")
}

func TestWithoutGit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, private())
	w.kit()
	w.withoutPrograms()
	w.setenv("GIT_SSL_CAINFO=unused.pem")
	_, err := w.fetch("ana/kit")
	fails(t, err, fault.Auth, "asks for credentials")
	w.options.GitHubToken = "s3cret"
	equal(t, "with a token", must(w.fetch("ana/kit")).Name, "tide")
}

func TestFailuresThroughGit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.kit()
	w.configure("http.userAgent", "git/configured")
	for _, at := range []string{"info/refs", "/git-upload-pack"} {
		for kind, code := range map[string]fault.Code{"404": fault.NotFound, "quota": fault.RateLimited, "503": fault.Network, "empty": fault.Network, "html": fault.Network, "hang": fault.Network} {
			w.options.Timeout = 0
			if kind == "hang" {
				w.options.Timeout = 300 * time.Millisecond
			}
			w.servers["github"].Fail(kind, at)
			_, err := w.fetch("github.com/ana/kit")
			fails(t, err, code, "github.com/ana/kit")
		}
		w.options.Timeout = 0
		for _, status := range []string{"502", "429"} {
			w.servers["github"].Fail("once:"+status, at)
			equal(t, "after a "+status, must(w.fetch("ana/kit")).Name, "tide")
		}
	}
	w.options.Limits.Bytes = 100 << 10
	w.commit(map[string]string{"skills/big/SKILL.md": skillText("big"), "skills/big/data": "-> ../../large.bin"})
	both := must(w.client().Fetch(t.Context(), hub.Request{Address: "ana/kit", All: true}))
	fails(t, both[0].Err, fault.Invalid, "larger than")
	equal(t, "after a download was given up", paths(both[1]), "SKILL.md notes.md")
}

func TestGitsOwnProtocol(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a socket as standard input")
	}
	t.Parallel()
	w := newWorld(t, public())
	w.kit()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			socket, _ := connection.(*net.TCPConn).File()
			daemon := exec.Command("git", "daemon", "--inetd", "--export-all", "--log-destination=none", "--base-path="+w.git.Root)
			daemon.Stdin, daemon.Stdout, daemon.Env = socket, socket, w.options.Environ
			_, _, _ = daemon.Run(), socket.Close(), connection.Close()
		}
	}()
	url := "git://" + listener.Addr().String() + "/ana/kit"
	w.reaches(url, url)
}

func TestAServerOfPlainFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.kit()
	w.run("clone", "-q", "--bare", ".", filepath.Join(w.root, "site", "kit.git"))
	must(standin.RunGit(filepath.Join(w.root, "site", "kit.git"), "update-server-info"))
	w.reaches(w.site+"/kit.git", w.site+"/kit.git")
	w.withoutPrograms()
	_, err := w.fetch(w.site + "/kit.git")
	fails(t, err, fault.Invalid, "only with git")
}

func TestPagesOfOtherForges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, private())
	w.kit()
	w.run("branch", "feature/x")
	w.run("tag", "v1")
	forge := w.serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/info/refs") && !strings.HasSuffix(r.URL.Path, "/git-upload-pack") {
			fmt.Fprint(out, "<!doctype html><title>Sign in</title>")
			return
		}
		r.URL.Path = strings.Replace(r.URL.Path, "/project/_git", "", 1)
		w.git.ServeHTTP(out, r)
	}))
	typed := map[string]string{
		"/ana/kit/tree/feature/x/skills/tide":                             "/ana/kit//skills/tide#feature/x",
		"/ana/kit/blob/main/skills/tide/SKILL.md#L2":                      "/ana/kit//skills/tide#main",
		"/ana/kit/src/branch/feature/x/skills":                            "/ana/kit//skills/tide#feature/x",
		"/ana/kit/src/tag/v1/skills/tide/SKILL.md":                        "/ana/kit//skills/tide#v1",
		"/ana/kit/releases/tag/v1":                                        "/ana/kit//skills/tide#v1",
		"/ana/project/_git/kit?path=/skills/tide&version=GBfeature/x":     "/ana/project/_git/kit//skills/tide#feature/x",
		"/ana/project/_git/kit?path=%2Fskills/tide/SKILL.md&version=GTv1": "/ana/project/_git/kit//skills/tide#v1",
		"/ana/kit":    "/ana/kit//skills/tide",
		"/ana/kit#v1": "/ana/kit//skills/tide#v1",
	}
	for page := range typed {
		_, err := w.fetch(forge + page)
		fails(t, err, fault.Auth, "asks for credentials")
	}
	w.store(forge, "me:s3cret")
	for page, want := range typed {
		repo, _, _ := strings.Cut(want, "//")
		w.reaches(forge+repo, forge+page)
		equal(t, page, must(w.fetch(forge+page)).Source, forge+want)
	}
}

func TestASiteThatLooksLikeAForgeStaysASite(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.configure("http.userAgent", "git/configured")
	w.write(map[string]string{"site/a/b/blob/main/SKILL.md": skillText("tide"), "site/a/b/c": skillText("moon")})
	equal(t, "a page", must(w.fetch(w.site+"/a/b/blob/main/SKILL.md")).Source, w.site+"/a/b/blob/main/SKILL.md")
	equal(t, "a path", must(w.fetch(w.site+"/a/b/c")).Name, "moon")
}

func TestTheHeadOfAPullRequest(t *testing.T) {
	eachServer(t, func(t *testing.T, w *world) {
		base := w.kit()
		proposed := w.commit(map[string]string{"notes.md": "Proposed."})
		w.run("update-ref", "refs/pull/1/head", proposed)
		w.run("reset", "-q", "--hard", base)
		w.reaches(w.options.GitHubURL+"/ana/kit.git", "ana/kit#refs/pull/1/head")
		for _, address := range []string{"ana/kit#refs/pull/1/head", "ana/kit#pull/1/head", "file://" + filepath.ToSlash(w.repo) + "#refs/pull/1/head"} {
			b := must(w.fetch(address))
			equal(t, address, b.Resolved, proposed)
			equal(t, "restored", w.client().Restore(t.Context(), []hub.Pin{{Source: b.Source, Resolved: b.Resolved}})[0].Err, nil)
		}
		_, err := w.fetch("ana/kit#refs/pull/2/head")
		fails(t, err, fault.NotFound, "no branch or tag refs/pull/2/head")
	})
}

func TestAFailureOfSSHItselfIsNotBlamedOnTheServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	url := strings.Replace(w.site, "http", "ssh", 1) + "/ana/kit.git"
	w.program("ssh", "exit 255") // as with LogLevel QUIET
	fails(t, w.refuses(url), fault.Network, "does not say why", "ssh -v")
	w.configure("core.sshCommand", filepath.Join(w.root, "gone", "ssh"))
	fails(t, w.refuses(url), fault.Invalid, "is missing", "core.sshCommand")
}

func TestAServerThatFiltersAndSendsNoSingleFiles(t *testing.T) {
	eachCarrier(t, func() *standin.Git { return &standin.Git{Version0: true, OnlyTips: true} }, func(t *testing.T, w *world) {
		old := w.kit()
		newest := w.commit(map[string]string{"notes.md": "Newest."})
		must(w.userGit(w.root, "clone", "-q", w.options.GitHubURL+"/ana/kit.git"))
		equal(t, "fetched", text(must(w.fetch("ana/kit")), "notes.md"), "Newest.")
		const tide = "github.com/ana/kit//skills/tide"
		both := w.client().Restore(t.Context(), []hub.Pin{{Source: tide, Resolved: newest}, {Source: tide, Resolved: old}})
		equal(t, "restored", text(must(both[0], both[0].Err), "notes.md")+text(must(both[1], both[1].Err), "notes.md"), "Newest.Notes.")
	})
}
