package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestACatalogUpdateMendsTheCache(t *testing.T) {
	t.Parallel()
	loseFile := func(c *changingCatalog, u user) {
		c.check(os.Remove(filepath.Join(c.tree(u), "skills", "moon", "SKILL.md")))
	}
	moveOn := func(c *changingCatalog) {
		c.files["skills/tide/SKILL.md"] += "More."
		c.commit()
	}
	raiseLimit := func(c *changingCatalog, u user) {
		config, err := os.ReadFile(filepath.Join(u.home, ".skillctl", "config.json"))
		c.check(err)
		u.write(".skillctl/config.json", strings.Replace(string(config), `_bytes": 2000`, `_bytes": 9000`, 1))
	}
	// Each case brings u's cache into some state. fresh is the user who adds the catalog afterwards.
	for name, happen := range map[string]func(c *changingCatalog, u, fresh user){
		"a lost file": func(c *changingCatalog, u, _ user) { loseFile(c, u) },
		"a lost file and a new commit": func(c *changingCatalog, u, _ user) {
			loseFile(c, u)
			moveOn(c)
			c.run(u, "catalog", "update") // this one takes the commit, and the next mends
		},
		"a cache clean that was killed": func(c *changingCatalog, u, _ user) {
			loseFile(c, u)
			c.check(os.Remove(filepath.Join(filepath.Dir(c.tree(u)), "files")))
			c.check(os.RemoveAll(filepath.Join(u.home, ".skillctl", "cache", "index")))
			c.run(u, "catalog", "list")
		},
		"a lost file, and an undo": func(c *changingCatalog, u, _ user) {
			moveOn(c)
			c.run(u, "catalog", "update")
			loseFile(c, u)
			c.run(u, "undo")
			c.run(u, "catalog", "list")
		},
		"a raised limit": func(c *changingCatalog, u, fresh user) {
			raiseLimit(c, u)
			raiseLimit(c, fresh)
			c.run(u, "catalog", "list")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newChangingCatalog(t, 0)
			for _, skill := range []string{"tide", "moon", "long"} {
				c.files["skills/"+skill+"/SKILL.md"] = "---\nname: " + skill + "\ndescription: Harbour\n---\n"
			}
			c.files["skills/long/SKILL.md"] += strings.Repeat("long ", 1000)
			c.commit()
			u, fresh := c.newUser(), c.newUser()
			c.run(u, "catalog", "add", "ana/kit")
			happen(c, u, fresh)
			updated := c.stateAfter(u, "catalog", "update")
			if added := c.stateAfter(fresh, "catalog", "add", "ana/kit"); updated != added {
				t.Errorf("updated:\n%s\nadded:\n%s", updated, added)
			}
		})
	}
}
