package mcpfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/secret"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// WithoutSecrets makes a server fit for a file that a team shares. Each value of
// env and headers that could be a secret becomes a reference to one of the
// variables that it returns. A credential anywhere else is refused.
func WithoutSecrets(key string, c mcpclient.Config) (_ mcpclient.Config, variables []string, err error) {
	if masked := c.Masked(); masked.URL != c.URL || masked.Command != c.Command || !slices.Equal(masked.Args, c.Args) {
		return c, nil, fault.New(fault.Risky, "its url or command line holds what looks like a credential, which must not go into a project's file").
			WithHint("Put a ${VAR} in its place (see `skillctl mcp show %s`), or export to your own file with -g.", key)
	}
	c.Env = maps.Clone(c.Env)
	c.Headers = maps.Clone(c.Headers)
	refer := func(name string) string {
		variables = append(variables, name)
		return secret.Ref{Name: name}.String()
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if harmless(name, c.Env[name]) {
			continue
		}
		variable := name
		if soleReference(secret.Ref{Name: name}.String()) == "" {
			variable = variableName(name)
		}
		c.Env[name] = refer(variable)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		if value := c.Headers[name]; strings.HasPrefix(value, "Bearer ") && !harmless(name, value) {
			c.Headers[name] = "Bearer " + refer(variableName(key+"_TOKEN"))
		} else if !harmless(name, value) {
			c.Headers[name] = refer(variableName(key + "_" + name))
		}
	}
	return c, variables, nil
}

// harmless is true only for what cannot be a secret, since a password can look like any word.
func harmless(name, value string) bool {
	if value == "" || secret.OnlyRefs(value) {
		return true
	}
	number, err := strconv.ParseUint(value, 10, 16)
	return !secret.Named(name) && (err == nil && (number < 1000 || strings.HasSuffix(strings.ToUpper(name), "PORT")) || slices.Contains([]string{
		"true", "false", "yes", "no", "on", "off", "trace", "debug", "info", "warn", "warning", "error",
		"production", "development", "stdio", "utf-8", "application/json",
	}, strings.ToLower(value)))
}

func variableName(text string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(text))
	if name[0] <= '9' {
		return "_" + name
	}
	return name
}
