package transcripts

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
)

// openCodeQuery prints the first and last time of all parts, and then each use that changed from a time on.
const openCodeQuery = `
SELECT json_object('first', min(time_created), 'last', max(time_updated)) FROM part;
SELECT json_object('id', id, 'time', time_created, 'skill', json_extract(data, '$.state.input.name')) FROM part
WHERE time_updated >= %d AND CASE WHEN instr(data, '"skill"') AND json_valid(data) THEN json_extract(data, '$.tool') = 'skill' END;`

// readOpenCode asks the user's sqlite3. An SQLite library would slow the start of every command.
func (r Reader) readOpenCode(ctx context.Context) (Records, error) {
	data := cmp.Or(r.Machine.Path("$XDG_DATA_HOME"), r.Machine.Path("~/.local/share"))
	database := filepath.Join(data, "opencode", "opencode.db")
	if _, err := os.Stat(database); data == "" || errors.Is(err, fs.ErrNotExist) {
		return Records{}, nil
	}
	before := r.recall("opencode")
	known := before[hash(database)]
	// Offset holds a time here, and no file of the user's own may change what is printed.
	query := exec.CommandContext(ctx, "sqlite3", "-init", os.DevNull, "-batch", "-readonly", "-cmd", ".timeout 2000", database, fmt.Sprintf(openCodeQuery, known.Offset))
	output, err := query.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return Records{}, fault.New(fault.NotFound, "its records are in SQLite, and the program sqlite3 is not installed")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		return Records{}, fault.New(fault.IO, "sqlite3 cannot read %s: %w", database, err)
	}
	for line := range bytes.Lines(output) {
		var row struct {
			First, Last, Time int64
			ID, Skill         string
		}
		decode(line, &row)
		if row.First > 0 {
			known.Since = time.UnixMilli(row.First).UTC()
			known.Offset = row.Last
		}
		known.Uses = append(known.Uses, newUse(row.Skill, row.ID, time.UnixMilli(row.Time))...)
	}
	records := sum([]progress{known})
	known.Uses = records.Uses
	r.remember("opencode", before, memory{hash(database): known})
	return records, nil
}
