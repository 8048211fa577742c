package suggest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/project"
	"github.com/skillctl/skillctl/pkg/skill"
)

// mostPerPackage keeps a package that ships dozens of skills from burying the rest.
const mostPerPackage = 5

// offerShipped offers the skills in the installed direct dependencies, and covers their technologies.
func (s *suggester) offerShipped(dependencies []project.Dependency) {
	packages := s.app.Packages()
	seen := map[string]bool{}
	for _, d := range dependencies {
		whole := address.InPackage(string(d.Ecosystem), d.Name, "")
		if seen[whole] || address.Stored(whole).Kind != address.Dependency { // which also refuses a name that is a path
			continue
		}
		seen[whole] = true
		installed, _ := packages.Find(d.Ecosystem, d.Name) // one that is not installed ships nothing
		offered := 0
		for _, folder := range installed.Skills {
			if offered == mostPerPackage {
				s.warn(fmt.Sprintf("%s ships %d skills; `skillctl install %s` has them all", d.Name, len(installed.Skills), whole))
				break
			}
			if s.offerFolder(d, installed.Dir, folder) {
				offered++
			}
		}
	}
}

func (s *suggester) offerFolder(d project.Dependency, dir, folder string) (offered bool) {
	path := filepath.Join(dir, folder)
	parsed, err := skill.Load(path, s.app.Limits)
	if parsed == nil {
		s.warn(fmt.Sprintf("a skill of %s is left out: %s", d.Name, err))
		return false
	}
	if parsed.Internal {
		return false
	}
	s.stack.coverPackage(d)
	found := library.Found{
		Name: cmp.Or(parsed.Name, filepath.Base(path)), Description: parsed.Description, Path: path, Owner: d.Name,
		Source:   address.InPackage(string(d.Ecosystem), d.Name, folder),
		Category: cmp.Or(strings.ToLower(parsed.Category), "uncategorized"), Tags: append([]string{}, parsed.Tags...), Risk: parsed.Risk,
	}
	if s.isTaken(found) {
		return false
	}
	s.add(Offer{SearchResult: library.SearchResult{Found: found}, Because: d.Name + ", in " + d.File + ", ships it", Shipped: true}, parsed.Body)
	return true
}
