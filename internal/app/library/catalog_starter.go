package library

import (
	"os"
	"time"
)

// Starter lists the collections of `catalog add --starter`: those that makers keep
// for their own products, then broad ones that others keep well.
func Starter() []string {
	return []string{
		"github.com/anthropics/skills",
		"github.com/vercel-labs/agent-skills",
		"github.com/supabase/agent-skills",
		"github.com/cloudflare/skills",
		"github.com/expo/skills",
		"github.com/hashicorp/agent-skills",

		"github.com/obra/superpowers",
		"github.com/antfu/skills",
		"github.com/Jeffallan/claude-skills",
		"github.com/wshobson/agents",
		"github.com/github/awesome-copilot",
	}
}

// staleAfter is the age at which a catalog is mentioned.
const staleAfter = 30 * 24 * time.Hour

// Stale names the catalogs that were last read a month ago or more.
func (cs Catalogs) Stale(catalogs []Catalog) (stale []string) {
	for _, c := range catalogs {
		if read, known := cs.lastRead(c); known && time.Since(read) >= staleAfter {
			stale = append(stale, c.Name)
		}
	}
	return stale
}

// lastRead goes by the cache for a catalog that an earlier release added, which kept no date.
func (cs Catalogs) lastRead(c Catalog) (read time.Time, known bool) {
	if read, err := time.Parse(time.RFC3339, c.Indexed); err == nil {
		return read, true
	}
	if read, err := time.Parse(time.DateOnly, c.Fetched); err == nil {
		return read, true
	}
	info, err := os.Stat(cs.treeDir(c))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}
