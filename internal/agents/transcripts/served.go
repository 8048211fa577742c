package transcripts

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// servedRead is a line of skillctl's own record.
type servedRead struct {
	Timestamp time.Time `json:"timestamp"`
	Skill     string    `json:"skill"`
	Agent     string    `json:"agent"`
}

// RecordServed notes in dir that an agent has read a skill through skillctl's server.
// Several servers can do so at once, since each appends a line with one write.
func RecordServed(dir, skill, agent string) error {
	now := time.Now().UTC()
	line, err := json.Marshal(servedRead{now, skill, agent})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, now.Format("2006-01")+".jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// ReadServed gives what RecordServed has noted in dir.
func (r Reader) ReadServed(ctx context.Context, dir string) (Records, error) {
	return r.readLines(ctx, "served", format{holds: isJSONLines, cues: []cue{{rare: `"skill"`}}, uses: servedUses}, dir)
}

func servedUses(line []byte) []Use {
	var read servedRead
	if !decode(line, &read) {
		return nil
	}
	uses := newUse(read.Skill, "", read.Timestamp)
	for i := range uses {
		uses[i].Agent = read.Agent
	}
	return uses
}
