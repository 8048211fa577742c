package inspect

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/ignore"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/format/shell"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// checkDotfiles finds what would not reach a second machine, where the user's manifest is in a git repository.
func checkDotfiles(ctx context.Context, a *app.App, skills []app.Skill) (findings []finding.Finding) {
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
		if s.Scope != workspace.ScopeUser || s.Untracked || s.Missing || s.Link != "" || !isOwnWork || repositoryOf(s.Dir) == repository {
			continue
		}
		if target, err := os.Readlink(s.Dir); err == nil && s.Source == "" {
			folder := disk.LinkPath(filepath.Dir(s.Dir), target)
			staysBehind(s.Name, s.Dir, "it is a link, and the manifest does not say where to", "Record it with `"+shell.Command("skillctl", "install", "-g", "--link", folder)+"`.")
			continue
		}
		staysBehind(s.Name, s.Dir, "you wrote or edited it, and it is not in the manifest's repository", move)
	}
	findings = append(findings, checkIgnoredFiles(ctx, paths)...)
	realHome, _ := filepath.EvalSymlinks(a.UserHome) // "" is in no file
	for _, file := range []string{paths.Manifest(), paths.Lockfile()} {
		data, _ := os.ReadFile(file) // the other checks report a file that cannot be read
		for _, home := range slices.Compact([]string{a.UserHome, realHome}) {
			if spellsOutHome(string(data), home) {
				staysBehind("", file, "it spells out your home folder, which may have another path on another machine", "Replace "+home+" with ~ in it, or with /~ after file://.")
			}
		}
	}
	return findings
}

// checkIgnoredFiles notes the files of the user's skills that git leaves out. That is right for a secret, so it is no warning.
func checkIgnoredFiles(ctx context.Context, paths layout.Workspace) (findings []finding.Finding) {
	manifest, _ := filepath.EvalSymlinks(paths.Manifest()) // it is in the repository, so it exists
	tier := filepath.Join(filepath.Dir(manifest), filepath.Base(paths.Customized()))
	listed, _ := exec.CommandContext(ctx, "git", "-C", tier, "ls-files", "-z", "--others", "--ignored", "--exclude-standard").Output() // no git or no folder, no list
	ignored := map[string][]string{}
	for path := range strings.SplitSeq(string(listed), "\x00") {
		name, file, isInSkill := strings.Cut(path, "/")
		if isInSkill && !slices.ContainsFunc(strings.Split(file, "/"), names.Ignored) {
			ignored[name] = append(ignored[name], file)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(ignored)) {
		findings = append(findings, finding.Finding{
			Skill: name, File: filepath.Join(tier, name), Rule: "stays-behind", Severity: finding.Note,
			Message: "git ignores " + strings.Join(ignored[name], ", ") + ", so another machine gets the skill without that",
			Fix:     "Add what holds no secret with `git add --force`.",
		})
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
	for _, before := range []string{": ", `"`, "'", "file://"} {
		if home != "" && strings.Contains(text, before+home+string(filepath.Separator)) {
			return true
		}
	}
	return false
}
