package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/check/signature"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// Policies are read only when a skill is about to become visible, so that one
// which cannot be read keeps nobody from removing or disabling a skill.

// usePolicies sets those that the gate goes by. steps may give baselines their next ones.
func (v *view) usePolicies(steps []*step) {
	locks := maps.Clone(v.records.lockfile.Collections)
	isFresh := map[string]bool{}
	for _, s := range steps {
		if s.err != nil && s.fallback != nil {
			s = s.fallback
		}
		if c := s.Collection; c != nil && c.After.Lock != nil {
			locks[c.Name] = c.After.Lock
			isFresh[c.Name] = c.After.Lock != c.Before.Lock
		}
	}
	v.collectionLocks = locks
	v.policies = sync.OnceValues(func() (policy.Set, error) {
		set, err := v.standingPolicies()
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(locks)) {
			switch {
			case isFresh[name]:
			case v.records.manifest.Collections[name] == nil:
				continue
			default:
				if err := v.confirmPolicy(name, locks[name]); err != nil {
					return nil, err
				}
			}
			set = set.With(locks[name].Policy)
		}
		return set, v.ws.checkBaselinesAreLocked(v.records.manifest, locks)
	})
}

// checkBaselinesAreLocked fails for a baseline whose policy is not known yet.
func (w *Workspace) checkBaselinesAreLocked(m *manifest.Manifest, locks map[string]*lockfile.Collection) error {
	for _, name := range slices.Sorted(maps.Keys(m.Collections)) {
		if locks[name] == nil && address.Stored(m.Collections[name].Entry.Source).IsBaseline() {
			return fault.New(fault.StaleLock, "the policy of the baseline %s is not known, since %s lacks it", name, w.paths.Lockfile()).
				WithHint("Run `skillctl sync` in %s.", w.paths.Root)
		}
	}
	return nil
}

// readStandingPolicies reads all but those of this workspace's baselines.
func (v *view) readStandingPolicies() (set policy.Set, err error) {
	w := v.ws
	machine, err := readPolicyFile(w.machinePolicyFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	set = set.With(machine)
	if path := w.options.Getenv("SKILLCTL_POLICY"); path != "" {
		named, err := readPolicyFile(w.abs(path))
		if err != nil {
			return nil, err
		}
		set = set.With(named)
	}
	if w.paths.IsProject {
		users, err := w.usersPolicies()
		if err != nil {
			return nil, err
		}
		set = append(set, users...)
	}
	own, err := withCertificates(v.records.manifest.Policy, besideOnDisk(w.tree, w.paths.Root))
	return set.With(own), err
}

func (w *Workspace) machinePolicyFile() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(cmp.Or(w.options.Getenv("ProgramData"), `C:\ProgramData`), "skillctl", "policy.yaml")
	}
	return "/etc/skillctl/policy.yaml"
}

func readPolicyFile(path string) (*policy.Policy, error) {
	data, _, err := disk.Disk{}.ReadFile(path)
	_, missing := os.Lstat(path)
	if err == nil && data == nil {
		// A link that leads nowhere is a policy that cannot be read, and not one that is absent.
		return nil, fault.New(fault.NotFound, "cannot read the policy: %w", cmp.Or(missing, errors.New(path+" is a link to nothing"))).
			WithHint("Put the file there, or correct SKILLCTL_POLICY if that names it.")
	}
	if err != nil {
		return nil, err
	}
	p, err := policy.ParseFile(path, data)
	if err != nil {
		return nil, err
	}
	return withCertificates(p, besideOnDisk(disk.Disk{}, filepath.Dir(path)))
}

// usersPolicies are those of the user's own manifest and baselines, which hold in every project.
func (w *Workspace) usersPolicies() (policy.Set, error) {
	user, err := w.usersWorkspace()
	if err != nil {
		return nil, err
	}
	data, _, err := user.tree.ReadFile(user.paths.Manifest())
	if err != nil {
		return nil, err
	}
	m, err := user.parseManifest(user.paths.Manifest(), data)
	if err != nil {
		return nil, err
	}
	own, err := withCertificates(m.Policy, besideOnDisk(user.tree, user.paths.Root))
	if err != nil || len(m.Collections) == 0 {
		return policy.Set{}.With(own), err
	}
	if data, _, err = user.tree.ReadFile(user.paths.Lockfile()); err != nil {
		return nil, err
	}
	l, err := user.parseLockfile(user.paths.Lockfile(), data)
	if err != nil {
		return nil, err
	}
	return slices.Concat(policy.Set{}.With(own), baselinePolicies(m, l)), user.checkBaselinesAreLocked(m, l.Collections)
}

// recordedPolicies takes the lockfile's word for those of the baselines. That serves to choose what to download, and not for the gate.
func (v *view) recordedPolicies() (policy.Set, error) {
	set, err := v.standingPolicies()
	return slices.Concat(set, baselinePolicies(v.records.manifest, v.records.lockfile)), err
}

// baselinePolicies are those that a lockfile holds for a manifest's baselines.
func baselinePolicies(m *manifest.Manifest, l *lockfile.Lockfile) (set policy.Set) {
	for _, name := range slices.Sorted(maps.Keys(m.Collections)) {
		if lock := l.Collections[name]; lock != nil {
			set = set.With(lock.Policy)
		}
	}
	return set
}

// fileReader gives a file by its path from a policy's own, or nil if there is none.
type fileReader func(path string) ([]byte, error)

func besideOnDisk(d disk.Disk, dir string) fileReader {
	return func(path string) ([]byte, error) {
		data, _, err := d.ReadFile(disk.LinkPath(dir, path))
		return data, err
	}
}

// withCertificates is a copy of a policy, which may be nil, with the files that its signers name.
func withCertificates(p *policy.Policy, read fileReader) (*policy.Policy, error) {
	if p == nil {
		return nil, nil
	}
	whole := *p
	whole.Certificates = map[string]string{}
	for _, signer := range p.Signers {
		data, err := read(signer.Path)
		if err != nil {
			return nil, err
		}
		switch {
		case data == nil:
			err = errors.New("it is not there")
		case len(data) > policy.MaxFileBytes || bytes.Contains(data, []byte("PRIVATE KEY")):
			err = errors.New("it holds a private key, or more than 1 MiB")
		default:
			_, err = signature.ParseTrust(data)
		}
		if err != nil {
			return nil, fault.New(fault.Invalid, "%s names the signer %s, but %v", p.File, signer.Path, err).
				WithHint("That has to be a PEM file of certificates or public keys. Its path starts at the policy's folder.")
		}
		whole.Certificates[signer.Path] = string(data)
	}
	return &whole, nil
}
