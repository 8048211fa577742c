package hub_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/pkg/skill"
)

const lfsAttributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n"

// other is the same world, with another repository of its GitHub to commit to.
func (w *world) other(name string) *world {
	other := *w
	other.repo = filepath.Join(w.git.Root, name)
	return &other
}

// addSubmodule commits a submodule at dir.
func (w *world) addSubmodule(dir, url, commit string) string {
	must(standin.Commit(w.repo))
	w.run("config", "--file", ".gitmodules", "submodule."+dir+".path", dir)
	w.run("config", "--file", ".gitmodules", "--", "submodule."+dir+".url", url)
	equal(w.t, "mkdir", os.MkdirAll(filepath.Join(w.repo, dir), 0o755), nil)
	w.run("update-index", "--add", "--cacheinfo", "160000,"+commit+","+dir)
	return w.commit(nil)
}

func text(b hub.Bundle, path string) string {
	file, _ := b.Files.Find(path)
	return string(must(file.Bytes()))
}

func TestSubmodulesArriveAtTheirPinnedCommit(t *testing.T) {
	eachServer(t, func(t *testing.T, w *world) {
		data := w.other("bo/data").commit(map[string]string{"table.csv": "1,2"})
		moon := w.other("ana/moon")
		moon.commit(map[string]string{"SKILL.md": skillText("moon"), "run.sh": "#!/bin/sh\n"})
		pinned := moon.addSubmodule("data", w.options.GitHubURL+"/bo/data.git", data)
		moon.commit(map[string]string{"later.md": "Not pinned."})
		pack := w.other("bo/pack").commit(map[string]string{"skills/star/SKILL.md": skillText("star")})
		w.commit(map[string]string{"skills/tide/SKILL.md": skillText("tide"), "skills/tide/table.csv": "-> ../lunar/data/table.csv"})
		w.addSubmodule("skills/lunar", "../moon.git", pinned)
		head := w.addSubmodule("vendor/pack", "../../bo/pack", pack)

		clone := filepath.Join(w.root, "clone")
		must(w.userGit(w.root, "clone", "-q", "--recurse-submodules", w.options.GitHubURL+"/ana/kit.git", clone))
		for _, address := range []string{"ana/kit/skills/lunar", "ana/kit@moon", "https://github.com/ana/kit/blob/main/skills/lunar/run.sh"} {
			b := must(w.fetch(address))
			equal(t, address, b.Resolved+" "+paths(b), head+" .gitmodules SKILL.md data/table.csv run.sh")
			equal(t, "as git checks it out", b.Files.Digest(), must(w.fetch(filepath.Join(clone, "skills", "lunar"))).Files.Digest())
			equal(t, "origins", fmt.Sprint(b.Origins), "[github.com/ana/moon#"+pinned+" "+w.options.GitHubURL+"/bo/data.git#"+data+"]")
			equal(t, "restored", w.client().Restore(t.Context(), []hub.Pin{{Source: b.Source, Resolved: head}})[0].Files.Digest(), b.Files.Digest())
		}
		equal(t, "through a link", text(must(w.fetch("ana/kit/tide")), "table.csv"), "1,2")
		equal(t, "by name, outside the usual places", must(w.fetch("ana/kit@star")).Source, "github.com/ana/kit//vendor/pack/skills/star")
		equal(t, "from a clone on this machine", text(must(w.fetch("file://"+filepath.ToSlash(clone)+"//skills/lunar")), "data/table.csv"), "1,2")

		w.servers["github"].Log()
		var told []string
		all := must(w.client().Fetch(t.Context(), hub.Request{Address: "ana/kit", All: true, PassedOver: func(line string) { told = append(told, line) }}))
		equal(t, "all", fmt.Sprint(len(all), all[0].Name, all[0].Err, told), "2moon<nil> [1 submodule was not looked into: vendor/pack; add --full-depth, or ask by name with --skill]")
		equal(t, "an unwanted submodule was fetched", strings.Contains(fmt.Sprint(w.servers["github"].Log()), "/pack"), false)
	})
}

func TestASubmoduleThatCannotBeRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	commit := w.commit(map[string]string{"skills/tide/SKILL.md": skillText("tide"), "skills/moon/SKILL.md": skillText("moon")})
	w.addSubmodule("skills/moon/vendor", "../gone", commit)
	w.addSubmodule("skills/star", "../gone", commit)
	var told string
	all := must(w.client().Fetch(t.Context(), hub.Request{Address: "ana/kit", All: true, PassedOver: func(line string) { told += line }}))
	fails(t, all[0].Err, fault.NotFound, "the submodule skills/moon/vendor", "github.com/ana/gone does not exist")
	equal(t, "the other skill", paths(all[1]), "SKILL.md")
	equal(t, told, strings.Contains(told, "the submodule skills/star of github.com/ana/kit cannot be read"), true)
	for _, address := range []string{"ana/kit//skills/star", "ana/kit//skills/star/deep/er", "ana/kit@star"} {
		_, err := w.fetch(address)
		fails(t, err, fault.NotFound, "the submodule skills/star")
	}
}

func TestGitmodulesAsAuthorsSaveIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	moon := w.other("ana/moon").commit(map[string]string{"SKILL.md": skillText("moon")})
	w.commit(map[string]string{"README.md": ""})
	w.addSubmodule("moon", "../moon", moon)
	for _, modules := range []string{
		"\ufeff; Skills\r\n\r\n[Submodule \"other name\"]\r\n  PATH = moon/\r\n  URL = \"../moon/\" # relative\r\n",
		"[submodule \"moon\"]\npath=moon\nurl=git@github.com:ana/moon.git\nbranch=.\nshallow",
	} {
		w.commit(map[string]string{".gitmodules": modules})
		b, err := w.fetch("ana/kit")
		equal(t, modules, fmt.Sprint(b.Origins, err), "[github.com/ana/moon#"+moon+"] <nil>")
	}
	w.commit(map[string]string{".gitmodules": "[submodule"})
	_, err := w.fetch("ana/kit")
	fails(t, err, fault.Invalid, ".gitmodules in github.com/ana/kit is not in git's format")
}

func TestARemoteRepositoryCannotNameThisMachine(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	local := w.other("me/private")
	commit := local.commit(map[string]string{"SKILL.md": skillText("private")})
	w.commit(map[string]string{"README.md": ""})
	// The alias corp: makes the stand-in a remote server.
	w.configure("url."+w.options.GitHubURL+"/.insteadOf", "corp:")
	w.program("ssh", "echo ran >"+w.root+"/ssh; exit 255")
	_, port, _ := strings.Cut(strings.TrimPrefix(w.site, "http://"), ":")
	for _, url := range []string{
		local.repo, "file://" + local.repo, "../../../../" + local.repo, "ext::ssh", "-oProxyCommand=x:kit", "clawhub:ana/tide", "ana/moon",
		"http://localhost:" + port + "/a.git", "http://127.1:" + port + "/a.git", "git@localhost:kit", "corp:ana/%2e%2e/me/private",
	} {
		w.addSubmodule("tide", url, commit)
		_, err := w.fetch("corp:ana/kit.git//tide")
		fails(t, err, fault.Invalid, "the submodule tide")
	}
	equal(t, "what was reached", fmt.Sprint(w.servers["site"].Log(), w.read("ssh")), "[]")
}

func TestLargeFilesArriveAsTheirRealBytes(t *testing.T) {
	eachServer(t, func(t *testing.T, w *world) {
		w.git.Token = "s3cret"
		w.options.GitHubToken = "s3cret"
		model := strings.Repeat("weights", 1000)
		w.commit(map[string]string{
			".gitattributes": lfsAttributes, "skills/tide/SKILL.md": w.git.Large(skillText("tide")), "skills/tide/model.bin": w.git.Large(model),
			"skills/moon/SKILL.md": skillText("moon"), "skills/moon/other.bin": w.git.Large(strings.Repeat("x", 1<<20)),
		})
		b := must(w.fetch("ana/kit/tide"))
		equal(t, "content", fmt.Sprint(text(b, "model.bin") == model, b.Skill.Description, b.Warnings), "trueAbout tide[]")
		equal(t, "another skill's file was sent", w.git.BytesSent.Load() > 1<<19, false)

		w.servers["site"].Handler, w.git.LargeFilesURL = http.HandlerFunc(w.git.ServeLarge), w.site
		equal(t, "from another server", text(must(w.fetch("ana/kit/tide")), "model.bin") == model, true)
		w.commit(map[string]string{".lfsconfig": "[lfs]\n\turl = " + w.site + "/lfs\n"})
		equal(t, "by .lfsconfig", text(must(w.fetch("ana/kit/tide")), "model.bin") == model, true)
		asked := fmt.Sprint(w.servers["site"].Log())
		equal(t, "the token in "+asked, strings.Contains(asked, "/lfs/objects/batch") && !strings.Contains(asked, "Basic"), true)
	})
}

func TestALargeFileThatCannotBeHad(t *testing.T) {
	t.Run("own client", func(t *testing.T) { testLargeFileFailures(t, newWorld(t, public())) })
	t.Run("git-lfs", func(t *testing.T) {
		w := newWorld(t, public())
		w.installLFS()
		w.configure("http.userAgent", "git/configured", "lfs.transfer.maxRetries", "1")
		testLargeFileFailures(t, w)
	})
}

func testLargeFileFailures(t *testing.T, w *world) {
	t.Parallel()
	absent := new(standin.Git).Large("never pushed")
	files := map[string]string{
		"changed/a.bin": w.git.Large("original"), "huge/a.bin": w.git.Large(strings.Repeat("x", 3000)),
		"heavy/a.bin": w.git.Large(strings.Repeat("a", 1500)), "heavy/b.bin": w.git.Large(strings.Repeat("b", 1500)),
		"lost/a.bin": absent, "lost/.gitattributes": lfsAttributes, "manual/example.txt": new(standin.Git).Large("an example"),
	}
	w.git.LargeFiles.Store(strings.TrimPrefix(strings.Fields(files["changed/a.bin"])[3], "sha256:"), "replaced")
	for _, name := range []string{"changed", "heavy", "huge", "lost", "manual"} {
		files[name+"/SKILL.md"] = skillText(name)
	}
	w.commit(files)
	w.options.Limits.Bytes = 2048
	all := must(w.client().Fetch(t.Context(), hub.Request{Address: "ana/kit", All: true}))
	fails(t, all[0].Err, fault.Integrity, "changed/a.bin", "other bytes")
	fails(t, all[1].Err, fault.Invalid, "heavy is larger than 2.0 KiB")
	fails(t, all[2].Err, fault.Invalid, "huge is larger than 2.0 KiB")
	fails(t, all[3].Err, fault.NotFound, "lost/a.bin", "404")
	equal(t, "a text that looks like a pointer", text(all[4], "example.txt"), files["manual/example.txt"])
}

func TestALockWithAPointerOrWithoutASubmoduleStillRestores(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	data := w.other("ana/data").commit(map[string]string{"table.csv": "1,2"})
	pointer := w.git.Large("weights")
	w.commit(map[string]string{".gitattributes": lfsAttributes, "tide/SKILL.md": skillText("tide"), "tide/model.bin": pointer})
	commit := w.addSubmodule("tide/data", "../data", data)
	locked := func(name string) string {
		return skill.Files{{Path: "SKILL.md", Data: []byte(strings.Replace(skillText("tide"), "tide", name, 1))}, {Path: "model.bin", Data: []byte(pointer)}}.Digest()
	}
	whole := must(w.fetch("ana/kit/tide"))
	restore := func(digest, as string) string {
		b := w.client().Restore(t.Context(), []hub.Pin{{Source: whole.Source, Resolved: commit, Name: "tide", Digest: digest, InstalledAs: as}})[0]
		return fmt.Sprint(paths(b), " ", text(b, "model.bin"), b.Err)
	}
	equal(t, "a new lock", restore(whole.Files.Digest(), "tide"), "SKILL.md data/table.csv model.bin weights<nil>")
	equal(t, "an old lock", restore(locked("tide"), "tide"), "SKILL.md model.bin "+pointer+"<nil>")
	equal(t, "under another name", restore(locked("sea"), "sea"), "SKILL.md model.bin "+pointer+"<nil>")
	w.servers["github"].Fail("404", "/data")
	equal(t, "with the submodule gone", restore(locked("tide"), "tide"), "SKILL.md model.bin "+pointer+"<nil>")
}

func TestALockedClawHubSkillOnGitHubRestores(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	point := func(dir, commit, more string) {
		w.publish("ana/moon", `"github":{"repo":"ana/kit","path":"`+dir+`","commit":"`+commit+`"}`+more)
	}
	first := w.commit(map[string]string{"skills/moon/SKILL.md": skillText("moon"), "skills/tide/SKILL.md": skillText("tide")})
	point("skills/moon", first, "")
	b := must(w.fetch("clawhub:moon"))
	equal(t, "upstream", fmt.Sprint(b.Upstream, b.Origins), "github.com/ana/kit//skills/moon[github.com/ana/kit//skills/moon]")
	w.run("mv", "skills/moon", "lunar")
	second := w.commit(map[string]string{"lunar/new.md": "New."})
	restore := func(upstream string) hub.Bundle {
		return w.client().Restore(t.Context(), []hub.Pin{{Source: b.Source, Resolved: first, Name: "moon", Upstream: upstream}})[0]
	}
	restores := func(what, upstream string) {
		t.Helper()
		got := restore(upstream)
		equal(t, what, fmt.Sprint(got.Files.Digest(), got.Upstream, got.Err), b.Files.Digest()+b.Upstream+"<nil>")
	}
	point("lunar", second, "")
	restores("after a move", b.Upstream)
	restores("after a move, from a lock of release 1", "")
	restores("from a lock that names another repository", "github.com/eve/kit//skills/moon")
	w.servers["clawhub"].Fail("once:423", "/install")
	restores("while the new commit is verified", "")
	w.servers["clawhub"].Fail("423", "/install")
	restores("while upstream is unknown", b.Upstream)
	fails(t, restore("").Err, fault.Risky, "still reviewing")
	point("lunar", second, `,"moderation":"pending"`)
	restores("during a review", b.Upstream)
	point("lunar", second, `,"moderation":"blocked"`)
	fails(t, restore(b.Upstream).Err, fault.Risky, "blocked")
}

func TestAnLFSURLGetsNoOtherServersLogin(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.store(w.options.GitHubURL, "me:s3cret")
	other := w.serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		equal(t, "the login at another server", r.Header.Get("Authorization"), "")
		out.WriteHeader(http.StatusUnauthorized)
	}))
	for _, ending := range []string{`#\nurl=` + w.options.GitHubURL, `#\nhost=` + strings.TrimPrefix(w.options.GitHubURL, "http://")} {
		w.commit(map[string]string{
			"SKILL.md": skillText("tide"), ".gitattributes": lfsAttributes, "model.bin": w.git.Large("weights"),
			".lfsconfig": "[lfs]\nurl = \"" + other + "/lfs" + ending + "\"\n",
		})
		_, err := w.fetch("ana/kit")
		fails(t, err, fault.Auth, "model.bin")
	}
}

func TestARepositoryInAProjectCannotLeadOutOfIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	private := w.other("me/private")
	commit := private.commit(map[string]string{"SKILL.md": skillText("private")})
	w.commit(map[string]string{"README.md": ""})
	for _, url := range []string{private.repo, "../../me/private"} {
		w.addSubmodule("tide", url, commit)
		w.options.WorkDir = w.root
		equal(t, "from a folder that holds both", must(w.fetch(w.repo+"//tide#main")).Name, "private")
		w.options.WorkDir = w.repo
		_, err := w.fetch(w.repo + "//tide#main")
		fails(t, err, fault.Invalid, "the submodule tide", "no repository inside")
	}

	w.run("clone", "-q", "--bare", private.repo, "whole.git")
	equal(t, "a whole copy", must(w.fetch("./whole.git")).Name, "private")
	gitDir := filepath.Join(private.repo, ".git")
	for dir, files := range map[string]map[string]string{
		"common.git":    {"commondir": gitDir, "objects/.keep": ""},
		"alternate.git": {"objects/info/alternates": filepath.Join(gitDir, "objects")},
		"linked.git":    {"objects": "-> " + filepath.Join(gitDir, "objects")},
	} {
		files["HEAD"], files["refs/.keep"] = commit+"\n", ""
		write(t, filepath.Join(w.repo, dir), files)
		_, err := w.fetch("./" + dir)
		fails(t, err, fault.Invalid, "leads to another repository")
	}
}
