// Package settings reads what an agent's own settings add to its list of skills, and take from it.
// A file that is missing or makes no sense says nothing: the agent reports that itself.
package settings

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/files/keyed"
)

// maxFile bounds a settings file, which a cloned project can supply.
const maxFile = 4 << 20

// Settings are one agent's, for the user and for a project together.
type Settings struct {
	// Plugins are those that are enabled.
	Plugins []Plugin
	// Commands and ProjectCommands are folders of Markdown files that the agent lists as it does skills, or "".
	Commands, ProjectCommands string
	// Budget is the room for the list in characters, if the user has set it.
	Budget int
	// OmitsDescriptions is set if the agent's current release lists names alone. Earlier ones do not.
	OmitsDescriptions bool

	// Distrusts is set if it passes over the project's skills until the user trusts the folder.
	Distrusts bool

	// off and nameOnly hold names of skills, or paths of their SKILL.md.
	off, nameOnly []string
}

// IsOff reports whether the user has taken a skill off the agent's list.
func (s Settings) IsOff(name, mainFile string) bool {
	return slices.ContainsFunc(s.off, func(off string) bool { return off == name || filepath.IsAbs(off) && sameFile(off, mainFile) })
}

// Describes reports whether the user lets the agent list a skill's description.
func (s Settings) Describes(name string) bool {
	return !slices.Contains(s.nameOnly, name)
}

// Read gives empty Settings for an agent whose files are not known.
func Read(m agents.Machine, id string) Settings {
	home := m.HomeOf(id)
	if home == "" {
		return Settings{}
	}
	switch id {
	case "claude-code":
		return readClaude(m, home)
	case "codex":
		return readCodex(home)
	case "gemini-cli":
		return readGemini(m, home)
	case "github-copilot":
		return readCopilot(home)
	}
	return Settings{}
}

// inProject is a path in the project, or "" if there is none.
func inProject(m agents.Machine, path string) string {
	if m.Project == "" {
		return ""
	}
	return filepath.Join(m.Project, path)
}

func readClaude(m agents.Machine, home string) (s Settings) {
	files := open(filepath.Join(home, "settings.json"), inProject(m, ".claude/settings.json"), inProject(m, ".claude/settings.local.json"))
	for name, state := range get[map[string]string](files, "skillOverrides") {
		switch state {
		case "off", "user-invocable-only":
			s.off = append(s.off, name)
		case "name-only":
			s.nameOnly = append(s.nameOnly, name)
		}
	}
	const defaultFraction = 0.01
	s.Budget = int(get[float64](files, "skillListingBudgetFraction") / defaultFraction * float64(agents.HabitsOf("claude-code").Listing.Budget))
	if chars, err := strconv.Atoi(m.Getenv("SLASH_COMMAND_TOOL_CHAR_BUDGET")); err == nil && chars > 0 {
		s.Budget = chars
	}
	s.Commands = filepath.Join(home, "commands")
	s.ProjectCommands = inProject(m, ".claude/commands")
	s.Plugins = claudePlugins(home, m.Project, get[map[string]bool](files, "enabledPlugins"))
	return s
}

func readCodex(home string) (s Settings) {
	files := open(filepath.Join(home, "config.toml"))
	type skillSwitch struct {
		Name, Path string
		Enabled    *bool
	}
	for _, entry := range get[struct{ Config []skillSwitch }](files, "skills").Config {
		if entry.Enabled != nil && !*entry.Enabled {
			s.off = append(s.off, entry.Name, entry.Path)
		}
	}
	omit := get[struct {
		Omit *bool `json:"omit_skill_descriptions"`
	}](files, "features").Omit
	s.OmitsDescriptions = omit == nil || *omit
	enabled := map[string]bool{}
	for key, plugin := range get[map[string]struct{ Enabled *bool }](files, "plugins") {
		enabled[key] = plugin.Enabled == nil || *plugin.Enabled
	}
	s.Plugins = codexPlugins(home, enabled)
	return s
}

func readGemini(m agents.Machine, home string) (s Settings) {
	for _, path := range []string{filepath.Join(home, "settings.json"), inProject(m, ".gemini/settings.json")} {
		s.off = append(s.off, get[struct{ Disabled []string }](open(path), "skills").Disabled...)
	}
	s.Plugins = geminiExtensions(m, home)
	s.Distrusts = m.Project != "" && !geminiTrusts(m, home)
	return s
}

// geminiTrusts follows the rule of the nearest folder that has one.
func geminiTrusts(m agents.Machine, home string) bool {
	type security struct{ FolderTrust struct{ Enabled *bool } }
	asks := get[security](open(filepath.Join(home, "settings.json")), "security").FolderTrust.Enabled
	if m.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" || asks != nil && !*asks {
		return true
	}
	var rules map[string]string
	for _, file := range open(filepath.Join(home, "trustedFolders.json")) {
		_ = json.Unmarshal(file.Bytes(), &rules)
	}
	trusted := map[string]bool{}
	for folder, rule := range rules {
		if rule == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		trusted[filepath.Clean(folder)] = rule != "DO_NOT_TRUST"
	}
	for folder := m.Project; ; folder = filepath.Dir(folder) {
		if trusts, ruled := trusted[folder]; ruled || folder == filepath.Dir(folder) {
			return trusts
		}
	}
}

func readCopilot(home string) Settings {
	files := open(filepath.Join(home, "settings.json"))
	return Settings{off: get[[]string](files, "disabledSkills"), Plugins: copilotPlugins(home, files)}
}

// open parses those of the files that can be read.
func open(paths ...string) (files []*keyed.File) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		if file, err := keyed.Parse(path, data); err == nil {
			files = append(files, file)
		}
	}
	return files
}

// get decodes a top-level key of each file in turn, so that a later file overrides an earlier one.
func get[T any](files []*keyed.File, key string) (value T) {
	for _, file := range files {
		raw, _ := file.Get(key)
		_ = json.Unmarshal(raw, &value)
	}
	return value
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
