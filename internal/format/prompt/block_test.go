package prompt

import (
	"strings"
	"testing"
)

func TestSpliceKeepsHowTheFileIsSaved(t *testing.T) {
	const block = begin + "\nlist\n" + end + "\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for before, want := range map[string]string{
		"":                    block,
		"No last line end":    "No last line end\n\n" + block,
		"Latin-1: caf\xe9\n":  "Latin-1: caf\xe9\n\n" + block,
		"```\nNever closed\n": "```\nNever closed\n\n" + block,
		crlf("Rules\n"):       crlf("Rules\n\n" + block),
		bom + crlf(begin+"\nstale\n"+end+"\nRules"): bom + crlf(block+"Rules"),
	} {
		for _, file := range []string{before, want} {
			if got, err := Splice("AGENTS.md", []byte(file), "list\n"); string(got) != want {
				t.Errorf("%q became %q, %v", file, got, err)
			}
		}
	}
}

func TestSpliceRefusesWhatItWouldSpoil(t *testing.T) {
	for file, cause := range map[string]string{
		"\xff\xfeR\x00":                        "UTF-16",
		begin + "\rstale\r" + end + "\r":       "carriage return",
		end + "\n" + begin + "\n":              "AGENTS.md:2",
		strings.Repeat(begin+"\n"+end+"\n", 2): "AGENTS.md:4",
	} {
		if _, err := Splice("AGENTS.md", []byte(file), "list\n"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func TestCutGivesBackTheFileAsItWas(t *testing.T) {
	for _, file := range []string{"", "Rules\n", "Rules\r\nMore\r\n", bom + "Rules\n", bom, "Latin-1: caf\xe9\n", "```\n" + begin + "\n" + end + "\n```\n"} {
		spliced, err := Splice("AGENTS.md", []byte(file), "list\n")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Cut("AGENTS.md", spliced); string(got) != file || err != nil {
			t.Errorf("%q came back as %q, %v", file, got, err)
		}
	}
}

func TestCutKeepsWhatWasWrittenAroundTheBlock(t *testing.T) {
	const block = begin + "\nlist\n" + end
	for file, want := range map[string]string{
		"Above\n\n" + block + "\n\nBelow\n": "Above\n\nBelow\n",
		"Above\n\n" + block + "\nBelow\n":   "Above\n\nBelow\n",
		"Above\n  " + block:                 "Above\n",
		"No block\n\n":                      "No block\n\n",
	} {
		if got, err := Cut("AGENTS.md", []byte(file)); string(got) != want || err != nil {
			t.Errorf("%q became %q, %v", file, got, err)
		}
	}
}

func TestCutRefusesABlockThatItCannotTakeOut(t *testing.T) {
	block := begin + "\nlist\n" + end + "\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(block, ""), "\x00") + "\x00"
	for _, file := range []string{strings.ReplaceAll(block, "\n", "\r"), utf16} {
		if _, err := Cut("AGENTS.md", []byte(file)); err == nil || !HasMarker([]byte(file)) {
			t.Errorf("%q is passed over", file)
		}
	}
}
