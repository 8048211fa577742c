package secret

import (
	"regexp"
	"strings"
	"sync"
)

// Ref is a reference to the environment: ${VAR} or ${VAR:-default}.
// ${env:VAR}, as pasted from an editor's file, is ${VAR}.
type Ref struct {
	Name       string
	Default    string
	HasDefault bool
}

func (r Ref) String() string {
	if r.HasDefault {
		return "${" + r.Name + ":-" + r.Default + "}"
	}
	return "${" + r.Name + "}"
}

var refPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(env:)?[A-Za-z_]\w*(:-[^}]*)?\}`) })

// ReplaceRefs replaces each reference by the result of calling with on it.
func ReplaceRefs(value string, with func(Ref) string) string {
	if !strings.Contains(value, "${") {
		return value
	}
	return refPattern().ReplaceAllStringFunc(value, func(written string) string {
		var ref Ref
		ref.Name, ref.Default, ref.HasDefault = strings.Cut(written[2:len(written)-1], ":-")
		ref.Name = strings.TrimPrefix(ref.Name, "env:")
		return with(ref)
	})
}

// FindRefs lists the references in value.
func FindRefs(value string) []Ref {
	var refs []Ref
	ReplaceRefs(value, func(ref Ref) string {
		refs = append(refs, ref)
		return ""
	})
	return refs
}

// OnlyRefs reports whether value holds nothing of its own but an HTTP
// authentication scheme or punctuation, as `${TOKEN}` and `Bearer ${TOKEN}` do.
func OnlyRefs(value string) bool {
	rest := ReplaceRefs(value, func(ref Ref) string { return ref.Default })
	switch strings.ToLower(strings.Trim(rest, " :;,/")) {
	case "", "bearer", "basic", "token":
		return rest != value
	}
	return false
}
