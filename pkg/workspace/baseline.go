package workspace

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/workspace/internal/builtin"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
)

const maxBaselineDepth = 5

// A baseline is someone else's skillctl.yaml, at one commit, with the lockfile beside it.
type baseline struct {
	ws     *Workspace
	client *hub.Client
	// at is the address of its manifest. resolved is "" for one in a folder of this machine.
	at       address.Address
	resolved string
	// trail has the baselines that led here, and this one.
	trail []string
	// agents choose among builds, for a collection that its lockfile lacks.
	agents []string

	manifest *manifest.Manifest
	lockfile *lockfile.Lockfile
	warnings []string
}

// listed is a skill of a baseline. Its bundle is still to be downloaded if it has a pin.
type listed struct {
	member offered
	pin    hub.Pin
}

func (w *Workspace) fetchBaseline(ctx context.Context, client *hub.Client, request hub.Request, known string) (*offering, error) {
	if request.Plugin != "" {
		return nil, fault.New(fault.Usage, "%s is a baseline, and has no plugins", address.Redact(request.Address)).WithHint("Leave out --plugin.")
	}
	about, err := w.locateBaseline(ctx, client, request, known)
	if err != nil || about.Unchanged {
		return &offering{about: about}, err
	}
	b := &baseline{ws: w, client: client, agents: request.Agents}
	if err := b.open(ctx, address.Stored(about.Source), about.Resolved); err != nil {
		return nil, err
	}
	rules, _, err := b.policy(ctx)
	if err != nil {
		return nil, err
	}
	skills, failure := b.skills(ctx)
	about.Warnings = b.warnings
	return &offering{about: about, members: b.download(ctx, skills), policy: rules, failure: failure}, nil
}

func (w *Workspace) locateBaseline(ctx context.Context, client *hub.Client, request hub.Request, known string) (hub.Collection, error) {
	if address.Stored(request.Address).Kind != address.Local {
		return client.Locate(ctx, request, known)
	}
	file, _ := w.localPath(request.Address)
	dir := filepath.Dir(file)
	return hub.Collection{Name: names.Folder(filepath.Base(dir)), Owner: names.Folder(filepath.Base(filepath.Dir(dir))), Source: file}, nil
}

// open reads the baseline's manifest and lockfile.
func (b *baseline) open(ctx context.Context, at address.Address, resolved string) error {
	b.at = at
	b.resolved = resolved
	b.trail = append(slices.Clone(b.trail), at.Origin())
	switch chain := strings.Join(b.trail, " → "); {
	case slices.Index(b.trail, at.Origin()) < len(b.trail)-1:
		return fault.New(fault.Invalid, "the baselines form a cycle: %s", chain).WithHint("Have one of their owners take the other out.")
	case len(b.trail) > maxBaselineDepth:
		return fault.New(fault.Invalid, "the baselines nest more than %d deep: %s", maxBaselineDepth, chain).WithHint("List the inner ones in the outer one instead.")
	}
	files, err := b.read(ctx, layout.ManifestName, layout.LockfileName)
	if err != nil {
		return err
	}
	if files[layout.ManifestName] == nil {
		return fault.New(fault.NotFound, "%s is not there", at).WithHint("Check the address, and that the file is committed.")
	}
	if b.manifest, err = manifest.Parse(at.String(), files[layout.ManifestName]); err != nil {
		return err
	}
	b.lockfile, err = lockfile.Parse(b.within(layout.LockfileName).String(), files[layout.LockfileName])
	return err
}

// read gives the files that are there, by their paths from the baseline's folder.
func (b *baseline) read(ctx context.Context, paths ...string) (map[string][]byte, error) {
	found := map[string][]byte{}
	if b.at.Kind == address.Local {
		for _, name := range paths {
			data, _, err := b.ws.tree.ReadFile(b.within(name).Location)
			if err != nil {
				return nil, err
			}
			found[name] = data
		}
		return found, nil
	}
	files, err := b.client.Beside(ctx, hub.Pin{Source: b.at.String(), Resolved: b.resolved}, paths...)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if found[file.Path], err = file.Bytes(); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// within is the address of a path that starts at the baseline's folder.
func (b *baseline) within(relative string) address.Address {
	if b.at.Kind == address.Local {
		return address.Address{Kind: address.Local, Location: filepath.Join(filepath.Dir(b.at.Location), relative)}
	}
	inside := address.Address{Kind: address.Git, Location: b.at.Location, Path: path.Join(path.Dir(b.at.Path), relative)}
	if inside.Path == "." {
		inside.Path = ""
	}
	return inside
}

func (b *baseline) isFromAfar() bool {
	_, isLocal := b.at.LocalPath()
	return !isLocal
}

// pin is a source of the baseline's as this workspace can reach it. A relative path is in the baseline's own repository.
func (b *baseline) pin(source, resolved string) (hub.Pin, error) {
	if _, isLocal := b.ws.localPath(source); !isLocal {
		return hub.Pin{Source: source, Resolved: resolved}, nil
	}
	pin := hub.Pin{Source: source, Resolved: resolved}
	isRelative := !filepath.IsAbs(source) && !strings.HasPrefix(source, "~") && address.Stored(source).Kind == address.Local
	if inside := b.within(filepath.ToSlash(source)); isRelative && !strings.HasPrefix(inside.Path+"/", "../") {
		pin = hub.Pin{Source: inside.String(), Resolved: b.resolved}
	} else if isRelative || b.isFromAfar() {
		return pin, b.reachesForThisMachine(source)
	}
	if path, isLocal := b.ws.localPath(pin.Source); isLocal {
		_, err := b.ws.tree.Resolve(path)
		return pin, err
	}
	return pin, nil
}

func (b *baseline) reachesForThisMachine(what string) error {
	return fault.New(fault.Invalid, "the baseline %s names %s, which is on this machine", b.at, what).
		WithHint("A baseline can name remote sources, and folders of its own repository. Tell its owner.")
}

// skills lists the baseline's own skills, and the members of its collections.
func (b *baseline) skills(ctx context.Context) ([]listed, error) {
	if err := b.checkAgents(); err != nil {
		return nil, err
	}
	wanted := resolve.Skills(b.manifest, b.lockfile)
	all := map[string]listed{}
	for _, name := range slices.Sorted(maps.Keys(wanted.Skills)) {
		entry := wanted.Skills[name]
		if slices.Contains(wanted.Stale, entry.From) {
			continue
		}
		skill, err := b.skill(name, entry)
		if err != nil {
			return nil, err
		}
		all[name] = skill
	}
	for _, name := range slices.Sorted(maps.Keys(b.manifest.Collections)) {
		members, err := b.collection(ctx, name, !slices.Contains(wanted.Stale, name))
		if err != nil {
			return nil, err
		}
		if err := b.addMembers(all, name, members); err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b listed) int { return strings.Compare(a.member.name, b.member.name) }), nil
}

// checkAgents refuses a folder of this machine as an agent.
func (b *baseline) checkAgents() error {
	ids := slices.Clone(b.manifest.Agents)
	for _, entry := range b.manifest.Skills {
		ids = append(ids, entry.Agents...)
	}
	for _, c := range b.manifest.Collections {
		ids = append(ids, c.Entry.Agents...)
	}
	for _, lock := range b.lockfile.Skills {
		ids = append(ids, lock.Defaults.Agents...)
	}
	for _, id := range ids {
		if strings.HasPrefix(id, agents.DirPrefix) && b.isFromAfar() {
			return b.reachesForThisMachine("the agent " + id)
		}
	}
	return nil
}

func defaultsOf(entry *manifest.Entry) lockfile.Defaults {
	// The agents' folders that a baseline names are those of its own repository.
	ids := slices.DeleteFunc(slices.Clone(entry.Agents), func(id string) bool { return strings.HasPrefix(id, agents.DirPrefix) })
	if len(ids) == 0 {
		ids = nil
	}
	return lockfile.Defaults{Agents: ids, Copy: entry.Copy, Disabled: entry.Disabled, OnDemand: entry.OnDemand}
}

func (b *baseline) skill(name string, entry *manifest.Entry) (skill listed, err error) {
	skill.member = offered{name: name, defaults: defaultsOf(entry)}
	lock := resolve.Pin(b.lockfile, name, entry)
	isLocked := lock.Satisfies(entry.Source)
	switch {
	case entry.Source == "" && (lock != nil && lock.IsBuiltin() || lock == nil && len(b.lockfile.Skills) == 0 && builtin.IsEmbedded(name)):
		skill.member.isBuiltin = true
	case entry.Source == "", isLocked && lock.Patched != "":
		// Hand-written and patched skills have no source but the baseline's own repository.
		skill.pin, err = b.pin("./"+layout.CustomizedInProject(name), "")
		if isLocked {
			skill.pin.Digest = lock.Patched
		}
	case isLocked:
		skill.pin, err = b.pin(entry.Source, lock.Resolved)
		skill.pin.Name = lock.Name
		skill.pin.Folder = lock.Folder
		skill.pin.Upstream = lock.Upstream
		skill.pin.Digest = lock.Digest
		skill.member.claimedTag = lock.Tag
	default:
		b.warnUnlocked(name)
		skill.pin, err = b.pin(entry.Source, "")
	}
	skill.pin.Name = cmp.Or(skill.pin.Name, name)
	skill.pin.InstalledAs = name
	return skill, err
}

func (b *baseline) warnUnlocked(what string) {
	b.warnings = append(b.warnings, "the lockfile of "+b.at.String()+" lacks "+what+", so its newest version is taken")
}

// collection gives the members of one of the baseline's collections, unless its lockfile has them.
// An inner baseline is opened in either case, so that a cycle shows.
func (b *baseline) collection(ctx context.Context, name string, isLocked bool) (members []listed, err error) {
	c := b.manifest.Collections[name]
	resolved := ""
	if isLocked {
		resolved = b.lockfile.Collections[name].Resolved
	} else {
		b.warnUnlocked("the collection " + name)
	}
	pin, err := b.pin(c.Entry.Source, resolved)
	if err != nil {
		return nil, err
	}
	if address.Stored(pin.Source).IsBaseline() {
		members, err = b.inner(ctx, pin)
	} else if !isLocked {
		members, err = b.follow(ctx, pin, c)
	}
	if isLocked {
		return nil, err
	}
	return members, err
}

func (b *baseline) openInner(ctx context.Context, pin hub.Pin) (*baseline, error) {
	at := address.Stored(pin.Source)
	if pin.Resolved == "" || at.RefAndPath != "" {
		about, err := b.ws.locateBaseline(ctx, b.client, hub.Request{Address: pin.Source}, "")
		if err != nil {
			return nil, err
		}
		at = address.Stored(about.Source)
		pin.Resolved = cmp.Or(pin.Resolved, about.Resolved)
	}
	at.PathOrName = false
	inner := &baseline{ws: b.ws, client: b.client, trail: b.trail, agents: b.agents}
	return inner, inner.open(ctx, at, pin.Resolved)
}

func (b *baseline) inner(ctx context.Context, pin hub.Pin) ([]listed, error) {
	inner, err := b.openInner(ctx, pin)
	if err != nil {
		return nil, err
	}
	members, err := inner.skills(ctx)
	b.warnings = append(b.warnings, inner.warnings...)
	return members, err
}

func (b *baseline) follow(ctx context.Context, pin hub.Pin, c *manifest.Collection) (members []listed, err error) {
	request := hub.Request{Address: pin.Source, Resolved: pin.Resolved, Plugin: c.Plugin, FullDepth: c.FullDepth, Agents: b.agents}
	o, err := fetchCollection(ctx, b.client, request, "")
	if err != nil {
		return nil, err
	}
	for _, member := range o.members {
		members = append(members, listed{member: member})
	}
	return members, nil
}

// addMembers applies a collection's exclusions and settings, as the resolver does for a locked one.
func (b *baseline) addMembers(all map[string]listed, collection string, members []listed) error {
	c := b.manifest.Collections[collection]
	for _, skill := range members {
		name := skill.member.name
		written := b.manifest.Skills[name]
		if c.Excludes(name) || written != nil && written.From == "" {
			continue
		}
		if _, taken := all[name]; taken {
			return fault.New(fault.NameTaken, "two collections of the baseline %s offer %s", b.at, name).
				WithHint("Its owner has to add `exclude: [%s]` to %s.", name, collection)
		}
		plain := resolve.Plain(collection, c, &lockfile.Entry{Defaults: skill.member.defaults})
		skill.member.defaults = defaultsOf(resolve.Adjusted(plain, written))
		all[name] = skill
	}
	return nil
}

// download brings the skills' files, all at once, and checks them against the baseline's lockfile.
func (b *baseline) download(ctx context.Context, skills []listed) (members []offered) {
	var pins []hub.Pin
	for _, skill := range skills {
		if skill.pin.Source != "" {
			pins = append(pins, skill.pin)
		}
	}
	bundles := b.client.Restore(ctx, pins)
	for _, skill := range skills {
		if skill.pin.Source != "" {
			skill.member.bundle = b.checked(bundles[0], skill.pin)
			bundles = bundles[1:]
		}
		members = append(members, skill.member)
	}
	return members
}

func (b *baseline) checked(bundle hub.Bundle, pin hub.Pin) hub.Bundle {
	err := bundle.Err
	if err == nil {
		bundle, err = renamed(bundle, pin.InstalledAs)
	}
	switch {
	case err != nil && fault.Is(err, fault.Invalid):
		// What a baseline lists by name is never quietly left out.
		bundle.Err = fault.New(fault.Integrity, "%w", err).WithHint("Tell the owner of %s.", b.at)
	case err != nil:
		bundle.Err = err
	case pin.Digest != "" && bundle.Files.Digest() != pin.Digest:
		bundle.Err = fault.New(fault.Integrity, "%s does not have the files that the baseline's lockfile names for %s", pin.Source, pin.InstalledAs).
			WithHint("Tell the owner of %s.", b.at)
	}
	return bundle
}
