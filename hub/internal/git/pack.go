package git

import (
	"bufio"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/files/spool"
)

const (
	maxObjects = 2_000_000
	// maxDeltaRounds bounds chains of deltas that come before their bases. Git's are 50 long.
	maxDeltaRounds = 256
)

// packReader unpacks a pack (gitformat-pack(5)) as it arrives. Unlike go-git's
// parser it holds no large object in memory, and stops at a limit.
type packReader struct {
	store *objects
	raw   *countingReader
	in    *bufio.Reader
	// room is how many more bytes may be unpacked.
	room     int64
	inflater io.ReadCloser
	buffer   []byte

	byOffset map[int64]*object
	// waiting holds the deltas whose base has not come yet.
	waiting []delta
}

type delta struct {
	offset, baseOffset int64
	baseID             id
	instructions       *object
}

type countingReader struct {
	io.Reader
	count, limit int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	if c.count > c.limit {
		return 0, source.ErrTooLarge
	}
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

// readPack stores each object under the hash of its content, so a changed byte
// shows as a missing object and the pack's own checksum adds nothing.
func (s *objects) readPack(pack io.Reader, limit int64) error {
	p := &packReader{store: s, raw: &countingReader{Reader: pack, limit: 1 << 20}, room: limit, buffer: make([]byte, sha1.Size), byOffset: map[int64]*object{}}
	p.in = bufio.NewReaderSize(p.raw, 64<<10)
	var header [12]byte
	if _, err := io.ReadFull(p.in, header[:]); err != nil {
		return err
	}
	if string(header[:4]) != "PACK" {
		return errors.New("it does not start as a pack does")
	}
	count := binary.BigEndian.Uint32(header[8:])
	if count > maxObjects {
		return source.ErrTooLarge
	}
	// Packed, the objects are at most a little larger than their content.
	p.raw.limit = limit + limit/8 + int64(count)*128 + 1<<20
	for range count {
		if err := p.readEntry(); err != nil {
			return err
		}
	}
	if _, err := p.in.Discard(sha1.Size); err != nil {
		return err
	}
	for round := 0; len(p.waiting) > 0; round++ {
		deltas := p.waiting
		p.waiting = nil
		for _, d := range deltas {
			if err := p.apply(d); err != nil {
				return err
			}
		}
		if len(p.waiting) == len(deltas) || round == maxDeltaRounds {
			return errors.New("a delta has no base")
		}
	}
	return nil
}

func (p *packReader) readEntry() error {
	d := delta{offset: p.raw.count - int64(p.in.Buffered())}
	// The header is a varint with the kind in bits 4 to 6.
	header, err := binary.ReadUvarint(p.in)
	if err != nil {
		return err
	}
	k, size := kind(header>>4&7), int64(header>>7<<4|header&15)
	switch {
	case k == offsetDeltaKind:
		var distance int64
		distance, err = p.readDistance()
		d.baseOffset = d.offset - distance
	case k == refDeltaKind:
		_, err = io.ReadFull(p.in, d.baseID[:])
	case kindNames[k] == "":
		err = errors.New("an object is of no known kind")
	}
	if err == nil && p.inflater == nil {
		p.inflater, err = zlib.NewReader(p.in)
	} else if err == nil {
		err = p.inflater.(zlib.Resetter).Reset(p.in, nil)
	}
	if err != nil {
		return err
	}
	o, err := p.keep(k, size, p.inflater)
	if err != nil {
		return err
	}
	if kindNames[k] != "" {
		p.byOffset[d.offset] = o
		return nil
	}
	d.instructions = o
	return p.apply(d)
}

func (p *packReader) readDistance() (int64, error) {
	distance := int64(-1)
	for range 8 {
		b, err := p.in.ReadByte()
		distance = (distance+1)<<7 | int64(b&0x7f)
		if isLast := b < 0x80; isLast || err != nil {
			return distance, err
		}
	}
	return 0, errors.New("an offset is too long")
}

// keep stores content, which must have exactly size bytes.
func (p *packReader) keep(k kind, size int64, content io.Reader) (*object, error) {
	if size < 0 || size > p.room {
		return nil, source.ErrTooLarge
	}
	if p.store.unpacked.Add(size) > maxFetchBytes {
		return nil, source.ErrTooLarge
	}
	digest := sha1.New()
	fmt.Fprintf(digest, "%s %d\x00", kindNames[k], size)
	kept, err := spool.Keep(io.TeeReader(content, digest), size)
	if err != nil {
		return nil, err
	}
	o := &object{kind: k, content: kept}
	if n, err := io.ReadFull(content, p.buffer[:1]); n > 0 {
		return nil, errors.New("an object is longer than its header says")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if kindNames[k] != "" {
		p.room -= size
		p.store.put(id(digest.Sum(p.buffer[:0])), o)
	}
	return o, nil
}

func (p *packReader) apply(d delta) error {
	base := p.byOffset[d.baseOffset]
	if d.instructions.kind == refDeltaKind {
		base = p.store.get(d.baseID)
	}
	if base == nil {
		p.waiting = append(p.waiting, d)
		return nil
	}
	patched := &patchReader{base: base.content.Open(), instructions: bufio.NewReaderSize(d.instructions.content.Open(), 512)}
	_, err := binary.ReadUvarint(patched.instructions) // the base's size
	size, sizeErr := binary.ReadUvarint(patched.instructions)
	if err := errors.Join(err, sizeErr); err != nil {
		return err
	}
	p.byOffset[d.offset], err = p.keep(base.kind, int64(size), patched)
	return err
}

// patchReader gives the result of a delta, a piece at a time.
type patchReader struct {
	base         *io.SectionReader
	instructions *bufio.Reader
	piece        io.LimitedReader
}

func (r *patchReader) Read(into []byte) (int, error) {
	if r.piece.N == 0 {
		if err := r.nextPiece(); err != nil {
			return 0, err
		}
	}
	n, err := r.piece.Read(into)
	if n == 0 && errors.Is(err, io.EOF) {
		return 0, errors.New("a delta reaches past its base")
	} else if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

// nextPiece reads one instruction: insert the bytes that follow, or copy from the
// base, with a bit for each byte of the offset and the size that is given.
func (r *patchReader) nextPiece() error {
	op, err := r.instructions.ReadByte()
	if err != nil {
		return err
	}
	if op < 0x80 {
		r.piece = io.LimitedReader{R: r.instructions, N: int64(op)}
		return nil
	}
	var fields [8]byte
	for i := range 7 {
		if op>>i&1 == 1 {
			if fields[i], err = r.instructions.ReadByte(); err != nil {
				return io.ErrUnexpectedEOF
			}
		}
	}
	size := int64(binary.LittleEndian.Uint32(fields[4:]))
	if size == 0 {
		size = 0x10000
	}
	r.piece = io.LimitedReader{R: r.base, N: size}
	_, err = r.base.Seek(int64(binary.LittleEndian.Uint32(fields[:4])), io.SeekStart)
	return err
}
