package audit

import (
	"slices"
	"strings"
	"unicode"
)

const (
	secretName  = `(?i:api_?key|secret(?:_?access)?(?:_?key)?|token|passw(?:or)?d)`
	secretValue = `[\w+=!@#%^&*-]{8}[\w+/=!@#%^&*-]{8,}`
)

// secretPrefixes start the names, such as accessToken, in which the telling word does not stand alone.
var secretPrefixes = []string{"secret", "access", "auth", "api", "refresh", "bearer", "session", "bot", "client", "app", "private", "admin",
	"dbpass", "user", "github", "gitlab", "slack", "openai", "anthropic", "aws", "stripe", "jwt"}

// secretShapes are matched on the text as written. The first group is the secret.
var secretShapes = []struct {
	kind string
	*pattern
}{
	{"an AWS key", on(`\b((?:AKIA|ASIA)[A-Z0-9]{16})\b`)},
	{"a GitHub token", on(`\b(?:gh[pousr]_|github_pat_)(\w{30,})`)},
	{"a GitLab token", on(`\bglpat-([\w-]{20,})`)},
	{"a Slack token", on(`\bxox[abprs]-([\w-]{20,})`)},
	{"a Slack webhook", on(wordStart + `hooks\.slack\.com/services/T\w+/B\w+/(\w{20,})`)},
	{"a Google key", on(`\bAIza([\w-]{35})`)},
	{"an API key", on(`\b(?:sk-|[sr]k_live_|npm_|hf_)([\w-]{24,})`)},
	{"a password or key", on(secretName+`["']? ?[=:] ?["']?(`+secretValue+`)(?:["'\s;]|$)`).
		withWord("key", "apikey", "token", "password", "passwd").withWordStarting(secretPrefixes...).withText("key", "secret", "token", "passw")},
}

var privateKey = on(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n|[\w-]+: .*)*([A-Za-z0-9+/]{40})`)

func hardCodedSecrets(d *document) (seen []sighting) {
	for _, shape := range secretShapes {
		for _, i := range d.candidates([]*pattern{shape.pattern}) {
			if text := d.written(i); hasLongWord(text) {
				for _, groups := range shape.expression().FindAllStringSubmatch(text, -1) {
					if looksRandom(groups[1]) {
						seen = append(seen, sighting{int(d.statements[i].line), shape.kind, groups[1]})
					}
				}
			}
		}
	}
	for _, i := range d.candidates([]*pattern{privateKey}) {
		at := d.statements[i]
		if key := privateKey.expression().FindStringSubmatch(d.text[at.start:min(int(at.end)+200, len(d.text))]); key != nil {
			seen = append(seen, sighting{int(at.line), "a private key", key[1]})
		}
	}
	return seen
}

// hasLongWord reports whether the text has 16 characters in a row that could be a secret.
// Most lines only speak of a token, and need no expression run on them.
func hasLongWord(text string) bool {
	length, digit := 0, false
	for _, c := range []byte(text) {
		if wordByte[c] == 0 && (c == ' ' || strings.IndexByte("=!@#%^&*", c) < 0) {
			length, digit = 0, false
			continue
		}
		length++
		digit = digit || c-'0' < 10
		if length >= 16 && digit {
			return true
		}
	}
	return false
}

// looksRandom tells a secret from a placeholder or a name.
func looksRandom(value string) bool {
	lower := strings.ToLower(value)
	for _, word := range []string{"example", "your", "xxxx", "placeholder", "changeme", "sample", "dummy", "redacted", "here", "test", "abc123", "generate"} {
		if strings.Contains(lower, word) {
			return false
		}
	}
	kind := func(c byte) int {
		return slices.IndexFunc([]func(rune) bool{unicode.IsDigit, unicode.IsUpper, unicode.IsLower}, func(is func(rune) bool) bool { return is(rune(c)) })
	}
	changes, distinct := 0, map[byte]bool{}
	for i := range len(value) {
		distinct[value[i]] = true
		if i > 0 && min(kind(value[i]), kind(value[i-1])) >= 0 && kind(value[i]) != kind(value[i-1]) {
			changes++
		}
	}
	return strings.ContainsAny(value, "0123456789") && len(distinct) >= 10 && (changes >= 4 || len(distinct) >= 20 && changes > 0)
}
