package skill_test

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/mod/sumdb/dirhash"
	"golang.org/x/text/encoding/unicode"

	"github.com/skillctl/skillctl/internal/testkit/testenv"
	"github.com/skillctl/skillctl/pkg/skill"
)

func parse(t *testing.T, text string) *skill.Skill {
	t.Helper()
	s, err := skill.Parse("x/SKILL.md", []byte(text), skill.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryField(t *testing.T) {
	got := parse(t, `---
name: tide
description: Look up tides
license: MIT
compatibility: Needs a coast
allowed-tools: Read Bash(git add:*), Grep
homepage: https://example.com
version: 1.10
tags: sea, moon
risk: Safe
source: community
author: {name: Example}
custom: {1: no, when: 2025-01-01, n: 3, on: true, none: ~}
metadata:
  category: nature
  tags: [moon, time]
  tools: curl, jq
  OpenClaw:
    Emoji: "🌊"
    os: [linux]
    requires: {bins: [curl], anybins: [rg, grep], env: TIDE_KEY}
    install:
      - {kind: brew, formula: curl, bins: [curl]}
---

Body
`)
	got.Metadata = nil
	want := &skill.Skill{
		Name: "tide", Description: "Look up tides", License: "MIT", Compatibility: "Needs a coast",
		AllowedTools: []string{"Read", "Bash(git add:*)", "Grep"}, Homepage: "https://example.com", Version: "1.10",
		Tags: []string{"sea", "moon", "time"}, Category: "nature", Risk: skill.RiskSafe, Source: "community", Author: "Example",
		Tools: []string{"curl", "jq"}, Emoji: "🌊", Body: "Body\n",
		Requires: skill.Requirements{Bins: []string{"curl"}, AnyBins: []string{"rg", "grep"}, Env: []string{"TIDE_KEY"}, OS: []string{"linux"}},
		Install:  []skill.InstallStep{{Kind: "brew", Package: "curl", Bins: []string{"curl"}}},
		Extra: map[string]json.RawMessage{
			"author": json.RawMessage(`{"name":"Example"}`),
			"custom": json.RawMessage(`{"1":"no","when":"2025-01-01","n":3,"on":true,"none":null}`),
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "---\nname: tide\ndescription: 潮汐 tables\n---\nOne\nTwo\n"
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return text
	}
	for name, text := range map[string]string{
		"BOM":             "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"blank lines":     "\n \n" + clean,
		"trailing spaces": strings.ReplaceAll(clean, "---\n", "---  \n"),
	} {
		want := parse(t, clean)
		if strings.HasPrefix(name, "UTF-16") {
			want.Warnings = []skill.Warning{{Rule: "encoding", Line: 1, Message: "the file is not UTF-8, so agents may misread or skip it"}}
		}
		if diff := cmp.Diff(want, parse(t, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestDescriptionsAsMeant(t *testing.T) {
	for yaml, want := range map[string][2]string{
		"description: Use for: charts":               {"Use for: charts", "unquoted-colon"},
		"description: Use \"it\" when:\n  a: b\n  c": {`Use "it" when: a: b c`, "unquoted-colon"},
		"description: |\n  one\n  ---\n  two":        {"one\n---\ntwo", ""},
		"description: [beta] Tides":                  {"[beta] Tides", "front-matter"},
		"description: \"Tides\" and more":            {`"Tides" and more`, "front-matter"},
		"description: `tide` tables":                 {"`tide` tables", "front-matter"},
		"description: **Tides** now":                 {"**Tides** now", "front-matter"},
		"description: fix #12 now":                   {"fix", "description-cut"},
		"Description: loud":                          {"loud", "key-case"},
		"description: " + strings.Repeat("潮", 1024):  {strings.Repeat("潮", 1024), ""},
		"description: " + strings.Repeat("a", 1025):  {strings.Repeat("a", 1025), "description-length"},
	} {
		s := parse(t, "---\nname: x\n"+yaml+"\nlicense: MIT\n---\nBody")
		var rule string
		for _, warning := range s.Warnings {
			rule += warning.Rule
			if warning.Line != 3 {
				t.Errorf("%.30q: warning on line %d", yaml, warning.Line)
			}
		}
		if got := [2]string{s.Description, rule}; got != want || s.License != "MIT" || s.Body != "Body" {
			t.Errorf("%.30q: got %.40q, licence %q, body %q", yaml, got, s.License, s.Body)
		}
	}
}

func TestMistakesNameFileAndLine(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for _, n := range "123456789" {
		bomb += "a" + string(n) + ": &a" + string(n) + " [" + strings.Repeat("*a"+string(n-1)+",", 9) + "]\n"
	}
	for text, want := range map[string]string{
		"\n---\nname: x\ndescription: y\nbad: [a\nc: d\n---\n":         "x/SKILL.md:5: the front matter is not valid YAML",
		"---\nname: x\nmetadata:\n  a: b\n  c: [d] [e]\n  f: g\n---\n": "x/SKILL.md:5: the front matter is not valid YAML",
		"---\nlicense: MIT\n\nname: [a] [b]\ndescription: y\n---\n":    "x/SKILL.md:4: the front matter is not valid YAML",
		"---\nname: x\ndescription: \"y\nlicense: MIT\n---\n":          "x/SKILL.md:3: the front matter is not valid YAML",
		"---\nname: x\nname: y\n---\n":                                 `x/SKILL.md:3: the key "name" appears twice`,
		"---\nname: x\ndescription: [a, b]\n---\n":                     "x/SKILL.md:3: the description is a list",
		"---\nname: x\ndescription: y\n":                               "x/SKILL.md:1: the front matter is never closed",
		"---\n- a\n---\n":                                              "x/SKILL.md:2: the front matter is not a list of",
		"---\na: &a [*a]\n---\n":                                       "without bound",
		"---\n" + bomb + "---\n":                                       "without bound",
		"---\n" + strings.Repeat("# pad\n", 50_000) + "---\n":          "not closed within 256 KiB",
		"---\nname: x\n---\n" + strings.Repeat("body\n", 1<<20):        "larger than 5.0 MiB",
		"-\x00-\x00-\x00\n\x00n\x00a\x00m\x00e\x00:\x00 \x00x\x00":     "UTF-16 without a byte order mark",
	} {
		if s, err := skill.Parse("x/SKILL.md", []byte(text), skill.Limits{}); s != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestLoadNamesAnIncompleteSkillAfterItsFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "plain")
	if err := errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(filepath.Join(dir, "skill.md"), []byte("# Just text\n"), 0o644)); err != nil {
		t.Fatal(err)
	}
	s, err := skill.Load(dir, skill.Limits{})
	if !errors.Is(err, skill.ErrIncomplete) || s.Name != "plain" || s.Body != "# Just text\n" || s.Dir != dir {
		t.Fatalf("got %+v, %v", s, err)
	}
}

func TestCorpusLoads(t *testing.T) {
	var files, incomplete int
	err := filepath.WalkDir(testenv.Corpus(t), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.EqualFold(entry.Name(), skill.FileName) {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		files++
		s, err := skill.Parse(path, data, skill.Limits{})
		if errors.Is(err, skill.ErrIncomplete) && strings.Contains(err.Error(), path) {
			incomplete++
		} else if err != nil {
			return err
		}
		_, err = json.Marshal(s)
		return err
	})
	if err != nil || files != 1675 || incomplete != 5 {
		t.Fatalf("%d files, %d with no front matter: %v", files, incomplete, err)
	}
}

func TestDigestIsGoDirectoryHash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	paths := []string{"SKILL.md", "a/b", "a.b", "a b", "潮/x", "Z"}
	for range 50 {
		var files skill.Files
		var names []string
		for _, i := range random.Perm(len(paths))[:random.IntN(len(paths))] {
			files, names = append(files, skill.File{Path: paths[i], Data: make([]byte, random.IntN(9))}), append(names, paths[i])
		}
		want, err := dirhash.Hash1(names, func(name string) (io.ReadCloser, error) {
			file, _ := files.Find(name)
			return io.NopCloser(strings.NewReader(string(file.Data))), nil
		})
		if got := files.Digest(); err != nil || got != want {
			t.Fatalf("%v: got %s, want %s, %v", names, got, want, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\nname: x\ndescription: a: b\n  c\nmetadata: {openclaw: {install: [a, {kind: b}]}}\nx: !!int y\n---\nBody")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := skill.Parse("SKILL.md", []byte(text), skill.Limits{})
		if s == nil && err == nil {
			t.Fatal("neither a skill nor an error")
		}
		if _, err := json.Marshal(s); err != nil {
			t.Fatal(err)
		}
	})
}
