package gateway

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const (
	separator = "__"
	// The model APIs allow 64 letters, digits, _ and - in a name, and that includes
	// what the agent puts in front. Claude Code's prefix is the longest known.
	maxName = 64 - len("mcp__skillctl__")
)

// toolName is KEY__tool where that is a name which every client takes.
func toolName(key, tool string) string {
	if name := key + separator + tool; len(name) <= maxName && name == plain(name) {
		return name
	}
	return hashedName(key, tool)
}

// hashedName is cut to fit, and ends in a hash that keeps it distinct and stable.
func hashedName(key, tool string) string {
	sum := sha256.Sum256([]byte(key + "\x00" + tool))
	suffix := "_" + hex.EncodeToString(sum[:4])
	key = plain(key)
	tool = plain(tool)
	// The tool's own name tells a model more than the key does, so the key gives way first.
	const shortestKey = 10
	room := maxName - len(separator) - len(suffix)
	key = key[:min(len(key), max(shortestKey, room-len(tool)))]
	return key + separator + tool[:min(len(tool), room-len(key))] + suffix
}

func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
}
