package cli

import (
	"cmp"
	"context"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// choice is one thing that Tab offers. Both strings are untrusted.
type choice struct{ value, about string }

type question struct {
	app     *app.App
	args    []string
	typed   string
	library library.Options
}

// A chooser need not filter by what was typed. On an error it returns nothing.
type chooser func(context.Context, question) []choice

// Each description costs a file read, and nobody reads this many.
const mostDescribed = 100

func oneOf(values ...string) chooser {
	return func(context.Context, question) (found []choice) {
		for _, value := range values {
			found = append(found, choice{value: value})
		}
		return found
	}
}

func isSwitchedOn(l workspace.Location) bool  { return l.Enabled || l.OnDemand }
func isSwitchedOff(l workspace.Location) bool { return !l.Enabled }
func hasSource(l workspace.Location) bool     { return l.Source != "" }
func isBuiltin(l workspace.Location) bool     { return l.Tier == workspace.TierBuiltin }
func isInstalled(l workspace.Location) bool   { return !l.Untracked && !app.IsIdleBuiltin(l) }

// skillsThat offers those of the current workspace that pass a test, or with no test
// those of every workspace in sight.
func skillsThat(pass func(workspace.Location) bool) chooser {
	return func(ctx context.Context, q question) []choice {
		return distinct(describeSkills(q, locationsThat(ctx, q, pass)))
	}
}

func locationsThat(ctx context.Context, q question, pass func(workspace.Location) bool) (all []workspace.Location) {
	if pass == nil {
		all, _ = q.app.Locate(ctx)
	} else if ws, err := q.app.Workspace(ctx); err == nil {
		all, _ = ws.Locate(ctx)
	}
	return slices.DeleteFunc(all, func(l workspace.Location) bool { return pass != nil && !pass(l) })
}

func describeSkills(q question, all []workspace.Location) []choice {
	all = slices.DeleteFunc(slices.Clone(all), func(l workspace.Location) bool { return !strings.HasPrefix(l.Name, q.typed) })
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	found := make([]choice, len(all))
	for i, l := range all {
		found[i] = choice{l.Name, l.Source}
		if len(all) <= mostDescribed {
			reading.Go(func() error {
				if parsed, _ := l.Load(q.app.Limits); parsed != nil {
					found[i].about = parsed.Description
				}
				return nil
			})
		}
	}
	_ = reading.Wait() // none fails
	return found
}

// selectorsThat adds to skillsThat the collections of those skills and, once something is typed, their sources.
func selectorsThat(pass func(workspace.Location) bool) chooser {
	return func(ctx context.Context, q question) []choice {
		all := locationsThat(ctx, q, pass)
		found := describeSkills(q, all)
		for _, l := range all {
			if l.Collection != "" {
				found = append(found, choice{l.Collection, "a collection"})
			}
			if l.Collection != "" && q.typed != "" {
				found = append(found, choice{"collection:" + l.Collection, "a collection"})
			}
			if repo, onGitHub := strings.CutPrefix(repository(l.Source), address.GitHubHost); onGitHub && q.typed != "" {
				repo, _, _ = strings.Cut(repo, "#")
				found = append(found, choice{repo, "all that came from there"})
			}
		}
		return distinct(found)
	}
}

func profileThenSkills(ctx context.Context, q question) []choice {
	if len(q.args) == 0 {
		return profiles(ctx, q)
	}
	return selectorsThat(isInstalled)(ctx, q)
}

// filesOfSkill offers the files of the skill that the first argument names.
func filesOfSkill(ctx context.Context, q question) (found []choice) {
	all, _ := q.app.Locate(ctx)
	for _, l := range all {
		if len(q.args) == 0 || l.Name != q.args[0] || l.FS == nil {
			continue
		}
		_ = fs.WalkDir(l.FS, ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && names.Ignored(entry.Name()):
				return fs.SkipDir
			case !entry.IsDir():
				found = append(found, choice{value: path})
			}
			return nil
		})
	}
	return distinct(found)
}

func installable(ctx context.Context, q question) []choice {
	return distinct(append(skillsThat(isBuiltin)(ctx, q), inCatalogs(ctx, q)...))
}

func readable(ctx context.Context, q question) []choice {
	if q.library.Dir != "" {
		return inCatalogs(ctx, q)
	}
	return distinct(append(skillsThat(nil)(ctx, q), inCatalogs(ctx, q)...))
}

func inCatalogs(ctx context.Context, q question) (found []choice) {
	if catalogs, _ := library.NewCatalogs(q.app).All(); len(catalogs) == 0 && q.library.Dir == "" {
		return nil
	}
	lib, err := library.Open(ctx, q.app, q.library)
	if err != nil {
		return nil
	}
	defer lib.Close()
	entries, _ := lib.WithPrefix(ctx, q.typed)
	for _, entry := range entries {
		found = append(found, choice{entry.Slug, entry.Description})
	}
	return found
}

// distinct keeps the first choice of each value.
func distinct(choices []choice) []choice {
	slices.SortStableFunc(choices, func(a, b choice) int { return strings.Compare(a.value, b.value) })
	return slices.CompactFunc(choices, func(a, b choice) bool { return a.value == b.value })
}

func categories(ctx context.Context, q question) (found []choice) {
	lib, err := library.Open(ctx, q.app, q.library)
	if err != nil {
		return nil
	}
	defer lib.Close()
	for _, category := range lib.Categories() {
		found = append(found, choice{category.Name, english.Plural(category.Count, "skill", "")})
	}
	return found
}

func catalogs(_ context.Context, q question) (found []choice) {
	all, _ := library.NewCatalogs(q.app).All()
	for _, catalog := range all {
		found = append(found, choice{catalog.Name, q.app.Short(catalog.Source)})
	}
	return found
}

func importable(ctx context.Context, q question) (found []choice) {
	_, all, _ := q.app.Importables(ctx)
	for _, skill := range all {
		found = append(found, choice{skill.Name, q.app.Short(append(skill.Dirs, "in another tool's lockfile")[0])})
	}
	return found
}

func profiles(ctx context.Context, q question) (found []choice) {
	ws, err := q.app.Workspace(ctx)
	if err != nil {
		return nil
	}
	all, _ := ws.Profiles()
	for _, profile := range all {
		found = append(found, choice{profile.Name, strings.Join(profile.Skills, ", ")})
	}
	return found
}

func agentIDs(_ context.Context, q question) (found []choice) {
	for _, agent := range q.app.Agents() {
		if agent.Dir != "" {
			found = append(found, choice{agent.ID, q.app.Short(agent.Dir)})
		}
	}
	return found
}

func mcpAgentIDs(ctx context.Context, q question) []choice { return oneOf(mcpfile.IDs()...)(ctx, q) }

// mcpKeys offers the servers whose enabled state is among those given.
func mcpKeys(enabled ...bool) chooser {
	return func(_ context.Context, q question) (found []choice) {
		clients, _ := servers.NewList(q.app).Entries()
		for _, client := range clients {
			if slices.Contains(enabled, client.Enabled) {
				found = append(found, choice{client.Key, cmp.Or(client.Description, mcpTarget(client))})
			}
		}
		return found
	}
}
