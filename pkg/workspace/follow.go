package workspace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
)

// follow adds a new collection to a wish: what an address offers, one of its plugins, or a baseline.
func (v *view) follow(wanted *wish, request hub.Request, how Installation) {
	if typed, err := (address.Parser{WorkDir: v.ws.options.WorkDir, HomeDir: v.ws.options.Hub.HomeDir}).Parse(request.Address); err == nil {
		if path, isLocal := typed.LocalPath(); isLocal && v.storedSource(path) == "" {
			wanted.failCollection(cmp.Or(how.As, request.Plugin, request.Address), v.outsideProject(path))
			return
		} else if isLocal {
			request.Address = typed.String() // the workspace's own paths start at its root
		}
	}
	offer, err := v.offering(request, "", how.Agents)
	if err != nil {
		wanted.failCollection(cmp.Or(how.As, request.Plugin, address.Redact(request.Address)), err)
		return
	}
	entry := &manifest.Collection{Entry: manifest.Entry{Source: v.storedSource(offer.about.Source)}, Plugin: offer.about.Plugin, FullDepth: request.FullDepth}
	name, err := v.collectionName(wanted, entry, offer.about, how.As)
	switch {
	case err != nil:
		wanted.failCollection(name, err)
		return
	case wanted.changesCollection(name):
		return
	case entry.Entry.Source == "":
		wanted.failCollection(name, v.outsideProject(offer.about.Source))
		return
	case len(offer.members) == 0 && entry.Plugin != "" && len(offer.about.Dependencies) == 0:
		wanted.warnings = append(wanted.warnings, offer.about.Warnings...)
		wanted.failCollection(name, fault.New(fault.NotFound, "the plugin %s has no skills", entry.Plugin).WithHint("`skillctl install %s --list` shows the others.", entry.Entry.Source))
		return
	}
	f := &following{view: v, name: name, entry: v.withFlags(name, entry, how), offer: offer, takesOver: true}
	f.adjust = func(in *intent, _ string, _ bool) {
		in.allowRisky = how.AllowRisky
		if old := v.records.manifest.Collections[name]; old != nil && old.Entry.Source != entry.Entry.Source {
			in.newSource = entry.Entry.Source
		}
		if how.Force {
			in.dropEdits()
		}
	}
	if lock := v.records.lockfile.Collections[name]; lock.Satisfies(entry.Entry.Source, entry.Plugin, f.entry.FullDepth) && !how.Force && lock.Resolved != "" {
		f.keepLocked(wanted)
	} else {
		wanted.tooNew = append(wanted.tooNew, v.tooNew(name, offer.about.TooNew)...)
		f.addTo(wanted, true)
	}
	v.followDependencies(wanted, f, how)
}

// collectionName is that of the same collection if the workspace has it, or else a free one.
func (v *view) collectionName(wanted *wish, entry *manifest.Collection, about hub.Collection, as string) (string, error) {
	all := map[string]*manifest.Collection{}
	for name, c := range v.records.manifest.Collections {
		all[name] = c
	}
	for _, s := range wanted.steps {
		if s.Collection != nil && s.Collection.After.Entry != nil {
			all[s.Collection.Name] = s.Collection.After.Entry
		}
	}
	for name, c := range all {
		if sameOrigin(c.Entry.Source, entry.Entry.Source) && pluginName(c.Plugin) == pluginName(entry.Plugin) && (as == "" || as == name) {
			return name, nil
		}
	}
	isFree := func(name string) bool {
		for other := range all {
			if strings.EqualFold(name, other) {
				return false
			}
		}
		return names.Safe(name)
	}
	name := cmp.Or(as, about.Name)
	if as == "" && (name == "skills" || !isFree(name)) {
		name = names.Folder(about.Owner + "-" + about.Name)
	}
	if !isFree(name) {
		return name, fault.New(fault.NameTaken, "there is another collection called %s already", name).WithHint("Give this one a name with --as NAME.")
	}
	return name, nil
}

// pluginName leaves out the range of versions that may follow a plugin's name.
func pluginName(plugin string) string {
	name, _, _ := strings.Cut(plugin, "@")
	return name
}

// withFlags applies install's flags to a new collection, or to the one that is there.
func (v *view) withFlags(name string, entry *manifest.Collection, how Installation) *manifest.Collection {
	next := *entry
	next.Entry.Agents = how.Agents
	if old := v.records.manifest.Collections[name]; old != nil {
		next.Entry = old.Entry
		next.Entry.Source = entry.Entry.Source
		next.Exclude = old.Exclude
		next.FullDepth = entry.FullDepth || old.FullDepth
		if how.Agents != nil {
			next.Entry.Agents = v.withAgents("", &old.Entry, how.Agents)
		}
	}
	next.Entry.Copy = next.Entry.Copy || how.Copy
	next.Entry.Disabled = next.Entry.Disabled || how.NoEnable
	return &next
}

// keepLocked changes only the settings of a collection that is installed again.
func (f *following) keepLocked(wanted *wish) {
	r := f.view.records
	lock := r.lockfile.Collections[f.name]
	s := f.view.collectionStep(f.name, ActionUpdate, collectionRecord{Entry: f.entry, Lock: lock})
	if lock.Resolved != f.offer.about.Resolved {
		s.warnings = []string{f.name + " stays at its locked version; `skillctl update " + f.name + "` takes the newer one"}
	}
	members := r.wantedMembersOf(f.name)
	wanted.steps = append(wanted.steps, s)
	wanted.intents = append(wanted.intents, intendEach(members, func(i int) (intent, error) {
		in, err := f.view.keep(members[i])
		in.entry = resolve.Adjusted(resolve.Plain(f.name, f.entry, in.lock), r.manifest.Skills[members[i]])
		in.group = s.Group
		f.adjust(&in, members[i], false)
		return in, err
	})...)
}

// followDependencies makes a collection of each plugin that one depends on, unless the workspace has it.
func (v *view) followDependencies(wanted *wish, f *following, how Installation) {
	how.As = ""
	how.Force = false
	if how.Agents == nil {
		how.Agents = f.entry.Entry.Agents
	}
	for _, dependency := range f.offer.about.Dependencies {
		has := false
		for _, c := range v.records.manifest.Collections {
			has = has || pluginName(c.Plugin) == pluginName(dependency.Plugin) && sameOrigin(c.Entry.Source, v.storedSource(dependency.Address))
		}
		if has {
			continue
		}
		steps, intents := len(wanted.steps), len(wanted.intents)
		v.follow(wanted, dependency, how)
		if added := wanted.steps[steps:]; len(added) == 1 && fault.Is(added[0].err, fault.NotFound) && added[0].Collection == nil {
			wanted.warnings = append(wanted.warnings, f.name+" depends on "+dependency.Plugin+", but "+added[0].err.Error())
			wanted.steps = wanted.steps[:steps]
		}
		wanted.regroup(steps, intents, groupOf(f.name))
	}
}

// regroup makes the steps and intents from these positions on succeed or fail with a group.
func (w *wish) regroup(firstStep, firstIntent int, group string) {
	for _, s := range w.steps[firstStep:] {
		s.Group = group
	}
	for i := firstIntent; i < len(w.intents); i++ {
		w.intents[i].group = group
	}
}

func (w *wish) changesCollection(name string) bool {
	return slices.ContainsFunc(w.steps, func(s *step) bool { return s.Change.Skill == groupOf(name) })
}

// rejoin is the intent to take a skill that a collection offers and the workspace has left out.
// With returning set, the skill's own entry is about to go, and an exclusion stays as it is.
func (v *view) rejoin(name string, returning bool) (in intent, ok bool) {
	r := v.records
	for _, collection := range r.collectionNames() {
		c := r.collection(collection)
		if c.Lock == nil || c.Lock.LeftOut[name] == nil || returning && c.Entry.Excludes(name) {
			continue
		}
		lock := c.Lock.LeftOut[name]
		in = intent{action: ActionInstall, entry: resolve.Plain(collection, c.Entry, lock), lock: lock, defaults: &lock.Defaults, message: "from " + collection}
		if c.Entry.Excludes(name) {
			in.exclusion = &exclusion{Collection: collection}
		}
		return in, true
	}
	return intent{}, false
}
