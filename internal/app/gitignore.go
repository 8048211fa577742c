package app

import (
	"os"
	"path/filepath"
	"time"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/ignore"
)

const homeIgnores = `# What stays on this machine when this folder is in a dotfiles repository.
# skillctl wrote this file once. It is yours to change.

# Downloads, the history, and what "skillctl sync" makes again.
/cache/
/state/
/active_skills/
/.config.json.lock
.skillctl-*/
.*.staged*

# The links of "install --link". The manifest says where they lead.
/customized_skills/*
!/customized_skills/*/

# Secrets. The settings hold those of your MCP servers.
/config.json
.env
.env.*
!.env.example
!.env.sample
!.env.template
.envrc
.netrc

# Never part of a skill.
.DS_Store
.venv/
__pycache__/
node_modules/
`

// GuardHomeAround runs a command, and gives skillctl's home a .gitignore if it has none. An earlier
// release's home stays as it was stored until it is in a git repository, or its manifest or settings change.
func (a *App) GuardHomeAround(command func() error) error {
	if _, err := os.Lstat(a.Home.GitIgnore()); err == nil || a.DryRun {
		return command()
	}
	home, err := filepath.EvalSymlinks(string(a.Home))
	if err == nil && ignore.Repository(home) != "" {
		a.writeGitIgnore()
		return command()
	}
	before := a.lastEdit()
	failure := command()
	isNew := err != nil && IsFolder(string(a.Home))
	if isNew || !a.lastEdit().Equal(before) {
		a.writeGitIgnore()
	}
	return failure
}

// lastEdit is when the user's manifest or settings were last written.
func (a *App) lastEdit() (last time.Time) {
	for _, path := range []string{a.Home.User().Manifest(), a.Home.Config()} {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}

func (a *App) writeGitIgnore() {
	// A home that cannot be written gains nothing to keep out.
	_ = atomicfile.Write(a.Home.GitIgnore(), atomicfile.Options{NoSync: true}, atomicfile.Bytes([]byte(homeIgnores)))
}
