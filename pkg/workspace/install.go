package workspace

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
)

// Installation is what Install is to do.
type Installation struct {
	// Bundles come from a hub.Client. One with no Source is copied in as hand-written. One with
	// NeededBy is installed only along with one of those skills, and only warns if it cannot be.
	Bundles []hub.Bundle
	// Names are skills that need no address: builtins, ones installed already, ones that a collection
	// of the workspace leaves out and, in a project, the user's own.
	Names []string
	// Collections are addresses to follow, plugins, or baselines. Of each request, only
	// Address, Version, Plugin and FullDepth count.
	Collections []hub.Request
	// As installs the one bundle or collection under another name.
	As string
	// Agents are those that the skills are for, besides any that have them already.
	Agents []string
	// Copy places real copies, not links.
	Copy bool
	// Link uses each bundle's local folder in place, as a hand-written skill.
	Link bool
	// NoEnable leaves the skills disabled.
	NoEnable bool
	// Force replaces edits, or another source's skill of the same name.
	Force bool
	// AllowRisky accepts what the audit or a hub objects to.
	AllowRisky bool
}

// Install puts skills in the customized tier and enables them, as one operation.
// A skill that is already installed from the same source stays at its locked version.
func (w *Workspace) Install(ctx context.Context, wanted Installation) (Report, error) {
	isNeed := func(bundle hub.Bundle) bool { return len(bundle.NeededBy) > 0 }
	needs := slices.DeleteFunc(slices.Clone(wanted.Bundles), func(bundle hub.Bundle) bool { return !isNeed(bundle) })
	wanted.Bundles = slices.DeleteFunc(slices.Clone(wanted.Bundles), isNeed)
	if wanted.Link && len(wanted.Collections) > 0 {
		return newReport(), fault.New(fault.Usage, "--link is for single skills, not for a collection").WithHint("Use --all in place of --follow.")
	}
	if wanted.As != "" && (len(wanted.Bundles)+len(wanted.Collections) != 1 || len(wanted.Names) > 0) {
		return newReport(), fault.New(fault.Usage, "--as renames exactly one skill that comes from an address").WithHint("Choose one with --skill.")
	}
	if wanted.As != "" && (names.Folder(wanted.As) != wanted.As || !names.Safe(wanted.As)) {
		return newReport(), fault.New(fault.Usage, "%q cannot be a skill's name", wanted.As).WithHint("Use lower-case letters, digits and hyphens.")
	}
	return w.change(ctx, "install", func(v *view) (_ wish, err error) {
		if wanted.Agents, err = v.checkAgents(wanted.Agents); err != nil {
			return wish{}, err
		}
		installs := wish{needs: needs}
		for _, bundle := range wanted.Bundles {
			installs.tooNew = append(installs.tooNew, v.tooNew(bundle.Name, bundle.TooNew)...)
		}
		for _, request := range wanted.Collections {
			v.follow(&installs, request, wanted)
		}
		members := installs.claimedNames()
		singles := slices.DeleteFunc(v.intendInstall(wanted, false), func(in intent) bool { return members[in.name] != nil })
		installs.intents = append(installs.intents, v.withRenames(singles, wanted)...)
		return installs, nil
	})
}

// intendInstall gives one intent for each skill. Of two that claim one name, the second fails.
// handWritten copies the bundles in without their sources.
func (v *view) intendInstall(wanted Installation, handWritten bool) []intent {
	var names []string
	var intend []func() (intent, error)
	claimed := map[string]string{}
	add := func(name, source string, failure error, do func() (intent, error)) {
		first, taken := claimed[name]
		switch {
		case failure != nil:
		case !taken:
			claimed[name] = source
		case first == source:
			return
		default:
			failure = takenBy(name, first, source)
		}
		if failure != nil {
			do = func() (intent, error) { return intent{}, failure }
		}
		names = append(names, name)
		intend = append(intend, do)
	}
	for _, name := range wanted.Names {
		add(name, "the builtin skill", nil, func() (intent, error) { return v.installNamed(name, wanted) })
	}
	for _, bundle := range wanted.Bundles {
		name := cmp.Or(wanted.As, bundle.Name, bundle.Source)
		add(name, bundle.Source, bundle.Err, func() (intent, error) {
			if handWritten {
				bundle.Source = ""
			}
			return v.installBundle(name, bundle, wanted)
		})
	}
	return intendEach(names, func(i int) (intent, error) { return intend[i]() })
}

func (v *view) installNamed(name string, wanted Installation) (intent, error) {
	_, isBuiltin := v.builtins[name]
	if v.records.of(name).Entry == nil {
		if in, ok := v.rejoin(name, false); ok {
			in.allowRisky = wanted.AllowRisky
			return in, v.checkNameIsFree(name, in.entry.Source, hub.Bundle{Source: in.entry.Source}, false)
		}
		if !isBuiltin {
			if in, ok, err := v.borrow(name, wanted); ok || err != nil {
				return in, err
			}
			return intent{}, v.unknown(name)
		}
	}
	in := v.installIntent(name, wanted)
	in.reset = wanted.Force
	if isBuiltin && v.isCustomized(name) {
		in.warnings = append(in.warnings, name+": your own skill overrides the builtin")
	}
	return in, nil
}

// installIntent applies the flags to a new entry, or to the one that is there.
func (v *view) installIntent(name string, wanted Installation) intent {
	before := v.records.of(name)
	in := intent{action: ActionInstall, entry: &manifest.Entry{Agents: wanted.Agents}, lock: before.Lock, force: wanted.Force, allowRisky: wanted.AllowRisky}
	if before.Entry != nil {
		*in.entry = *before.Entry
		in.entry.NeededBy = nil // it is the user's own choice from now on
		in.lock = resolve.Pin(v.records.lockfile, name, before.Entry)
		if wanted.Agents != nil {
			in.entry.Agents = v.withAgents(name, before.Entry, wanted.Agents)
		}
		if in.entry.Disabled && !wanted.NoEnable {
			state := "disabled"
			if in.entry.OnDemand {
				state = "on demand"
			}
			in.warnings = append(in.warnings, name+" stays "+state+"; `skillctl enable "+name+"` switches it on")
		}
	}
	in.entry.Copy = in.entry.Copy || wanted.Copy
	in.entry.Disabled = in.entry.Disabled || wanted.NoEnable
	return in
}

func (v *view) installBundle(name string, bundle hub.Bundle, wanted Installation) (intent, error) {
	if !names.Safe(name) {
		return intent{}, fault.New(fault.Invalid, "%q cannot be a skill's name", name).WithHint("Install it under another with --as.")
	}
	bundle, err := renamed(bundle, name)
	if err != nil {
		return intent{}, err
	}
	before, in := v.records.of(name), v.installIntent(name, wanted)
	in.entry.Source = v.storedSource(bundle.Source)
	in.reset = wanted.Force
	if before.Entry != nil && before.Lock != nil && before.Entry.Source == before.Lock.Source && isLocked(before.Lock, bundle) {
		in.entry.Source = before.Entry.Source
	}
	if collection := in.entry.From; collection != "" {
		if !wanted.Link && isSameChoice(before.Entry.Source, in.entry.Source, v.records.manifest.Collections[collection]) {
			in.entry.Source = before.Entry.Source
			return in, nil // it moves only with its collection
		}
		in.entry.From = ""
		in.warnings = append(in.warnings, name+": your own entry beats the one in "+collection+"; removing yours brings that one back")
	}
	in.entry.Link = ""
	if wanted.Link {
		dir, err := v.linkable(bundle, wanted.As)
		if err != nil {
			return intent{}, err
		}
		in.entry.Link = v.ws.place(dir)
		in.message = "linked to " + dir
	}
	if err := v.checkNameIsFree(name, in.entry.Source, bundle, wanted.Force); err != nil {
		return intent{}, err
	}
	if wanted.Link {
		in.entry.Source = ""
	}
	if lock := before.Lock; lock.Satisfies(in.entry.Source) && !wanted.Force {
		next := lockFor(name, lock.Source, bundle, lock)
		if same := next.Digest == lock.Digest && slices.Equal(next.Executable, lock.Executable); same || lock.Resolved != "" {
			if !same && lock.Resolved != bundle.Resolved {
				in.warnings = append(in.warnings, name+" stays at its locked version; `skillctl update "+name+"` takes the newer one")
			}
			return in, nil
		}
	}
	in.arrive(name, bundle, before.Lock)
	if before.Entry != nil && before.Entry.From == "" && before.Entry.Source != in.entry.Source {
		in.newSource = in.entry.Source
	}
	if wanted.Force && in.lock != nil {
		in.lock.Patched = ""
	}
	if in.entry.Source == "" && bundle.Source != "" && v.ws.paths.IsProject && !wanted.Link {
		in.message = "copied in as hand-written"
	}
	if before.Entry != nil && before.Entry.Source != "" && !wanted.Link {
		v.tellWhatEnds(&in, name, before)
	}
	return in, nil
}

// tellWhatEnds says so when installing a skill again parts it from its source, or from the version that it was held to.
func (v *view) tellWhatEnds(in *intent, name string, before record) {
	old := before.Entry.Source
	pin := address.Stored(old).Version
	switch {
	case in.entry.Source == "":
		in.message = "now your own, and no longer updated from " + old
	case pin != "" && before.Entry.From == "" && sameOrigin(old, in.entry.Source) && address.Stored(in.entry.Source).Version == "":
		in.warnings = append(in.warnings, name+" loses its pin to "+pin+"; `"+v.installCommand(name, old)+"` puts it back")
	}
}

// installCommand installs a source in the place of a skill that is there, under the name that it has.
func (v *view) installCommand(name, source string) string {
	if lock := v.records.of(name).Lock; lock != nil && lock.Name != "" {
		return v.command("install", source, "--as", name)
	}
	return v.command("install", source)
}

// isSameChoice reports whether a source asks for nothing but a member as its collection has it.
func isSameChoice(member, source string, c *manifest.Collection) bool {
	version := address.Stored(source).Version
	return sameOrigin(member, source) && slices.Contains([]string{"", address.Stored(member).Version, address.Stored(c.Entry.Source).Version}, version)
}

// withRenames lets each new skill take the place, and the settings, of the one that its source has renamed to it.
func (v *view) withRenames(intents []intent, how Installation) []intent {
	if how.As != "" {
		return intents
	}
	former := map[string]string{}
	for name, lock := range v.records.lockfile.Skills {
		hasOwnName := lock.Name == "" || lock.Renamed // not one that --as chose
		if entry := v.records.wanted.Skills[name]; entry != nil && entry.From == "" && hasOwnName && hasOwnFolder(lock.Source) {
			former[address.Stored(lock.Source).Origin()] = name
		}
	}
	installed := map[string]bool{}
	for _, in := range intents {
		installed[in.name] = true
	}
	for i, in := range intents {
		if in.err != nil || in.arrived == nil || in.entry.Source == "" || in.lock.Folder != "" || v.records.of(in.name).Entry != nil {
			continue
		}
		old := former[address.Stored(in.entry.Source).Origin()]
		if old == "" || installed[old] || !v.isOnlySkillAt(in) {
			continue
		}
		settings := *v.records.wanted.Skills[old]
		settings.Source = in.entry.Source
		if how.Agents != nil {
			settings.Agents = how.Agents
		}
		intents[i].entry = &settings
		intents[i].message = "renamed from " + old
		intents[i].succeeds = old
		intents[i].group = "rename " + old
		intents = append(intents, intent{name: old, message: "renamed to " + in.name, group: intents[i].group, force: how.Force, reset: how.Force})
	}
	return intents
}

// isOnlySkillAt is false for a local folder that holds several skills, which is the source of each that borrows files from it.
func (v *view) isOnlySkillAt(in intent) bool {
	return in.localFolder() == "" || disk.MainFile(os.DirFS(in.localFolder())) != ""
}

// linkable is the real path of a bundle's folder, if a link can stand for the skill.
func (v *view) linkable(bundle hub.Bundle, as string) (string, error) {
	switch info, err := os.Stat(bundle.Source); {
	case err != nil || !info.IsDir():
		return "", fault.New(fault.Usage, "--link needs a local folder, and %s is none", bundle.Source).WithHint("Clone or unpack it first, or install it without --link.")
	case as != "":
		return "", fault.New(fault.Usage, "--as rewrites the skill's name, and --link leaves its files alone").WithHint("Change the name in SKILL.md, or leave out --link.")
	case v.ws.linkless:
		return "", fault.New(fault.Usage, "this system makes no links").WithHint("Install it without --link, and run `skillctl update` after each change.")
	}
	return v.linkTo(bundle.Source, bundle.Name)
}

// checkNameIsFree refuses to put one source's skill over another's.
func (v *view) checkNameIsFree(name, source string, bundle hub.Bundle, force bool) error {
	before := v.records.of(name)
	if before.Entry != nil && before.Entry.Source != "" {
		if force || sameOrigin(before.Entry.Source, source) || before.Entry.From != "" && source != "" {
			return nil
		}
		return takenBy(name, before.Entry.Source, cmp.Or(bundle.Source, "a new skill"))
	}
	if !v.isCustomized(name) || force && before.Entry != nil {
		return nil
	}
	if target, _ := v.ws.tree.Resolve(v.customized.wayTo(name)); target == bundle.Source {
		return nil
	}
	tree, err := v.scan(v.customized, name)
	switch {
	case err != nil || tree.Digest() == bundle.Files.Digest():
		return err
	case before.Entry != nil:
		return takenBy(name, "a hand-written skill", cmp.Or(bundle.Source, "a new skill"))
	case len(before.Written) > 0:
		return nil // ours, from a manifest that no longer lists it; the planner guards its edits
	}
	return v.inTheWay(v.customized, name)
}

func takenBy(name, holder, newcomer string) error {
	return fault.New(fault.NameTaken, "the name %s is taken by %s, so it cannot also be %s", name, holder, newcomer).
		WithHint("Keep both with --as NAME, or replace the installed one with --force.")
}
