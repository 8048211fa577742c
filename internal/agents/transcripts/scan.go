package transcripts

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/skillctl/skillctl/internal/files/stamp"
)

const (
	chunkSize = 256 << 10
	// A line over maxLine is a picture or a tool's output, and is passed over.
	maxLine = 4 << 20
	// sealSize is how much of each end of the part that was read is compared, to notice a rewritten file.
	sealSize = 1 << 10
)

// scanner reads one file after another through one buffer.
type scanner struct {
	format format
	buffer []byte
}

// catchUp reads what a file has gained since known, or all of it if it was rewritten.
func (s *scanner) catchUp(ctx context.Context, path string, known progress) (progress, error) {
	info, err := os.Stat(path)
	if err != nil {
		return progress{}, err
	}
	now := stamp.OfInfo(info)
	if now.Matches(known.Stamp) {
		return known, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return progress{}, err
	}
	defer file.Close()
	if isDocument(path) {
		whole, err := s.readDocument(file)
		whole.Stamp = now
		return whole, err
	}
	if known.Offset == 0 || known.Offset > info.Size() || seal(file, known.Offset) != known.Seal {
		known = progress{}
	}
	known.Stamp = now
	if err := s.scan(ctx, file, &known); err != nil {
		return progress{}, err
	}
	known.Seal = seal(file, known.Offset)
	if known.Since.IsZero() && info.Size() > 0 {
		known.Since = info.ModTime().UTC()
	}
	return known, nil
}

func seal(file io.ReaderAt, offset int64) uint64 {
	size := min(offset, sealSize)
	ends := make([]byte, 2*size)
	_, _ = file.ReadAt(ends[:size], 0) // a short read gives another hash
	_, _ = file.ReadAt(ends[size:], offset-size)
	return hash(ends)
}

// scan reads from p.Offset to the end, a run of whole lines at a time.
func (s *scanner) scan(ctx context.Context, file io.ReaderAt, p *progress) error {
	if s.buffer == nil {
		s.buffer = make([]byte, chunkSize)
	}
	held := 0 // the buffer starts with this much of an unfinished line
	for ctx.Err() == nil {
		if held == len(s.buffer) {
			s.buffer = append(make([]byte, 0, maxLine), s.buffer...)[:maxLine]
		}
		n, err := file.ReadAt(s.buffer[held:min(held+chunkSize, len(s.buffer))], p.Offset+int64(held))
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return err
		}
		text := s.buffer[:held+n]
		if p.Since.IsZero() {
			p.Since = firstTime(text[held:])
		}
		whole := 0
		if bytes.IndexByte(text[held:], '\n') >= 0 { // far quicker than the search from the end, inside a picture
			whole = bytes.LastIndexByte(text, '\n') + 1
			p.Uses = append(p.Uses, s.usesIn(text[:whole])...)
		} else if len(text) == maxLine {
			whole = maxLine // the rest of this line is no JSON, and so is passed over too
		}
		p.Offset += int64(whole)
		if atEnd {
			p.Unfinished = s.usesIn(text[whole:])
			return nil
		}
		held = copy(s.buffer, text[whole:])
	}
	return ctx.Err()
}

// usesIn decodes only the lines that hold one of the format's cues.
func (s *scanner) usesIn(text []byte) (uses []Use) {
	decoded := map[int]bool{}
	for _, c := range s.format.cues {
		for from := 0; ; {
			at := bytes.Index(text[from:], []byte(c.rare))
			if at < 0 {
				break
			}
			start := bytes.LastIndexByte(text[:from+at], '\n') + 1
			line, _, _ := bytes.Cut(text[start:], []byte{'\n'})
			from = start + len(line)
			quotes := s.format.never != "" && bytes.Contains(line, []byte(s.format.never))
			if !quotes && bytes.Contains(line, []byte(c.also)) && !decoded[start] {
				decoded[start] = true
				uses = append(uses, s.format.uses(line)...)
			}
		}
	}
	return uses
}

var timeValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*:\s*"([^"]{20,40})"`) })

// firstTime is the first time that a record in text has, or zero.
func firstTime(text []byte) time.Time {
	_, rest, _ := bytes.Cut(text, []byte(`"timestamp"`))
	value := timeValue().FindSubmatch(rest[:min(len(rest), 64)])
	if value == nil {
		return time.Time{}
	}
	at, _ := time.Parse(time.RFC3339, string(value[1]))
	return at.UTC()
}
