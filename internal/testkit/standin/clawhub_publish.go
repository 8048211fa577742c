package standin

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/internal/clawhubwriter"
	"github.com/skillctl/skillctl/pkg/skill"
)

// declared is a file as a client announces it, first for a ticket and then in a version.
type declared struct {
	Path, SHA256, ContentType string
	Size                      int
}

type ticket struct {
	declared
	handle string
	// data is nil until the file is uploaded.
	data []byte
}

// refusal is a 400 in the hub's own words.
type refusal string

func (r refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// answer sends what serve gives, or its error as text.
func (h *Hubs) answer(serve func(account, *http.Request) (object, error)) http.HandlerFunc {
	return h.signedIn(func(a account, w http.ResponseWriter, r *http.Request) {
		body, err := serve(a, r)
		switch _, isRefusal := errors.AsType[refusal](err); {
		case err == nil:
			reply(w, http.StatusOK, body)
		case !isRefusal:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		case err.Error() == "Forbidden":
			http.Error(w, err.Error(), http.StatusForbidden)
		case strings.HasSuffix(err.Error(), "not found"):
			http.Error(w, err.Error(), http.StatusNotFound)
		default:
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
}

func (h *Hubs) handleWrites(mux *http.ServeMux) {
	mux.HandleFunc("POST /api/cli/device/code", h.serveDeviceCode)
	mux.HandleFunc("POST /api/cli/device/token", h.serveDeviceToken)
	mux.HandleFunc("GET /api/v1/whoami", h.signedIn(serveWhoAmI))
	mux.HandleFunc("POST /api/v1/skills/-/upload-url", h.answer(h.issueTicket))
	mux.HandleFunc("POST /api/v1/skills/-/upload/{ticket}", h.answer(h.store))
	mux.HandleFunc("POST /api/v1/skills", h.answer(h.publish))
	mux.HandleFunc("DELETE /api/v1/skills/{slug}/versions/{version}", h.answer(h.yank))
	mux.HandleFunc("POST /api/v1/skills/{slug}/versions/{version}/restore", h.answer(h.yank))
}

func (h *Hubs) issueTicket(a account, r *http.Request) (object, error) {
	t := &ticket{handle: a.handle}
	if json.NewDecoder(r.Body).Decode(&t.declared) != nil || t.Path == "" || len(t.SHA256) != 64 {
		return nil, refusal("Invalid skill upload request")
	}
	if t.Size > 10<<20 {
		return nil, refusef("File %q exceeds 10MB limit", t.Path)
	}
	if h.tickets == nil {
		h.tickets = map[string]*ticket{}
	}
	h.issued++
	id := fmt.Sprint("ticket-", h.issued)
	h.tickets[id] = t
	return object{"uploadUrl": cmp.Or(h.UploadURL, "http://"+r.Host) + "/api/v1/skills/-/upload/" + id, "uploadTicket": id}, nil
}

func (h *Hubs) store(a account, r *http.Request) (object, error) {
	t := h.tickets[r.PathValue("ticket")]
	if t == nil || t.handle != a.handle || t.data != nil {
		return nil, refusal("Skill upload ticket is missing or expired")
	}
	data, err := io.ReadAll(r.Body)
	if err != nil || len(data) != t.Size || fmt.Sprintf("%x", sha256.Sum256(data)) != t.SHA256 {
		return nil, refusal("Uploaded file SHA-256 does not match its upload ticket")
	}
	t.data = data
	return object{"storageId": "stored-" + r.PathValue("ticket")}, nil
}

type submission struct {
	Slug, DisplayName, OwnerHandle, Version string
	Changelog                               *string
	AcceptLicenseTerms                      bool
	Files                                   []struct {
		declared
		StorageID, UploadTicket string
	}
}

// publish takes the JSON form, which both clients send. The hub also has a multipart one.
func (h *Hubs) publish(a account, r *http.Request) (object, error) {
	var s submission
	if json.NewDecoder(r.Body).Decode(&s) != nil || s.Changelog == nil {
		return nil, refusal("Invalid publish payload")
	}
	s.OwnerHandle = cmp.Or(s.OwnerHandle, a.handle)
	p, err := h.admit(a, s)
	if err != nil {
		return nil, err
	}
	files, err := h.redeem(a, s)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		path := filepath.Join(p.dir, s.Version, file.Path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Data, 0o644)); err != nil {
			return nil, err
		}
	}
	status := "published"
	if p.Moderation == "pending" {
		status = "pending"
	}
	return object{"ok": true, "skillId": "skills:" + s.Slug, "versionId": "versions:" + s.Version, "publicationStatus": status}, p.change(func(about *About) {
		about.DisplayName, about.Changelog = s.DisplayName, *s.Changelog
	})
}

// admit gives the skill that a submission adds to, which may be new.
func (h *Hubs) admit(a account, s submission) (published, error) {
	p := published{dir: filepath.Join(h.Root, "hubs", "clawhub", s.OwnerHandle, s.Slug)}
	for _, other := range h.published() {
		if other.dir == p.dir {
			p = other
		} else if other.slug == s.Slug && other.Exclusive {
			return p, refusef("Slug is already taken. Choose a different slug. Existing skill: /%s/%s", other.owner, other.slug)
		}
	}
	_, invalid := semver.StrictNewVersion(s.Version)
	switch {
	case !s.AcceptLicenseTerms:
		return p, refusal("MIT-0 license terms must be accepted to publish skills")
	case !a.speaksFor(s.OwnerHandle):
		return p, refusef(`You do not have publish access for "@%s". Ask an owner or admin of "@%[1]s" to add you.`, s.OwnerHandle)
	case s.DisplayName == "":
		return p, refusal("Display name required")
	case invalid != nil:
		return p, refusal("Version must be valid semver")
	case slices.Contains(p.versions, s.Version), slices.Contains(p.Yanked, s.Version):
		return p, refusef("Version %s already exists. Increment the version number and try again.", s.Version)
	case len(s.Slug) < 3:
		return p, refusal("Slug must be at least 3 characters.")
	case slices.Contains([]string{"admin", "api", "search"}, s.Slug):
		return p, refusef("%q is reserved and cannot be used as a slug.", s.Slug)
	}
	return p, nil
}

func (a account) speaksFor(owner string) bool {
	return owner == a.handle || slices.Contains(a.organizations, owner)
}

// redeem exchanges a submission's tickets for their files.
func (h *Hubs) redeem(a account, s submission) (files skill.Files, err error) {
	for _, file := range s.Files {
		t := h.tickets[file.UploadTicket]
		switch {
		case t == nil || t.handle != a.handle || t.data == nil || t.declared != file.declared || file.StorageID != "stored-"+file.UploadTicket:
			return nil, refusal("Skill upload ticket does not match this publish")
		case strings.Contains(file.Path, "..") || strings.Contains(file.Path, `\`):
			return nil, refusal("Invalid file paths")
		case strings.EqualFold(file.Path, "skill-card.md"):
			return nil, refusal("skill-card.md is generated by ClawHub and cannot be published directly")
		}
		files = append(files, skill.File{Path: file.Path, Data: t.data})
		delete(h.tickets, file.UploadTicket)
	}
	if files.Size() > 50<<20 {
		return nil, refusal("Skill bundle exceeds 50MB limit")
	}
	if !slices.ContainsFunc(files, func(file skill.File) bool { return strings.EqualFold(file.Path, skill.FileName) }) {
		return nil, refusal("SKILL.md is required")
	}
	return files, nil
}

// yank deletes a version or restores it. Like the hub, it heeds the owner only to restore.
func (h *Hubs) yank(a account, r *http.Request) (object, error) {
	var asked struct{ OwnerHandle string }
	restores, version := r.Method == http.MethodPost, r.PathValue("version")
	if restores {
		_ = json.NewDecoder(r.Body).Decode(&asked) // the body is optional
	}
	holders := slices.DeleteFunc(h.published(), func(p published) bool {
		return p.slug != r.PathValue("slug") || asked.OwnerHandle != "" && p.owner != asked.OwnerHandle
	})
	if len(holders) != 1 {
		return nil, refusal("Skill not found")
	}
	switch p := holders[0]; {
	case !a.speaksFor(p.owner):
		return nil, refusal("Forbidden")
	case !slices.Contains(p.versions, version) && !slices.Contains(p.Yanked, version):
		return nil, refusal("Skill version not found")
	case restores != slices.Contains(p.Yanked, version):
		return nil, refusal("This skill version cannot be changed in that way.")
	case version == p.latest:
		return nil, refusal("Publish a replacement version before deleting the current latest version.")
	}
	return object{"ok": true}, holders[0].change(func(about *About) {
		about.Yanked = slices.DeleteFunc(about.Yanked, func(yanked string) bool { return yanked == version })
		if !restores {
			about.Yanked = append(about.Yanked, version)
		}
	})
}

func (p published) change(edit func(*About)) error {
	var about About
	path := filepath.Join(p.dir, "about.json")
	if data, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(data, &about) // published has read it
	}
	edit(&about)
	data, _ := json.Marshal(about) // it holds only what JSON can
	return os.WriteFile(path, data, 0o644)
}

func (p published) serveResolve(w http.ResponseWriter, r *http.Request) {
	resolved := object{"slug": p.slug, "match": nil, "latestVersion": object{"version": p.latest}}
	for _, version := range p.versions {
		if clawhubwriter.Fingerprint(p.files(version)) == r.FormValue("hash") {
			resolved["match"] = object{"version": version}
		}
	}
	if p.latest == "" || !p.public() {
		resolved["latestVersion"] = nil
	}
	reply(w, http.StatusOK, resolved)
}
