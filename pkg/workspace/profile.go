package workspace

import (
	"context"
	"maps"
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
)

// Profile is a named set of skills in the manifest.
type Profile struct {
	Name   string   `json:"name"`
	Skills []string `json:"skills"`
	// Active is set if exactly these skills are enabled.
	Active bool `json:"active"`
}

// Profiles lists the profiles by name.
func (w *Workspace) Profiles() ([]Profile, error) {
	r, err := w.readRecords(nil)
	if err != nil {
		return nil, err
	}
	profiles, enabled := []Profile{}, r.enabledNames()
	for _, name := range slices.Sorted(maps.Keys(r.manifest.Profiles)) {
		skills := append([]string{}, r.manifest.Profiles[name]...)
		profiles = append(profiles, Profile{name, skills, slices.Equal(slices.Compact(slices.Sorted(slices.Values(skills))), enabled)})
	}
	return profiles, nil
}

func (r *records) enabledNames() []string {
	enabled := []string{}
	for name, entry := range r.wanted.Skills {
		if !entry.Disabled {
			enabled = append(enabled, name)
		}
	}
	slices.Sort(enabled)
	return enabled
}

// SaveProfile records the enabled skills under a name, replacing any profile of that name.
func (w *Workspace) SaveProfile(ctx context.Context, name string) (Report, error) {
	return w.SaveProfileOf(ctx, name, nil)
}

// SaveProfileOf is SaveProfile for the skills that selectors stand for, or with none for the enabled ones.
func (w *Workspace) SaveProfileOf(ctx context.Context, name string, selectors []string) (Report, error) {
	if names.Folder(name) != name || name == "" {
		return newReport(), fault.New(fault.Usage, "%q cannot be a profile's name", name).WithHint("Use lower-case letters, digits and hyphens.")
	}
	return w.change(ctx, "profile save "+name, func(v *view) (wish, error) {
		settings := v.records.manifest.Clone()
		settings.Profiles[name] = v.records.enabledNames()
		if len(selectors) > 0 {
			skills := v.selectAll(selectors).skills
			for _, skill := range skills {
				if len(v.match(skill).skills) == 0 {
					return wish{}, v.unknown(skill)
				}
			}
			settings.Profiles[name] = append([]string{}, slices.Sorted(slices.Values(skills))...)
		}
		return wish{settings: &settings, create: true}, nil
	})
}

// RemoveProfile forgets a profile, and changes no skill.
func (w *Workspace) RemoveProfile(ctx context.Context, name string) (Report, error) {
	return w.change(ctx, "profile remove "+name, func(v *view) (wish, error) {
		_, err := v.profile(name)
		settings := v.records.manifest.Clone()
		delete(settings.Profiles, name)
		return wish{settings: &settings}, err
	})
}

// UseProfile enables exactly the skills of a profile, as one operation. A project can use a
// profile of the user's own, and takes from the user's workspace the skills that it lacks.
func (w *Workspace) UseProfile(ctx context.Context, name string) (Report, error) {
	return w.change(ctx, "profile use "+name, func(v *view) (wish, error) {
		skills, err := v.profile(name)
		if user, _ := v.lender(); err != nil && user != nil && user.records.manifest.Profiles[name] != nil { // one that cannot be read has none
			skills, err = user.profile(name)
		}
		if err != nil {
			return wish{}, err
		}
		wanted := map[string]bool{}
		for _, skill := range skills {
			wanted[skill] = true
		}
		involved := slices.Concat(skills, v.records.enabledNames())
		slices.Sort(involved)
		if len(involved) == 0 {
			return wish{}, err
		}
		return wish{intents: intendNamed(slices.Compact(involved), func(skill string) (intent, error) {
			if !wanted[skill] {
				return v.disable(skill, Selection{})
			}
			in, err := v.enable(skill, Selection{})
			if fault.Is(err, fault.NotFound) {
				if borrowed, ok, err := v.borrow(skill, Installation{}); ok {
					return borrowed, err
				}
				err = fault.From(err).WithHint("Install it again, or drop it from the profile with `skillctl profile save %s`.", name)
			}
			return in, err
		})}, err
	})
}

func (v *view) profile(name string) ([]string, error) {
	skills, found := v.records.manifest.Profiles[name]
	if !found {
		return nil, fault.New(fault.NotFound, "there is no profile %q in %s", name, v.ws.paths.Manifest()).
			WithHint("%s", fault.DidYouMean(name, slices.Sorted(maps.Keys(v.records.manifest.Profiles)), "`skillctl profile list` shows them."))
	}
	return skills, nil
}
