package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

const (
	// maxFetchBytes bounds what is unpacked of one repository, where the server sends more than was asked for.
	maxFetchBytes = 4 << 30
	// maxWants keeps a request well under the 10 MiB that git's HTTP backend accepts.
	maxWants = 50_000
)

// transport carries git's upload-pack protocol, one exchange at a time.
type transport interface {
	io.Closer
	// advertise gives the server's first words.
	advertise(ctx context.Context) (*web.Stream, error)
	// exchange sends one request and gives the reply.
	exchange(ctx context.Context, request []byte, version2 bool) (*web.Stream, error)
}

// remote is the backend of a repository on a server. It speaks version 2 of the
// protocol, which go-git lacks: that lists only branches and tags, and may ask
// for any object. It falls back to version 0.
type remote struct {
	*objects
	label     string
	transport transport

	version2 bool
	offers   map[string]bool
	// wholeCommits takes all of a commit's files with its trees, so that one exchange is enough.
	wholeCommits bool
	// Version 0 starts with every ref. advertised has their commits, and tips the object
	// to ask for to get each such commit: itself, or its annotated tag.
	advertised map[string]id
	tips       map[id]id
	// listedEarly are the usual refs, if they came beside the advertisement; see early.go.
	listedEarly map[string]id
}

// usualRefs start the names of the refs that nearly every address needs.
var usualRefs = []string{"HEAD", headsPrefix, tagsPrefix}

func openRemote(ctx context.Context, label string, t transport) (*remote, error) {
	r := &remote{objects: newObjects(), label: label, transport: t, offers: map[string]bool{}, advertised: map[string]id{}, tips: map[id]id{}}
	stream, err := t.advertise(ctx)
	if err == nil {
		err = r.readAdvertisement(newPackets(ctx, label, stream))
		_ = stream.Close()
	}
	if err != nil {
		_ = t.Close()
		return nil, err
	}
	return r, nil
}

func (r *remote) Close() error { return errors.Join(r.transport.Close(), r.objects.Close()) }

func (r *remote) readAdvertisement(reply *packets) error {
	if reply.isPlainList() {
		return errOnlyGit
	}
	overHTTP := false
	readLine := func(line string) {
		line, capabilities, _ := strings.Cut(line, "\x00")
		switch {
		case strings.HasPrefix(line, "# service="):
			overHTTP = true
		case line == "version 2":
			r.version2 = true
		case r.version2:
			capabilities = strings.TrimPrefix(line, "fetch=")
		default:
			object, name, _ := strings.Cut(line, " ")
			r.addAdvertised(name, object)
		}
		for capability := range strings.FieldsSeq(capabilities) {
			r.offers[capability] = true
		}
	}
	err := reply.lines(readLine)
	if err == nil && overHTTP && len(r.offers) == 0 {
		err = reply.lines(readLine) // the service's name was a section of its own
	}
	if r.offers["object-format=sha256"] {
		return fault.New(fault.Invalid, "%s is a SHA-256 repository, which skillctl cannot read", r.label).WithHint("Clone it, and install from the folder.")
	}
	return err
}

// addAdvertised takes a line of version 0. An annotated tag has two: its own, then NAME^{} with its commit.
func (r *remote) addAdvertised(name, object string) {
	commit, ok := parseID(object)
	if !ok || commit == (id{}) {
		return
	}
	tag, isPeeled := strings.CutSuffix(name, "^{}")
	if _, known := r.tips[commit]; !isPeeled {
		r.tips[commit] = commit
	} else if !known {
		r.tips[commit] = r.advertised[tag]
	}
	r.advertised[tag] = commit
}

// wantsFor gives the objects to ask for to get the refs' commits.
func (r *remote) wantsFor(refs map[string]id) (wants []id) {
	for _, commit := range refs {
		wants = append(wants, cmp.Or(r.tips[commit], commit))
	}
	return wants
}

func branchesAndTags(all map[string]id) map[string]id {
	refs := maps.Clone(all)
	maps.DeleteFunc(refs, func(name string, _ id) bool {
		return name != "HEAD" && !strings.HasPrefix(name, headsPrefix) && !strings.HasPrefix(name, tagsPrefix)
	})
	return refs
}

func (r *remote) refs(ctx context.Context) (map[string]id, error) {
	if r.listedEarly != nil {
		return branchesAndTags(r.listedEarly), nil
	}
	all, err := r.listRefs(ctx, usualRefs...)
	return branchesAndTags(all), err
}

func (r *remote) otherRef(ctx context.Context, name string) (id, bool, error) {
	all, err := r.listRefs(ctx, name)
	commit, ok := all[name]
	return commit, ok, err
}

// listRefs gives at least the refs that start with one of the prefixes.
func (r *remote) listRefs(ctx context.Context, prefixes ...string) (map[string]id, error) {
	if !r.version2 {
		return r.advertised, nil
	}
	return askForRefs(ctx, r.label, r.transport, prefixes...)
}

// askForRefs is the command ls-refs of version 2.
func askForRefs(ctx context.Context, label string, t transport, prefixes ...string) (map[string]id, error) {
	arguments := []string{"peel"}
	for _, prefix := range prefixes {
		arguments = append(arguments, "ref-prefix "+prefix)
	}
	stream, err := t.exchange(ctx, command("ls-refs", arguments...), true)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	refs := map[string]id{}
	reply := newPackets(ctx, label, stream)
	defer reply.drain()
	return refs, reply.lines(func(line string) {
		object, rest, _ := strings.Cut(line, " ")
		name, attributes, _ := strings.Cut(rest, " ")
		if _, peeled, ok := strings.Cut(attributes, "peeled:"); ok {
			object = peeled
		}
		if commit, ok := parseID(object); ok {
			refs[name] = commit
		}
	})
}

func (r *remote) servesAnyObject() bool {
	return r.version2 || r.offers["allow-reachable-sha1-in-want"]
}

// filter gives the arguments that leave objects out, if they can be asked for later.
func (r *remote) filter(spec string) []string {
	if r.offers["filter"] && r.servesAnyObject() {
		return []string{"filter " + spec}
	}
	return nil
}

func (r *remote) fetchTrees(ctx context.Context, commit id) error {
	wants, arguments := []id{commit}, r.filter("blob:none")
	if r.wholeCommits {
		arguments = nil
	}
	tip, isTip := r.tips[commit]
	if isTip {
		wants = []id{tip}
	}
	if !isTip && !r.servesAnyObject() {
		wants = r.wantsFor(branchesAndTags(r.advertised)) // an older commit comes only as part of the history
	} else if r.offers["shallow"] {
		arguments = append([]string{"deepen 1"}, arguments...)
	}
	err := r.fetch(ctx, wants, arguments, maxFetchBytes)
	if refusal, ok := errors.AsType[*refusalError](err); ok && strings.Contains(refusal.said, "not our ref") {
		return noCommit(r.label, commit.String())
	}
	return wholeRepository(r.label, err)
}

func wholeRepository(label string, err error) error {
	if errors.Is(err, source.ErrTooLarge) {
		return fault.New(fault.Invalid, "%s sends more than 4 GiB for one commit", label).WithHint("Clone it, and install from the folder.")
	}
	return err
}

func (r *remote) fetchBlobs(ctx context.Context, blobs []id, limit int64) error {
	for batch := range slices.Chunk(r.missing(blobs), maxWants) {
		if err := r.fetch(ctx, batch, nil, min(limit, maxFetchBytes)); err != nil {
			return err
		}
	}
	if lost := r.missing(blobs); len(lost) > 0 {
		return fault.New(fault.Integrity, "%s did not send the file with the hash %s", r.label, lost[0]).WithHint("Try again; if it stays so, tell its owner.")
	}
	return nil
}

func (r *remote) commits(ctx context.Context) ([]id, error) {
	refs, err := r.refs(ctx)
	if err == nil {
		err = wholeRepository(r.label, r.fetch(ctx, r.wantsFor(refs), r.filter("tree:0"), maxFetchBytes))
	}
	return r.ofKind(commitKind), err
}

func (r *remote) fetch(ctx context.Context, wants []id, arguments []string, limit int64) error {
	if len(wants) == 0 {
		return nil
	}
	stream, err := r.transport.exchange(ctx, r.fetchRequest(wants, arguments), r.version2)
	if err != nil {
		return err
	}
	defer stream.Close()
	reply := newPackets(ctx, r.label, stream)
	err = r.readPack(reply, limit)
	_, described := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		reply.drain()
	case ctx.Err() != nil:
		return web.CutOff(ctx, r.label)
	case !described && !errors.Is(err, source.ErrTooLarge):
		return fault.New(fault.Integrity, "%s sent a damaged pack: %w", r.label, err).WithHint("Try again; if it stays so, tell its owner.")
	}
	return err
}

func (r *remote) fetchRequest(wants []id, arguments []string) []byte {
	lines := make([]string, len(wants))
	for i, want := range wants {
		lines[i] = "want " + want.String()
	}
	if r.version2 {
		return command("fetch", slices.Concat([]string{"ofs-delta", "no-progress"}, lines, arguments, []string{"done"})...)
	}
	for _, capability := range []string{"multi_ack_detailed", "side-band-64k", "ofs-delta", "no-progress", "shallow", "filter"} {
		if r.offers[capability] {
			lines[0] += " " + capability
		}
	}
	var request bytes.Buffer
	writeLines(&request, append(lines, arguments...)...)
	request.WriteString(flushPacket)
	writeLines(&request, "done")
	return request.Bytes()
}
