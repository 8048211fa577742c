package inspect

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/files/ignore"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// checkDotfiles finds what would not reach a second machine, where the user's manifest is in a git repository.
func checkDotfiles(a *app.App, skills []app.Skill) (findings []finding.Finding) {
	if exposure := servers.NewList(a).Exposure(); exposure != nil {
		findings = append(findings, finding.Finding{Rule: "secret-in-dotfiles", Severity: finding.Warning, File: a.Home.Config(), Message: exposure.Message, Fix: exposure.Fix})
	}
	paths := a.Home.User()
	repository := repositoryOf(paths.Manifest())
	if repository == "" {
		return findings
	}
	staysBehind := func(skill, path, message, fix string) {
		findings = append(findings, finding.Finding{Skill: skill, File: path, Rule: "stays-behind", Severity: finding.Warning, Message: message, Fix: fix})
	}
	move := "Move it into " + a.Short(repository) + ", beside the manifest as it is here, and link it back."
	if _, err := os.Stat(paths.Lockfile()); err == nil && repositoryOf(paths.Lockfile()) != repository {
		staysBehind("", paths.Lockfile(), "the lockfile is not in the manifest's repository, so another machine may get other versions", move)
	}
	for _, s := range skills {
		isOwnWork := s.Tier == workspace.TierCustomized && (s.Source == "" || s.Edited)
		info, err := os.Lstat(s.Dir)
		if s.Scope != workspace.ScopeUser || s.Untracked || !isOwnWork || err != nil || !info.IsDir() || repositoryOf(s.Dir) == repository {
			continue
		}
		staysBehind(s.Name, s.Dir, "you wrote or edited it, and it is not in the manifest's repository", move)
	}
	for _, file := range []string{paths.Manifest(), paths.Lockfile()} {
		data, _ := os.ReadFile(file) // the other checks report a file that cannot be read
		if spellsOutHome(string(data), a.UserHome) {
			staysBehind("", file, "it spells out your home folder, which may have another path on another machine", "Replace "+a.UserHome+" with ~ in it.")
		}
	}
	return findings
}

// repositoryOf is the git repository that a file or folder really is in, or "". A skill's own repository does not count.
func repositoryOf(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	return ignore.Repository(filepath.Dir(resolved))
}

// spellsOutHome looks for a value that starts with the home's path.
func spellsOutHome(text, home string) bool {
	for _, before := range []string{": ", `"`, "'"} {
		if home != "" && strings.Contains(text, before+home+string(filepath.Separator)) {
			return true
		}
	}
	return false
}
