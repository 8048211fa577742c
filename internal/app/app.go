// Package app holds the settings, and opens the workspaces and hubs that they describe.
// The packages below it do the commands' work with an App; none of them prints.
package app

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/config"
	"github.com/skillctl/skillctl/internal/files/layout"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Options are what the process knows: its environment and the global flags.
type Options struct {
	Getenv func(string) string
	// WorkDir and UserHome are absolute; UserHome is "" where the system names none.
	WorkDir  string
	UserHome string
	Version  string

	Global  bool
	Offline bool
	DryRun  bool
	// Interactive says that someone is at the terminal, so that ssh may ask for a passphrase.
	Interactive bool

	// Progress, if set, hears of each event. It is called from several goroutines.
	Progress func(Event)
}

// App is skillctl with its settings loaded.
type App struct {
	Options
	Home   layout.Home
	Config *config.File
	Limits skill.Limits
}

// New reads the settings. It writes nothing.
func New(options Options) (*App, error) {
	a := &App{Options: options}
	switch home := options.Getenv("SKILLCTL_HOME"); {
	case home != "":
		a.Home = layout.Home(a.Abs(home))
	case options.UserHome != "":
		a.Home = layout.Home(filepath.Join(options.UserHome, layout.DataName))
	default:
		return nil, fault.New(fault.Invalid, "there is no home folder to keep skills in").WithHint("Set HOME or SKILLCTL_HOME.")
	}
	if value := options.Getenv("SKILLCTL_OFFLINE"); value != "" {
		on, err := strconv.ParseBool(value)
		a.Offline = a.Offline || on || err != nil
	}
	var err error
	if a.Config, err = config.Read(a.Home.Config()); err != nil {
		return nil, err
	}
	if a.Limits, err = config.Section[skill.Limits](a.Config, "limits"); err != nil {
		return nil, err
	}
	a.Limits = a.Limits.OrDefault()
	return a, nil
}

// Abs resolves a path that the user typed, `~` included.
func (a *App) Abs(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); ok && a.UserHome != "" {
		return filepath.Join(a.UserHome, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(a.WorkDir, path)
}

// IsLocalAddress reports whether an address that the user typed is on this machine.
func (a *App) IsLocalAddress(typed string) bool {
	_, isLocal := address.Parser{WorkDir: a.WorkDir, HomeDir: a.UserHome}.LocalPath(typed)
	return isLocal
}

// Short writes an absolute path for people, with `~` for their home.
func (a *App) Short(path string) string {
	if rel, err := filepath.Rel(a.UserHome, path); err == nil && filepath.IsLocal(rel) {
		return filepath.Join("~", rel)
	}
	return path
}

// IsFolder reports whether path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
