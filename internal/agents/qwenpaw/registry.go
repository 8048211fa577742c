package qwenpaw

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/filelock"
	"github.com/skillctl/skillctl/internal/files/textfile"
)

// From release 1, a skill in a workspace's skills folder runs only if this file,
// beside that folder, marks it enabled.
const registryName = "skill.json"

const lockWait = 10 * time.Second

type object = map[string]json.RawMessage

type registry struct {
	top    object
	skills map[string]object
}

// registryOf is "" for the folders of earlier releases, which run all that they hold.
func registryOf(folder string) string {
	if filepath.Base(folder) != "skills" {
		return ""
	}
	return filepath.Join(filepath.Dir(folder), registryName)
}

func readRegistry(path string) (registry, error) {
	r := registry{object{"schema_version": []byte(`"workspace-skill-manifest.v1"`)}, map[string]object{}}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return r, fault.Disk("read", path, err)
	}
	text, err := textfile.Decode(path, data)
	if err != nil {
		return r, err
	}
	var top object
	var listed struct{ Skills map[string]object }
	if err = textfile.DecodeJSON(path, text, &top); err == nil {
		err = textfile.DecodeJSON(path, text, &listed)
	}
	maps.Copy(r.top, top)
	maps.Copy(r.skills, listed.Skills)
	return r, err
}

func (r registry) enabled(name string) bool { return string(r.skills[name]["enabled"]) == "true" }

// Runs returns a test of whether QwenPaw runs a skill that is in one of its Loaded folders.
func Runs(folder string) (func(name string) bool, error) {
	path := registryOf(folder)
	if path == "" {
		return func(string) bool { return true }, nil
	}
	r, err := readRegistry(path)
	return r.enabled, err
}

// Mark records which skills of a Loaded folder are enabled, under QwenPaw's own lock.
func Mark(ctx context.Context, folder string, enabled map[string]bool) error {
	path := registryOf(folder)
	if path == "" || len(enabled) == 0 || !exists(filepath.Dir(path)) {
		return nil
	}
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock, err := filelock.Acquire(waiting, filepath.Join(filepath.Dir(path), "."+registryName+".lock"), filelock.Options{})
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.IO, "another program keeps %s locked", path).WithHint("When QwenPaw is idle, run `skillctl sync`.")
	} else if err != nil {
		return err
	}
	defer lock.Release()
	r, err := readRegistry(path)
	if err != nil {
		return err
	}
	changed := false
	for name, on := range enabled {
		if r.enabled(name) == on {
			continue
		}
		changed = true
		if r.skills[name] == nil {
			r.skills[name] = object{"channels": []byte(`["all"]`), "source": []byte(`"customized"`)}
		}
		r.skills[name]["enabled"] = strconv.AppendBool(nil, on)
	}
	if !changed {
		return nil
	}
	version, _ := strconv.ParseInt(string(r.top["version"]), 10, 64)
	r.top["version"] = strconv.AppendInt(nil, max(version+1, time.Now().UnixMilli()), 10)
	if r.top["skills"], err = textfile.EncodeJSON(r.skills); err != nil {
		return err
	}
	data, err := textfile.EncodeJSON(r.top)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o600) // it can hold skills' settings, keys among them
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm() // QwenPaw may run as another user
	}
	return atomicfile.WriteFile(path, data, mode)
}
