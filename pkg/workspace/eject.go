package workspace

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/fault"
)

// Eject gives the agents a real folder for each enabled skill, which needs nothing of the workspace
// any more. The edits are made in the same operation, which Undo reverses. left says what a user
// who now deletes the workspace would lose. A skill that a policy denies stays as it is, and is among that.
func (w *Workspace) Eject(ctx context.Context, edits ...FileEdit) (report Report, left []LeftBehind, err error) {
	var denied []string
	report, failure := w.change(ctx, "eject", func(v *view) (wish, error) {
		if err := v.checkAgentsHaveOwnFolders(); err != nil {
			return wish{}, err
		}
		if err := v.checkNothingUnwantedIsPlaced(); err != nil {
			return wish{}, err
		}
		var wanted wish
		wanted, denied = v.wishEject()
		wanted.steps = append(wanted.steps, w.planEdits(edits)...)
		return wanted, nil
	})
	if failure != nil && len(report.Changes) == 0 {
		return report, nil, failure
	}
	if left, err = w.leftBehind(ctx, denied); err != nil {
		return report, nil, err
	}
	return report, left, failure
}

// wishEject records the copies in the manifest, so that no later command turns them back into links.
func (v *view) wishEject() (wanted wish, denied []string) {
	var enabled []string
	for _, name := range slices.Sorted(maps.Keys(v.records.wanted.Skills)) {
		if !v.records.wanted.Skills[name].Disabled {
			enabled = append(enabled, name)
		}
	}
	intents := intendNamed(enabled, v.eject)
	collections := map[string]bool{}
	for i, breach := range v.breachesOf(intents) {
		if breach != nil {
			denied = append(denied, enabled[i])
			wanted.warnings = append(wanted.warnings, breach.Error())
			continue
		}
		wanted.intents = append(wanted.intents, intents[i])
		collections[v.records.wanted.Skills[enabled[i]].From] = true
	}
	for _, name := range v.records.collectionNames() {
		if !collections[name] {
			continue
		}
		now := v.records.collection(name)
		entry := *now.Entry
		entry.Entry.Copy = true
		wanted.steps = append(wanted.steps, v.collectionStep(name, ActionRepair, collectionRecord{Entry: &entry, Lock: now.Lock}))
	}
	return wanted, denied
}

// breachesOf has, for each intent that the gate would refuse under a policy, that refusal.
func (v *view) breachesOf(intents []intent) []error {
	breaches := make([]error, len(intents))
	if policies, _ := v.policies(); len(policies) == 0 { // a failure to read them shows at the gate
		return breaches
	}
	inParallel(len(intents), func(i int) {
		if _, err := v.plan(intents[i], wish{}); fault.Is(err, fault.Policy) {
			breaches[i] = err
		}
	})
	return breaches
}

func (v *view) eject(name string) (intent, error) {
	in, err := v.keep(name)
	if err != nil {
		return in, err
	}
	in.action = ActionUpdate
	in.entry.Copy = true
	in.standsAlone = true
	if in.entry.From != "" {
		in.group = groupOf(in.entry.From)
	}
	return in, nil
}

// explainEjection words the step and its undo. Some agents have had a real folder all along.
func (s *step) explainEjection(active *folder) {
	s.Change.Message = "now a real folder"
	s.UndoMessage = "as it was before"
	replacesAgentsLink := func(e exchange) bool {
		return !e.Tier && e.folder() != active.path && e.Displaces && !e.Expects.IsFolder()
	}
	if slices.ContainsFunc(s.Exchanges, replacesAgentsLink) {
		s.UndoMessage = "a link again"
	}
}

// checkAgentsHaveOwnFolders refuses an agent whose whole skills folder would go with the workspace.
func (v *view) checkAgentsHaveOwnFolders() error {
	for _, f := range append(v.placements(), v.customized) {
		if len(f.agents) == 0 || !v.isOwnFolder(f.path) {
			continue
		}
		agent := f.agents[0]
		if strings.HasPrefix(agent.ID, agents.DirPrefix) {
			continue // nothing says that an agent reads it
		}
		return fault.New(fault.Conflict, "%s reads its skills through %s, which leads into %s", agent.ID, agent.Dir, v.ws.paths.Data()).
			WithHint("Nothing was changed. Delete that link, give the agent its skills with `%s`, and eject again.", v.command("enable", "NAME", "-a", agent.ID))
	}
	return nil
}

// checkNothingUnwantedIsPlaced refuses to leave behind the links that a sync would take away, as after a pull.
func (v *view) checkNothingUnwantedIsPlaced() error {
	all := sortedKeys(maps.Keys(v.leftovers()), maps.Keys(v.records.wanted.Skills))
	unwanted := slices.DeleteFunc(all, func(name string) bool { return !v.isPlacedUnwanted(name) })
	if len(unwanted) == 0 {
		return nil
	}
	return fault.New(fault.StaleLock, "agents still see %s, which %s no longer enables", strings.Join(abridged(unwanted, 8), ", "), v.ws.paths.Manifest()).
		WithHint("Nothing was changed. Run `%s`, and eject again.", v.command("sync"))
}

// isOwnFolder reports whether a real path goes away with the workspace.
func (v *view) isOwnFolder(path string) bool {
	return within(v.ws.paths.Data(), path) || within(v.customized.path, path) || within(v.active.path, path)
}
