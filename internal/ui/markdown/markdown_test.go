package markdown

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/skillctl/skillctl/internal/testkit/testenv"
)

func TestLayout(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"heading":   {"Tide tables for every known harbour\n===", "# Tide tables for every known\n  harbour"},
		"lines":     {"Port: Brest\nZone: UTC", "Port: Brest\nZone: UTC"},
		"by hand":   {strings.Repeat("ebb ", 16) + "and\nflow", "ebb ebb ebb ebb ebb ebb ebb\nebb ebb ebb ebb ebb ebb ebb\nebb ebb and flow"},
		"address":   {"See https://example.com/a-very/long-path/to/copy now", "See\nhttps://example.com/a-very/long-path/to/copy\nnow"},
		"chinese":   {"查询每个港口今天和明天的潮汐表，并给出建议。", "查询每个港口今天和明天的潮汐\n表，并给出建议。"},
		"lists":     {"9. ask for the name of the port first\n10. then\n    - [x] look\n    -", "9. ask for the name of the\n   port first\n10. then\n    • [x] look\n    • "},
		"quote":     {"> high\n>\n> - low", "│ high\n│\n│ • low"},
		"code":      {"```sh\ntide --port  *Brest* --days 7 --json\n\n\tx\n```", "  sh\n    tide --port  *Brest* --days 7 --json\n\n    \tx"},
		"marks":     {"__a__ _b_ ``c`` \\* &amp;", "**a** *b* `c` * &"},
		"links":     {"[docs](x.md 'why') [y.md](y.md)", "docs (x.md why) y.md"},
		"table":     {"Port|Height\n-|-:\n上海|3\nBrest|7.25", "Port   Height\n─────  ──────\n上海        3\nBrest    7.25"},
		"wrapped":   {"A|B\n-|-\nx|the tide turns twice in every day\ny|z", "A  B\n─  ───────────────────────────\nx  the tide turns twice in\n   every day\n\ny  z"},
		"too wide":  {"A|B\n-|-\nreferences/ports.md|scripts/tide.py", "A: references/ports.md\nB: scripts/tide.py"},
		"not shown": {"<!-- one -->\n\n[//]: # (two)\n\nA|B\n-|-\nx|y|three", "<!-- one -->\n\n[//]: # two\n\nA  B\n─  ─────────\nx  y | three"},
	} {
		if got := (Page{Width: 30}).Render(c.source); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}

func TestColoursNestAndEndWithEachLine(t *testing.T) {
	got := Page{Width: 10, Colour: true}.Render("**high *tide* at `noon`**.")
	if want := "\x1b[1mhigh \x1b[m\x1b[1;3mtide\x1b[m\n\x1b[1mat \x1b[m\x1b[1;36mnoon\x1b[m."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoTextSteersTheTerminal(t *testing.T) {
	parts := []string{
		"\x1b[2J", "&#27;[2J", "&#x9b;", "&#x202e;", "&#13;", "\u202e", "\r", "\x07", "\xff", "\n", "\n\n", " ", "\t", "潮", "tide",
		"# ", "> ", "- ", "1. ", "`", "```", "*", "**", "[", "](", ")", "]: ", "![", "<", ">", "<!--", "|", "\n-|-\n", "\\",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var source strings.Builder
		for range 1 + random.IntN(24) {
			source.WriteString(parts[random.IntN(len(parts))])
		}
		got := Page{Width: 1 + random.IntN(30)}.Render(source.String())
		if strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Fatalf("%q gives %q", source.String(), got)
		}
	}
}

func TestCostlyShapesStayAsWritten(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("> ", 5000) + "deep",
		strings.Repeat("a|", 2000) + "\n" + strings.Repeat("-|", 2000) + strings.Repeat("\nx", 2000),
		strings.Repeat("[a](", 5000),
		strings.Repeat("- a\n\n", 1<<18) + "end",
	} {
		if (Page{Width: 80}).Render(source) != source {
			t.Errorf("%.20q… was laid out", source)
		}
	}
}

func TestRealSkillsLoseNoWord(t *testing.T) {
	word, entity := regexp.MustCompile(`[A-Za-z]{4,}`), regexp.MustCompile(`&\w+;`)
	err := filepath.WalkDir(testenv.Corpus(t), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "SKILL.md" {
			return err
		}
		source, err := os.ReadFile(path)
		if !affordable(string(source)) {
			t.Errorf("%s is not laid out", path)
		}
		shown := ansi.Strip(Page{Width: 80, Colour: true}.Render(string(source)))
		for _, want := range word.FindAllString(entity.ReplaceAllString(string(source), " "), -1) {
			if !strings.Contains(shown, want) {
				t.Errorf("%s lost %q", path, want)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
