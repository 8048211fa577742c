package hub_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// eachReading commits files, and runs a test on them as a remote repository, a local one and a folder.
func eachReading(t *testing.T, files map[string]string, test func(w *world, address string)) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.commit(files)
	for _, address := range []string{"ana/kit", "file://" + w.repo, w.repo} {
		test(w, address)
	}
}

func (w *world) names(request hub.Request) string {
	var found []string
	for _, b := range must(w.client().Fetch(w.t.Context(), request)) {
		found = append(found, b.Name)
		if b.Err != nil {
			found = append(found, "("+string(fault.From(b.Err).Code)+")")
		}
	}
	return strings.Join(found, " ")
}

func TestDiscovery(t *testing.T) {
	files := map[string]string{
		"skills/hidden/SKILL.md":          "---\nname: hidden\ndescription: x\nmetadata: {internal: true}\n---\n",
		"skills/broken/SKILL.md":          "---\nname: [\n---\n",
		"skills/renamed/SKILL.md":         skillText("Other Name"),
		".claude-plugin/marketplace.json": `{"plugins":[{"source":{"repo":"a/b"}},{"source":"./plugins/p"},{"source":"./","skills":["./odd/place/declared"]}]}`,
		".agents/skills/top":              "-> ../../top",
		"skills/linked":                   "-> ../far/away/linked", ".codex/skills": "-> ../skills",
	}
	for _, dir := range []string{
		"top", "skills/data/csv", "skills/data/csv/inner", "skills/.curated/picked", ".claude/skills/top", "plugins/p/skills/plugged",
		"odd/place/declared", "a/b/c/d/e/f/deep", "node_modules/vendored", "x/twin", "y/twin", "far/away/linked",
	} {
		files[dir+"/SKILL.md"] = skillText(filepath.Base(dir))
	}
	files["y/twin/notes.md"] = "Not the same."
	eachReading(t, files, func(w *world, address string) {
		equal(t, address, w.names(hub.Request{Address: address, All: true}), "top picked broken (invalid) csv other-name plugged declared linked")
		equal(t, "at full depth", w.names(hub.Request{Address: address, Skills: []string{"*"}, FullDepth: true}),
			"top picked broken (invalid) csv inner other-name plugged declared linked deep twin")
		equal(t, "by name", w.names(hub.Request{Address: address, Skills: []string{"DEEP", "hidden", "other name", "renamed", "twin", "vendored"}}),
			"deep hidden other-name twin (choice_needed) vendored (not_found)")
		equal(t, "picked", w.names(hub.Request{Address: address, Choose: func(offered []hub.Candidate) ([]int, error) {
			equal(t, "offered", offered[3].Description+" "+offered[2].Problem[:24], "About csv skills/broken/SKILL.md:2")
			return []int{3}, nil
		}}), "csv")
		_, err := w.fetch(address)
		fails(t, err, fault.ChoiceNeeded, "has 8 skills", "\n  csv\n", "--all")
	})
}

func TestLinksBecomeFilesOrAreLeftOut(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "secret")
	write(t, filepath.Dir(outside), map[string]string{"secret": "Secret."})
	eachReading(t, map[string]string{
		"skills/tide/SKILL.md": "-> docs/main.md", "skills/tide/docs/main.md": skillText("tide"), "shared/a.md": "A.", "shared/b.md": "-> a.md",
		"skills/tide/shared": "-> ../../shared", "skills/tide/absolute": "-> " + outside, "skills/tide/up": "-> ../../../kit/shared/a.md",
		"skills/tide/self": "-> self", "skills/tide/docs/back": "-> ..", "skills/tide/config": "-> ../../.git/config",
	}, func(w *world, address string) {
		b := must(w.fetch(address))
		equal(t, address, paths(b), "SKILL.md docs/main.md shared/a.md shared/b.md")
		equal(t, "warnings", strings.NewReplacer("skills/tide/", "", " is a link that", "", ", and was left out", "").Replace(strings.Join(b.Warnings, "; ")),
			"absolute leaves the source; config leads nowhere; docs/back leads in a circle; self leads in a circle; up leaves the source")
		again := w.client().Restore(t.Context(), []hub.Pin{{Source: b.Source, Resolved: b.Resolved, Name: "tide"}})[0]
		equal(t, "restored", again.Files.Digest(), b.Files.Digest())
	})
}

func TestTroublesomeFiles(t *testing.T) {
	files := map[string]string{
		"lower/skill.md": skillText("lower"), "lower/x.pyc": "", "lower/__pycache__/y": "",
		"cases/A.md": "", "cases/a.md": "", "accents/\u00e9": "", "accents/e\u0301": "", "windows/aux.txt": "", "slash/a\\b": "",
		"lfs/model.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "outside/SKILL.md": "-> ../../x",
		"huge/a": strings.Repeat("a", 20_000), "heavy/a": strings.Repeat("a", 600), "heavy/b": strings.Repeat("b", 600), "many/1": "", "many/2": "", "many/3": "", "many/4": "",
	}
	for _, name := range []string{"cases", "accents", "windows", "slash", "lfs", "heavy", "huge", "many"} {
		files[name+"/SKILL.md"] = skillText(name)
	}
	eachReading(t, files, func(w *world, address string) {
		w.options.Limits.Files, w.options.Limits.Bytes = 4, 1024
		want := map[string]string{
			"lower": "SKILL.md [lower/skill.md is installed as SKILL.md", "windows": "SKILL.md aux.txt [windows/aux.txt has a name that Windows does not allow",
			"lfs": "[lfs/model.bin is a Git LFS pointer", "cases": "cases/A.md and cases/a.md differ only", "accents": "differ only", "slash": "could escape",
			"outside": "is a link that leaves the source", "huge": "huge is larger than 1.0 KiB", "heavy": "heavy is larger than 1.0 KiB", "many": "many has more than 4 files",
		}
		bundles := must(w.client().Fetch(t.Context(), hub.Request{Address: address, All: true}))
		equal(t, "bundles", len(bundles), len(want))
		for _, b := range bundles {
			if got := fmt.Sprint(paths(b), " ", b.Warnings, b.Err); !strings.Contains(got, want[b.Name]) {
				t.Errorf("%s in %s: got %s, want %s", b.Name, address, got, want[b.Name])
			}
		}
	})
}

func TestSubmodulesPipesAndOwnFolders(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	commit := w.commit(map[string]string{"SKILL.md": skillText("kit")})
	w.run("update-index", "--add", "--cacheinfo", "160000,"+commit+",vendor")
	w.run("commit", "-qm", "Submodule")
	b := must(w.fetch("ana/kit"))
	equal(t, "root skill", fmt.Sprint(b.Source, " ", paths(b), b.Warnings), "github.com/ana/kit SKILL.md[vendor is a git submodule, and was left out]")
	_, err := w.fetch("ana/kit/vendor")
	fails(t, err, fault.Invalid, "is a git submodule")

	write(t, w.repo, map[string]string{".skillctl/customized_skills/x/SKILL.md": skillText("x")})
	if exec.Command("mkfifo", filepath.Join(w.repo, "pipe")).Run() != nil {
		t.Skip("needs mkfifo")
	}
	b = must(w.fetch("./ana/kit/SKILL.md"))
	equal(t, "folder", fmt.Sprint(b.Source, " ", paths(b), b.Warnings), w.repo+" SKILL.md[pipe is a device, pipe or socket, and was left out]")
	_, err = w.fetch("./ana/kit/pipe")
	fails(t, err, fault.Invalid, "pipe")
}

func noise(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

func TestOnlyWhatIsNeededTravels(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	files := map[string]string{"unrelated.bin": noise(0, 1<<20), "skills/s0/asset.bin": noise(1, 100<<10)}
	var pins []hub.Pin
	for i := range 50 {
		files[fmt.Sprintf("skills/s%d/SKILL.md", i)] = skillText(fmt.Sprint("s", i)) + fmt.Sprintf("%x", noise(byte(i), 1000))
		pins = append(pins, hub.Pin{Source: fmt.Sprint("github.com/ana/kit//skills/s", i)})
	}
	commit := w.commit(files)
	costs := func(what string, requests, kilobytes int64) {
		t.Helper()
		if sent, asked := w.git.BytesSent.Swap(0), w.git.Requests.Swap(0); asked != requests || sent > kilobytes<<10 {
			t.Errorf("%s: %d requests and %d bytes, want %d and at most %d KiB", what, asked, sent, requests, kilobytes)
		}
	}
	must(w.fetch("ana/kit/s7"))
	costs("by name", 4, 10)
	must(w.client().List(t.Context(), hub.Request{Address: "ana/kit"}))
	costs("a list", 4, 80)
	must(w.client().Fetch(t.Context(), hub.Request{Address: "ana/kit", All: true}))
	costs("all", 4, 200)
	for i := range pins {
		pins[i].Resolved = commit
	}
	equal(t, "restored", w.client().Restore(t.Context(), pins)[49].Name, "s49")
	costs("50 pins", 3, 200)
	equal(t, "latest", w.client().Latest(t.Context(), pins)[49].Resolved, commit)
	costs("nothing new", 2, 1)

	c := w.client()
	var group sync.WaitGroup
	for _, pin := range pins[1:6] {
		group.Go(func() { must(c.Fetch(t.Context(), hub.Request{Address: pin.Source})) })
	}
	group.Wait()
	costs("five addresses", 3+5, 20)
}

// Similar files arrive as deltas, and together they are more than is kept in memory.
func TestDeltasAndLargeFilesArriveIntact(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	base := noise(1, 1<<20)
	files := map[string]string{"SKILL.md": skillText("kit"), "empty": ""}
	for i := range 20 {
		files[fmt.Sprint("v", i)] = base[:i*40_000] + noise(byte(i), 300) + base[i*40_000:]
	}
	w.commit(files)
	w.run("repack", "-adq")
	want := must(w.fetch(w.repo)).Files.Digest()
	equal(t, "local repository", must(w.fetch("file://"+w.repo)).Files.Digest(), want)
	equal(t, "remote", must(w.fetch("ana/kit")).Files.Digest(), want)
	equal(t, "sent as deltas", w.git.BytesSent.Load() < 4<<20, true)
}
