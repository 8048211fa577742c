package transcripts

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
)

// claudeTally gives each skill's last use, where the conversations no longer have it:
// Claude Code deletes those after 30 days, but keeps a tally in .claude.json.
func (r Reader) claudeTally(recorded []Use) (missing []Use, _ error) {
	dir := cmp.Or(r.Machine.Path("$CLAUDE_CONFIG_DIR"), r.Machine.Home)
	path := filepath.Join(dir, ".claude.json")
	data, err := os.ReadFile(path)
	if dir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fault.Disk("read", path, err)
	}
	var file struct {
		SkillUsage map[string]struct{ LastUsedAt int64 }
	}
	if !decode(data, &file) {
		return nil, fault.New(fault.Invalid, "%s is not valid JSON", path)
	}
	latest := map[NameHash]time.Time{}
	for _, use := range recorded {
		if use.Time.After(latest[use.Skill]) {
			latest[use.Skill] = use.Time
		}
	}
	// The tally is written when the user has allowed the skill, which can be well after the call.
	const sameUse = time.Hour
	for name, tally := range file.SkillUsage {
		at := time.UnixMilli(tally.LastUsedAt)
		if tally.LastUsedAt > 0 && at.Sub(latest[HashName(name)]) > sameUse {
			missing = append(missing, newUse(name, "", at)...)
		}
	}
	return missing, nil
}
