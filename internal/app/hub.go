package app

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/format/address"
)

// Hub makes a client for one job. The caller closes it.
func (a *App) Hub() *hub.Client { return hub.New(a.hubOptions()) }

func (a *App) hubOptions() hub.Options {
	timeout, err := time.ParseDuration(a.Getenv("SKILLCTL_TIMEOUT"))
	if err != nil {
		timeout, _ = time.ParseDuration(a.Getenv("SKILLCTL_TIMEOUT") + "s") // a bare number, or else the default
	}
	return hub.Options{
		Offline:   a.Offline,
		WorkDir:   a.WorkDir,
		HomeDir:   a.UserHome,
		UserAgent: "skillctl/" + a.Version,
		CacheDir:  a.Home.HubAnswers(),
		Limits:    a.Limits,
		Stream:    true,
		Timeout:   max(timeout, 0),
		Progress:  func(step string) { a.Tell(Downloading{Step: step}) },

		FindPackage: a.packageFinder(),

		GitHubURL:     a.Getenv("SKILLCTL_GITHUB_URL"),
		GitHubToken:   cmp.Or(a.Getenv("GITHUB_TOKEN"), a.Getenv("GH_TOKEN")),
		Interactive:   a.Interactive,
		ProgramDir:    a.WorkDir,
		SSHAgent:      a.Getenv("SSH_AUTH_SOCK"),
		SSHKnownHosts: filepath.SplitList(a.Getenv("SSH_KNOWN_HOSTS")),

		ClawHubURL:    cmp.Or(a.Getenv("CLAWHUB_REGISTRY"), a.Getenv("CLAWDHUB_REGISTRY")),
		ClawHubToken:  a.Getenv("CLAWHUB_TOKEN"),
		ClawHubConfig: a.clawHubConfig(),
		SkillsShURL:   a.Getenv("SKILLS_API_URL"),
		SkillsMPURL:   a.Getenv("SKILLSMP_API_URL"),
		SkillsMPKey:   a.Getenv("SKILLSMP_API_KEY"),
		LobeHubURL:    a.Getenv("SKILLCTL_LOBEHUB_URL"),
		ModelScopeURL: a.Getenv("SKILLCTL_MODELSCOPE_URL"),
	}
}

// clawHubConfig is where `clawhub login` keeps its token.
func (a *App) clawHubConfig() string {
	if path := cmp.Or(a.Getenv("CLAWHUB_CONFIG_PATH"), a.Getenv("CLAWDHUB_CONFIG_PATH")); path != "" {
		return a.Abs(path)
	}
	dir := a.Getenv("XDG_CONFIG_HOME")
	switch runtime.GOOS {
	case "darwin":
		dir = filepath.Join(a.UserHome, "Library", "Application Support")
	case "windows":
		dir = cmp.Or(dir, a.Getenv("APPDATA"))
	}
	if dir = cmp.Or(dir, filepath.Join(a.UserHome, ".config")); !filepath.IsAbs(dir) {
		return ""
	}
	// The client still uses the file of its former name, if that is the only one.
	for _, name := range []string{"clawhub", "clawdhub"} {
		if _, err := os.Stat(filepath.Join(dir, name, "config.json")); err == nil {
			return filepath.Join(dir, name, "config.json")
		}
	}
	return filepath.Join(dir, "clawhub", "config.json")
}

// WithoutSecrets is an address as it can be shown.
func WithoutSecrets(typed string) string {
	shown, _, _ := strings.Cut(address.Redact(typed), "?")
	return shown
}
