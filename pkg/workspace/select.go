package workspace

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// selected is what some selectors stand for.
type selected struct {
	// skills also has each word that matches nothing, which a verb then takes for a skill's name.
	skills []string
	// collections are those that were selected as a whole. Their members are among the skills.
	collections []string
}

// Select gives the skills that a selector stands for: a skill's name, a collection's name
// (or collection:NAME), a source, or a glob. One that matches nothing is a not_found error.
func (w *Workspace) Select(ctx context.Context, selector string) (skills []string, err error) {
	err = w.guarded(ctx, false, func() error {
		v, err := w.look()
		if err != nil {
			return err
		}
		defer v.close()
		found := v.match(selector)
		skills = found.skills
		if len(found.skills)+len(found.collections) == 0 {
			return v.unknown(selector)
		}
		return nil
	})
	return skills, err
}

// selectAll settles the words of a command. No word stands for all that the manifest wants.
func (v *view) selectAll(words []string) (all selected) {
	if len(words) == 0 {
		return v.match("*")
	}
	for _, word := range words {
		found := v.match(word)
		if len(found.skills)+len(found.collections) == 0 && word != "*" {
			found.skills = []string{word}
		}
		all.skills = append(all.skills, found.skills...)
		all.collections = append(all.collections, found.collections...)
	}
	return selected{skills: union(nil, all.skills), collections: union(nil, all.collections)}
}

func (v *view) match(word string) (found selected) {
	r := v.records
	_, isBuiltin := v.builtins[word]
	collection, namesCollection := strings.CutPrefix(word, manifest.CollectionPrefix)
	switch {
	case r.wanted.Skills[word] != nil, isBuiltin, v.customized.has(word):
		return selected{skills: []string{word}}
	case word == "*":
		return selected{skills: slices.Sorted(maps.Keys(r.wanted.Skills)), collections: r.collectionNames()}
	case r.manifest.Collections[collection] != nil:
		found.collections = []string{collection}
	case namesCollection:
	case isSource(word):
		found = v.matchSource(word)
	case isGlob(word):
		for _, name := range slices.Sorted(maps.Keys(r.wanted.Skills)) {
			if matches, _ := path.Match(word, name); matches { // a bad pattern matches nothing
				found.skills = append(found.skills, name)
			}
		}
	}
	for _, collection := range found.collections {
		found.skills = union(found.skills, r.wantedMembersOf(collection))
	}
	return found
}

func (v *view) matchSource(word string) (found selected) {
	r, home := v.records, v.ws.options.Hub.HomeDir
	wanted, err := address.Parser{WorkDir: v.ws.options.WorkDir, HomeDir: home}.Parse(word)
	if err != nil {
		return found
	}
	covers := func(source string) bool {
		stored, err := address.Parser{WorkDir: v.ws.paths.Root, HomeDir: home}.Parse(source)
		return err == nil && wanted.Covers(stored)
	}
	for _, name := range slices.Sorted(maps.Keys(r.wanted.Skills)) {
		if covers(r.wanted.Skills[name].Source) {
			found.skills = append(found.skills, name)
		}
	}
	for _, name := range r.collectionNames() {
		if covers(r.manifest.Collections[name].Entry.Source) {
			found.collections = append(found.collections, name)
		}
	}
	return found
}

func isGlob(word string) bool { return strings.ContainsAny(word, "*?[") }

// isSource is false for a bare ./ or ../, which is more likely a slip than a wish for all that came from below it.
func isSource(word string) bool {
	return strings.ContainsAny(word, `/\:`) && strings.Trim(word, `./\`) != ""
}

func (r *records) collectionNames() []string { return slices.Sorted(maps.Keys(r.manifest.Collections)) }

// unknown is the error for a word that stands for nothing in the workspace.
func (v *view) unknown(word string) error {
	r := v.records
	advice := "`skillctl list` shows the names."
	if v.ws.paths.IsProject {
		advice += " Add -g for a skill of your own workspace."
	}
	known := slices.Concat(slices.Sorted(maps.Keys(r.wanted.Skills)), r.collectionNames(), slices.Sorted(maps.Keys(v.builtins)), v.customized.names())
	if v.usersWorkspaceHas(word) {
		advice = "Add -g: that is in your own workspace, and not in this project."
		known = nil
	}
	for _, name := range r.collectionNames() {
		if r.manifest.Collections[name].Excludes(word) {
			advice = "You exclude it from " + name + "; `skillctl install " + word + "` brings it back."
		}
	}
	what := "there is no skill %q in %s"
	switch {
	case strings.HasPrefix(word, manifest.CollectionPrefix):
		what = "there is no %s in %s"
	case isSource(word):
		what = "there is no skill from %q in %s"
		word = address.Redact(word)
	case isGlob(word):
		what = "there is no skill that matches %q in %s"
	}
	return fault.New(fault.NotFound, what, word, v.ws.paths.Root).
		WithHint("%s", fault.DidYouMean(strings.TrimPrefix(word, manifest.CollectionPrefix), known, advice))
}

// usersWorkspaceHas reports whether a word, typed in a project, stands for something that the user installed for themselves.
func (v *view) usersWorkspaceHas(word string) bool {
	user, _ := v.lender() // it only chooses a hint
	if user == nil {
		return false
	}
	found := user.match(word)
	return len(found.collections) > 0 || slices.ContainsFunc(found.skills, func(name string) bool { return user.records.wanted.Skills[name] != nil })
}
