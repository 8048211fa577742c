package inspect

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/settings"
	"github.com/skillctl/skillctl/internal/agents/tolerance"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// seen is something that agents have loaded. Its Agents leave out those that refuse it, or have it switched off.
type seen struct {
	app.Skill
	parsed *skill.Skill
	// plugin names the agent's plugin that it came with.
	plugin string
	// within names the skill whose folder it is in.
	within string
	// isCommand is set for a Markdown file that an agent lists beside its skills.
	isCommand bool
}

// sight is what each agent has loaded, as far as its folders and settings tell.
type sight struct {
	// all are the workspaces' skills, whether or not an agent sees them.
	all      []app.Skill
	seen     []seen
	settings map[string]settings.Settings
	paths    map[workspace.Scope]layout.Workspace
	warnings []string
}

// look also counts the asked agents as being on this machine.
func look(ctx context.Context, a *app.App, asked ...string) (*sight, error) {
	all, warnings, err := a.Skills(ctx)
	if err != nil {
		return nil, err
	}
	v := &sight{all: all, warnings: warnings, settings: map[string]settings.Settings{}}
	for _, s := range activeSkills(a, all, asked...) {
		v.seen = append(v.seen, seen{Skill: s})
		v.addNested(s)
	}
	machine := a.Machine(workspace.ScopeProject)
	v.paths = map[workspace.Scope]layout.Workspace{workspace.ScopeUser: a.Home.User(), workspace.ScopeProject: a.Home.Project(machine.Project)}
	for _, agent := range agents.On(machine) {
		if agent.Present {
			v.settings[agent.ID] = settings.Read(machine, agent.ID)
			v.addPlugins(agent.ID, a.Limits)
		}
	}
	v.load(a)
	v.warnOfDistrust()
	return v, ctx.Err()
}

func (v *sight) warnOfDistrust() {
	for agent, set := range v.settings {
		if set.Distrusts && slices.ContainsFunc(v.seen, func(s seen) bool { return s.Scope == workspace.ScopeProject && slices.Contains(s.Agents, agent) }) {
			v.warnings = append(v.warnings, agents.TrustAdvice(agent))
		}
	}
}

// addNested adds the skills inside a skill, for the agents that load those too.
func (v *sight) addNested(outer app.Skill) {
	ids := slices.DeleteFunc(slices.Clone(outer.Agents), func(id string) bool { return tolerance.NestedSkill.In(id) != tolerance.LoadsBoth })
	if len(ids) == 0 {
		return
	}
	for _, inner := range skillsIn(outer.Dir, deepestGroup) {
		if info, err := os.Lstat(inner.dir); err == nil && info.IsDir() {
			s := seen{Skill: untrackedAt(inner.dir, outer.Scope), within: outer.Name}
			s.Agents = slices.Clone(ids)
			v.seen = append(v.seen, s)
		}
	}
}

func (v *sight) addPlugins(agent string, limits skill.Limits) {
	for _, plugin := range v.settings[agent].Plugins {
		var dirs []string
		for _, dir := range plugin.Dirs {
			if app.HasSkill(dir, ".") {
				dirs = append(dirs, dir)
				continue
			}
			for _, found := range skillsIn(dir, 0) {
				dirs = append(dirs, found.dir)
			}
		}
		slices.Sort(dirs)
		for _, dir := range slices.Compact(dirs) {
			s := seen{Skill: untrackedAt(dir, workspace.ScopeUser), plugin: plugin.Name}
			s.Name = plugin.Prefix + s.Name
			s.Agents = []string{agent}
			v.seen = append(v.seen, s)
		}
		v.addCommands(agent, plugin, workspace.ScopeUser, limits)
	}
	v.addCommands(agent, settings.Plugin{Commands: v.settings[agent].Commands}, workspace.ScopeUser, limits)
	if dir := v.settings[agent].ProjectCommands; isInside(realFolder(v.paths[workspace.ScopeProject].Root), realFolder(dir)) {
		v.addCommands(agent, settings.Plugin{Commands: dir}, workspace.ScopeProject, limits)
	}
}

func (v *sight) addCommands(agent string, plugin settings.Plugin, scope workspace.Scope, limits skill.Limits) {
	if plugin.Commands == "" {
		return
	}
	files := os.DirFS(plugin.Commands)
	_ = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error { // most have no such folder
		name, isMarkdown := strings.CutSuffix(path, ".md")
		if err != nil || !isMarkdown || !entry.Type().IsRegular() {
			return err
		}
		if parsed, _ := skill.Parse(path, head(files, path, limits.SkillFileBytes), limits); parsed != nil {
			s := seen{parsed: parsed, plugin: plugin.Name, isCommand: true}
			s.Name = plugin.Prefix + strings.ReplaceAll(name, "/", ":")
			s.Scope = scope
			s.Untracked = true
			s.Agents = []string{agent}
			parsed.Name = s.Name
			v.seen = append(v.seen, s)
		}
		return nil
	})
}

// head is the start of a file, or nothing if it cannot be read.
func head(files fs.FS, path string, size int64) []byte {
	file, err := files.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, size))
	return data
}

// load parses the skills, and drops those that no agent takes.
func (v *sight) load(a *app.App) {
	refusals := make([][]string, len(v.seen))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range v.seen {
		group.Go(func() error {
			if !v.seen[i].isCommand {
				refusals[i] = v.loadOne(a, &v.seen[i])
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	v.warnings = append(v.warnings, slices.Concat(refusals...)...)
	v.seen = slices.DeleteFunc(v.seen, func(s seen) bool { return s.parsed == nil || len(s.Agents) == 0 })
}

func (v *sight) loadOne(a *app.App, s *seen) (refusals []string) {
	parsed, err := s.Load(a.Limits)
	if err != nil {
		return nil // agents skip it, and `list` and `doctor` say why
	}
	s.parsed = parsed
	s.Description = cmp.Or(s.Description, parsed.Description)
	flaws := flawsOf(s.Skill, parsed)
	s.Agents = slices.DeleteFunc(s.Agents, func(agent string) bool {
		at := slices.IndexFunc(flaws, func(f flaw) bool { return f.In(agent) == tolerance.Skips })
		if at >= 0 {
			refusals = append(refusals, fmt.Sprintf("%s does not load %s: %s", agent, s.Name, flaws[at].cause))
		}
		return at >= 0 || v.settings[agent].IsOff(s.Name, filepath.Join(s.Dir, skill.FileName))
	})
	return refusals
}

// flaw is a departure from the format that some agent minds.
type flaw struct {
	tolerance.Flaw
	line  int
	cause string
}

func flawsOf(s app.Skill, parsed *skill.Skill) (flaws []flaw) {
	const enough = 512
	for _, f := range tolerance.OfStart(head(s.FS, disk.MainFile(s.FS), enough)) {
		flaws = append(flaws, flaw{f, 1, f.AtStart()})
	}
	for _, warning := range parsed.Warnings {
		if f, cause, ok := tolerance.OfWarning(warning.Rule, warning.Message); ok {
			flaws = append(flaws, flaw{f, warning.Line, cause})
		}
	}
	return flaws
}

// SeenBy lists the skills that any of the agents has loaded, by name: also those in folders
// that skillctl does not write, and those of its plugins. The warnings name what one refuses.
func SeenBy(ctx context.Context, a *app.App, ids []string) (skills []app.Skill, warnings []string, err error) {
	v, err := look(ctx, a, ids...)
	if err != nil {
		return nil, nil, err
	}
	asked := func(id string) bool { return slices.Contains(ids, id) || slices.Contains(ids, agents.Every) }
	for _, s := range v.seen {
		if !s.isCommand && slices.ContainsFunc(s.Agents, asked) {
			skills = append(skills, s.Skill)
		}
	}
	// What is meant for them but is not on the disk yet is shown as missing.
	for _, s := range v.all {
		if s.Missing && slices.ContainsFunc(s.Agents, asked) {
			skills = append(skills, s)
		}
	}
	slices.SortStableFunc(skills, func(a, b app.Skill) int { return strings.Compare(a.Name, b.Name) })
	return skills, v.warnings, nil
}
