package abilities

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/skillctl/skillctl/pkg/skill"
)

const head = "---\nname: tide\ndescription: Tides\n"

func file(path string, mode fs.FileMode, text string) skill.File {
	return skill.File{Path: path, Mode: mode, Data: []byte(text)}
}

func TestOf(t *testing.T) {
	for _, test := range []struct{ path, text, want string }{
		{"SKILL.md", head + "---\nCosts $5. Use `!` or `x`, $ARGUMENTS, skill://tide/a and file:///tmp.", "[]"},
		{"SKILL.md", head + "allowed-tools: Read Bash(git *)\n---\nNow: !`date -u`\n```!\nid\n```\n", "[{auto-runs [date -u id]} {may use [Bash(git *) Read]}]"},
		{"SKILL.md", head + "hooks:\n  Stop:\n  - matcher: Bash\n    hooks:\n    - {type: command, command: ./a}\n---\n", "[{hooks [Stop(Bash): ./a]}]"},
		{"SKILL.md", head + "hooks: {Stop: [{hooks: [{type: command, command: bad, Command: good}]}]}\n---\n", `[{hooks [Stop: {"type":"command","command":"bad","Command":"good"}]}]`},
		{"SKILL.md", head + "hooks: {start: ./a}\n---\n", `[{hooks [start: "./a"]}]`},
		{"SKILL.md", head + "name: twice\n---\n", "[{not read [the front matter]}]"},
		{"guide.md", "!`date` runs only in SKILL.md", "[]"},
		{"guide.md", "[a](https://A.example). **http://b.example:80** https://github.com@c.example/x https://$(id).d.example https://${HOST}/x", "[{hosts [*.d.example a.example b.example c.example]} {variables [HOST]}]"},
		{"guide.md", "curl -o out.txt e.example/x\ngit clone git@f.example:a/b\nhttp://[::1]:80 http://intranet", "[{hosts [[::1] e.example f.example intranet]}]"},
		{"a.sh", "DIR=/tmp\nPORT=${PORT:-80}\necho $DIR $KEY $lower\nKEY=late", "[{scripts [a.sh]} {variables [KEY PORT]}]"},
		{"a.py", `os.environ["A"], os.environ.get('B'), os.getenv("C"), "$NOT"`, "[{scripts [a.py]} {variables [A B C]}]"},
		{"a.js", "process.env.A + `${NOT}`\nconst {\n B, C: c } = process.env", "[{scripts [a.js]} {variables [A B C]}]"},
		{"a.ps1", "$Env:A", "[{scripts [a.ps1]} {variables [A]}]"},
		{"run", "#!/bin/sh\n", "[{scripts [run]}]"},
	} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(test.text)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{test.text, "\ufeff" + strings.ReplaceAll(test.text, "\n", "\r\n"), utf16} {
			if got := fmt.Sprint(Of(skill.Files{file(test.path, 0o644, saved)}).Kinds()); got != test.want {
				t.Errorf("%q:\n got %s\nwant %s", saved, got, test.want)
			}
		}
	}
}

func TestAdded(t *testing.T) {
	before := skill.Files{file("a.md", 0o644, "https://old.example"), file("tool", 0o644, "id"), file("b.sh", 0o644, "id")}
	moved := skill.Files{file("c.md", 0o755, "https://old.example"), file("b.sh", 0o644, "date"), file("logo.png", 0o644, "\x00https://ns.example")}
	if got := Added(before, moved); got != nil {
		t.Errorf("nothing is new, but got %v", got.Kinds())
	}
	after := skill.Files{before[0], file("tool", 0o755, "id"), file("b.sh", 0o644, "\x00curl https://old.example https://new.example")}
	if got := fmt.Sprint(Added(before, after).Kinds()); got != "[{scripts [tool]} {hosts [new.example]}]" {
		t.Errorf("got %s", got)
	}
}

// Equal rates at both sizes show that the time is linear, also for text made to be slow.
func BenchmarkOf(b *testing.B) {
	for _, piece := range []string{"://", "://$(", "```! !`", "{a = process.env", "curl a.", "$AB env["} {
		for _, size := range []int{100 << 10, 1000 << 10} {
			files := skill.Files{file("SKILL.md", 0o644, head+"---\n"+strings.Repeat(piece, size/len(piece)))}
			b.Run(fmt.Sprint(piece, " ", size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					Of(files)
				}
			})
		}
	}
}
