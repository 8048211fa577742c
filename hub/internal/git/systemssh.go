package git

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// sshTarget is an SSH address, taken apart.
type sshTarget struct {
	// destination is [user@]host.
	destination      string
	host, port, path string
}

// parseSSHTarget reads ssh://user@host/path and [user@]host:path. It refuses a user or
// host that ssh could take for an option, or that a ProxyCommand would hand to a shell.
func parseSSHTarget(label, location string) (sshTarget, error) {
	var t sshTarget
	if !strings.Contains(location, "://") {
		t.destination, t.path, _ = strings.Cut(location, ":")
		t.host = t.destination[strings.LastIndexByte(t.destination, '@')+1:]
	} else if u, err := url.Parse(location); err == nil {
		t = sshTarget{destination: u.Hostname(), host: u.Hostname(), port: u.Port(), path: u.Path}
		if u.User != nil {
			t.destination = u.User.Username() + "@" + t.host
		}
		if strings.HasPrefix(t.path, "/~") {
			t.path = t.path[1:]
		}
	}
	isPlain := regexp.MustCompile(`^(\w[\w.+=@-]*@)?[\w:][\w.:-]*$`).MatchString(t.destination)
	if !isPlain || t.path == "" || t.path[0] == '-' {
		return t, fault.New(fault.Invalid, "%s is not a valid SSH address", label).WithHint("Write it as git@host:owner/repo.git.")
	}
	return t, nil
}

func shellQuoted(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "!", `'\!'`).Replace(text) + "'"
}

// sshProgram is the command that git would run to reach an SSH address.
type sshProgram struct {
	// argv starts every run. It is nil where only git can start the command.
	argv []string
	// isSSH says that it is called ssh, and is no wrapper around it.
	isSSH bool
	// hasConfig says that the user gave it a configuration file.
	hasConfig bool
}

// sshProgram follows git's order: GIT_SSH_COMMAND, core.sshCommand, GIT_SSH, ssh. It reports false if there is none.
func (s *setup) sshProgram() (sshProgram, bool) {
	isSSH := func(program string) bool {
		name := path.Base(filepath.ToSlash(strings.Trim(program, `"'`)))
		return strings.TrimSuffix(strings.ToLower(name), ".exe") == "ssh"
	}
	if line := strings.TrimSpace(cmp.Or(s.getenv("GIT_SSH_COMMAND"), s.get("core.sshcommand"))); line != "" {
		found := sshProgram{isSSH: isSSH(strings.Fields(line)[0]), hasConfig: strings.Contains(line, " -F")}
		if shell := s.find("sh"); shell != "" {
			found.argv = []string{shell, "-c", line + ` "$@"`, "ssh"}
		}
		return found, true
	}
	program := cmp.Or(s.getenv("GIT_SSH"), "ssh")
	if filepath.Base(program) == program {
		program = cmp.Or(s.find(program), s.getenv("GIT_SSH"))
	}
	return sshProgram{argv: []string{program}, isSSH: isSSH(program)}, program != ""
}

// systemSSH runs commands on one server with the user's OpenSSH.
type systemSSH struct {
	hub     *Hub
	host    *web.Host
	label   string
	target  sshTarget
	program sshProgram
	run     programs
	// options hold the port, and what the hub was told about the user's SSH set-up.
	options []string
	// homeMoved says that ssh also looks for each key in the wrong home, and will complain.
	homeMoved bool
	// asked says that a login needed the user at the terminal.
	asked atomic.Bool
}

func (h *Hub) newSystemSSH(ctx context.Context, r *route, target sshTarget, program sshProgram) *systemSSH {
	c := &systemSSH{hub: h, host: serverAt(r.target), label: r.service.Name, target: target, program: program, run: r.setup.with("GIT_PROTOCOL=version=2")}
	if h.SSH.Agent != "" {
		c.run = c.run.with("SSH_AUTH_SOCK=" + h.SSH.Agent)
	}
	if target.port != "" {
		c.options = []string{"-p", target.port}
	}
	if len(h.SSH.KnownHosts) > 0 {
		c.addFiles("UserKnownHostsFile", h.SSH.KnownHosts...)
	}
	if program.isSSH && program.argv != nil {
		c.moveHome(ctx, h.SSH.HomeDir)
	}
	return c
}

func (c *systemSSH) addFiles(option string, paths ...string) {
	quoted := make([]string, len(paths))
	for i, file := range paths {
		quoted[i] = `"` + strings.NewReplacer("%", "%%", `"`, `\"`).Replace(filepath.ToSlash(file)) + `"`
	}
	c.options = append(c.options, "-o", option+"="+strings.Join(quoted, " "))
}

// describe asks ssh which settings it would use, without connecting. Only OpenSSH can say.
func (c *systemSSH) describe(ctx context.Context) (string, bool) {
	return c.run.output(ctx, "", c.program.argv[0], slices.Concat(c.program.argv[1:], []string{"-G"}, c.options, []string{c.target.destination})...)
}

// isOpenSSH decides as git does: by ssh.variant, by the program's name, or by trying -G.
func (c *systemSSH) isOpenSSH(ctx context.Context, s *setup) bool {
	switch variant := cmp.Or(s.getenv("GIT_SSH_VARIANT"), s.get("ssh.variant"), "auto"); {
	case c.program.argv == nil:
		return false
	case variant != "auto":
		return variant == "ssh"
	case c.program.isSSH:
		return true
	case containsAny(strings.ToLower(strings.Join(c.program.argv, " ")), "plink", "putty"):
		return false // these may answer an unknown option with a dialog
	}
	_, understood := c.describe(ctx)
	return understood
}

// moveHome points ssh at home/.ssh. OpenSSH looks only in the home that the system has
// on record for the account, which in a container or a CI job is often not $HOME.
func (c *systemSSH) moveHome(ctx context.Context, home string) {
	exists := func(file string) bool {
		_, err := os.Stat(file)
		return err == nil
	}
	account, err := user.Current()
	if err != nil || home == "" || filepath.Clean(home) == filepath.Clean(account.HomeDir) || !exists(filepath.Join(home, ".ssh")) {
		return
	}
	c.run, c.homeMoved = c.run.with("HOME="+home), true
	if config := filepath.Join(home, ".ssh", "config"); exists(config) && !c.program.hasConfig {
		c.options = append(c.options, "-F", config)
	}
	moved := func(files ...string) (found []string) {
		for _, file := range files {
			for _, prefix := range []string{"~/", "%d/", account.HomeDir + "/"} {
				if below, ok := strings.CutPrefix(file, prefix); ok && exists(filepath.Join(home, below)) {
					found = append(found, filepath.Join(home, below))
				}
			}
		}
		return found
	}
	description, _ := c.describe(ctx)
	for line := range strings.Lines(description) {
		option, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch option {
		case "identityfile", "certificatefile", "identityagent":
			if files := moved(value); files != nil {
				c.addFiles(option, files...)
			}
		case "userknownhostsfile":
			if files := moved(strings.Fields(value)...); files != nil {
				c.addFiles(option, append(files, strings.Fields(value)...)...)
			}
		}
	}
}

// start runs a command on the server, and waits for its first output. Only where that
// fails for want of an answer, and there is a terminal, does ssh run again and ask.
func (c *systemSSH) start(ctx context.Context, command string) (*session, error) {
	waiting := c.hub.Web.Waiting(c.label)
	s, err := c.startOnce(ctx, command, false)
	waiting.Stop()
	if !c.hub.Interactive || !fault.Is(err, fault.Auth) {
		return s, err
	}
	c.hub.terminal.Lock()
	defer c.hub.terminal.Unlock()
	c.hub.Web.Report("")
	c.asked.Store(true)
	return c.startOnce(ctx, command, true)
}

func (c *systemSSH) startOnce(ctx context.Context, command string, mayAsk bool) (*session, error) {
	args := slices.Concat(c.program.argv[1:], c.options, []string{"-o", "SendEnv=GIT_PROTOCOL"})
	prepare, timeout := c.run.silent, c.hub.Web.Timeout
	if mayAsk {
		args = append(args, "-o", "ConnectTimeout="+strconv.Itoa(int(timeout.Seconds())+1))
		prepare, timeout = c.run.command, 0
	} else if c.program.isSSH && !c.run.scriptsPassphrase() { // a wrapper such as sshpass answers for the user
		args = append(args, "-o", "BatchMode=yes")
	}
	args = append(args, c.target.destination, command)
	done, err := c.host.Login(ctx)
	if err != nil {
		return nil, web.Unreachable(ctx, c.label, err)
	}
	defer done()
	s, err := startSession(c.label, func(lifetime context.Context) *exec.Cmd { return prepare(lifetime, c.program.argv[0], args...) }, c.explain)
	if err != nil {
		return nil, err
	}
	return s, s.ask(ctx, nil, timeout)
}

func (c *systemSSH) transport() *sessionTransport {
	return &sessionTransport{web: c.hub.Web, host: c.host, service: web.Service{Name: c.label}, connect: func(ctx context.Context) (*session, error) {
		return c.start(ctx, "git-upload-pack "+shellQuoted(c.target.path))
	}}
}

const (
	// sshFailed is the exit status of ssh itself, as opposed to that of the command on the server.
	sshFailed = 255
	// noSuchCommand is the exit status of a shell, here or on the server, that does not find a program.
	noSuchCommand = 127
)

func (c *systemSSH) explain(status int, output string) error {
	var lines []string
	for line := range strings.Lines(output) {
		isNoise := containsAny(line, "debug1:", "debug2:", "debug3:", "Warning: Permanently added") || c.homeMoved && strings.HasPrefix(line, "no such identity")
		if !isNoise {
			lines = append(lines, line)
		}
	}
	said := web.Excerpt(strings.Join(lines[max(0, len(lines)-4):], " "))
	switch {
	case strings.Contains(output, "HOST IDENTIFICATION HAS CHANGED"):
		return fault.New(fault.Auth, "the host key of %s is not the one in known_hosts", c.target.host).
			WithHint("Someone may be intercepting the connection. Check the new key with the host's owner before you replace the old one.")
	case strings.Contains(output, "Host key verification failed"):
		return fault.New(fault.Auth, "%s, or a jump host on the way, is not in known_hosts", c.target.host).
			WithHint("Connect to it once with ssh, and check its fingerprint there.")
	case containsAny(output, "Permission denied (", "Too many authentication failures"):
		return fault.New(fault.Auth, "%s accepts none of your SSH keys: %s", c.label, said).
			WithHint("Load the right key with ssh-add, or use the HTTPS address. Without a terminal, ssh cannot ask for a passphrase.")
	case said == "" && status == sshFailed:
		return fault.New(fault.Network, "ssh cannot reach %s, and does not say why", c.label).
			WithHint("Your settings may keep it quiet. Run `ssh -v` with that host to see the cause.")
	case said == "":
		return web.Empty(c.label)
	case status == noSuchCommand:
		return fault.New(fault.Invalid, "a program that is needed to read %s is missing: %s", c.label, said).
			WithHint("Check GIT_SSH_COMMAND and git's core.sshCommand, and that the server has git.")
	case status == sshFailed:
		return fault.New(fault.Network, "ssh cannot reach %s: %s", c.label, said).WithHint("Check the address, your connection and ~/.ssh/config.")
	}
	return hiddenError{fault.New(fault.NotFound, "%s cannot be read: %s", c.label, said).
		WithHint("Check the address, and that your SSH key may read that repository.")}
}
