package secret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// InArgs applies change to each credential on a command line: what follows a
// flag such as --token, and what InText finds in any other argument.
func InArgs(args []string, change func(string) string) []string {
	out := slices.Clone(args)
	for i, arg := range args {
		if i > 0 && isSecretFlag(args[i-1]) && !strings.HasPrefix(arg, "-") {
			out[i] = change(arg)
		} else {
			out[i] = InText(arg, change)
		}
	}
	return out
}

func isSecretFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.ContainsAny(arg, "= ") && Named(arg)
}

// InText applies change to each credential in an address, a shell command, a
// connection string or JSON. It parses none of them, since they may hold references.
func InText(text string, change func(string) string) string {
	found := slices.Concat(namedValues(text), inAddresses(text), tokens(text))
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i := 0; i < len(found); {
		joined := found[i]
		for i++; i < len(found) && found[i].start < joined.end; i++ {
			joined.end = max(joined.end, found[i].end)
		}
		out.WriteString(text[done:joined.start] + change(text[joined.start:joined.end]))
		done = joined.end
	}
	return out.String() + text[done:]
}

type span struct{ start, end int }

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// label is what may name a value: `${NAME:-`, `NAME=`, `"NAME": ` or `--NAME `.
	label = lazyPattern(`\$\{(\w+):-|([\w./-]+)\\?["']?[ \t]*[=:][ \t]*|(--?[\w-]+)[ \t]+`)
	// labelled is the value after a label, in quotes or bare.
	labelled   = lazyPattern(`^(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|\\"(.*?)\\"|((?i:bearer |basic |token )?[^\s&;"']+))`)
	webAddress = lazyPattern(`(\w+)://(\S+)`)
	addressBit = lazyPattern(`[^/?&=#"']+`)
	word       = lazyPattern(`[\w-]+(?:\.[\w-]{16,})*`)
)

// namedValues finds the values whose name says that they are credentials.
func namedValues(text string) (found []span) {
	for _, match := range label().FindAllStringSubmatchIndex(text, -1) {
		name, start := group(match), match[1]
		if written := text[name.start:name.end]; !Named(written) || strings.Contains(written, "/") || strings.HasPrefix(text[start:], "//") {
			continue
		}
		if isFlag := match[6] >= 0; isFlag && strings.HasPrefix(text[start:], "-") || strings.HasPrefix(text[start:], `{"`) {
			continue // the next flag, or an object whose members have names of their own
		}
		if isDefault := match[2] >= 0; isDefault {
			found = append(found, span{start, start + max(0, strings.IndexByte(text[start:], '}'))})
			continue
		}
		var value span
		if inner := labelled().FindStringSubmatchIndex(text[start:]); inner != nil {
			value = group(inner)
		}
		value = span{start + value.start, start + value.end}
		// In an argument that is one setting, the value may hold any character.
		before := text[:name.start]
		whole := before == "" || strings.HasPrefix(before, "-") && strings.IndexAny(before, "= ") == len(before)-1
		if whole && !OnlyRefs(text[value.start:value.end]) {
			value = span{start, len(text)}
		}
		found = append(found, value)
	}
	return found
}

// group is the one group of a match that took part in it.
func group(match []int) span {
	at := 2 + slices.IndexFunc(match[2:], func(offset int) bool { return offset >= 0 })
	return span{match[at], match[at+1]}
}

// inAddresses finds passwords, and the random parts of an address that some services use as a key.
func inAddresses(text string) (found []span) {
	for _, match := range webAddress().FindAllStringSubmatchIndex(text, -1) {
		web, start, rest := strings.HasPrefix(text[match[2]:], "http"), match[4], text[match[4]:match[5]]
		user := userOf(rest)
		if login, _, hasPassword := strings.Cut(user, ":"); hasPassword {
			found = append(found, span{start + len(login) + 1, start + len(user) - 1})
		} else if web && user != "" {
			found = append(found, span{start, start + len(user) - 1})
		}
		for _, bit := range addressBit().FindAllStringIndex(rest, -1) {
			if part := rest[bit[0]:bit[1]]; web && !strings.ContainsAny(part, ".@:$") && looksRandom(part) {
				found = append(found, span{start + bit[0], start + bit[1]})
			}
		}
	}
	return found
}

// tokens finds credentials by their look. A long run in a single letter case is more often a commit or an id.
func tokens(text string) (found []span) {
	for _, match := range word().FindAllStringIndex(text, -1) {
		w := text[match[0]:match[1]]
		if shaped(w) || looksRandom(w) && w != strings.ToLower(w) && w != strings.ToUpper(w) {
			found = append(found, span{match[0], match[1]})
		}
	}
	return found
}

// looksRandom reports whether text is long, and switches to digits and capitals more often than a name would.
func looksRandom(text string) bool {
	turns, last := 0, ' '
	for _, r := range text {
		if unicode.IsDigit(r) != unicode.IsDigit(last) || unicode.IsUpper(r) && unicode.IsLower(last) {
			turns++
		}
		last = r
	}
	return len(text) >= 24 && turns*4 >= len(text)
}
