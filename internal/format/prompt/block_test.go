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
