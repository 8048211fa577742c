// Package site serves a library as a well-known index with an archive for each
// skill, so that `skillctl install URL` and other installers work from a server.
package site

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/format/prompt"
	"github.com/skillctl/skillctl/internal/format/wellknown"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/registry"
)

// Folder is the path that the index and the archives are in.
const Folder = "/.well-known/agent-skills/"

const (
	// mostDescription is the longest that other installers accept.
	mostDescription = 1024
	// mostSending bounds the archives that are in memory at once.
	mostSending = 4
	// indexWithin bounds the downloads that an index needs.
	indexWithin = 10 * time.Minute
)

// Site answers the requests below Folder. It keeps each archive's digest, but no archive.
type Site struct {
	library *library.Live
	log     *slog.Logger
	sending chan struct{}

	// indexing guards the rest.
	indexing sync.Mutex
	digests  map[string]knownDigest
	warned   []string
}

// knownDigest is that of the archive of the files with this stamp.
type knownDigest struct {
	files  library.Watched
	digest string
}

type index struct {
	Schema string    `json:"$schema"`
	Skills []listing `json:"skills"`
}

type listing struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Type        string `json:"type"`
	URL         string `json:"url"`
	Digest      string `json:"digest"`
}

// New reads nothing until the first request.
func New(skills *library.Live, log *slog.Logger) *Site {
	return &Site{library: skills, log: log, sending: make(chan struct{}, mostSending)}
}

// Send answers a request for a file in Folder. With an error, it has written nothing.
func (s *Site) Send(w http.ResponseWriter, r *http.Request, file string) error {
	s.library.Catchup(r.Context())
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if slug, isArchive := strings.CutSuffix(file, ".zip"); isArchive {
		return s.sendArchive(w, r, slug)
	}
	if file != "index.json" {
		return fault.New(fault.NotFound, "the site has no such file").WithHint("Its index is %sindex.json.", Folder)
	}
	// A first index may outlast its client's patience. It goes on, for the next try to find.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), indexWithin)
	defer cancel()
	listed, err := s.index(ctx)
	if err != nil {
		return err
	}
	data, err := textfile.EncodeJSON(listed)
	if err != nil {
		return err
	}
	http.ServeContent(w, r, file, time.Time{}, bytes.NewReader(data))
	return nil
}

func (s *Site) index(ctx context.Context) (index, error) {
	s.indexing.Lock()
	defer s.indexing.Unlock()
	entries, warnings, err := s.library.Installable(ctx)
	if err != nil {
		return index{}, err
	}
	listed := index{Schema: wellknown.Schema, Skills: []listing{}}
	digests := map[string]knownDigest{}
	for _, entry := range entries {
		known, err := s.digestOf(ctx, entry)
		if err != nil {
			warnings = append(warnings, err.Error())
			continue
		}
		digests[entry.Slug] = known
		listed.Skills = append(listed.Skills, listing{
			Name: entry.Slug, Description: prompt.Line(entry.Description, mostDescription),
			Type: "archive", URL: entry.Slug + ".zip", Digest: known.digest,
		})
	}
	s.digests = digests
	if !slices.Equal(warnings, s.warned) {
		for _, warning := range warnings {
			s.log.Warn("left out of the well-known index", "reason", warning)
		}
	}
	s.warned = warnings
	slices.SortFunc(listed.Skills, func(a, b listing) int { return strings.Compare(a.Name, b.Name) })
	return listed, nil
}

// digestOf packs a skill again only if its files have changed.
func (s *Site) digestOf(ctx context.Context, entry registry.Entry) (knownDigest, error) {
	if entry.Slug != names.Folder(entry.Slug) {
		return knownDigest{}, fault.New(fault.Invalid, "an index cannot list the name %q", entry.Slug)
	}
	known := s.digests[entry.Slug]
	err := s.library.WithWhole(ctx, entry, func(whole library.Whole) error {
		if whole.IsAsWatched(known.files) {
			return nil
		}
		files := whole.Watch()
		archive, err := pack(whole)
		known = knownDigest{files, author.Checksum(archive)}
		return err
	})
	return known, err
}

func pack(whole library.Whole) ([]byte, error) {
	files, err := whole.Read()
	if err != nil {
		return nil, err
	}
	return author.Zip("", files)
}

func (s *Site) sendArchive(w http.ResponseWriter, r *http.Request, slug string) error {
	ctx := r.Context()
	entry, err := s.library.Lookup(ctx, slug)
	if err != nil {
		return err
	}
	select {
	case s.sending <- struct{}{}:
		defer func() { <-s.sending }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var archive []byte
	err = s.library.WithWhole(ctx, entry, func(whole library.Whole) (err error) {
		archive, err = pack(whole)
		return err
	})
	if err != nil {
		return err
	}
	access.LogRead(ctx, s.log, "archive", entry.Slug, "")
	w.Header().Set("Content-Type", "application/zip")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(archive))
	return nil
}
