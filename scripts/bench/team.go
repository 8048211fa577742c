package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// A team takes three skills from each of its repositories. On nextBranch, one of the three has changed.
const (
	teamSize, skillsEach, movingOn = 20, 3, 5
	nextBranch                     = "next"
)

func teamRepositories() (names []string) {
	for i := range teamSize {
		names = append(names, fmt.Sprint("team-", i))
	}
	return names
}

func makeTeam(work string, corpus skillFiles, wellNamed []string) error {
	for i, repository := range teamRepositories() {
		names := wellNamed[i*skillsEach:][:skillsEach]
		files := skillFiles{}
		for _, name := range names {
			files[name] = corpus[name]
		}
		dir := filepath.Join(work, "trees", repository)
		if err := files.commit(dir); err != nil {
			return err
		}
		if _, err := standin.RunGit(dir, "switch", "--create", nextBranch); err != nil {
			return err
		}
		changed := skillFiles{names[0]: slices.Concat(corpus[names[0]], []byte("\nOne more line.\n"))}
		if err := changed.commit(dir); err != nil {
			return err
		}
		if _, err := standin.RunGit(work, "clone", "--bare", "--branch=main", "file://"+dir, filepath.Join("git", "bench", repository+".git")); err != nil {
			return err
		}
	}
	return nil
}

// switchTeam sets the default branch of the repositories that move on.
func switchTeam(work, branch string) error {
	for _, repository := range teamRepositories()[:movingOn] {
		if _, err := standin.RunGit(filepath.Join(work, "git", "bench", repository+".git"), "symbolic-ref", "HEAD", "refs/heads/"+branch); err != nil {
			return err
		}
	}
	return nil
}
