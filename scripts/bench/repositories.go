package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/format/frontmatter"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/pkg/skill"
)

// skillFiles maps a folder under skills/ to its SKILL.md.
type skillFiles map[string][]byte

// makeRepositories makes packed repositories under git/bench: real, the whole corpus as big, the
// first 300 and 500 of its skills that are named as their folders, ten copies of the 500, and a team's.
func makeRepositories(work, realRepository string) error {
	all, wellNamed, err := readCorpus(filepath.Join(work, "corpus"))
	if err != nil {
		return err
	}
	few, some, many := skillFiles{}, skillFiles{}, skillFiles{}
	for _, name := range wellNamed[:300] {
		few[name] = all[name]
	}
	for _, name := range wellNamed[:500] {
		some[name] = all[name]
		for n := range 10 {
			copied := fmt.Sprintf("%s-%d", name, n)
			if many[copied], err = frontmatter.Rename(name, all[name], copied); err != nil {
				return err
			}
		}
	}
	sources := map[string]string{"real": realRepository}
	for name, files := range map[string]skillFiles{"big": all, "300": few, "500": some, "5000": many} {
		sources[name] = filepath.Join(work, "trees", name)
		if err := files.commit(sources[name]); err != nil {
			return err
		}
	}
	for name, source := range sources {
		if source, err = filepath.Abs(source); err != nil {
			return err
		}
		if _, err := standin.RunGit(work, "clone", "--bare", "--depth=1", "file://"+source, filepath.Join("git", "bench", name+".git")); err != nil {
			return err
		}
	}
	return makeTeam(work, all, wellNamed)
}

func readCorpus(dir string) (all skillFiles, wellNamed []string, err error) {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, nil, err
	}
	if out, err := exec.Command("tar", "-xzf", filepath.Join(os.Getenv("SKILLCTL_TEST_CORPUS"), "skills.tar.gz"), "-C", dir).CombinedOutput(); err != nil {
		return nil, nil, fmt.Errorf("unpack the corpus: %w\n%s", err, out)
	}
	all = skillFiles{}
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.EqualFold(entry.Name(), skill.FileName) {
			return err
		}
		folder := filepath.Base(filepath.Dir(path))
		name := folder
		for n := 2; all[name] != nil; n++ {
			name = fmt.Sprintf("%s--%d", folder, n)
		}
		all[name], err = os.ReadFile(path)
		if parsed, flaw := skill.Parse(path, all[name], skill.Limits{}); flaw == nil && parsed.Name == name && names.Strict(name) == name {
			wellNamed = append(wellNamed, name)
		}
		return err
	})
	return all, wellNamed, err
}

func (files skillFiles) commit(dir string) error {
	for name, data := range files {
		folder := filepath.Join(dir, "skills", name)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, skill.FileName), data, 0o644); err != nil {
			return err
		}
	}
	_, err := standin.Commit(dir)
	return err
}
