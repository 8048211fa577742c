package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
)

// lookAtUser reads the user's own workspace, whose folders are closed with this view's.
func (v *view) lookAtUser() (*view, error) {
	if !v.ws.paths.IsProject {
		return nil, nil
	}
	ws, err := v.ws.usersWorkspace()
	if err != nil {
		return nil, err
	}
	user, err := ws.look()
	if err == nil {
		v.others = append(v.others, user.customized, user.active)
	}
	return user, err
}

// borrow is the intent to install one of the user's own skills in a project, at its locked version and with no network.
func (v *view) borrow(name string, how Installation) (in intent, ok bool, err error) {
	user, err := v.lender()
	if err != nil || user == nil || user.records.of(name).Entry == nil {
		return intent{}, false, err
	}
	found, err := user.find(name)
	if err != nil || !found.inTier() && found.record.Entry.Source == "" {
		return intent{}, false, err // a builtin, which the project has too
	}
	bundle, err := found.asBundle()
	if err != nil {
		return intent{}, true, err
	}
	if in, err = v.installBundle(name, bundle, how); err != nil {
		return intent{}, true, err
	}
	in.message = cmp.Or(in.message, "from your own workspace")
	if lock := found.record.Lock; lock != nil && in.lock != nil {
		in.lock.Accepted = lock.Accepted
		in.lock.Audit = lock.Audit
		if found.condition.holdsWork() {
			in.warnings = append(in.warnings, name+" comes as it was installed, without your edits")
		}
	}
	return in, true, nil
}

// asBundle is a skill's pristine files, with its source. One that has no known version counts as hand-written.
func (s *installed) asBundle() (bundle hub.Bundle, err error) {
	ws, lock := s.view.ws, s.record.Lock
	if !lock.Satisfies(s.record.Entry.Source) || lock.Unpinned {
		if !s.inTier() {
			return bundle, s.notAtHand()
		}
		bundle.Name = s.name
		bundle.Files, err = s.tier.load()
		return bundle, err
	}
	bundle = hub.Bundle{
		Name: cmp.Or(lock.Name, s.name), Source: lock.Source, Resolved: lock.Resolved, Tag: lock.Tag,
		Folder: lock.Folder, Upstream: lock.Upstream, Origins: lock.Origins, Date: lock.Date, Needs: lock.Needs, Files: ws.store.Get(lock.Digest),
	}
	if s.view.isBaseline(lock.Collection) {
		bundle.Tag = "" // a bundle's tag is its source's word
	}
	if path, isLocal := ws.localPath(lock.Source); isLocal && !strings.HasPrefix(lock.Source, "file:") && !filepath.IsAbs(lock.Source) {
		bundle.Source = path
	}
	if bundle.Files == nil && s.tier.digest == lock.Digest {
		bundle.Files, err = s.tier.load()
	}
	if bundle.Files == nil {
		return bundle, cmp.Or(err, s.notAtHand())
	}
	bundle.Files = withExecutables(bundle.Files, lock.Executable)
	return bundle, nil
}

func (s *installed) notAtHand() error {
	return fault.New(fault.NotFound, "your own workspace lists %s, but its files are not on this machine", s.name).
		WithHint("Run `skillctl -g sync %s` first.", s.name)
}

// HasAtHand reports whether Install can take a skill that is not installed by its name alone:
// a collection of the workspace leaves it out or, for a project, the user's own workspace has it.
func (w *Workspace) HasAtHand(ctx context.Context, name string) (has bool) {
	_ = w.withView(ctx, false, func(v *view) error { // a workspace that cannot be read has nothing
		_, has = v.rejoin(name, false)
		if user, _ := v.lender(); user != nil && user.records.of(name).Entry != nil {
			has = true
		}
		has = has && v.records.of(name).Entry == nil
		return nil
	})
	return has
}
