// Package foreign reads what other skill managers recorded about the skills that
// they installed. It never writes their files.
package foreign

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/pkg/skill"
)

// The tools, as messages name them.
const (
	toolSkills     = "skills"
	toolClawHub    = "clawhub"
	toolOpenSkills = "openskills"
	toolGH         = "gh skill"
)

// Record is where another tool got a skill from.
type Record struct {
	Tool string
	// Source is an address, with the ref or the pinned version that was recorded.
	Source string
	// Name is the skill's name at its source.
	Name string
	// Version is the exact release, for a tool that records one.
	Version string
	// Hash is the tool's own hash of the files; see Matches.
	Hash string
	// Problem is why a record that is there gives no Source.
	Problem string
}

// VersionIsRef tells a git tag in Version from the version or commit that ClawHub names.
func (r Record) VersionIsRef() bool { return r.Version != "" && r.Tool != toolClawHub }

// Locks reads the lockfiles of a project, or of the user if project is "". Its keys
// are the names of the skills' folders.
func Locks(d disk.Disk, project, home, stateHome string) (map[string]Record, error) {
	records := map[string]Record{}
	skillsLock, clawHubDirs := filepath.Join(project, "skills-lock.json"), []string{project}
	if project == "" {
		skillsLock, clawHubDirs = filepath.Join(home, ".agents", ".skill-lock.json"), ClawHubHomes(home)
		if stateHome != "" {
			skillsLock = filepath.Join(stateHome, "skills", ".skill-lock.json")
		}
	}
	var skills struct{ Skills map[string]skillsEntry }
	if err := readJSON(d, skillsLock, &skills); err != nil {
		return nil, err
	}
	for name, entry := range skills.Skills {
		records[skillsFolder(name)] = entry.record(name)
	}
	for _, dir := range clawHubDirs {
		for _, folder := range clawHubFolders {
			var lock struct{ Skills map[string]clawHubEntry }
			if err := readJSON(d, filepath.Join(dir, folder, "lock.json"), &lock); err != nil {
				return nil, err
			}
			for key, entry := range lock.Skills {
				record := entry.record(key)
				records[record.Name] = record
			}
		}
	}
	return records, nil
}

// ClawHubHomes are the folders in which ClawHub's client works when it is not in a project.
func ClawHubHomes(home string) []string {
	return []string{home, filepath.Join(home, ".openclaw"), filepath.Join(home, ".openclaw", "workspace")}
}

// clawHubFolders hold the client's records, the older spelling first.
var clawHubFolders = []string{".clawdhub", ".clawhub"}

// UsesClawHub reports whether ClawHub's client has worked in dir.
func UsesClawHub(dir string) bool {
	return slices.ContainsFunc(clawHubFolders, func(folder string) bool {
		_, err := os.Lstat(filepath.Join(dir, folder))
		return err == nil
	})
}

func readJSON[T any](d disk.Disk, path string, target *T) error {
	data, _, err := d.ReadFile(path)
	if err != nil || data == nil {
		return err
	}
	return decode(path, data, target)
}

func decode[T any](path string, data []byte, target *T) error {
	text, err := textfile.Decode(path, data)
	if err != nil {
		return err
	}
	return textfile.DecodeJSON(path, text, target)
}

type skillsEntry struct {
	Source, SourceType, SourceURL, SourceBaseURL string
	Ref, SkillPath                               string
	ComputedHash, SkillFolderHash                string
}

var notInSkillsFolder = regexp.MustCompile(`[^a-z0-9._]+`)

func skillsFolder(name string) string {
	return strings.Trim(notInSkillsFolder.ReplaceAllString(strings.ToLower(name), "-"), ".-")
}

func (e skillsEntry) record(name string) Record {
	r := Record{Tool: toolSkills, Name: name, Hash: cmp.Or(e.ComputedHash, e.SkillFolderHash)}
	switch folder := path.Dir(filepath.ToSlash(e.SkillPath)); e.SourceType {
	case "github":
		r.Source = gitAddress("github.com/"+e.Source, folder, e.Ref)
		if strings.Contains(e.Source, ":") {
			r.Source = gitAddress(e.Source, folder, e.Ref)
		}
	case "git", "gitlab":
		r.Source = gitAddress(cmp.Or(e.SourceURL, e.Source), folder, e.Ref)
	case "local":
		r.Source = path.Join(filepath.ToSlash(e.Source), folder)
		if !filepath.IsAbs(e.Source) {
			r.Source = "./" + r.Source
		}
	case "well-known":
		site, _, _ := strings.Cut(cmp.Or(e.SourceBaseURL, e.SourceURL, "https://"+e.Source), "/.well-known/")
		r.Source = withoutPassword(site)
	default:
		r.Problem = fmt.Sprintf("the lockfile of skills gives it the sourceType %q, which skillctl cannot follow", e.SourceType)
	}
	return r
}

func gitAddress(repository, folder, ref string) string {
	address := withoutPassword(repository)
	if rest, onGitHub := strings.CutPrefix(address, "https://github.com/"); onGitHub {
		address = "github.com/" + strings.TrimSuffix(rest, ".git")
	} else if strings.HasPrefix(address, "http") && !strings.HasSuffix(address, ".git") {
		address += ".git"
	}
	if folder != "." && folder != "" {
		address += "//" + folder
	}
	if ref != "" {
		address += "#" + ref
	}
	return address
}

func withoutPassword(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil || !strings.HasPrefix(parsed.Scheme, "http") {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

// clawHubEntry has the keys of both lock.json and origin.json.
type clawHubEntry struct {
	Slug, OwnerHandle, SourceRef string
	Version                      json.RawMessage
	InstalledVersion             string
	Fingerprint                  string
	Pinned                       bool
}

func (e clawHubEntry) record(key string) Record {
	r := Record{Tool: toolClawHub, Name: path.Base(key), Version: e.InstalledVersion, Hash: e.Fingerprint}
	if r.Version == "" {
		_ = json.Unmarshal(e.Version, &r.Version) // null is no version
	}
	if r.Source = cmp.Or(e.SourceRef, key); strings.HasPrefix(r.Source, "skills-sh:") {
		return r
	}
	owner, _, _ := strings.Cut(strings.TrimPrefix(path.Dir(key), "@"), "/")
	r.Source = "clawhub:" + path.Join(cmp.Or(e.OwnerHandle, owner), r.Name)
	if e.Pinned && r.Version != "" {
		r.Source += "@" + r.Version
	}
	return r
}

// Complete adds what a tool left inside a skill to what its lockfile says, which may be nothing.
func (r Record) Complete(files skill.Files) Record {
	var origin clawHubEntry
	if (decodeFile(&r, files, ".clawhub/origin.json", &origin) || decodeFile(&r, files, ".clawdhub/origin.json", &origin)) && origin.Slug != "" {
		origin.Pinned = r.Tool == toolClawHub && strings.Contains(r.Source, "@") // only lock.json knows
		return origin.record(origin.Slug)
	}
	var open struct{ SourceType, RepoURL, Subpath, LocalPath string }
	if decodeFile(&r, files, ".openskills.json", &open) {
		if open.SourceType == "local" {
			return Record{Tool: toolOpenSkills, Source: open.LocalPath}
		}
		if open.RepoURL != "" {
			return Record{Tool: toolOpenSkills, Source: gitAddress(open.RepoURL, strings.ReplaceAll(open.Subpath, `\`, "/"), "")}
		}
	}
	if gh, ok := ghRecord(files); ok {
		return gh
	}
	return r
}

// ghRecord reads the metadata that `gh skill` writes into the front matter.
func ghRecord(files skill.Files) (Record, bool) {
	parsed := parseMain(files)
	field := func(key string) (value string) {
		if parsed != nil && json.Unmarshal(parsed.Metadata["github-"+key], &value) != nil {
			return string(parsed.Metadata["github-"+key]) // a ref such as 1.2 reads as a number
		}
		return value
	}
	repository := field("repo")
	if repository == "" || field("tree-sha") == "" {
		return Record{}, false
	}
	if !strings.Contains(repository, "://") {
		repository = "github.com/" + path.Join(field("owner"), repository)
	}
	// A tag that is not pinned was just the latest release at the time.
	tag, isTag := strings.CutPrefix(field("ref"), "refs/tags/")
	record, ref := Record{Tool: toolGH, Hash: field("tree-sha")}, cmp.Or(field("pinned"), strings.TrimPrefix(tag, "refs/heads/"))
	if isTag && field("pinned") == "" {
		record.Version, ref = tag, ""
	}
	record.Source = gitAddress(repository, field("path"), ref)
	return record, true
}

// decodeFile reports whether a skill has that file and it can be read. If it cannot, that is r's Problem.
func decodeFile[T any](r *Record, files skill.Files, path string, target *T) bool {
	file, found := files.Find(path)
	if !found {
		return false
	}
	data, err := file.Bytes()
	if err == nil {
		err = decode(path, data, target)
	}
	if err != nil {
		r.Problem = err.Error()
	}
	return err == nil
}

// parseMain is nil if the files have no SKILL.md that can be read.
func parseMain(files skill.Files) *skill.Skill {
	parsed, _ := skill.Parse(skill.FileName, mainText(files), skill.Limits{})
	return parsed
}

// mainText is empty if the files have no SKILL.md that can be read.
func mainText(files skill.Files) []byte {
	main, _ := files.Find(skill.FileName)
	text, _ := main.Bytes()
	return text
}
