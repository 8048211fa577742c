package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/pkg/skill"
)

// searchCases searches the corpus, which makeRepositories has unpacked.
func searchCases(work string) []benchCase {
	corpus := filepath.Join(work, "corpus")
	return []benchCase{{name: "search 1,675 skills", contenders: []contender{
		{command: "skillctl search --local react native", setUp: "skillctl catalog add " + corpus, prints: "react-native"},
		{command: "grep -rilE react|native " + corpus, label: "grep -rilE 'react|native'", prints: "react-native"},
		{command: "skillctl --version"},
	}}}
}

// largeCatalog adds copies of the corpus as a repository and as a folder, and updates the repository.
// To add takes too long to repeat, so only the current program adds the folder.
func (b *bench) largeCatalog() error {
	count := humanize.Comma(int64(b.catalogSize))
	name := "a large catalog, of " + count + " skills"
	if !b.only.MatchString(name) {
		return nil
	}
	fmt.Printf("\n%s; each add is one run\n", name)
	repository, folder := filepath.Join(b.work, "git", "bench", "large.git"), filepath.Join(b.work, "large")
	if err := makeLargeCatalog(b.work, repository, folder, b.catalogSize); err != nil {
		return err
	}
	for _, program := range append([]string{"skillctl"}, b.earlier...) {
		// With a set-up, all the runs of a contender share one home.
		sameHome := program + " catalog list"
		add := contender{command: program + " catalog add bench/large", setUp: sameHome, prints: " skills"}
		update := contender{command: program + " catalog update", setUp: sameHome, prints: ", 1 indexed"}
		search := contender{command: program + " search --local react native", setUp: sameHome, prints: "react-native"}
		if err := b.repeat(add, 1, nil); err != nil {
			return err
		}
		if err := b.repeat(update, min(b.rounds, 3), func() error { return changeOneSkill(repository) }); err != nil {
			return err
		}
		if err := b.repeat(search, b.rounds, nil); err != nil {
			return err
		}
	}
	return b.repeat(contender{command: "skillctl catalog add " + folder, label: "skillctl catalog add FOLDER", prints: " skills"}, 1, nil)
}

// repeat runs one contender by itself, and prints its medians. before, if set, comes before each run.
func (b *bench) repeat(c contender, rounds int, before func() error) error {
	r := &result{contender: c}
	for range rounds {
		if before != nil {
			if err := before(); err != nil {
				return err
			}
		}
		ran, peakMiB, err := b.weigh(c)
		if err != nil {
			return err
		}
		r.near = append(r.near, ran.wall)
		r.cpu = append(r.cpu, ran.cpu)
		r.peakMiB = max(r.peakMiB, peakMiB)
	}
	fmt.Printf("  %8.1f (%3d)  CPU %8.1f  %s\n", r.near.median(), r.peakMiB, r.cpu.median(), cmp.Or(r.label, r.command))
	return nil
}

func changeOneSkill(repository string) error {
	return importInto(repository, func(stream io.Writer) {
		text := fmt.Sprintf("---\nname: news\ndescription: What is new at %d\n---\n", time.Now().UnixNano())
		fmt.Fprintf(stream, "%sfrom refs/heads/main^0\nM 644 inline skills/news/SKILL.md\ndata %d\n%s\n", commitHeader, len(text), text)
	})
}

const commitHeader = "commit refs/heads/main\ncommitter test <test@example.com> 1700000000 +0000\ndata 6\nChange\n"

// makeLargeCatalog writes the same skills to a bare repository and a folder. Each
// has a last line of its own, since git would store and send equal files only once.
func makeLargeCatalog(work, repository, folder string, count int) error {
	corpus, _, err := readCorpus(filepath.Join(work, "corpus-to-copy"))
	if err != nil {
		return err
	}
	if _, err := standin.RunGit(work, "init", "--bare", "--initial-branch=main", repository); err != nil {
		return err
	}
	originals := slices.Sorted(maps.Keys(corpus))
	var writeErr error
	err = importInto(repository, func(stream io.Writer) {
		var entries bytes.Buffer
		for n := 0; n < count && writeErr == nil; n++ {
			original := originals[n*len(originals)/count] // git makes small deltas of copies that come in a row
			file := fmt.Sprintf("skills/%s-%d/%s", original, n, skill.FileName)
			data := fmt.Appendf(slices.Clip(corpus[original]), "\nCopy %d\n", n)
			fmt.Fprintf(stream, "blob\nmark :%d\ndata %d\n%s\n", n+1, len(data), data)
			fmt.Fprintf(&entries, "M 644 :%d %s\n", n+1, file)
			writeErr = writeWithFolders(filepath.Join(folder, file), data)
		}
		fmt.Fprintf(stream, "%s%s", commitHeader, &entries)
	})
	return errors.Join(writeErr, err)
}

func writeWithFolders(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// importInto hands `git fast-import` what write writes.
func importInto(repository string, write func(stream io.Writer)) error {
	command := exec.Command("git", "-C", repository, "fast-import", "--quiet")
	command.Stderr = os.Stderr
	in, err := command.StdinPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	stream := bufio.NewWriterSize(in, 1<<20)
	write(stream)
	return errors.Join(stream.Flush(), in.Close(), command.Wait())
}
