package needs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skillctl/skillctl/internal/check/needs"
	"github.com/skillctl/skillctl/pkg/skill"
)

func siblings(name string) (needs.Sibling, bool) {
	has := func(path string) bool {
		return slices.Contains([]string{"SKILL.md", "scripts/run.sh", "guide.md"}, path)
	}
	return needs.Sibling{Name: name, Has: has}, slices.Contains([]string{"tide-log", "sea-map", "docker", "own-name"}, name)
}

func find(t *testing.T, head, body, script string) string {
	t.Helper()
	text := []byte("---\nname: own-name\ndescription: d\n" + head + "\n---\n" + body)
	parsed, err := skill.Parse(skill.FileName, text, skill.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	files := skill.Files{{Path: skill.FileName, Data: text}, {Path: "scripts/go.sh", Data: []byte(script)}}
	found := needs.Read(parsed, files).Find(siblings, "own-name")
	var words []string
	for sign, names := range map[string][]string{"+": found.Needs, "?": found.Mentions, "!": found.Missing, "~": found.Strays} {
		for _, name := range names {
			words = append(words, sign+name)
		}
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

// In these cases + marks a need, ? a mention, ! a missing skill and ~ a stray folder.
func TestDeclarations(t *testing.T) {
	for head, want := range map[string]string{
		"metadata: {openclaw: {requires: {bins: [docker], skills: [tide-log, lost]}}}": "!lost +tide-log",
		"requires: [tide-log, git, docker]":                                            "+tide-log ?docker",
		"depends_on: kit:tide-log, docker":                                             "+docker +tide-log",
		"dependencies: [numpy, sea-map]":                                               "?sea-map",
		"prerequisite-skills: [own-name, Free text here]":                              "",
		"requires: a GPU": "",
	} {
		if got := find(t, head, "", ""); got != want {
			t.Errorf("%s: got %q, want %q", head, got, want)
		}
	}
}

func TestProse(t *testing.T) {
	for body, want := range map[string]string{
		"**REQUIRED SUB-SKILL:** Use kit:tide-log. Then sea-map is handy.":      "+tide-log ?sea-map",
		"> **PREREQUISITE:** Read `../lost-one/SKILL.md` first.":                "!lost-one",
		"This requires the\n`docker` skill.":                                    "+docker",
		"The sea-map skill must be installed.":                                  "+sea-map",
		"## Required skills\n\n- tide-log\n- sea-map, if you sail":              "+tide-log ?sea-map",
		"Requires: `docker` and git":                                            "?docker",
		"If it rains, you must use `tide-log`.":                                 "?tide-log",
		"- Good: `**REQUIRED SUB-SKILL:** Use kit:tide-log`":                    "?tide-log",
		"```\nREQUIRED: use tide-log\n```":                                      "?tide-log",
		"```sh\nbash ../tide-log/scripts/run.sh\n# sea-map/scripts/run.sh\n```": "+tide-log ?sea-map",
		"Run `../tide-log/scripts/gone.sh`.":                                    "?tide-log",
		"Run `../lost-one/scripts/run.sh`.":                                     "~lost-one",
		"**REQUIRED SUB-SKILL:** Use kit:docker, and kit:lost.":                 "!lost +docker",
		"Required skills: `docker`":                                             "+docker",
		"PREREQUISITE: node:20":                                                 "",
		"First read `../tide-log/SKILL.md` (see why below).":                    "+tide-log",
		"For maps, use [sea-map](../sea-map/SKILL.md).":                         "?sea-map",
		"Follow [the guide](../sea-map/guide.md).":                              "+sea-map",
		"More is in [the guide](../sea-map/guide.md).":                          "?sea-map",
		"## See also\n\nRead [it](../sea-map/guide.md).":                        "?sea-map",
		"Use docker, as at https://example.com/tide-log/scripts/run.sh.":        "",
	} {
		for _, text := range []string{body, strings.ReplaceAll(body, "\n", "\r\n")} {
			if got := find(t, "", text, ""); got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestScripts(t *testing.T) {
	script := "# like sea-map/scripts/run.sh\n. \"$HERE/../../tide-log/scripts/run.sh\"\n"
	if got := find(t, "", "", script); got != "+tide-log" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkFindInOneLongSentence(b *testing.B) {
	for _, count := range []int{1_000, 10_000} {
		files := skill.Files{{Path: skill.FileName, Data: []byte(strings.Repeat("`tide-log` and ", count))}}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				needs.Read(&skill.Skill{}, files).Find(siblings)
			}
		})
	}
}
