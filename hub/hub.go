// Package hub turns an address into skills, and searches the public hubs.
//
// It reads local folders and archives, git repositories on any host, ClawHub,
// skills.sh, SkillsMP and plain URLs. It installs nothing and runs nothing that it reads.
//
// Its errors have a method ErrorCode() string, which gives a code such as not_found,
// choice_needed, integrity, network, auth or rate_limited.
package hub

import (
	"cmp"
	"strings"
	"time"

	"github.com/skillctl/skillctl/hub/internal/clawhub"
	"github.com/skillctl/skillctl/hub/internal/git"
	"github.com/skillctl/skillctl/hub/internal/local"
	"github.com/skillctl/skillctl/hub/internal/site"
	"github.com/skillctl/skillctl/hub/internal/skillsmp"
	"github.com/skillctl/skillctl/hub/internal/skillssh"
	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/files/clawhubconfig"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Options configure a Client. The zero value reaches the public services anonymously.
type Options struct {
	// Offline refuses every source that is not on this machine.
	Offline bool
	// WorkDir anchors relative paths. HomeDir stands for ~ and holds .ssh.
	WorkDir, HomeDir string
	UserAgent        string
	// CacheDir keeps the hubs' search answers, and which account reads a repository. It may be empty.
	CacheDir string
	Limits   skill.Limits
	// Stream keeps memory bounded, however much is fetched. Files then have Content in place
	// of Data, and are read through their methods; a Bundle's Skill has no Body.
	Stream bool
	// Timeout is how long a server may stay silent: 30 seconds by default.
	Timeout time.Duration
	// Progress takes a line about a long download. It may be called concurrently.
	Progress func(string)

	// GitHubURL is where github.com addresses really go. Each token is sent to its own service only.
	GitHubURL, GitHubToken string
	// The other URLs replace each hub's base URL. ClawHubConfig is the path of the
	// official client's config.json, whose token is used if ClawHubToken is empty.
	ClawHubURL, ClawHubToken, ClawHubConfig string
	SkillsShURL                             string
	SkillsMPURL, SkillsMPKey                string
	LobeHubURL, ModelScopeURL               string
	// SSHAgent is the path of the agent's socket, and SSHKnownHosts replaces the usual files.
	SSHAgent      string
	SSHKnownHosts []string

	// Environ is the environment of git, ssh and gh, which are used where they are
	// installed and the user has set them up. If it is nil, they inherit this process's.
	Environ []string
	// ProgramDir is where those programs run, if not in WorkDir. Relative paths in the
	// user's settings start there, and it decides which of git's includeIf sections apply.
	ProgramDir string
	// Interactive lets ssh ask on the terminal, for a passphrase or about an unknown host.
	Interactive bool
	// FindPackage gives the folder of a project's installed package, for a dependency: address.
	// The ecosystem is npm, python or cargo. It may be nil, and may be called concurrently.
	FindPackage func(ecosystem, name string) (dir string, err error)
}

// Client reads sources. It is safe for concurrent use. It asks for a repository's
// refs once, so a long-lived program makes a new Client for each job.
type Client struct {
	parser address.Parser
	git    *git.Hub
	web    *web.Client
	hubs   map[address.Kind]source.Hub

	// localSiblings holds the skills of each local folder that was searched for a need.
	localSiblings source.Once[skillIndex]

	searchable []searchable
	cacheDir   string

	limits skill.Limits
	stream bool
}

// New makes a Client without touching the disk or the network.
func New(options Options) *Client {
	limits := options.Limits.OrDefault()
	c := &Client{parser: address.Parser{WorkDir: options.WorkDir, HomeDir: options.HomeDir}, limits: limits, stream: options.Stream}
	c.web = web.New(web.Options{Offline: options.Offline, UserAgent: options.UserAgent, Timeout: options.Timeout, Progress: options.Progress})
	c.git = &git.Hub{
		Web: c.web, Limits: limits, GitHubURL: options.GitHubURL, GitHubToken: options.GitHubToken,
		SSH:     git.SSHOptions{HomeDir: options.HomeDir, Agent: options.SSHAgent, KnownHosts: options.SSHKnownHosts},
		Environ: options.Environ, ProgramDir: cmp.Or(options.ProgramDir, options.WorkDir),
		WorkDir: options.WorkDir, CacheDir: options.CacheDir, Interactive: options.Interactive,
	}
	claw := &clawhub.Hub{
		Web: c.web, Git: c.git, Limits: limits,
		Base: base(options.ClawHubURL, clawhubconfig.PublicRegistry), Token: options.ClawHubToken, ConfigPath: options.ClawHubConfig,
	}
	sh := skillssh.Hub{Web: c.web, Base: base(options.SkillsShURL, address.SkillsShOrigin)}
	mp := skillsmp.Hub{Web: c.web, Git: c.git, Base: base(options.SkillsMPURL, "https://skillsmp.com"), Key: options.SkillsMPKey}
	c.hubs = map[address.Kind]source.Hub{
		address.Local:      &local.Hub{Limits: limits},
		address.Dependency: local.Packages{Limits: limits, Find: options.FindPackage},
		address.Git:        c.git,
		address.ClawHub:    claw,
		address.SkillsMP:   mp,
		address.Site: &site.Hub{
			Web: c.web, Limits: limits, SkillsSh: sh.Base, HomeDir: options.HomeDir, GitLogin: c.git.StoredLogin,
			LobeHub: base(options.LobeHubURL, "https://market.lobehub.com"), ModelScope: base(options.ModelScopeURL, "https://www.modelscope.cn"),
		},
	}
	c.cacheDir, c.searchable = options.CacheDir, []searchable{
		{Searcher: claw, name: "clawhub", base: claw.Base, byDefault: true},
		{Searcher: sh, name: "skills.sh", base: sh.Base, byDefault: true},
		// Without a key it answers only 50 searches a day.
		{Searcher: mp, name: "skillsmp", base: mp.Base, byDefault: mp.Key != ""},
	}
	return c
}

func base(mirror, public string) string {
	return strings.TrimRight(cmp.Or(strings.TrimSpace(mirror), public), "/")
}

// Close releases connections and temporary files. Bundles stay valid.
func (c *Client) Close() error {
	c.web.Close()
	return c.git.Close()
}
