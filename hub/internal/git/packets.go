package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// The framing of gitprotocol-common(5): four hex digits of length, then the payload.
const (
	flushPacket = "0000"
	delimPacket = "0001"

	packBand, progressBand, errorBand = 1, 2, 3
	// maxIdlePackets bounds keep-alive and progress packets in a row. Git sends one in five seconds.
	maxIdlePackets = 1000
	// maxListBytes bounds a list of refs: about two million of them.
	maxListBytes = 128 << 20
)

func writeLines(out *bytes.Buffer, lines ...string) {
	for _, line := range lines {
		fmt.Fprintf(out, "%04x%s\n", len(line)+5, line)
	}
}

// command is a request in version 2 of the protocol.
func command(name string, arguments ...string) []byte {
	var request bytes.Buffer
	writeLines(&request, "command="+name)
	request.WriteString(delimPacket)
	writeLines(&request, arguments...)
	request.WriteString(flushPacket)
	return request.Bytes()
}

// refusalError is a server's own error message.
type refusalError struct {
	error
	said string
}

func (e *refusalError) Unwrap() error { return e.error }

// packets reads a reply. As an io.Reader it gives the pack in it.
type packets struct {
	ctx     context.Context
	label   string
	stream  *web.Stream
	in      *bufio.Reader
	buffer  []byte
	unread  []byte
	started bool
}

func newPackets(ctx context.Context, label string, stream *web.Stream) *packets {
	return &packets{ctx: ctx, label: label, stream: stream, in: bufio.NewReaderSize(stream, 32<<10)}
}

// next gives a payload that is valid until the next call, or nil at the end of a section.
func (p *packets) next() ([]byte, error) {
	var header [4]byte
	if _, err := io.ReadFull(p.in, header[:]); err != nil {
		return nil, p.ended(err)
	}
	p.started = true
	length, err := strconv.ParseUint(string(header[:]), 16, 16)
	if err != nil {
		return nil, web.Garbled(p.label, "that of a git server")
	}
	if length <= 4 {
		return nil, nil
	}
	p.buffer = append(p.buffer[:0], make([]byte, length-4)...)
	if _, err := io.ReadFull(p.in, p.buffer); err != nil {
		return nil, p.ended(err)
	}
	if said, ok := bytes.CutPrefix(p.buffer, []byte("ERR ")); ok || p.buffer[0] == errorBand {
		text := web.Excerpt(string(said))
		return nil, &refusalError{fault.New(fault.Network, "%s refused the request: %s", p.label, text).WithHint("Check the address, and your access to it."), text}
	}
	return p.buffer, nil
}

// isPlainList reports whether the reply starts with a hash and a tab, as the refs do on a server of plain files.
func (p *packets) isPlainList() bool {
	if start, _ := p.in.Peek(4); string(start) == flushPacket {
		return false
	}
	start, _ := p.in.Peek(p.in.Buffered())
	hash, _, hasTab := bytes.Cut(start, []byte("\t"))
	_, isHash := parseID(string(hash))
	return hasTab && isHash
}

func (p *packets) ended(err error) error {
	switch {
	case errors.Is(err, io.EOF) && !p.started:
		return web.Empty(p.label)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return web.CutOff(p.ctx, p.label)
	default:
		return err
	}
}

// lines passes on each line up to the end of the section.
func (p *packets) lines(each func(string)) error {
	for room := maxListBytes; room > 0; room -= len(p.buffer) + 4 {
		payload, err := p.next()
		if payload == nil {
			return err
		}
		each(strings.TrimSuffix(string(payload), "\n"))
	}
	return web.Garbled(p.label, "a list of refs that ends")
}

func (p *packets) Read(into []byte) (int, error) {
	for idle := 0; len(p.unread) == 0; idle++ {
		payload, err := p.next()
		switch {
		case err != nil:
			return 0, err
		case idle == maxIdlePackets:
			return 0, web.Garbled(p.label, "a pack")
		case len(payload) > 1 && payload[0] == packBand:
			p.unread = payload[1:]
		case len(payload) > 0 && payload[0] <= progressBand:
			p.stream.Alive()
		}
	}
	n := copy(into, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

// drain reads to the end of a reply, so that its connection can be used again.
func (p *packets) drain() { _, _ = io.CopyN(io.Discard, p.in, 1024) }
