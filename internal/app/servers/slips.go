package servers

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/internal/secret"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// shortestSecret keeps a setting such as AUTH=none from being called a secret.
const shortestSecret = 8

var unbracedVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[\s=:/])\$([A-Za-z_]\w*)`) })

// QuotingSlips warns of the values, typed in a shell, that were probably meant to be a ${VAR}. No warning shows a value.
func (l List) QuotingSlips(config mcpclient.Config) (warnings []string) {
	warn := func(what, problem, advice string) {
		if problem != "" {
			warnings = append(warnings, what+" "+problem+". Add the server again with --force and "+advice+", in single quotes.")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config.Headers)) {
		problem, better := l.slipIn(name, config.Headers[name])
		warn("the header "+name, problem, "--header '"+name+": "+better+"'")
	}
	for _, name := range slices.Sorted(maps.Keys(config.Env)) {
		problem, better := l.slipIn(name, config.Env[name])
		warn("the variable "+name, problem, "--env '"+name+"="+better+"'")
	}
	problem, reference := l.missingBraces(config.URL)
	warn("the URL", problem, reference+" in its place")
	return warnings
}

// slipIn says what is wrong with a named value, if anything, and gives the form that it should have.
func (l List) slipIn(name, value string) (problem, better string) {
	scheme, credential := cutScheme(value)
	if problem, reference := l.missingBraces(credential); problem != "" {
		if !strings.HasPrefix(credential, "$") {
			reference = "…" + reference
		}
		if !strings.HasSuffix(credential, unbracedVariable().FindString(credential)) {
			reference += "…"
		}
		return problem, scheme + reference
	}
	isCredential := scheme != "" || secret.Named(name)
	switch {
	case len(secret.FindRefs(credential)) > 0, filepath.IsAbs(credential):
	case isCredential && credential == "":
		problem = "has no secret in it, as when the shell fills in a variable that is not set"
	case isCredential && len(credential) >= shortestSecret, secret.InText(credential, secret.Mask) != credential:
		problem = "seems to hold a secret, which config.json would keep in plain text"
	}
	return problem, scheme + "${VAR}"
}

// missingBraces finds a $VAR. It names only a variable that is set, since any other may be part of a password.
func (l List) missingBraces(value string) (problem, reference string) {
	found := unbracedVariable().FindStringSubmatch(value)
	if found == nil {
		return "", ""
	}
	name := "VAR"
	if l.app.Getenv(found[1]) != "" {
		name = found[1]
	}
	return "has a $" + name + " without braces, which is never filled in", secret.Ref{Name: name}.String()
}

// cutScheme parts a value such as "Bearer abc". The scheme keeps its space.
func cutScheme(value string) (scheme, credential string) {
	first, rest, _ := strings.Cut(value, " ")
	if strings.EqualFold(first, "bearer") || rest != "" && slices.Contains([]string{"basic", "token"}, strings.ToLower(first)) {
		return first + " ", strings.TrimSpace(rest)
	}
	return "", value
}
