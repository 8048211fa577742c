package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/committed"
	"github.com/skillctl/skillctl/pkg/skill"
)

// A pull changes the manifest and the lockfile, and the skills follow only with the next sync,
// unless they are committed too. In between, what is behind must not be taken for an edit.

// lag says whether a skill's folder rests on another version than the locked one.
type lag int

const (
	inStep lag = iota
	// behind: a sync would replace the folder.
	behind
	// behindWithEdits: a sync would have to merge it.
	behindWithEdits
)

func (s *installed) lag() lag {
	switch {
	case s.condition == absent, s.condition == locked, s.condition == patched:
		return inStep
	case !s.lockHasMoved(), s.record.Lock.Is(s.tier.digest):
		return inStep
	case s.condition == edited:
		return behindWithEdits
	}
	return behind
}

// lockHasMoved reports whether the lockfile names another version than the folder started from.
func (s *installed) lockHasMoved() bool {
	lock, base := s.record.Lock, s.baseDigest()
	return lock != nil && !lock.IsBuiltin() && base != "" && !lock.Is(base)
}

// filesPulledWithLock are those that git brought in the commit which locked the skill's version,
// if they are that version or its patch. Edits then rest on that version, though skillctl never wrote it here.
func (s *installed) filesPulledWithLock() skill.Files {
	lock, lockPath := s.record.Lock, s.view.records.lockSource.path
	repository := committed.Repository{Dir: filepath.Dir(lockPath), Limits: s.view.ws.options.Limits, Offline: true}
	ctx := context.Background() // it reads only the local disk
	// With no git or no repository, nothing was pulled.
	commit, _ := repository.LastChangeOf(ctx, lock.Digest, filepath.Base(lockPath))
	if commit == "" {
		return nil
	}
	past := Past{Files: func(place string) (skill.Files, error) { return repository.Files(ctx, commit, place) }}
	files, err := past.folder(s.view.ws.place(s.view.customized.at(s.name)))
	if err != nil || !slices.Contains([]string{lock.Digest, lock.Patched}, files.Digest()) {
		return nil
	}
	return files
}

// isPlacedUnwanted is true for a skill that the manifest has dropped or disabled, and that agents still see.
func (v *view) isPlacedUnwanted(name string) bool {
	if entry := v.records.wanted.Skills[name]; entry != nil && !entry.Disabled {
		return false
	}
	return slices.ContainsFunc(v.placements(), func(f *folder) bool { return f.has(name) && v.placedByUs(f, name) })
}

// warnOfLag names the rows of a list that say what the records want, and not yet what agents have.
func (v *view) warnOfLag(skills []Skill) []string {
	var lagging []string
	for _, s := range skills {
		if s.lags {
			lagging = append(lagging, s.Name)
		}
	}
	if lagging == nil {
		return nil
	}
	return []string{"the manifest or the lockfile has changed for " + strings.Join(abridged(lagging, 8), ", ") + "; run `" + v.command("sync") + "` to catch up"}
}
