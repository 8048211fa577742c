package manifest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillctl/skillctl/internal/fault"
)

const handEdited = `# Our skills
version: 1

agents: [claude-code]   # for everyone

skills:
    # documents
    pdf:   example.com/o/r//pdf   # the good one

    tide:
        # pinned on purpose
        source: clawhub:ana/tide@^1.2
        enabled: false # until spring
        x-owner: ops
    style: {}      # hand-written
    # more to come

profiles:
  docs: [pdf, style]
# the end
`

func edited(t *testing.T, text string, settings *Settings, skills map[string]*Entry) string {
	t.Helper()
	m, err := Parse("skillctl.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if settings == nil {
		settings = &m.Settings
	}
	data, err := m.Edit(*settings, skills, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return string(data)
}

func TestEditTouchesOnlyItsOwnLines(t *testing.T) {
	for name, test := range map[string]struct {
		skills   map[string]*Entry
		old, new string
	}{
		"add":    {map[string]*Entry{"new": {Source: "./new"}}, "    # more to come", "    new: ./new\n    # more to come"},
		"remove": {map[string]*Entry{"pdf": nil}, "    pdf:   example.com/o/r//pdf   # the good one\n", ""},
		"disable": {
			map[string]*Entry{"pdf": {Source: "example.com/o/r//pdf", Disabled: true}},
			"pdf:   example.com/o/r//pdf   # the good one\n", "pdf:\n      source: example.com/o/r//pdf # the good one\n      enabled: false\n",
		},
		"agents": {map[string]*Entry{"style": {Agents: []string{"*"}}}, "style: {}      # hand-written\n", "style: # hand-written\n      agents: ['*']\n"},
	} {
		if diff := cmp.Diff(strings.Replace(handEdited, test.old, test.new, 1), edited(t, handEdited, nil, test.skills)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestEditKeepsCRLF(t *testing.T) {
	got := edited(t, "\ufeffversion: 1\r\nskills:\r\n  a: {}", nil, map[string]*Entry{"b": {}})
	if want := "version: 1\r\nskills:\r\n  a: {}\r\n  b: {}\r\n"; got != want {
		t.Errorf("got %q", got)
	}
}

// Edit refuses what does not read back, so an edit that succeeds is also right.
func TestRandomEditsKeepEveryComment(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	lists := [][]string{nil, {}, {"codex"}, {"cursor", "codex"}}
	for _, start := range []string{
		handEdited, "", "# only a comment", "skills:\n", "skills: {}  # none yet\n", "skills: {pdf: a/b, tide: {copy: true}} # flow\n",
		"{version: 1, skills: {pdf: a/b}}\n", "---\nSkills:\n  pdf:\n    Agents:\n    - codex # why\n  tide: >-\n    a/b\n...\n",
	} {
		text := start
		for range 150 {
			entry := &Entry{Source: []string{"", "a/b#c", "@o/x: y"}[random.IntN(3)], Agents: lists[random.IntN(4)], Disabled: random.IntN(2) == 0, Copy: random.IntN(2) == 0}
			name := []string{"pdf", "tide", "style", "true", "1.0"}[random.IntN(5)]
			if !strings.Contains(start, name) && random.IntN(3) == 0 {
				entry = nil
			}
			settings := Settings{Agents: lists[1+random.IntN(3)], Profiles: map[string][]string{"docs": lists[1+random.IntN(3)]}}
			next := edited(t, text, &settings, map[string]*Entry{name: entry})
			for _, comment := range regexp.MustCompile(`# .*`).FindAllString(start, -1) {
				if strings.Count(next, comment) != 1 {
					t.Fatalf("%q is not there once, after changing %s in\n%s\nto\n%s", comment, name, text, next)
				}
			}
			text = next
		}
	}
}

func TestMistakesGiveLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"version: 3\nskills: [a]\n":                     ":1: version 3 is newer.*Upgrade",
		"skills:\n\tpdf: a/b\n":                         ":2: not valid YAML.*not tabs",
		"skills:\n  tide: @ana/tide\n":                  ":2: not valid YAML.*quotes",
		"skills:\n  pdf: a/b\n    enabled: false\n":     ":3: not valid YAML.*source:",
		"skills:\n  - pdf\n":                            ":2: `skills` must hold",
		"skills:\n  pdf:a/b\n":                          ":2: `skills` must hold.*space after",
		"skills:\n  pdf: {}\n  PDF: {}\n":               `:3: "PDF" is already on line 2`,
		"skills:\n  ../x: {}\n":                         ":2: .* cannot be a skill's name",
		"skills:\n  pdf: false\n":                       ":2: .*enabled: false",
		"skills:\n  pdf:\n    enable: false\n":          ":3: .*Did you mean `enabled`",
		"skills:\n  pdf:\n    disabled: true\n":         ":3: .*enabled: false",
		"skills:\n  pdf:\n    enabled: maybe\n":         ":3: .*true or false",
		"skill:\n  pdf: {}\n":                           ":1: .*Did you mean `skills`",
		"skills:\npdf: github.com/o/r//pdf\n":           ":2: .*Indent it",
		"skills:\n  # \xb1\xa8\xb1\xed\n":               ":2: the line is not UTF-8",
		"skills:\n  a: {}\n  b：o/r\n  c: {}\n":          ":3: .*full-width colon",
		"version: 1\nagents:\u00a0[codex]\nskills:\n":   `:2: .*U\+00A0`,
		"skills:\n  a: {}\n  b: \x1b[0m\n":              `:3: .*U\+001B`,
		"skills:\n<<<<<<< HEAD\n  a: {}\n=======\n":     ":2: a git merge conflict",
		"skills:\n  a: {}\n---\nskills:\n  other: {}\n": ":3: a second YAML document",
	} {
		_, err := Parse("skillctl.yaml", []byte(text))
		if err == nil || !regexp.MustCompile("^skillctl.yaml"+want).MatchString(err.Error()+" "+fault.From(err).Hint) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestEditRefusesToChangeWhatAnAliasMeans(t *testing.T) {
	m, err := Parse("skillctl.yaml", []byte("skills:\n  a: &same {copy: true}\n  b: *same\n"))
	if err != nil {
		t.Fatal(err)
	}
	if data, err := m.Edit(m.Settings, map[string]*Entry{"a": {Copy: true, Disabled: true}}, nil); !fault.Is(err, fault.Invalid) {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestAnUnknownAgentIsKeptWithOneWarning(t *testing.T) {
	m, err := Parse("skillctl.yaml", []byte("agents: [claude, codex]\nskills:\n  a: {agents: [claude]}\n"))
	if err != nil {
		t.Fatal(err)
	}
	if len(m.Warnings) != 1 || !strings.Contains(m.Warnings[0], "Did you mean claude-code") || len(m.Agents) != 2 {
		t.Errorf("got the agents %v and the warnings %q", m.Agents, m.Warnings)
	}
}

func TestACostlyManifestIsRefused(t *testing.T) {
	var skills, aliases strings.Builder
	for i := range maxSkills + 1 {
		fmt.Fprintf(&skills, "  s%d:\n", i)
	}
	for i := range 300 {
		fmt.Fprintf(&aliases, "  p%d: *long\n", i)
	}
	for want, text := range map[string]string{
		"list items": "x-list: [" + strings.Repeat("a,", maxValues) + "]\n",
		"keys":       "x-map: {" + strings.Repeat("a,", maxValues/2) + "}\n",
		"more than":  "x-list:\n" + strings.Repeat("-\u2028", maxValues),
		"lines":      strings.Repeat("#\n", maxValues+1),
		"skills":     "skills:\n" + skills.String(),
		"aliases":    "x-list: &long [" + strings.Repeat("a,", 10_000) + "]\nprofiles:\n" + aliases.String(),
	} {
		if _, err := Parse("skillctl.yaml", []byte(text)); !errors.Is(err, errTooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("too many %s: got %v", want, err)
		}
	}
}

func TestEditWritesNothingThatCannotBeRead(t *testing.T) {
	m, err := Parse("skillctl.yaml", []byte("version: 1\n"+strings.Repeat("\n", maxValues-3)))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := m.Edit(m.Settings, map[string]*Entry{"a": {Copy: true}}, nil); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}
