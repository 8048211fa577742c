package git

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// maxSettingsBytes bounds a .gitmodules, .gitattributes or .lfsconfig.
const maxSettingsBytes = 1 << 20

// checkout is a commit as `git clone --recurse-submodules` with Git LFS would give it.
// It is a source.Store and a source.Mounter.
type checkout struct {
	mu sync.Mutex
	// parts are by their folder, which is "" for the repository itself.
	parts map[string]*part
}

// part is the commit of one repository in a checkout.
type part struct {
	*repository
	dir  string
	root id

	settings source.Once[*gitconfig.Config]
}

// partAt gives the innermost part that holds a path.
func (c *checkout) partAt(file string) *part {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.parts) > 1 && file != "" {
		if found := c.parts[file]; found != nil {
			return found
		}
		file = file[:max(0, strings.LastIndexByte(file, '/'))]
	}
	return c.parts[""]
}

func (c *checkout) List(dir source.Entry) ([]source.Entry, error) {
	return c.partAt(dir.Path).List(dir)
}

func (c *checkout) Prefetch(ctx context.Context, files []source.Entry, limit int64) error {
	byPart := map[*part][]source.Entry{}
	for _, file := range files {
		owner := c.partAt(file.Path)
		byPart[owner] = append(byPart[owner], file)
	}
	// The parts share the limit, or a skill could multiply it by its submodules.
	for owner, files := range byPart {
		if err := owner.Prefetch(ctx, files, limit); err != nil {
			return err
		}
		size, err := owner.fetchLarge(ctx, files, limit)
		if err != nil {
			return err
		}
		limit = max(0, limit-size)
	}
	return nil
}

func (c *checkout) Read(file source.Entry, limit int64) (skill.Content, error) {
	return c.partAt(file.Path).readReal(file, limit)
}

// Mount implements source.Mounter.
func (c *checkout) Mount(ctx context.Context, submodule source.Entry) (root [20]byte, origin string, err error) {
	owner := c.partAt(submodule.Path)
	inOwner := strings.TrimPrefix(submodule.Path[len(owner.dir):], "/")
	candidates, err := owner.submoduleAddresses(ctx, inOwner)
	for _, a := range candidates {
		var opened *part
		opened, err = owner.openSubmodule(ctx, a, submodule)
		if err == nil {
			c.mu.Lock()
			c.parts[submodule.Path] = opened
			c.mu.Unlock()
			a.Version = id(submodule.ID).String()
			return opened.root, a.String(), nil
		}
	}
	return root, "", err
}

func (p *part) openSubmodule(ctx context.Context, a address.Address, submodule source.Entry) (*part, error) {
	if _, onGitHub := a.GitHubRepo(); !onGitHub {
		if err := p.route.checkElsewhere(ctx, a.Location); err != nil {
			return nil, err
		}
	}
	if path, isLocal := a.LocalPath(); isLocal {
		parent, _ := p.address.LocalPath() // only a local repository can name one
		if err := p.hub.checkLocalSubmodule(parent, path); err != nil {
			return nil, err
		}
	}
	repo, err := p.hub.repository(ctx, a, false)
	if err != nil {
		return nil, err
	}
	root, err := repo.rootOf(ctx, submodule.ID)
	return &part{repository: repo, dir: submodule.Path, root: root}, err
}

// submoduleAddresses gives the places to get a submodule from: on this machine the
// copy that is checked out, and then its URL in .gitmodules.
func (p *part) submoduleAddresses(ctx context.Context, dir string) ([]address.Address, error) {
	modules, err := p.settingsFile(ctx, ".gitmodules")
	if err != nil {
		return nil, err
	}
	entries := modules.Section("submodule").Subsections
	i := slices.IndexFunc(entries, func(entry *gitconfig.Subsection) bool { return path.Clean(entry.Option("path")) == dir })
	if i < 0 || entries[i].Option("url") == "" || entries[i].Option("update") == "none" {
		return nil, source.ErrLeftOut
	}
	var candidates []address.Address
	if workTree, isLocal := p.address.LocalPath(); isLocal {
		checkedOut := filepath.Join(workTree, filepath.FromSlash(dir))
		if _, err := os.Stat(filepath.Join(checkedOut, ".git")); err == nil {
			here, err := p.address.Submodule(checkedOut)
			if err != nil {
				return nil, err
			}
			candidates = append(candidates, here)
		}
	}
	named, err := p.address.Submodule(entries[i].Option("url"))
	if err != nil {
		return candidates, err
	}
	// Authors write the address that they push to. Whoever reads the parent over HTTPS may have no SSH key.
	if repo, onGitHub := named.GitHubRepo(); onGitHub && isSSH(named.Location) && p.route.http != nil {
		candidates = append(candidates, address.Address{Kind: address.Git, Location: address.GitHubHost + repo})
	}
	return append(candidates, named), nil
}

// settingsFile reads a file in git's configuration format at the root. A missing one is empty.
func (p *part) settingsFile(ctx context.Context, name string) (*gitconfig.Config, error) {
	return p.settings.Do(ctx, name, func() (*gitconfig.Config, error) {
		text, _, err := p.smallFile(ctx, p.root, name)
		if err != nil {
			return nil, err
		}
		settings := gitconfig.New()
		if gitconfig.NewDecoder(strings.NewReader(text)).Decode(settings) != nil {
			return nil, fault.New(fault.Invalid, "%s in %s is not in git's format", name, p.label).WithHint("Ask the repository's owner to correct it.")
		}
		// Section adds one that is missing, which must not happen once several goroutines read.
		settings.Section("submodule")
		settings.Section("lfs")
		return settings, nil
	})
}

// smallFile gives the text of a file in a folder, or "", and the folder's entries.
func (p *part) smallFile(ctx context.Context, folder id, name string) (string, []source.Entry, error) {
	entries, err := p.List(source.Entry{ID: folder})
	i := slices.IndexFunc(entries, func(entry source.Entry) bool { return entry.Name == name && entry.Mode.IsRegular() })
	if i < 0 {
		return "", entries, err
	}
	var data []byte
	err = p.Prefetch(ctx, entries[i:i+1], maxSettingsBytes)
	if err == nil {
		data, err = p.backend.read(entries[i].ID, maxSettingsBytes)
	}
	if errors.Is(err, source.ErrTooLarge) {
		return "", nil, fault.New(fault.Invalid, "%s in %s is larger than 1 MiB", name, p.label).WithHint("Clone it, and install from the folder.")
	} else if err != nil {
		return "", nil, err
	}
	text, err := textfile.Decode(name, data)
	return text, entries, err
}
