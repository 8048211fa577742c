package abilities

import (
	"slices"
	"strings"
	"unicode"
)

var (
	placeholder = lazy(`\$\([^()]*\)|\$?\{+[^{}]*\}+|\$\w+|%s`)
	hostName    = lazy(`^(?:\[[0-9a-f:.]+\]|[\pL\pN*_.-]+)`)
	// Without a scheme, only its ending tells a host from a file.
	bareHost = lazy(`^(?:[\w.-]+@)?((?:[\w-]+\.)+(?:com|net|org|io|dev|app|ai|co|xyz|cn|ru|example)|(?:\d+\.){3}\d+)(?:$|[:/])`)
	// networkWords are the starts of what names a host with no scheme.
	networkWords = []string{"curl ", "wget ", "ssh ", "scp ", "nc ", "git@"}
)

// hostsIn finds the host of each URL, and those that a network command is given.
func hostsIn(text string) (hosts []string) {
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "://")
		if !found {
			break
		}
		end := strings.IndexAny(after, " \t\n\x00/?#\\\"'`<>")
		if end < 0 {
			end = len(after)
		}
		scheme := strings.ToLower(before[max(0, len(before)-len("https")):])
		isWeb := strings.HasSuffix(scheme, "http") || scheme == "https"
		if host := hostOf(after[:end]); strings.ContainsAny(host, ".:") || isWeb && host != "" {
			hosts = append(hosts, host)
		}
		rest = after
	}
	for line := range strings.Lines(text) {
		if !slices.ContainsFunc(networkWords, func(word string) bool { return strings.Contains(line, word) }) {
			continue
		}
		for word := range strings.FieldsSeq(line) {
			if groups := bareHost().FindStringSubmatch(strings.ToLower(strings.Trim(word, "\"'`(),;"))); groups != nil {
				hosts = append(hosts, groups[1])
			}
		}
	}
	return hosts
}

// hostOf drops a login and a port. It is "" where a variable stands for the whole name.
func hostOf(authority string) string {
	authority = authority[strings.LastIndexByte(authority, '@')+1:]
	name := hostName().FindString(strings.ToLower(placeholder().ReplaceAllLiteralString(authority, "*")))
	if !strings.ContainsFunc(name, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return ""
	}
	return strings.TrimRight(name, ".*_-")
}

var (
	// lookup is how the common languages ask the environment for a name.
	lookup = lazy(`(?i:\b(?:environ(?:\.get|\.pop|\.setdefault)?|getenv|lookupenv|getenvironmentvariable|env(?:\.get|\.fetch|::var|::var_os)?)|\$_ENV)\s*[\[({]\s*["'](\w+)["']` +
		`|\b(?:process|Bun|meta)\.env\??\.(\w+)|(?i:\$\{?env:)(\w+)|\$ENV\{(\w+)`)
	unpacked = lazy(`\{([^{}]*)\}\s*=\s*process\.env\b`)
	// A shell's variables count only in capitals, as the environment's are by custom.
	shellUse        = lazy(`\$\{?([A-Z][A-Z0-9_]+)\b`)
	shellAssignment = lazy(`^\s*(?:(?:export|local|readonly|declare)\s+(?:-\w+\s+)?)?([A-Z][A-Z0-9_]+)=`)
)

// variablesIn finds the environment variables that a file reads. With mayBeShell, those
// include each $NAME that an earlier line has not set.
func variablesIn(text string, mayBeShell bool) (names []string) {
	if strings.Contains(text, "= process.env") || strings.Contains(text, "=process.env") {
		for _, groups := range unpacked().FindAllStringSubmatch(text, -1) {
			names = append(names, unpackedNames(groups[1])...)
		}
	}
	// An agent fills these in before any shell sees them.
	set := map[string]bool{"ARGUMENTS": true, "CLAUDE_SKILL_DIR": true, "CLAUDE_SESSION_ID": true}
	for line := range strings.Lines(text) {
		if strings.Contains(line, "env") || strings.Contains(line, "Env") || strings.Contains(line, "ENV") {
			for _, groups := range lookup().FindAllStringSubmatch(line, -1) {
				names = append(names, strings.Join(groups[1:], ""))
			}
		}
		if mayBeShell && strings.Contains(line, "$") {
			for _, groups := range shellUse().FindAllStringSubmatch(line, -1) {
				if !set[groups[1]] {
					names = append(names, groups[1])
				}
			}
		}
		if mayBeShell && strings.Contains(line, "=") {
			if groups := shellAssignment().FindStringSubmatch(line); groups != nil {
				set[groups[1]] = true
			}
		}
	}
	return names
}

// unpackedNames reads JavaScript's `A, B: b, C = "x"`.
func unpackedNames(list string) (names []string) {
	for item := range strings.SplitSeq(list, ",") {
		words := strings.FieldsFunc(item, func(r rune) bool { return r == ':' || r == '=' || unicode.IsSpace(r) })
		if len(words) > 0 {
			names = append(names, words[0])
		}
	}
	return names
}
