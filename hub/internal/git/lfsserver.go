package git

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

const (
	// lfsBatchSize is the most that Git LFS itself asks for at once, and that GitHub answers.
	lfsBatchSize      = 100
	parallelDownloads = 8
	maxLFSReplyBytes  = 8 << 20
	lfsMediaType      = "application/vnd.git-lfs+json"
)

// lfsServer downloads the large files of one repository, by Git LFS's batch API.
type lfsServer struct {
	web   *web.Client
	route *route
	// named is the lfs.url of the repository's .lfsconfig, if it has one. It is untrusted.
	named string
}

// lfsAction is a URL and the headers to send to it.
type lfsAction struct {
	Href   string
	Header map[string]string
}

type lfsObject struct {
	pointer
	Actions struct{ Download lfsAction }
	Error   *struct {
		Code    int
		Message string
	}
}

// download adds the outcomes that it gets to. Its error stands for all the others.
func (s *lfsServer) download(ctx context.Context, pointers []pointer, outcomes map[pointer]largeFile) error {
	if s.named != "" {
		if err := s.checkURL(ctx, s.named); err != nil {
			return err
		}
	}
	setup := s.route.setup
	hasProgram := setup.git != "" && setup.find("git-lfs") != ""
	if hasProgram && s.route.http != nil && s.route.http.carried {
		return s.downloadWithProgram(ctx, pointers, outcomes)
	}
	err := s.downloadItself(ctx, pointers, outcomes)
	switch {
	case hasProgram && (web.IsTLS(err) || fault.Is(err, fault.Auth)):
		if s.downloadWithProgram(ctx, pointers, outcomes) == nil {
			return nil
		}
	case !hasProgram && fault.Is(err, fault.Network) && setup.has("http."):
		return fault.From(err).WithHint("Git's HTTP settings reach large files only through Git LFS. Install git-lfs, and try again.")
	}
	return err
}

func (s *lfsServer) checkURL(ctx context.Context, location string) error {
	downgrades := strings.HasPrefix(s.route.target, "https://") && !strings.HasPrefix(location, "https://")
	if !isHTTP(location) || downgrades {
		return fault.New(fault.Invalid, "%s keeps its large files at an address that is not HTTPS", s.route.service.Name).
			WithHint("If you trust it, clone it and install from the folder.")
	}
	return s.route.checkElsewhere(ctx, location)
}

func (s *lfsServer) downloadItself(ctx context.Context, pointers []pointer, outcomes map[pointer]largeFile) error {
	endpoint, err := s.endpoint(ctx)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(pointers, lfsBatchSize) {
		objects, err := s.askWithLogins(ctx, &endpoint, batch)
		if err != nil {
			return err
		}
		var mu sync.Mutex
		var group errgroup.Group
		group.SetLimit(parallelDownloads)
		for _, wanted := range batch {
			group.Go(func() error {
				outcome := s.get(ctx, endpoint, wanted, objects)
				mu.Lock()
				defer mu.Unlock()
				outcomes[wanted] = outcome
				return nil
			})
		}
		_ = group.Wait() // failures are in the outcomes
	}
	return nil
}

// endpoint finds the API as Git LFS does: by lfs.url, by asking over SSH, or below the repository's URL.
func (s *lfsServer) endpoint(ctx context.Context) (lfsAction, error) {
	r := s.route
	if named := cmp.Or(r.setup.get("lfs.url"), s.named); named != "" {
		return lfsAction{Href: named}, nil
	}
	var endpoint lfsAction
	if r.ssh != nil {
		turn, err := r.ssh.host.Turn(ctx)
		if err != nil {
			return endpoint, web.Unreachable(ctx, r.service.Name, err)
		}
		// A server that lacks the command leaves the guess below.
		if session, err := r.ssh.start(ctx, "git-lfs-authenticate "+shellQuoted(r.ssh.target.path)+" download"); err == nil {
			reply := s.web.Watch(ctx, r.service.Name, io.NopCloser(session.out), session.stop)
			_ = json.NewDecoder(io.LimitReader(reply, maxLFSReplyBytes)).Decode(&endpoint)
			_ = reply.Close()
		}
		turn.End()
	}
	if endpoint.Href != "" {
		return endpoint, s.checkURL(ctx, endpoint.Href)
	}
	repo := r.target
	if r.http != nil {
		repo = r.http.finalURL()
	} else if target, err := parseSSHTarget(r.service.Name, repo); err == nil && isSSH(repo) {
		repo = "https://" + target.host + "/" + strings.TrimPrefix(target.path, "/")
	} else {
		repo = strings.Replace(repo, "git://", "https://", 1)
	}
	endpoint.Href = strings.TrimSuffix(strings.TrimRight(repo, "/"), ".git") + ".git/info/lfs"
	return endpoint, nil
}

// askWithLogins tries the logins for the endpoint's own server in turn, and keeps the one that works in endpoint.
func (s *lfsServer) askWithLogins(ctx context.Context, endpoint *lfsAction, batch []pointer) ([]lfsObject, error) {
	if len(endpoint.Header) > 0 {
		return s.ask(ctx, *endpoint, batch)
	}
	var first error
	for user := range s.logins(ctx, endpoint.Href) {
		attempt := lfsAction{Href: endpoint.Href, Header: map[string]string{"Authorization": web.Basic(user)}}
		objects, err := s.ask(ctx, attempt, batch)
		if err == nil {
			*endpoint = attempt
		}
		if !fault.Is(err, fault.Auth) && !fault.Is(err, fault.NotFound) {
			return objects, err
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

// logins yields nil for none. What let us into the repository is sent only to that same server.
func (s *lfsServer) logins(ctx context.Context, href string) func(func(*url.Userinfo) bool) {
	return func(yield func(*url.Userinfo) bool) {
		more := func(found *login) bool { return found == nil || yield(found.user) }
		access, account, ghHost := s.route.http, "", ""
		if !more(loginIn(href)) {
			return
		}
		if access != nil && web.Origin(access.target) == web.Origin(href) {
			account, ghHost = access.account, access.ghHost()
			if !more(access.currentLogin()) {
				return
			}
		}
		if yield(nil) && more(s.route.setup.storedLogin(ctx, href, account)) && ghHost != "" {
			more(s.route.setup.ghLogin(ctx, ghHost))
		}
	}
}

// open sends an action's Authorization to its own server only, also across redirects.
func (s *lfsServer) open(ctx context.Context, action lfsAction, request web.Request) (*web.Stream, error) {
	for name, value := range action.Header {
		request.Header.Set(name, value)
	}
	service := web.Service{Name: "the LFS server of " + s.route.service.Name, Base: web.Origin(action.Href), Authorization: request.Header.Get("Authorization")}
	request.URL = web.WithoutLogin(request.URL)
	return s.web.Open(ctx, service, request)
}

func (s *lfsServer) ask(ctx context.Context, endpoint lfsAction, batch []pointer) ([]lfsObject, error) {
	body, _ := json.Marshal(struct { // strings and numbers always encode
		Operation string    `json:"operation"`
		Transfers []string  `json:"transfers"`
		Objects   []pointer `json:"objects"`
	}{"download", []string{"basic"}, batch})
	stream, err := s.open(ctx, endpoint, web.Request{
		URL: strings.TrimRight(endpoint.Href, "/") + "/objects/batch", Body: body,
		Header: http.Header{"Accept": {lfsMediaType}, "Content-Type": {lfsMediaType}},
	})
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	data, err := io.ReadAll(io.LimitReader(stream, maxLFSReplyBytes))
	var reply struct{ Objects []lfsObject }
	if err == nil && json.Unmarshal(data, &reply) != nil {
		err = web.Garbled(s.route.service.Name, "that of an LFS server")
	}
	return reply.Objects, err
}

func (s *lfsServer) get(ctx context.Context, endpoint lfsAction, wanted pointer, objects []lfsObject) largeFile {
	name := s.route.service.Name
	i := slices.IndexFunc(objects, func(object lfsObject) bool { return object.OID == wanted.OID })
	if i < 0 {
		return largeFile{err: web.Garbled(name, "an answer about the file")}
	}
	if refusal := objects[i].Error; refusal != nil {
		failure := web.Refusal(web.Service{Name: "the LFS server of " + name}, refusal.Code, refusal.Message)
		return largeFile{err: fault.From(failure).WithHint("Tell the repository's owner: the file may never have been pushed, or a quota may be used up.")}
	}
	action := objects[i].Actions.Download
	if web.Origin(action.Href) != web.Origin(endpoint.Href) {
		if err := s.checkURL(ctx, action.Href); err != nil {
			return largeFile{err: err}
		}
	} else if len(action.Header) == 0 {
		action.Header = maps.Clone(endpoint.Header)
	}
	stream, err := s.open(ctx, action, web.Request{URL: action.Href, Header: http.Header{}})
	if err != nil {
		return largeFile{err: err}
	}
	defer stream.Close()
	return keepLarge(name, wanted, stream)
}

// downloadWithProgram leaves the download to the user's git-lfs, which follows git's settings.
func (s *lfsServer) downloadWithProgram(ctx context.Context, pointers []pointer, outcomes map[pointer]largeFile) error {
	r := s.route
	run := r.setup.programs
	if r.http != nil {
		run = r.http.currentPrograms()
	}
	run = run.without("GIT_LFS_SKIP_SMUDGE", "GIT_LFS_SKIP_DOWNLOAD_ERRORS").withSettings(setting{"lfs.skipdownloaderrors", "false"}, setting{"lfs.fetchinclude", ""}, setting{"lfs.fetchexclude", ""})
	if s.named != "" && r.setup.get("lfs.url") == "" {
		run = run.withSettings(setting{"lfs.url", s.named})
	}
	repo, err := newScratch(ctx, s.web, r, run)
	if err != nil {
		return err
	}
	defer repo.Close()
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelDownloads)
	for _, wanted := range pointers {
		group.Go(func() error {
			outcome, err := smudge(ctx, repo, wanted)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			outcomes[wanted] = outcome
			return nil
		})
	}
	return group.Wait()
}

// smudge has git-lfs print one file. The error is one that the other files would meet too.
func smudge(ctx context.Context, repo *scratch, wanted pointer) (outcome largeFile, err error) {
	err = repo.stream(ctx, wanted.String(), []string{"lfs", "smudge"}, func(from io.Reader) error {
		outcome = keepLarge(repo.service.Name, wanted, from)
		// After a failure it prints the pointer, and must get to say why.
		_, _ = io.CopyN(io.Discard, from, maxPointerBytes)
		return nil
	})
	switch {
	case fault.Is(err, fault.NotFound):
		return largeFile{err: err}, nil
	case err != nil && strings.Contains(err.Error(), "expected OID"):
		return largeFile{err: wrongBytes(repo.service.Name)}, nil
	}
	return outcome, err
}
