package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/merge"
)

// planMerge carries the edits in the customized tier over to the wanted version.
func (p *planner) planMerge(baseDigest string) error {
	base, err := p.found.base(baseDigest)
	if err != nil {
		return err
	}
	theirs, err := p.wantedFiles()
	if err != nil {
		return err
	}
	ours, err := p.found.tier.load()
	if err != nil {
		return err
	}
	merged, conflicts := merge.Files(base, ours, theirs)
	if len(conflicts) == 0 && p.breaksMainFile(merged) != nil && p.breaksMainFile(ours) == nil {
		conflicts = []merge.Conflict{{Path: skill.FileName, Reason: "the two changes together break its front matter"}}
	}
	if len(conflicts) > 0 {
		merged, err = p.settleConflicts(merged, conflicts)
		if err != nil {
			return err
		}
		// A mode may have changed since the draft was made.
		merged = p.found.withChangedModes(merged)
	}
	next := contentOf(merged)
	if p.found.condition == patched && p.intent.arrived != nil && next.digest != p.intent.lock.Digest {
		p.intent.lock.Patched = next.digest
		p.step.After.Notes.Patch = next.digest
		p.step.patch = merged
	}
	p.noteModes(next)
	p.intent.message = "your edits are merged in"
	return p.replaceTier(next)
}

func (p *planner) breaksMainFile(files skill.Files) error {
	main, _ := files.Find(skill.FileName)
	text, err := main.Bytes()
	if err != nil {
		return err
	}
	parsed, err := skill.Parse(skill.FileName, text, p.ws.options.Limits)
	if parsed != nil {
		return nil
	}
	return err
}

// settleConflicts returns the draft that a person has finished, and otherwise leaves one for
// them, away from every agent. Its name depends on both sides, so it is never overwritten.
func (p *planner) settleConflicts(merged skill.Files, conflicts []merge.Conflict) (skill.Files, error) {
	sides := sha256.Sum256([]byte(p.found.tier.digest + p.intent.lock.Digest))
	draft := filepath.Join(p.ws.paths.Merges(), p.name+"-"+hex.EncodeToString(sides[:4]))
	untouched := merged
	if _, err := os.Stat(draft); err == nil {
		if merged, err = disk.Read(p.ws.state.FS(draft), draft, p.ws.options.Limits); err != nil {
			return nil, err
		}
	} else if !p.ws.options.DryRun {
		if err := p.writeDraft(draft, p.found.tier.tree.KeepPrivate(merged)); err != nil {
			return nil, err
		}
	}
	var open []string
	for _, conflict := range conflicts {
		if !conflict.Settled(merged) {
			open = append(open, conflict.Describe(untouched, merged))
		}
	}
	if err := p.breaksMainFile(merged); err != nil && open == nil {
		open = []string{err.Error()}
	}
	if open == nil {
		p.step.Drafts = []string{draft}
		return merged, nil
	}
	conflict := fault.New(fault.Conflict, "your edits to %s conflict with its new version, so it stays as it was:\n%s", p.name, strings.Join(open, "\n"))
	if p.ws.options.DryRun {
		return nil, conflict.WithHint("Without --dry-run, this leaves a draft in which to settle them.")
	}
	return nil, conflict.WithHint("Settle them in the draft %s (remove the conflict markers and any *%s files), then run this command again.", draft, merge.SideSuffix)
}

func (p *planner) writeDraft(draft string, files skill.Files) error {
	if err := p.ws.state.MakeFolder(filepath.Dir(draft)); err != nil {
		return err
	}
	return p.ws.state.Change("write", draft, func() error {
		return p.ws.state.In(draft, func(drafts *os.Root, name string) error {
			// Half a draft would read as one in which a person deleted files.
			partial := "." + name
			if err := drafts.RemoveAll(partial); err != nil {
				return err
			}
			if err := p.ws.state.WriteFiles(drafts, partial, files); err != nil {
				return err
			}
			return drafts.Rename(partial, name)
		})
	})
}
