package standin

import (
	"encoding/json"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/pkg/skill"
)

// Hubs answers as ClawHub, skills.sh and SkillsMP do, from files below Root that
// it reads again for every request:
//
//	hubs/clawhub/OWNER/SLUG/VERSION/   the files of a version
//	hubs/clawhub/OWNER/SLUG/about.json optional: see About
//	hubs/accounts.txt                  ClawHub's accounts: lines of TOKEN HANDLE [ORGANIZATION…]
//	hubs/browser.txt                   a word for each poll of a login: an OAuth error, or the handle that approves
//	hubs/listed.txt                    lines of HUB OWNER/REPO FOLDER POPULARITY
//	github/OWNER/REPO/FOLDER/SKILL.md  the name and description of a listed skill
//
// In listed.txt HUB is skills.sh, skillsmp, or clawhub for an entry of skills.sh
// that ClawHub mixes into its results. A search finds what has any word of the query.
type Hubs struct {
	Root string
	// SkillsMPKey is the one key that SkillsMP accepts. It also answers with no key.
	SkillsMPKey string
	// UploadURL is another server of the same ClawHub, to which files are uploaded. It may be empty.
	UploadURL string

	mu sync.Mutex
	// polls counts those of each login.
	polls   []int
	issued  int
	tickets map[string]*ticket
}

// object is a JSON object of a reply.
type object = map[string]any

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func hasWordOf(query string, texts ...string) bool {
	text := strings.ToLower(strings.Join(texts, " "))
	return slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return strings.Contains(text, word) })
}

func number(r *http.Request, key string, usual, most int) int {
	n, err := strconv.Atoi(r.FormValue(key))
	if err != nil {
		return usual
	}
	return max(1, min(n, most))
}

// listing is a skill on GitHub that a hub knows of.
type listing struct {
	repo, folder, name, description string
	popularity                      int
}

func (l listing) slug() string { return flatten(strings.ReplaceAll(l.name, ".", "")) }

func flatten(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
}

func (h *Hubs) listed(hub, query string) (found []listing) {
	data, _ := os.ReadFile(filepath.Join(h.Root, "hubs", "listed.txt"))
	for line := range strings.Lines(string(data)) {
		fields := strings.Fields(line)
		if len(fields) != 4 || fields[0] != hub {
			continue
		}
		l := listing{repo: fields[1], folder: fields[2], name: path.Base(fields[2])}
		l.popularity, _ = strconv.Atoi(fields[3])
		if s, err := skill.Load(filepath.Join(h.Root, "github", l.repo, l.folder), skill.Limits{}); err == nil {
			l.name, l.description = s.Name, s.Description
		}
		if hasWordOf(query, l.name, l.description) {
			found = append(found, l)
		}
	}
	return found
}

// SkillsSh is the handler of skills.sh. It serves packs from hubs/skills.sh/p/ID.
func (h *Hubs) SkillsSh() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /p/", http.FileServer(http.Dir(filepath.Join(h.Root, "hubs", "skills.sh"))))
	mux.HandleFunc("GET /api/search", func(w http.ResponseWriter, r *http.Request) {
		query := r.FormValue("q")
		if len([]rune(query)) < 2 {
			reply(w, http.StatusBadRequest, object{"error": "Query must be at least 2 characters"})
			return
		}
		rows := []object{}
		for _, l := range h.listed("skills.sh", query) {
			rows = append(rows, object{"id": l.repo + "/" + l.slug(), "skillId": l.slug(), "name": l.name, "installs": l.popularity, "source": l.repo})
		}
		rows = rows[:min(len(rows), number(r, "limit", 20, 200))]
		reply(w, http.StatusOK, object{"query": query, "searchType": "fuzzy", "skills": rows, "count": len(rows), "duration_ms": 1})
	})
	return mux
}

// SkillsMP is the handler of SkillsMP.
func (h *Hubs) SkillsMP() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v1/skills/search", func(w http.ResponseWriter, r *http.Request) {
		refuse := func(status int, code, message string) {
			reply(w, status, object{"success": false, "error": object{"code": code, "message": message}})
		}
		query, limit := r.FormValue("q"), number(r, "limit", 20, 51)
		switch key := r.Header.Get("Authorization"); {
		case key != "" && key != "Bearer "+h.SkillsMPKey:
			refuse(http.StatusUnauthorized, "INVALID_API_KEY", "Invalid API key")
			return
		case query == "" || len([]rune(query)) > 200 || strings.Contains(query, "*") || limit > 50:
			refuse(http.StatusBadRequest, "MISSING_QUERY", "Invalid query")
			return
		}
		rows := []object{}
		for _, l := range h.listed("skillsmp", query) {
			rows = append(rows, object{
				"id": flatten(l.repo + "/" + l.folder + "/SKILL.md"), "name": l.name, "author": path.Dir(l.repo), "description": l.description,
				"githubUrl": "https://github.com/" + path.Join(l.repo, "tree/main", l.folder), "stars": l.popularity, "updatedAt": "1780000000",
				"skillUrl": "https://skillsmp.com/creators/" + strings.ToLower(l.repo) + "/" + flatten(l.folder), "contentLanguage": nil,
			})
		}
		pages := max(1, (len(rows)+limit-1)/limit)
		page := number(r, "page", 1, pages)
		reply(w, http.StatusOK, object{"success": true, "data": object{
			"skills": rows[(page-1)*limit : min(len(rows), page*limit)],
			"pagination": object{
				"page": page, "limit": limit, "total": len(rows), "totalPages": pages, "hasNext": page < pages, "hasPrev": page > 1, "totalIsExact": true,
			},
		}})
	})
	return mux
}
