package project_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/skillctl/skillctl/internal/project"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// readSaved writes the test's project with each file passed through save, and reads it.
func readSaved(t *testing.T, save func(text string) string) (read *project.Project, want []string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "manifests.txtar"))
	check(t, err)
	root := t.TempDir()
	for _, file := range archive.Files[1:] {
		path := filepath.Join(root, file.Name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(save(string(file.Data))), 0o644))
	}
	read, err = project.Read(root)
	check(t, err)
	return read, strings.Split(strings.TrimSpace(string(archive.Files[0].Data)), "\n")
}

func TestEveryManifestIsReadHoweverItIsSaved(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no last LF":   strings.TrimSpace,
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	} {
		read, want := readSaved(t, save)
		got := slices.Clone(read.Warnings)
		for _, d := range read.Dependencies {
			role := map[bool]string{true: "dev "}[d.Dev]
			got = append(got, fmt.Sprintf("%s %s %s%s", d.Ecosystem, strings.ReplaceAll(d.Name, " ", "_"), role, d.File))
		}
		slices.Sort(got)
		slices.Sort(want)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestADamagedManifestIsAWarningThatNamesIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	warnings := 0
	for range 40 {
		read, _ := readSaved(t, func(text string) string {
			at := random.IntN(len(text))
			const stray = "\"'\\{[(#<\x00"
			return text[:at] + string(stray[random.IntN(len(stray))]) + text[at:at+random.IntN(len(text)-at)]
		})
		for _, warning := range read.Warnings {
			warnings++
			if file, reason, _ := strings.Cut(warning, " is left out: "); file == "" || reason == "" {
				t.Errorf("the warning is %q", warning)
			}
		}
	}
	if warnings == 0 {
		t.Error("no damage was noticed")
	}
}

func TestNoLinkLeadsOutOfTheProject(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	check(t, os.WriteFile(filepath.Join(outside, "package.json"), []byte(`{"dependencies": {"private": "1"}}`), 0o644))
	check(t, os.WriteFile(filepath.Join(outside, "SKILL.md"), nil, 0o644))
	check(t, os.Mkdir(filepath.Join(root, "node_modules"), 0o755))
	for link, target := range map[string]string{"package.json": filepath.Join(outside, "package.json"), "web": outside, "node_modules/kit": outside} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skipf("there are no links: %v", err)
		}
	}
	read, err := project.Read(root)
	check(t, err)
	if len(read.Dependencies) > 0 || len(read.Warnings) != 1 {
		t.Errorf("read %+v", read)
	}
	if found, err := project.NewInstalled(root, project.Machine{}).Find(project.NPM, "kit"); err == nil {
		t.Errorf("found %+v", found)
	}
}

func put(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func link(t *testing.T, target, path string) {
	t.Helper()
	if err := os.Symlink(target, path); err != nil {
		t.Skipf("there are no links: %v", err)
	}
}

func TestAPackageShipsNoSkillFromOutsideIt(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	kit := filepath.Join(root, "node_modules", "kit")
	put(t, filepath.Join(outside, "SKILL.md"), "")
	put(t, filepath.Join(kit, "package.json"), "{}")
	put(t, filepath.Join(kit, "skills", "own", "SKILL.md"), "")
	link(t, outside, filepath.Join(kit, "skills", "private"))
	found, err := project.NewInstalled(root, project.Machine{}).Find(project.NPM, "kit")
	check(t, err)
	if !slices.Equal(found.Skills, []string{"skills/own"}) {
		t.Errorf("it ships %q", found.Skills)
	}
}

func TestAWorkspacePatternDoesNotCircleThroughLinks(t *testing.T) {
	root := t.TempDir()
	put(t, filepath.Join(root, "package.json"), `{"workspaces": ["*/*/*"]}`)
	put(t, filepath.Join(root, "a", "b", "c", "package.json"), `{"dependencies": {"react": "1"}}`)
	link(t, ".", filepath.Join(root, "again"))
	read, err := project.Read(root)
	check(t, err)
	var files []string
	for _, d := range read.Dependencies {
		files = append(files, d.File)
	}
	if files = slices.Compact(files); !slices.Equal(files, []string{"package.json", "a/b/c/package.json"}) {
		t.Errorf("it read %q", files)
	}
}
