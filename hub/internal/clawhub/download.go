package clawhub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/skillctl/skillctl/hub/internal/archive"
	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

type listedFile struct {
	Path, SHA256 string
	Size         int64
}

// fromArchive completes the release of a version that ClawHub stores itself.
func (e entry) fromArchive(ctx context.Context, release *source.Release) error {
	version := release.Resolved
	answer, err := get[struct {
		Version struct {
			CreatedAt int64
			Files     []listedFile
			Security  struct{ Status string }
		}
	}](ctx, e, "/versions/"+url.PathEscape(version), nil)
	if web.Status(err) == http.StatusNotFound {
		if versions, err := e.versions(ctx); err == nil {
			return e.noVersion(version, versions)
		}
	}
	if err != nil {
		return e.explain(err)
	}
	if version != web.Excerpt(version) || len(answer.Version.Files) == 0 {
		return web.Garbled(hubName, "a version with its files")
	}
	switch answer.Version.Security.Status {
	case "malicious":
		return e.blocked("the scan of version " + version + " says so")
	case "suspicious":
		release.Suspicion = cmp.Or(release.Suspicion, "ClawHub's scan flags version "+version+" as suspicious")
	}
	release.Versions = e.versions
	release.Date = func() time.Time { return dateOf(answer.Version.CreatedAt) }
	release.Open = func(ctx context.Context) (*source.Tree, error) {
		label := "ClawHub's " + e.String() + " " + version
		files, err := e.downloads.Do(ctx, label, func() (skill.Files, error) { return e.download(ctx, label, version, answer.Version.Files) })
		if err != nil {
			return nil, err
		}
		files = slices.Clone(files)
		if old := respellMainFile(files); old != "" {
			release.Warnings = append(slices.Clone(release.Warnings), source.Respelled(old))
		}
		return source.TreeOf(label, files, e.Limits)
	}
	return nil
}

func (e entry) download(ctx context.Context, label, version string, list []listedFile) (skill.Files, error) {
	var size int64
	for _, file := range list {
		size += min(max(file.Size, 0), e.Limits.Bytes+1)
	}
	if len(list) > e.Limits.Files {
		return nil, source.TooMany(label, e.Limits)
	} else if size > e.Limits.Bytes {
		return nil, source.TooLarge(label, e.Limits)
	}
	location := e.service().URL("/api/v1/download", url.Values{"slug": {e.slug}, "ownerHandle": {e.owner}, "version": {version}})
	// The zip is no larger than its files, their headers and what the hub adds.
	reply, err := e.Web.Download(ctx, e.service(), location, size+size/100+int64(len(list))*2048+1<<20)
	switch {
	case errors.Is(err, web.ErrTooLong):
		return nil, mismatch(label, "the download is larger than the files that the version lists")
	case err != nil:
		return nil, e.explain(err)
	case reply.Size() == 0:
		return nil, web.Empty(hubName)
	case !archive.Is(reply):
		return nil, web.Garbled(hubName, "a zip file")
	}
	files, err := archive.Unpack(label, reply.Open(), e.Limits)
	if err != nil {
		return nil, err
	}
	return check(label, files, list)
}

// addedByHub names the files that the hub puts in a download, and may change later.
func addedByHub(path string) bool { return path == "_meta.json" || path == "skill-card.md" }

// check gives the author's files, if they are exactly those of the list.
func check(label string, files skill.Files, list []listedFile) (skill.Files, error) {
	expected := map[string]string{}
	for _, file := range list {
		if path := strings.TrimPrefix(file.Path, "./"); !addedByHub(path) && !archive.Skips(path) {
			expected[path] = strings.ToLower(file.SHA256)
		}
	}
	files = slices.DeleteFunc(files, func(file skill.File) bool { return addedByHub(file.Path) })
	for _, file := range files {
		hash, listed := expected[file.Path]
		if !listed {
			return nil, mismatch(label, fmt.Sprintf("the download holds %q, which the version does not list", file.Path))
		}
		if fmt.Sprintf("%x", file.Sum()) != hash {
			return nil, mismatch(label, fmt.Sprintf("%q does not have the SHA-256 that the version lists", file.Path))
		}
		delete(expected, file.Path)
	}
	for _, file := range list {
		if _, lost := expected[strings.TrimPrefix(file.Path, "./")]; lost {
			return nil, mismatch(label, fmt.Sprintf("the download lacks %q", file.Path))
		}
	}
	return files, nil
}

func mismatch(label, how string) error {
	return fault.New(fault.Integrity, "%s fails its check: %s", label, how).WithHint("Try again; if it stays so, report it to ClawHub.")
}

// respellMainFile renames skills.md, which ClawHub accepts as a main file, and gives its old name.
func respellMainFile(files skill.Files) string {
	named := func(name string) int {
		return slices.IndexFunc(files, func(file skill.File) bool { return strings.EqualFold(file.Path, name) })
	}
	i := named("skills.md")
	if i < 0 || named(skill.FileName) >= 0 {
		return ""
	}
	old := files[i].Path
	files[i].Path = skill.FileName
	return old
}
