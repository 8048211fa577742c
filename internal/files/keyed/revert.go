package keyed

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
)

// Revert takes the change from before to after back out of now, key by key, and leaves every other
// key as now has it. A key that has been changed again is a conflict, unless insist is set.
func Revert(path string, before, after, now []byte, insist bool) ([]byte, error) {
	var versions [3]Members
	var file *File
	for i, data := range [][]byte{before, after, now} {
		var err error
		if file, err = Parse(path, data); err != nil {
			return nil, err
		}
		versions[i] = Members{}
		for _, name := range file.format.names() {
			if versions[i][name], err = file.Get(name); err != nil {
				return nil, err
			}
		}
	}
	r := reversal{path: path, file: file, insist: insist}
	if err := r.members(nil, versions[0], versions[1], versions[2]); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

type reversal struct {
	path   string
	file   *File
	insist bool
}

func (r reversal) members(at []string, before, after, now Members) error {
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := r.value(append(slices.Clone(at), name), before[name], after[name], now[name]); err != nil {
			return err
		}
	}
	return nil
}

func (r reversal) value(at []string, before, after, now json.RawMessage) error {
	if Same(before, after) || Same(before, now) {
		return nil
	}
	was, wrote, is := asObject(before), asObject(after), asObject(now)
	isEdited := was != nil && wrote != nil && is != nil
	// A list of entries that came or went as a whole may have gained someone else's since.
	isShared := is != nil && !Same(after, now) && (before == nil && isList(wrote) || after == nil && isList(was))
	switch {
	case isEdited, isShared:
		return r.members(at, was, wrote, is)
	case Same(after, now), r.insist:
		return r.file.Set(at, before)
	}
	return fault.New(fault.Conflict, "%s in %s has been changed again", strings.Join(at, "."), r.path)
}

// asObject is nil for any other value.
func asObject(value json.RawMessage) (object Members) {
	_ = json.Unmarshal(value, &object)
	return object
}

// isList tells an object of entries, such as all servers, from one entry, which has plain values.
func isList(object Members) bool {
	for _, value := range object {
		if value = bytes.TrimSpace(value); value[0] != '{' && value[0] != '[' {
			return false
		}
	}
	return object != nil
}
