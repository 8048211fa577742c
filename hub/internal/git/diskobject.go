package git

import (
	"bufio"
	"encoding/binary"
	"errors"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/files/spool"
)

// maxDeltaChain is the longest chain of deltas that git writes.
const maxDeltaChain = 4095

// unpack takes an object into the spool. It applies deltas itself, since go-git would hold
// each base in memory. depth counts the deltas that led here. The caller holds d.mu.
func (d *disk) unpack(object id, limit int64, depth int) (*spool.Content, error) {
	if known := d.unpacked[object]; known != nil && known.Size() <= limit {
		return known, nil
	}
	stored, err := d.storage.DeltaObject(plumbing.AnyObject, plumbing.Hash(object))
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		// Only this call looks in the repositories that objects are borrowed from.
		stored, err = d.storage.EncodedObject(plumbing.AnyObject, plumbing.Hash(object))
	}
	if err != nil {
		return nil, err
	}
	delta, isDelta := stored.(plumbing.DeltaObject)
	if !isDelta && stored.Size() > limit {
		return nil, source.ErrTooLarge
	}
	content, err := keepStored(stored)
	if err == nil && isDelta {
		content, err = d.applyDelta(content, id(delta.BaseHash()), limit, depth)
	}
	if err != nil {
		return nil, err
	}
	d.unpacked[object] = content
	return content, nil
}

func keepStored(stored plumbing.EncodedObject) (*spool.Content, error) {
	reader, err := stored.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return spool.Keep(reader, stored.Size())
}

func (d *disk) applyDelta(delta *spool.Content, baseID id, limit int64, depth int) (*spool.Content, error) {
	instructions := bufio.NewReaderSize(delta.Open(), 512)
	_, baseErr := binary.ReadUvarint(instructions) // the base's size
	size, sizeErr := binary.ReadUvarint(instructions)
	switch {
	case baseErr != nil || sizeErr != nil || depth > maxDeltaChain:
		return nil, errors.New("a delta is damaged")
	case size > uint64(limit):
		return nil, source.ErrTooLarge
	}
	base, err := d.unpack(baseID, maxFetchBytes, depth+1)
	if err != nil {
		return nil, err
	}
	return spool.Keep(&patchReader{base: base.Open(), instructions: instructions}, int64(size))
}
