package local

import (
	"context"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Packages serves the skills that a project's dependencies ship.
type Packages struct {
	Limits skill.Limits
	Find   func(ecosystem, name string) (dir string, err error)
}

// Locate implements source.Hub. There are no versions to choose from: the project's
// package manager has chosen, and the skill is whatever it installed.
func (p Packages) Locate(_ context.Context, a address.Address, _ string) (*source.Release, error) {
	if p.Find == nil {
		return nil, fault.New(fault.NotFound, "%s is in a project's dependency, which this program cannot look for", a).WithHint("Use the skillctl command.")
	}
	ecosystem, name, _ := strings.Cut(a.Location, "/")
	dir, err := p.Find(ecosystem, name)
	if err != nil {
		return nil, err
	}
	return &source.Release{
		Address: a,
		Open: func(context.Context) (*source.Tree, error) {
			return source.NewTree("the package "+name, folder(dir), [20]byte{}, p.Limits), nil
		},
		Source: func(s *source.Skill) string { return address.InPackage(ecosystem, name, s.Dir.Path) },
	}, nil
}
