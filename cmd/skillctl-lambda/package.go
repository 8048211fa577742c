package main

import (
	"context"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
)

// writePackage copies the skills below tree into a new folder, and indexes them there.
// It takes only what a client could read: no link, no .git, nothing outside a skill.
func writePackage(ctx context.Context, tree, out string) (count int, warnings []string, err error) {
	a, err := newApp(".")
	if err != nil {
		return 0, nil, err
	}
	skills := a.Abs(filepath.Join(out, skillsDir))
	index := a.Abs(filepath.Join(out, indexDir))
	for _, dir := range []string{skills, index} {
		if _, err := os.Lstat(dir); err == nil {
			return 0, nil, fault.New(fault.Conflict, "%s exists already", dir).WithHint("Delete the old package, or name a new folder.")
		}
	}
	if warnings, err = copySkills(ctx, a, tree, skills); err != nil {
		_ = os.RemoveAll(skills) // or the next run says that it exists
		return 0, warnings, err
	}
	packaged, err := library.Open(ctx, a, library.Options{Dir: skills, IndexDir: index})
	if err != nil {
		return 0, warnings, err
	}
	defer packaged.Close()
	if err := makeReadable(skills); err != nil {
		return 0, warnings, err
	}
	return packaged.Count(), warnings, makeReadable(index)
}

func copySkills(ctx context.Context, a *app.App, tree, target string) (warnings []string, err error) {
	scratch, err := os.MkdirTemp("", "skillctl-lambda")
	if err != nil {
		return nil, fault.Disk("create a folder in", os.TempDir(), err)
	}
	defer os.RemoveAll(scratch)
	lib, err := library.Open(ctx, a, library.Options{Dir: tree, IndexDir: scratch})
	if err != nil {
		return nil, err
	}
	defer lib.Close()
	warnings = lib.Warnings()
	entries, _, err := lib.Enabled(ctx, 0, math.MaxInt, nil)
	if err != nil {
		return warnings, err
	} else if len(entries) == 0 {
		return warnings, fault.New(fault.NotFound, "%s holds no skill", tree).WithHint("Name a folder with a SKILL.md at any depth.")
	}
	for _, entry := range entries {
		for _, file := range lib.Files(entry) {
			data, err := lib.ReadFile(ctx, entry, file)
			if err != nil {
				return warnings, err
			}
			path := filepath.Join(target, entry.Path, file)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return warnings, fault.Disk("create", filepath.Dir(path), err)
			}
			if err := os.WriteFile(path, data, 0o644); err != nil {
				return warnings, fault.Disk("write", path, err)
			}
		}
	}
	// One CATALOG.md stands for those of the tree, which gave the categories.
	catalog, err := lib.Markdown(ctx)
	if err != nil {
		return warnings, err
	}
	return warnings, atomicfile.WriteFile(filepath.Join(target, "CATALOG.md"), []byte(catalog), 0o644)
}

// makeReadable is needed because Lambda runs the function as a user who owns none of its files.
func makeReadable(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = os.Chmod(path, 0o755)
		} else if err == nil {
			err = os.Chmod(path, 0o644)
		}
		if err != nil {
			return fault.Disk("write", path, err)
		}
		return nil
	})
}
