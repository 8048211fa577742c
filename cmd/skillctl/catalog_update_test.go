package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// changingCatalog is a repository of skills that changes at random, on a stand-in for GitHub.
type changingCatalog struct {
	*testing.T
	random *rand.Rand
	server *standin.Git
	url    string
	// files maps each path to its text, or to "-> TARGET" for a link.
	files map[string]string
}

func newChangingCatalog(t *testing.T, seed uint64) *changingCatalog {
	c := &changingCatalog{T: t, random: rand.New(rand.NewPCG(seed, 0)), server: &standin.Git{Root: t.TempDir()}, files: map[string]string{}}
	server := httptest.NewServer(c.server)
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func (c *changingCatalog) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *changingCatalog) oneOf(choices ...string) string {
	return choices[c.random.IntN(len(choices))]
}

// anyFolder draws from few names, so that changes meet each other and skills lie inside skills.
func (c *changingCatalog) anyFolder() string {
	return path.Join(c.oneOf("skills", "skills", "skills/sea", "more/deep"), c.oneOf("tide", "moon", "sea", "reef", "star"))
}

func (c *changingCatalog) anySkill() string {
	name := c.oneOf("name: tide\n", "name: gull\n", "name: kelp\ncategory: plants\n", "")
	return fmt.Sprintf("---\n%sdescription: Harbour %s\n---\n%s\n", name, c.oneOf("charts", "lights", "dues"), c.oneOf("North", "South winds"))
}

func (c *changingCatalog) change() {
	folder := c.anyFolder()
	main := folder + "/SKILL.md"
	switch c.oneOf("write", "write", "write", "remove", "rename", "case", "break", "grow", "beside", "list", "link", "target") {
	case "write":
		c.files[main] = c.anySkill()
	case "remove":
		c.move(c.oneOf(folder, folder, main, "more", "skills/CATALOG.md"), "")
	case "rename":
		c.move(folder, c.anyFolder())
	case "case":
		c.files[folder+"/skill.md"] = c.anySkill()
	case "break":
		c.files[main] = "---\nname: [broken\n---\n"
	case "grow":
		c.files[main] = c.anySkill() + strings.Repeat("long ", 1000)
	case "beside":
		c.files[folder+"/references/notes.md"] = c.anySkill()
	case "list":
		c.files[c.oneOf("CATALOG.md", "skills/CATALOG.md")] = "## " + c.oneOf("Water", "Sky") + "\n\n- `tide`\n- `" + c.oneOf("gull", "moon", "reef") + "`\n"
	case "link":
		c.files[main] = "-> " + strings.Repeat("../", strings.Count(main, "/")) + "shared/text.md"
	case "target":
		c.files["shared/text.md"] = c.anySkill()
	}
}

// move renames a file or folder. With no new name it removes it.
func (c *changingCatalog) move(from, to string) {
	for _, file := range slices.Sorted(maps.Keys(c.files)) {
		if file != from && !strings.HasPrefix(file, from+"/") {
			continue
		}
		text := c.files[file]
		delete(c.files, file)
		if to != "" {
			c.files[to+file[len(from):]] = text
		}
	}
}

func (c *changingCatalog) commit() {
	dir := filepath.Join(c.server.Root, "ana", "kit")
	for _, name := range []string{"skills", "more", "shared", "CATALOG.md"} {
		c.check(os.RemoveAll(filepath.Join(dir, name)))
	}
	putSkill(c, dir, "anchor", "Always there", "")
	for file, text := range c.files {
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			c.check(os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o755))
			c.check(os.Symlink(target, filepath.Join(dir, file)))
		} else {
			putFile(c, dir, file, text)
		}
	}
	_, err := standin.Commit(dir)
	c.check(err)
}

func (c *changingCatalog) newUser() user {
	u := user{c.T, c.TempDir()}
	u.write(".skillctl/config.json", `{"limits": {"max_skill_md_bytes": 2000}}`)
	return u
}

func (c *changingCatalog) run(u user, args ...string) string {
	c.Helper()
	cmd := u.command(append(args, "--json")...)
	cmd.Env = append(cmd.Env, "SKILLCTL_GITHUB_URL="+c.url)
	out, err := cmd.Output()
	if err != nil {
		c.Fatalf("skillctl %v: %v\n%s", args, err, out)
	}
	return strings.ReplaceAll(string(out), u.home, "~")
}

// stateAfter runs a catalog command, and gives its warnings, every skill with its score, and the cached files.
func (c *changingCatalog) stateAfter(u user, args ...string) string {
	var report struct{ Warnings []string }
	c.check(json.Unmarshal([]byte(c.run(u, args...)), &report))
	return fmt.Sprintf("%q\n%s%s", report.Warnings, c.run(u, "search", "--local", "--limit", "0", "--explain", "harbour", "winds"), c.cached(u))
}

func (c *changingCatalog) tree(u user) string {
	trees, _ := filepath.Glob(filepath.Join(u.home, ".skillctl", "cache", "catalogs", "*", "*", "tree"))
	if len(trees) != 1 {
		c.Fatalf("the cache has the trees %q, want one", trees)
	}
	return trees[0]
}

func (c *changingCatalog) cached(u user) (listing string) {
	tree := os.DirFS(c.tree(u))
	c.check(fs.WalkDir(tree, ".", func(file string, _ fs.DirEntry, err error) error {
		data, _ := fs.ReadFile(tree, file) // a folder has none
		listing += fmt.Sprintf("%s %q\n", file, data)
		return err
	}))
	return listing
}

func TestAnUpdatedCatalogIsAsIfAddedAfresh(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs links, and names that differ only in letter case")
	}
	t.Parallel()
	for seed := range uint64(rounds("SKILLCTL_TEST_CATALOG_SEEDS", 3)) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			c := newChangingCatalog(t, seed)
			for range 20 {
				c.change()
			}
			c.commit()
			keeper := c.newUser()
			c.run(keeper, "catalog", "add", "ana/kit")
			for turn := range 12 {
				for range 1 + c.random.IntN(4) {
					c.change()
				}
				c.commit()
				updated := c.stateAfter(keeper, "catalog", "update")
				fresh := c.newUser()
				if turn%2 == 1 { // with no list of the files, the index walks the tree
					c.run(fresh, "catalog", "add", "ana/kit")
					c.check(os.Remove(filepath.Join(filepath.Dir(c.tree(fresh)), "files")))
					c.check(os.RemoveAll(filepath.Join(fresh.home, ".skillctl", "cache", "index")))
				}
				command := [][]string{{"catalog", "add", "ana/kit"}, {"catalog", "update"}}[turn%2]
				if added := c.stateAfter(fresh, command...); updated != added {
					t.Fatalf("turn %d, updated:\n%s\nadded:\n%s", turn, updated, added)
				}
			}
		})
	}
}

func TestACatalogUpdateTakesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	c := newChangingCatalog(t, 0)
	for i := range 30 {
		noise := fmt.Sprint(c.random.Perm(400)) // it does not compress away
		c.files[fmt.Sprintf("skills/s%d/SKILL.md", i)] = c.anySkill() + noise
	}
	c.commit()
	u := c.newUser()
	c.run(u, "catalog", "add", "ana/kit")
	whole := c.server.BytesSent.Swap(0)
	before, err := os.Stat(filepath.Join(c.tree(u), "skills", "s1", "SKILL.md"))
	c.check(err)

	c.files["skills/s0/SKILL.md"] = c.anySkill()
	c.commit()
	if report := c.run(u, "catalog", "update"); !regexp.MustCompile(`"indexed": ?1\b`).MatchString(report) {
		t.Errorf("want one skill indexed:\n%s", report)
	}
	if sent := c.server.BytesSent.Load(); sent > whole/4 {
		t.Errorf("the update took %d bytes, and the whole catalog %d", sent, whole)
	}
	after, err := os.Stat(filepath.Join(c.tree(u), "skills", "s1", "SKILL.md"))
	c.check(err)
	if !os.SameFile(before, after) {
		t.Error("a file that has not changed was written again")
	}
}
