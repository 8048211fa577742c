package standin

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/pkg/skill"
)

// About is a skill's about.json on the ClawHub stand-in.
type About struct {
	Summary   string
	Downloads int
	// Meaning holds words that find the skill though its text lacks them.
	Meaning string
	Tags    map[string]string `json:",omitempty"`
	// Moderation is suspicious, blocked or pending. Scans gives a version's own status.
	Moderation string
	Scans      map[string]string
	// Dates says when versions were published. The others all have one date.
	Dates map[string]time.Time `json:",omitempty"`
	// OldSlug still leads to the skill.
	OldSlug string
	// GitHub makes it a skill whose files are there.
	GitHub *struct{ Repo, Path, Commit string }
	// Corrupt names a file that the download changes, and Lost one that it lacks.
	Corrupt, Lost string
	// Exclusive keeps other owners from the slug, as for a skill from before there were owners.
	Exclusive bool
	// Publishing and yanking write these.
	DisplayName, Changelog string
	Yanked                 []string
}

type published struct {
	About
	dir, owner, slug string
	// versions are in the order of their folders' names, which like the hub's is not semver's.
	versions []string
	latest   string
}

const publishedAt = 1780000000000

func (h *Hubs) published() (all []published) {
	dirs, _ := filepath.Glob(filepath.Join(h.Root, "hubs", "clawhub", "*", "*"))
	for _, dir := range dirs {
		p := published{dir: dir, owner: filepath.Base(filepath.Dir(dir)), slug: filepath.Base(dir)}
		p.Tags = map[string]string{}
		if data, err := os.ReadFile(filepath.Join(dir, "about.json")); err == nil {
			if err := json.Unmarshal(data, &p.About); err != nil {
				panic(err)
			}
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if version, err := semver.NewVersion(entry.Name()); err == nil && !slices.Contains(p.Yanked, entry.Name()) {
				p.versions = append(p.versions, entry.Name())
				if p.latest == "" || version.Prerelease() == "" && version.GreaterThan(semver.MustParse(p.latest)) {
					p.latest = entry.Name()
				}
			}
		}
		p.latest = cmp.Or(p.Tags["latest"], p.latest)
		if p.latest != "" {
			p.Tags["latest"] = p.latest
		}
		if s, err := skill.Load(filepath.Join(dir, p.latest), skill.Limits{}); err == nil {
			p.Summary = cmp.Or(p.Summary, s.Description)
		}
		all = append(all, p)
	}
	return all
}

func (p published) public() bool { return p.Moderation != "blocked" && p.Moderation != "pending" }

func (p published) files(version string) (files skill.Files) {
	root := os.DirFS(filepath.Join(p.dir, version))
	_ = fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, _ error) error {
		if data, err := fs.ReadFile(root, path); err == nil {
			files = append(files, skill.File{Path: path, Data: data})
		}
		return nil
	})
	return files
}

// ClawHub is the handler of ClawHub.
func (h *Hubs) ClawHub() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v1/search", h.searchClawHub)
	h.handleWrites(mux)
	for pattern, serve := range map[string]func(published, http.ResponseWriter, *http.Request){
		"skills/{slug}":                    published.serveDetail,
		"skills/{slug}/versions":           published.serveVersions,
		"skills/{slug}/versions/{version}": published.serveVersion,
		"skills/{slug}/install":            published.serveInstall,
		"skills/{slug}/scan":               published.serveScan,
		"download":                         published.serveDownload,
		"resolve":                          published.serveResolve,
	} {
		mux.HandleFunc("GET /api/v1/"+pattern, func(w http.ResponseWriter, r *http.Request) {
			slug, owner := cmp.Or(r.PathValue("slug"), r.FormValue("slug")), cmp.Or(r.FormValue("ownerHandle"), r.FormValue("owner"))
			holders := slices.DeleteFunc(h.published(), func(p published) bool {
				return p.slug != slug && p.OldSlug != slug || owner != "" && p.owner != owner || !p.public() && pattern != "skills/{slug}/scan" && pattern != "resolve"
			})
			switch len(holders) {
			case 0:
				http.Error(w, "Skill not found", http.StatusNotFound)
			case 1:
				serve(holders[0], w, r)
			default:
				var matches []object
				for _, p := range holders {
					matches = append(matches, object{"ownerHandle": p.owner, "slug": slug, "ref": "@" + p.owner + "/" + slug, "url": "https://clawhub.ai/" + p.owner + "/skills/" + slug})
				}
				reply(w, http.StatusConflict, object{"code": "AMBIGUOUS_SKILL_SLUG", "message": "Ambiguous skill slug", "slug": slug, "matches": matches})
			}
		})
	}
	return mux
}

func (h *Hubs) searchClawHub(w http.ResponseWriter, r *http.Request) {
	rows := []object{}
	add := func(source, owner, slug, summary, reference string, downloads int) {
		rows = append(rows, object{
			"id": source + ":" + reference, "source": source, "slug": slug, "displayName": slug, "summary": summary, "score": 5000 - len(rows),
			"ownerHandle": owner, "version": nil, "downloads": downloads, "updatedAt": publishedAt,
			"install": object{"kind": source, "reference": reference, "sourceUrl": nil},
		})
	}
	for _, p := range h.published() {
		if p.public() && hasWordOf(r.FormValue("q"), p.slug, p.Summary, p.Meaning) {
			add("clawhub", p.owner, p.slug, p.Summary, p.owner+"/"+p.slug, p.Downloads)
		}
	}
	for _, l := range h.listed("clawhub", r.FormValue("q")) {
		add("skills-sh", filepath.Dir(l.repo), l.slug(), l.description, "skills-sh:"+l.repo+"/"+l.slug(), l.popularity)
	}
	reply(w, http.StatusOK, object{"results": rows[:min(len(rows), number(r, "limit", 10, 100))]})
}

func (p published) versionItem(version string) object {
	createdAt := int64(publishedAt)
	if date, ok := p.Dates[version]; ok {
		createdAt = date.UnixMilli()
	}
	return object{"version": version, "createdAt": createdAt, "changelog": "", "changelogSource": "user", "license": "MIT-0"}
}

func (p published) serveDetail(w http.ResponseWriter, _ *http.Request) {
	detail := object{
		"skill": object{
			"slug": p.slug, "displayName": p.slug, "summary": p.Summary, "tags": p.Tags,
			"stats": object{"downloads": p.Downloads, "versions": len(p.versions)}, "createdAt": publishedAt, "updatedAt": publishedAt,
		},
		"latestVersion": nil, "metadata": nil, "moderation": nil, "owner": object{"handle": p.owner, "displayName": p.owner, "image": nil},
	}
	if p.GitHub == nil {
		detail["latestVersion"] = p.versionItem(p.latest)
	}
	if p.Moderation == "suspicious" {
		detail["moderation"] = object{"isSuspicious": true, "isMalwareBlocked": false, "verdict": "suspicious", "reasonCodes": []string{"suspicious.env_access"}}
	}
	reply(w, http.StatusOK, detail)
}

func (p published) serveVersions(w http.ResponseWriter, r *http.Request) {
	start, _ := strconv.Atoi(r.FormValue("cursor"))
	end := min(start+number(r, "limit", 20, 50), len(p.versions))
	items := []object{}
	for _, version := range p.versions[start:end] {
		items = append(items, p.versionItem(version))
	}
	page := object{"items": items, "nextCursor": nil}
	if end < len(p.versions) {
		page["nextCursor"] = strconv.Itoa(end)
	}
	reply(w, http.StatusOK, page)
}

func (p published) serveVersion(w http.ResponseWriter, r *http.Request) {
	version := r.PathValue("version")
	if slices.Contains(p.Yanked, version) {
		http.Error(w, "Version not available", http.StatusGone)
		return
	}
	if !slices.Contains(p.versions, version) {
		http.Error(w, "Version not found", http.StatusNotFound)
		return
	}
	var files []object
	for _, file := range p.files(version) {
		files = append(files, object{"path": file.Path, "size": len(file.Data), "sha256": fmt.Sprintf("%x", sha256.Sum256(file.Data)), "contentType": "text/plain"})
	}
	item := p.versionItem(version)
	item["files"], item["security"] = files, object{"status": cmp.Or(p.Scans[version], "clean"), "hasWarnings": false, "checkedAt": publishedAt, "model": nil}
	reply(w, http.StatusOK, object{"skill": object{"slug": p.slug, "displayName": cmp.Or(p.DisplayName, p.slug)}, "version": item})
}

func (p published) serveInstall(w http.ResponseWriter, r *http.Request) {
	if p.GitHub != nil {
		reply(w, http.StatusOK, object{"ok": true, "slug": p.slug, "installKind": "github", "github": object{"repo": p.GitHub.Repo, "path": p.GitHub.Path, "commit": p.GitHub.Commit}})
		return
	}
	download := "http://" + r.Host + "/api/v1/download?slug=" + p.slug + "&ownerHandle=" + p.owner + "&version=" + p.latest
	reply(w, http.StatusOK, object{"ok": true, "slug": p.slug, "installKind": "archive", "archive": object{"version": p.latest, "downloadUrl": download}})
}

func (p published) serveScan(w http.ResponseWriter, _ *http.Request) {
	switch p.Moderation {
	case "blocked":
		http.Error(w, "Blocked: this skill was flagged as malware.", http.StatusForbidden)
	case "pending":
		http.Error(w, "A security review is pending.", http.StatusLocked)
	default:
		reply(w, http.StatusOK, object{"skill": object{"slug": p.slug}})
	}
}

func (p published) serveDownload(w http.ResponseWriter, r *http.Request) {
	version := cmp.Or(r.FormValue("version"), p.Tags[r.FormValue("tag")], p.latest)
	if !slices.Contains(p.versions, version) {
		http.Error(w, "Version not found", http.StatusNotFound)
		return
	}
	files := slices.DeleteFunc(p.files(version), func(file skill.File) bool { return file.Path == p.Lost || file.Path == "_meta.json" })
	for i, file := range files {
		if file.Path == p.Corrupt {
			files[i].Data = append(files[i].Data, '!')
		}
	}
	meta := fmt.Appendf(nil, `{"ownerId":%q,"slug":%q,"version":%q,"publishedAt":%d}`, p.owner, p.slug, version, publishedAt)
	w.Header().Set("Content-Type", "application/zip")
	_, _ = w.Write(Zip(append(files, skill.File{Path: "_meta.json", Data: meta})))
}

// Zip packs files, with a Unix mode for those that have a Mode.
func Zip(files skill.Files) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, file := range files {
		header := &zip.FileHeader{Name: file.Path, Method: zip.Deflate}
		if file.Mode != 0 {
			header.SetMode(file.Mode)
		}
		entry, _ := archive.CreateHeader(header) // memory takes every write
		_, _ = entry.Write(file.Data)
	}
	_ = archive.Close()
	return packed.Bytes()
}
