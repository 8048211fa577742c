package registry

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
)

// suffixBytes is the length of the hash of a skill's place that tells it from others of its name.
const suffixBytes = 3

// name is the short form of the slug.
func (d *doc) name() string {
	if d.folder != nil {
		return d.folder.Name
	}
	return d.Key
}

func (v *view) longSlug(n int) string {
	d := &v.docs[n]
	sum := sha256.Sum256([]byte(v.sources[d.source].Name + "\n" + d.Path))
	return d.name() + "-" + hex.EncodeToString(sum[:suffixBytes])
}

// owner picks, among documents that share a name, the one that the bare name finds; -1 if none does.
func (v *view) owner(namesakes []int) int {
	if len(namesakes) == 1 {
		return namesakes[0]
	}
	if i := slices.IndexFunc(namesakes, func(n int) bool { return v.docs[n].folder != nil }); i >= 0 {
		return namesakes[i]
	}
	return -1
}

func (v *view) slugs(numbers []int) []string {
	namesakes := make(map[string][]int, len(numbers))
	for _, n := range numbers {
		namesakes[v.docs[n].name()] = nil
	}
	for n := range v.indexed {
		if d := &v.docs[n]; !d.hidden {
			if found, wanted := namesakes[d.name()]; wanted {
				namesakes[d.name()] = append(found, n)
			}
		}
	}
	slugs := make([]string, len(numbers))
	for i, n := range numbers {
		slugs[i] = v.docs[n].name()
		if v.owner(namesakes[slugs[i]]) != n {
			slugs[i] = v.longSlug(n)
		}
	}
	return slugs
}

func (v *view) filter(keep func(n int, d *doc) bool) (found []int) {
	for n := range v.docs {
		if d := &v.docs[n]; !d.hidden && keep(n, d) {
			found = append(found, n)
		}
	}
	slices.SortFunc(found, v.byName)
	return found
}

func (v *view) find(slug string) []int {
	safe := names.Folder(slug)
	found := v.filter(func(_ int, d *doc) bool { return d.name() == slug || d.name() == safe })
	if owner := v.owner(found); owner >= 0 {
		return []int{owner}
	}
	if len(found) > 0 {
		return found
	}
	if n := v.withLongSlug(slug); n >= 0 {
		return []int{n}
	}
	return v.filter(func(_ int, d *doc) bool { return d.Path == slug || path.Base(d.Path) == slug || d.Key == safe })
}

// withLongSlug is the document that answers to a slug with its suffix, or -1.
func (v *view) withLongSlug(slug string) int {
	cut := len(slug) - len("-") - 2*suffixBytes
	if cut < 0 || slug[cut] != '-' {
		return -1
	}
	for n := range v.indexed {
		if d := &v.docs[n]; !d.Dead && d.name() == slug[:cut] && v.longSlug(n) == slug {
			if copied, ok := v.copies[v.place(n)]; ok && copied >= 0 {
				return copied
			} else if !d.hidden {
				return n
			}
		}
	}
	return -1
}

// Find returns the skill with a slug, or else all skills with that name or folder.
func (r *Registry) Find(ctx context.Context, slug string) ([]Entry, error) {
	return answer(ctx, r, func(v *view) ([]Entry, error) { return v.entries(v.find(slug)) })
}

// WithPrefix returns the skills whose names start with prefix, by name.
func (r *Registry) WithPrefix(ctx context.Context, prefix string) ([]Entry, error) {
	return answer(ctx, r, func(v *view) ([]Entry, error) {
		return v.entries(v.filter(func(_ int, d *doc) bool { return strings.HasPrefix(d.name(), prefix) }))
	})
}

// Suggest returns up to three names that a slug which finds nothing may have meant.
func (r *Registry) Suggest(ctx context.Context, slug string) ([]string, error) {
	const most = 3
	return answer(ctx, r, func(v *view) (near []string, err error) {
		var all []string
		for _, n := range v.ordered() {
			all = append(all, v.docs[n].name())
		}
		if nearest := fault.Nearest(slug[:min(len(slug), 100)], slices.Compact(all)); nearest != "" {
			near = append(near, nearest)
		}
		found, err := v.search(Query{Text: slug, Limit: 4 * most})
		if err != nil {
			return nil, err
		}
		for _, hit := range found.Hits {
			name := names.Folder(hit.Name)
			matched := found.Highlight(name, func(string) string { return "" }) != name
			if matched && len(near) < most && !slices.Contains(near, name) {
				near = append(near, name)
			}
		}
		return near, nil
	})
}
