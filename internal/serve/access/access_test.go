package access

import (
	"log/slog"
	"strings"
	"testing"
)

func TestANameStaysTextInTheLog(t *testing.T) {
	var out strings.Builder
	LogRead(t.Context(), slog.New(slog.NewJSONHandler(&out, nil)), "rest", "a\n{\"msg\":\"read\"}\x1b[2J\u009b\u202e", strings.Repeat("long/", 1000))
	line := strings.TrimSuffix(out.String(), "\n")
	if strings.ContainsAny(line, "\n\x1b\u009b\u202e") || strings.Count(line, `"msg"`) != 1 || len(line) > 500 {
		t.Errorf("the log has %q", line)
	}
}
