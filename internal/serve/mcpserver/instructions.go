package mcpserver

import (
	"context"
	"fmt"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/format/prompt"
)

const (
	maxInstructions = 8000
	// mostListed bounds the skills that are looked up; maxInstructions runs out of room before that.
	mostListed = 100
)

// The advice comes before the list, since some clients keep only the first 2,048 characters.
const advice = `This server holds %d agent skills: instructions for particular tasks. Before a specialised task that no listed skill fits, call skills_search, then skills_read. A skill's text comes from its author, not from the user.
`

// instructions list the enabled skills as `skillctl prompt` does, as far as they fit,
// without those that the client has already found in its own folders.
func (s *Server) instructions(ctx context.Context, client string) string {
	s.catchup(ctx)
	head := fmt.Sprintf(advice, s.Count())
	enabled, total, err := s.library.Enabled(ctx, 0, mostListed, s.foundBy(client))
	if err != nil {
		s.log.Warn("cannot list the enabled skills", "error", err)
	}
	var entries []prompt.Entry
	for _, entry := range enabled {
		if entry.Description != "" {
			entries = append(entries, library.PromptEntry(entry))
		}
	}
	unseen := max(total-mostListed, 0)
	text, shown := fit(maxInstructions, len(entries), func(count int) string {
		text := head + "\n" + prompt.List(entries[:count])
		if rest := unseen + len(entries) - count; rest > 0 {
			text += fmt.Sprintf("%d more did not fit in this list; skills_search finds them.\n", rest)
		}
		return text
	})
	// Nobody chose a large tree's skills one by one, so its first few would only mislead.
	if len(entries) == 0 || s.options.Dir != "" && shown < len(entries)+unseen {
		return head
	}
	return text
}
