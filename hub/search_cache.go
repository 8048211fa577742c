package hub

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
)

const answerMaxAge = time.Hour

// ask uses a recent answer if there is one. A cache that cannot be read or written is no failure.
func (c *Client) ask(ctx context.Context, hub searchable, query string, limit int) (hits []source.Hit, err error) {
	if c.cacheDir == "" {
		return hub.Search(ctx, query, limit)
	}
	path := filepath.Join(c.cacheDir, fmt.Sprintf("%s-%.16x.json", hub.name, sha256.Sum256(fmt.Appendf(nil, "%s %d %s", hub.base, limit, query))))
	if data, err := os.ReadFile(path); err == nil && isRecent(path) && json.Unmarshal(data, &hits) == nil {
		return hits, nil
	}
	if hits, err = hub.Search(ctx, query, limit); err != nil {
		return nil, err
	}
	hits = hits[:min(len(hits), limit)]
	earlier, _ := os.ReadDir(c.cacheDir)
	for _, entry := range earlier {
		if old := filepath.Join(c.cacheDir, entry.Name()); strings.HasPrefix(entry.Name(), hub.name+"-") && !isRecent(old) {
			_ = os.Remove(old)
		}
	}
	if data, err := json.Marshal(hits); err == nil {
		_ = atomicfile.WriteFile(path, data, 0o600)
	}
	return hits, nil
}

func isRecent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < answerMaxAge
}
