// Package config reads and rewrites config.json, one top-level section at a
// time, so that a section's owner defines its shape and unknown keys survive.
package config

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/filelock"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

// File is config.json as it stood when it was read.
type File struct {
	path     string
	text     string
	sections map[string]json.RawMessage
}

// Read parses the file. One that is missing or blank has no sections.
func Read(path string) (*File, error) {
	data, err := readBytes(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func readBytes(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Disk("read", path, err)
	}
	return data, nil
}

func parse(path string, data []byte) (*File, error) {
	text, err := textfile.DecodeExact(path, data)
	file := &File{path: path, text: text, sections: map[string]json.RawMessage{}}
	if err != nil || strings.TrimSpace(text) == "" {
		return file, err
	}
	var sections map[string]json.RawMessage
	if err := textfile.DecodeJSON(path, file.text, &sections); err != nil {
		return nil, err
	}
	if _, key := textfile.Members(file.text); key != "" {
		return nil, fault.New(fault.Invalid, "%s:%d: %q is there twice", path, textfile.LineAt(file.text, strings.LastIndex(file.text, strconv.Quote(key))), key).
			WithHint("Join the two into one.")
	}
	maps.Copy(file.sections, sections)
	return file, nil
}

// Section decodes the value of one top-level key; a missing key gives the zero value.
func Section[T any](f *File, key string) (T, error) {
	var value T
	raw, ok := f.sections[f.spelling(key)]
	if !ok {
		return value, nil
	}
	// Blank lines in front make an error name the line of the whole file.
	above := textfile.LineAt(f.text, strings.Index(f.text, string(raw))) - 1
	err := textfile.DecodeJSON(f.path, strings.Repeat("\n", above)+string(raw), &value)
	return value, err
}

// Lock makes the programs that change the file take turns.
func Lock(ctx context.Context, path string) (*filelock.Lock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, fault.Disk("create", filepath.Dir(path), err)
	}
	return filelock.Acquire(ctx, filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock"), filelock.Options{})
}

// Rewrite lets edit change the file's content under the lock, and writes it with mode 0600.
func Rewrite(ctx context.Context, path string, edit func(old []byte) ([]byte, error)) error {
	lock, err := Lock(ctx, path)
	if err != nil {
		return err
	}
	defer lock.Release()
	old, err := readBytes(path)
	if err != nil {
		return err
	}
	data, err := edit(old)
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(path, data, 0o600)
}

// Edit is the content data, with one section changed; path is for messages.
func Edit[T any](path string, data []byte, key string, change func(*T) error) ([]byte, error) {
	file, err := parse(path, data)
	if err != nil {
		return nil, err
	}
	value, err := Section[T](file, key)
	if err != nil {
		return nil, err
	}
	if err := change(&value); err != nil {
		return nil, err
	}
	file.sections[file.spelling(key)], err = textfile.EncodeJSON(value)
	if err != nil {
		return nil, err
	}
	return textfile.EncodeJSON(file.sections)
}

// spelling is key in the letter case that the file uses.
func (f *File) spelling(key string) string {
	if _, exact := f.sections[key]; !exact {
		for written := range f.sections {
			if strings.EqualFold(written, key) {
				return written
			}
		}
	}
	return key
}
