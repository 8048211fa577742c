package app

import (
	"cmp"
	"sync"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/project"
)

// Packages are those installed for the project that the working folder is in, or would start.
func (a *App) Packages() *project.Installed {
	root := a.Unattended().ProjectRoot()
	return project.NewInstalled(cmp.Or(root, a.WorkDir), project.Machine{Home: a.UserHome, Getenv: a.Getenv})
}

// packageFinder is hub.Options.FindPackage. Most jobs never call it, so it looks at nothing before that.
func (a *App) packageFinder() func(ecosystem, name string) (string, error) {
	packages := sync.OnceValue(a.Packages)
	return func(ecosystem, name string) (string, error) {
		found, err := packages().Find(project.Ecosystem(ecosystem), name)
		if err == nil && len(found.Skills) == 0 {
			err = fault.New(fault.NotFound, "the installed version of %s ships no skill", name).
				WithHint("Install the version that the project locks, or remove the skill that came from it.")
		}
		return found.Dir, err
	}
}
