package rest

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func TestCollections(t *testing.T) {
	a := newAPI(t)
	repo := filepath.Join(a.repos, "ana", "coast")
	must(0, os.CopyFS(repo, fstest.MapFS{
		"reef/SKILL.md":       {Data: []byte("---\nname: reef\ndescription: Maps reefs\n---\n**REQUIRED SUB-SKILL:** Use coast:sea-chart\n")},
		"sea-chart/SKILL.md":  {Data: []byte("---\nname: sea-chart\ndescription: Draws charts\n---\n")},
		"base/skillctl.yaml":  {Data: []byte("skills: {reef: ana/coast/reef}\n")},
		"local/skillctl.yaml": {Data: []byte("skills: {reef: ~/reef}\n")},
	}))
	must(standin.Commit(repo))

	a.do("POST /api/skills/install", `{"address":"ana/coast/reef","deps":true}`, 200, `"message":"needed by reef"`)
	a.do("POST /api/skills/install", `{"address":"ana/coast","follow":true}`, 200, `"collection":"coast"`, "now follows coast")
	a.do("POST /api/skills/collection:coast/disable", "", 200, `"skill":"reef","action":"disable"`, `"skill":"sea-chart","action":"disable"`)
	a.do("POST /api/skills/reef/enable", "", 200, `"action":"enable"`)
	a.do("GET /api/skills?active=true", "", 200, `"name":"reef"`, `"collection":"coast"`)
	a.do("POST /api/skills/install", `{"address":"ana/coast/base/skillctl.yaml"}`, 409, "coast and base both offer reef")
	a.do("DELETE /api/skills/ana%2Fcoast", "", 200, `"skill":"sea-chart","action":"remove"`)

	a.do("POST /api/skills/install", `{"address":"ana/coast/local/skillctl.yaml"}`, 400, "on this machine")
	a.do("POST /api/skills/install", `{"address":"./skillctl.yaml"}`, 400, "remote addresses only")
	a.do("POST /api/skills/install", `{"address":"ana/coast/base/skillctl.yaml"}`, 200, `"collection":"base"`)
}
