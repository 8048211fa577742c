// Package secret masks credentials, and finds them in addresses and command lines.
package secret

import (
	"slices"
	"strings"
	"unicode"
)

// Stars stands for the hidden part of a masked value.
const Stars = "****"

// Mask shows only the ends of a value, as in sk-****1234, and nothing of a
// short one. A value made of references to the environment is shown whole.
func Mask(value string) string {
	runes := []rune(value)
	switch {
	case value == "" || OnlyRefs(value):
		return value
	case len(runes) < 12:
		return Stars
	}
	return string(runes[:3]) + Stars + string(runes[len(runes)-4:])
}

// Named reports whether a flag, variable or parameter of this name usually holds a credential.
func Named(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 || words[0] == "no" {
		return false
	}
	last := words[len(words)-1]
	return slices.Contains([]string{"pat", "pwd", "pass", "sig", "auth", "bearer"}, last) ||
		slices.ContainsFunc([]string{"key", "token", "secret", "password", "passwd", "passphrase", "signature", "credential", "credentials", "authorization", "cookie"},
			func(ending string) bool { return strings.HasSuffix(last, ending) })
}

// shaped reports whether value starts as the tokens of well-known services do.
func shaped(value string) bool {
	return len(value) >= 16 && slices.ContainsFunc(
		[]string{"sk-", "sk_live_", "sk_test_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "tvly-", "AKIA", "AIza", "eyJ"},
		func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}
