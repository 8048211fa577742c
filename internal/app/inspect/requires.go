package inspect

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Machine is what requirements are checked against.
type Machine struct {
	// OS is a value of GOOS.
	OS         string
	Getenv     func(string) string
	HasProgram func(string) bool
}

// OnPath reports whether a program can be started by that name. It starts nothing.
func OnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Unmet lists what the skill requires and the machine lacks.
func (m Machine) Unmet(s *skill.Skill) []finding.Finding {
	var found []finding.Finding
	add := func(rule, message, fix string) {
		found = append(found, finding.Finding{Rule: rule, Severity: finding.Warning, File: skill.FileName, Message: message, Fix: fix})
	}
	if !m.among(s.Requires.OS) {
		add("wrong-os", fmt.Sprintf("works only on %s, and this is %s", english.WordSeries(s.Requires.OS, "and"), m.OS), "Disable it on this machine.")
		return found
	}
	for _, program := range s.Requires.Bins {
		if !m.HasProgram(program) {
			add("missing-program", "needs the program "+program+", which is not on PATH", m.howToGet(s.Install, program))
		}
	}
	if choices := s.Requires.AnyBins; len(choices) > 0 && !slices.ContainsFunc(choices, m.HasProgram) {
		add("missing-program", "needs "+english.WordSeries(choices, "or")+", and none is on PATH", m.howToGet(s.Install, choices...))
	}
	for _, variable := range s.Requires.Env {
		if m.Getenv(variable) == "" {
			add("missing-variable", "needs the variable "+variable+", which is not set", "Set it where your agent starts.")
		}
	}
	return found
}

// among reports whether the machine's system is listed; an empty list allows all.
func (m Machine) among(systems []string) bool {
	aliases := map[string]string{"macos": "darwin", "mac": "darwin", "osx": "darwin", "win32": "windows", "win": "windows"}
	return len(systems) == 0 || slices.ContainsFunc(systems, func(system string) bool {
		system = strings.ToLower(system)
		return system == m.OS || aliases[system] == m.OS
	})
}

var installCommands = map[string]string{
	"brew": "brew install", "node": "npm install -g", "npm": "npm install -g", "go": "go install",
	"uv": "uv tool install", "pip": "pip install", "pipx": "pipx install", "cargo": "cargo install", "gem": "gem install",
	"apt": "apt install", "dnf": "dnf install", "winget": "winget install", "choco": "choco install", "scoop": "scoop install",
}

// People paste the command, so a package must be one plain word that is no option.
var plainPackage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w@][\w@./:+=-]*$`) })

// howToGet words the author's advice, preferring a package manager that is present.
func (m Machine) howToGet(steps []skill.InstallStep, programs ...string) string {
	advice, best := "Install it, or add its folder to PATH.", 0
	for _, step := range steps {
		provides := slices.ContainsFunc(step.Bins, func(bin string) bool { return slices.Contains(programs, bin) })
		if !m.among(step.OS) || len(step.Bins) > 0 && !provides {
			continue
		}
		command := installCommands[strings.ToLower(step.Kind)]
		manager, _, _ := strings.Cut(command, " ")
		plain := plainPackage().MatchString(step.Package)
		text, rank := "", 0
		switch {
		case plain && command != "":
			text = "Its author suggests `" + command + " " + step.Package + "`."
			rank = 3
			if m.HasProgram(manager) {
				rank++
			}
		case plain && strings.HasPrefix(step.Package, "https://"):
			text = "Its author suggests a download from " + step.Package
			rank = 2
		case step.Label != "":
			text = fmt.Sprintf("Its author says %q.", step.Label)
			rank = 1
		}
		if rank > 0 && (provides || slices.Contains(programs, step.Package)) {
			rank += 4
		}
		if rank > best {
			advice, best = text, rank
		}
	}
	return advice
}
