package transcripts

import (
	"cmp"
	"os"
	"path/filepath"
	"time"
)

// claudeTally gives each skill's last use, where the conversations no longer have it:
// Claude Code deletes those after 30 days, but keeps a tally in .claude.json.
func (r Reader) claudeTally(recorded []Use) (missing []Use) {
	dir := cmp.Or(r.Machine.Path("$CLAUDE_CONFIG_DIR"), r.Machine.Home)
	data, err := os.ReadFile(filepath.Join(dir, ".claude.json"))
	var file struct {
		SkillUsage map[string]struct{ LastUsedAt int64 }
	}
	if dir == "" || err != nil || !decode(data, &file) {
		return nil
	}
	latest := map[string]time.Time{}
	for _, use := range recorded {
		if use.Time.After(latest[use.Skill]) {
			latest[use.Skill] = use.Time
		}
	}
	// The tally is written when the user has allowed the skill, which can be well after the call.
	const sameUse = time.Hour
	for name, tally := range file.SkillUsage {
		at := time.UnixMilli(tally.LastUsedAt)
		if tally.LastUsedAt > 0 && at.Sub(latest[name]) > sameUse {
			missing = append(missing, newUse(name, "", at)...)
		}
	}
	return missing
}
