package tokens

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/testkit/testenv"
	"github.com/skillctl/skillctl/pkg/skill"
)

func TestPieces(t *testing.T) {
	want := [pieces]int{word: 4, longLetter: 2, innerCapital: 2, number: 2, marks: 1, laterMark: 2, lineBreaks: 1, indent: 1, ideograph: 2, otherLetter: 1, symbol: 1}
	if got := count("readFile PDF spelling():\n\n  2026 报表 я →"); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if Estimate("") != 0 {
		t.Error("nothing costs something")
	}
}

const countWithNode = `
const {countTokens} = require("gpt-tokenizer/encoding/o200k_base");
const texts = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map(text => countTokens(text, {disallowedSpecial: new Set()}))));`

// The weights were fitted to every other file of the corpus, and this takes the rest.
func TestEstimateAgainstARealTokenizer(t *testing.T) {
	tools := testenv.NodeTools(t)
	if _, err := os.Stat(filepath.Join(tools, "node_modules", "gpt-tokenizer")); err != nil {
		t.Skip("install gpt-tokenizer in SKILLCTL_TEST_NODE")
	}
	groups := map[string][]string{}
	corpus, place := testenv.Corpus(t), 0
	err := filepath.WalkDir(corpus, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != skill.FileName {
			return err
		}
		s, _ := skill.Load(filepath.Dir(path), skill.Limits{})
		place++
		if s != nil && place%2 == 0 {
			for kind, text := range map[string]string{"descriptions": s.Name + ": " + s.Description, "bodies": s.Body} {
				if counts := count(text); counts[ideograph] > counts[word]/2 {
					kind = "Chinese " + kind
				}
				groups[kind] = append(groups[kind], text)
			}
		}
		return nil
	})
	if err != nil || len(groups) < 4 {
		t.Fatal(err, len(groups))
	}
	for kind, texts := range groups {
		input, _ := json.Marshal(texts)
		node := exec.Command(filepath.Join(tools, "bin", "node"), "-e", countWithNode)
		node.Dir, node.Stdin = tools, bytes.NewReader(input)
		output, err := node.Output()
		var actual []int
		if err != nil || json.Unmarshal(output, &actual) != nil {
			t.Fatalf("node: %v: %s", err, strings.TrimSpace(string(output)))
		}
		var misses []float64
		estimated, total := 0, 0
		for i, text := range texts {
			estimated, total = estimated+Estimate(text), total+actual[i]
			misses = append(misses, 100*math.Abs(float64(Estimate(text)-actual[i]))/float64(max(actual[i], 1)))
		}
		slices.Sort(misses)
		median, bias := misses[len(misses)/2], 100*float64(estimated-total)/float64(total)
		t.Logf("%s: %d texts, median error %.1f%%, 95th percentile %.1f%%, sum off by %+.1f%%", kind, len(texts), median, misses[len(misses)*95/100], bias)
		if median > 8 || math.Abs(bias) > 8 {
			t.Errorf("%s: too far off", kind)
		}
	}
}
