package suggest

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/skillctl/skillctl/internal/format/aliases"
	"github.com/skillctl/skillctl/internal/project"
)

// namesIn lists what a dependency may be called in a skill's name, as words: its
// whole name, and the parts that stand for a family, such as spring boot or laravel.
func namesIn(d project.Dependency) (whole []string, parts [][]string) {
	vendor, name := vendorAndName(d)
	whole = aliases.Words(name)
	if d.Ecosystem == project.Language || d.Ecosystem == project.Tool || d.Ecosystem == project.Image && vendor == "" {
		return whole, nil
	}
	whole = withoutPackaging(whole)
	owner := withoutPackaging(aliases.Words(vendor))
	switch {
	case d.Ecosystem == project.NPM && vendor == "types":
		return nil, nil
	case len(whole) == 0: // laravel/framework, @angular/core
		whole = owner
	case vendor != "" && !slices.Equal(owner, whole): // @sentry/react is Sentry's, and no sign of React
		whole = slices.Concat(owner, whole)
	}
	for _, words := range [][]string{whole, owner} {
		for length := 1; length <= min(len(words), longestName); length++ {
			parts = append(parts, words[:length])
		}
	}
	return whole, parts
}

// vendorAndName splits a dependency by the custom of its ecosystem.
func vendorAndName(d project.Dependency) (vendor, name string) {
	switch d.Ecosystem {
	case project.NPM, project.Composer:
		if vendor, name, ok := strings.Cut(strings.TrimPrefix(d.Name, "@"), "/"); ok {
			return vendor, name
		}
	case project.Go:
		unversioned, _, _ := module.SplitPathVersion(d.Name)
		if !strings.HasPrefix(unversioned, "golang.org/x/") { // those are the standard library's annex
			return "", path.Base(unversioned)
		}
		return "", ""
	case project.Maven:
		group, artifact, _ := strings.Cut(d.Name, ":")
		steps := strings.Split(group, ".")
		if artifact == "" { // a plugin's id, such as com.android.application
			return steps[min(1, len(steps)-1)], ""
		}
		return "", artifact
	case project.Image:
		dir, image := path.Split(d.Name)
		if dir != "" && slices.Contains(genericParts, image) { // dotnet/sdk
			return path.Base(dir), ""
		}
		return "", image
	case project.Action: // only a setup step names a tool, as hashicorp/setup-terraform does
		if _, tool, isSetup := strings.Cut(d.Name, "/setup-"); isSetup && !strings.HasPrefix(d.Name, "actions/") {
			return "", tool
		}
		return "", ""
	}
	return "", d.Name
}

// A package that is named with a platform is made for it or with it, as go-redis and rust-just are.
var (
	platforms    = []string{"go", "golang", "py", "python", "rs", "rust", "ruby", "php", "java", "js", "node"}
	genericParts = []string{"core", "framework", "client", "server", "runtime", "sdk", "api", "cli", "lib", "test"}
)

// withoutPackaging drops the words at the ends of a name that say how a thing is packaged, and not what it is.
func withoutPackaging(words []string) []string {
	isPackaging := func(word string) bool { return slices.Contains(platforms, word) || slices.Contains(genericParts, word) }
	for len(words) > 0 && isPackaging(words[0]) {
		words = words[1:]
	}
	for len(words) > 0 && isPackaging(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return words
}
