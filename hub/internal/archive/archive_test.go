package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/pkg/skill"
)

var small = skill.Limits{Files: 8, Bytes: 4096}

func tarGz(files skill.Files, more ...*tar.Header) []byte {
	var packed bytes.Buffer
	compressed := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressed)
	for _, file := range files {
		if file.Mode == fs.ModeSymlink {
			_ = archive.WriteHeader(&tar.Header{Name: file.Path, Typeflag: tar.TypeSymlink, Linkname: string(file.Data)})
			continue
		}
		_ = archive.WriteHeader(&tar.Header{Name: file.Path, Mode: int64(file.Mode), Size: int64(len(file.Data))})
		_, _ = archive.Write(file.Data)
	}
	for _, header := range more {
		_ = archive.WriteHeader(header)
	}
	_, _ = archive.Close(), compressed.Close()
	return packed.Bytes()
}

var formats = map[string]func(skill.Files) []byte{"zip": standin.Zip, "tar.gz": func(files skill.Files) []byte { return tarGz(files) }}

func tide(more ...skill.File) skill.Files {
	return append(skill.Files{{Path: "tide/SKILL.md", Mode: 0o600, Data: []byte("---\nname: tide\ndescription: Tides\n---\n")}}, more...)
}

// load takes an archive all the way to its skill.
func load(t testing.TB, data []byte) (*source.Skill, error) {
	tree, err := Tree("a", skill.File{Data: data}.Open(), small)
	if err != nil {
		return nil, err
	}
	skills, err := tree.Load(t.Context(), []source.Entry{tree.Root()})
	if err != nil {
		return nil, err
	}
	return skills[0], skills[0].Err
}

func summary(s *source.Skill) string {
	var text strings.Builder
	for _, file := range s.Files {
		fmt.Fprintf(&text, "%s:%o:%d ", file.Path, file.Mode, file.Size())
	}
	return fmt.Sprint(text.String(), len(s.Warnings))
}

func TestFilesModesAndLinks(t *testing.T) {
	for format, pack := range formats {
		s, err := load(t, pack(tide(
			skill.File{Path: "./tide/run.sh", Mode: 0o4777, Data: []byte("#!")},
			skill.File{Path: "tide/again.sh", Mode: fs.ModeSymlink, Data: []byte("run.sh")},
			skill.File{Path: "tide/out", Mode: fs.ModeSymlink, Data: []byte("../../secret")},
			skill.File{Path: "__MACOSX/tide/._run.sh"}, skill.File{Path: "tide/.git/config"},
		)))
		if want := "SKILL.md:644:38 again.sh:755:2 run.sh:755:2 1"; err != nil || summary(s) != want {
			t.Errorf("%s: got %v, %v; want %s", format, summary(s), err, want)
		}
	}
	s, err := load(t, tarGz(tide(),
		&tar.Header{Name: "tide/copy.md", Typeflag: tar.TypeLink, Linkname: "tide/SKILL.md"},
		&tar.Header{Name: "tide/out", Typeflag: tar.TypeLink, Linkname: "../secret"},
		&tar.Header{Name: "tide/pipe", Typeflag: tar.TypeFifo}))
	if want := "SKILL.md:644:38 copy.md:644:38 2"; err != nil || summary(s) != want {
		t.Errorf("got %v, %v; want %s", summary(s), err, want)
	}
}

func TestRefusals(t *testing.T) {
	var many skill.Files
	for i := range small.Files {
		many = append(many, skill.File{Path: fmt.Sprint("tide/", i)})
	}
	for format, pack := range formats {
		for _, c := range []struct {
			want  string
			files skill.Files
		}{
			{"could escape", skill.Files{{Path: "tide/../../x"}}},
			{"could escape", skill.Files{{Path: "tide/.git/../../../x"}}},
			{"could escape", skill.Files{{Path: "/tmp/x"}}},
			{"could escape", skill.Files{{Path: `tide/..\..\x`}}},
			{"could escape", skill.Files{{Path: "C:/x"}}},
			{"not a valid name", skill.Files{{Path: "tide/a\nb"}}},
			{"twice", skill.Files{{Path: "tide/SKILL.md"}}},
			{"twice", skill.Files{{Path: "tide/a", Mode: fs.ModeSymlink, Data: []byte("/tmp")}, {Path: "tide/a/x"}}},
			{"letter case", skill.Files{{Path: "tide/Docs/a"}, {Path: "tide/docs/b"}}},
			{"larger than 4.0 KiB", skill.Files{{Path: "tide/bomb", Data: make([]byte, 1<<20)}}},
			{"more than 8 files", many},
		} {
			if _, err := load(t, pack(tide(c.files...))); !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s with %q: got %v, want %s", format, c.files[0].Path, err, c.want)
			}
		}
		whole := pack(tide())
		for length := 2; length < len(whole); length++ {
			if _, err := load(t, whole[:length]); !fault.Is(err, fault.Integrity) {
				t.Fatalf("%s cut at %d of %d: %v", format, length, len(whole), err)
			}
		}
	}
}

func fuzzFormat(f *testing.F, pack func(skill.Files) []byte, wrap func([]byte) []byte) {
	f.Add(pack(tide(skill.File{Path: "tide/a/b", Mode: fs.ModeSymlink, Data: []byte("../SKILL.md")})))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := load(t, wrap(data))
		if err != nil {
			return
		}
		if len(s.Files) > small.Files || s.Files.Size() > small.Bytes {
			t.Fatalf("%d files of %d bytes", len(s.Files), s.Files.Size())
		}
		for _, file := range s.Files {
			if !fs.ValidPath(file.Path) || strings.Contains(file.Path, `\`) || file.Mode != 0o644 && file.Mode != 0o755 {
				t.Fatalf("%q with mode %v", file.Path, file.Mode)
			}
		}
	})
}

func FuzzZip(f *testing.F) { fuzzFormat(f, standin.Zip, func(data []byte) []byte { return data }) }

// FuzzTar mutates the tar itself, since gzip's checksum would stop nearly every change.
func FuzzTar(f *testing.F) {
	fuzzFormat(f, func(files skill.Files) []byte {
		var plain bytes.Buffer
		inflated, _ := gzip.NewReader(bytes.NewReader(tarGz(files)))
		_, _ = plain.ReadFrom(inflated)
		return plain.Bytes()
	}, func(data []byte) []byte {
		var packed bytes.Buffer
		compressed, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
		_, _ = compressed.Write(data)
		_ = compressed.Close()
		return packed.Bytes()
	})
}

func TestTheLimitsAreForEachSkillOfAnArchive(t *testing.T) {
	others := func(count, size int) (files skill.Files) {
		for i := range count {
			files = append(files, skill.File{Path: fmt.Sprint("docs/", i), Data: make([]byte, size)})
		}
		return files
	}
	for format, pack := range formats {
		for _, c := range []struct {
			others skill.Files
			want   string
		}{
			{others(39, 1), ""},
			{others(4, 4096), ""},
			{others(1, 10_000), ""},
			{others(40, 1), "more than an archive may: 40 files"},
			{others(5, 4096), "larger than 20 KiB, the limit for an archive"},
			{skill.Files{{Path: strings.Repeat("a", 60_000)}}, "longer than 4096 bytes"},
			{skill.Files{{Path: "../" + strings.Repeat("a", 4000)}}, "could escape"},
			{skill.Files{{Path: "tide/" + strings.Repeat("a", 4000)}, {Path: "x"}}, "not a valid name"},
		} {
			tree, err := Tree("a", skill.File{Data: pack(tide(c.others...))}.Open(), small)
			if err == nil {
				dirs, _ := tree.Discover(t.Context(), tree.Root(), false)
				skills, _ := tree.Load(t.Context(), dirs)
				err = skills[0].Err
			}
			if got := fmt.Sprint(err); (err == nil) != (c.want == "") || !strings.Contains(got, c.want) || len(got) > 300 {
				t.Errorf("%s with %d others: got %.400s, want %q", format, len(c.others), got, c.want)
			}
		}
	}
}

func TestAnIconSetIsWithinTheDefaultLimits(t *testing.T) {
	var icons skill.Files
	for i := range 12_000 {
		icons = append(icons, skill.File{Path: fmt.Sprint("tide/icons/", i, ".svg"), Data: []byte("<svg/>")})
	}
	tree, err := Tree("a", skill.File{Data: tarGz(tide(icons...))}.Open(), skill.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	skills, err := tree.Load(t.Context(), []source.Entry{tree.Root()})
	if err != nil || skills[0].Err != nil || len(skills[0].Files) != 12_001 {
		t.Fatal(err, skills[0].Err, len(skills[0].Files))
	}
}
