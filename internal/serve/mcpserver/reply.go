package mcpserver

import (
	"bytes"
	"encoding/json"
	"sort"
	"strings"
	"unicode/utf16"
)

// maxReply bounds the text of every tool's answer.
const maxReply = 25_000

// reply is an answer that can be written in both formats.
type reply interface{ markdown() string }

type format string

const (
	formatMarkdown format = "markdown"
	formatJSON     format = "json"
)

func (f format) write(r reply) string {
	if f != formatJSON {
		return r.markdown()
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(r) // replies hold only text, finite numbers and decoded JSON
	return strings.TrimSuffix(out.String(), "\n")
}

// fit writes the reply with as many of its count parts as maxReply allows.
func (f format) fit(count int, build func(count int) reply) string {
	text, _ := fit(maxReply, count, func(count int) string { return f.write(build(count)) })
	return text
}

// fit finds the most parts, up to count, whose text is within limit.
func fit(limit, count int, write func(count int) string) (string, int) {
	if text := write(count); within(text, limit) {
		return text, count
	}
	count = max(sort.Search(count, func(n int) bool { return !within(write(n), limit) })-1, 0)
	return write(count), count
}

// within counts UTF-16 units, as JavaScript clients do. That is never less than the number of characters.
func within(text string, limit int) bool {
	if len(text) <= limit {
		return true
	}
	for _, r := range text {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return false
		}
	}
	return true
}

// prefix is the first count characters of text.
func prefix(text string, count int) string {
	for at := range text {
		count--
		if count < 0 {
			return text[:at]
		}
	}
	return text
}

// page is the place of a reply in a longer list, or in a longer text.
type page struct {
	Total   int  `json:"total"`
	Offset  int  `json:"offset"`
	Count   int  `json:"count"`
	HasMore bool `json:"has_more"`
	// NextOffset is null on the last page.
	NextOffset *int `json:"next_offset"`
}

func newPage(offset, count, total int) page {
	p := page{Total: total, Offset: offset, Count: count, HasMore: offset+count < total}
	if p.HasMore {
		p.NextOffset = new(offset + count)
	}
	return p
}
