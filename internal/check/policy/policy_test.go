package policy_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillctl/skillctl/internal/check/policy"
)

const commit = "0123abc0123abc0123abc0123abc0123abc0123a"

func rules(t *testing.T, text string) policy.Set {
	t.Helper()
	p, err := policy.ParseFile("policy.yaml", []byte("policy: {"+text+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return policy.Set{}.With(p)
}

func passes(set policy.Set, source, resolved string, tags ...string) bool {
	return set.CheckOrigins("tide", []policy.Origin{{Source: source, Resolved: resolved, Tags: tags, Name: "tide"}}) == nil
}

func TestEverySpellingOfASourceIsDeniedAndAllowedAlike(t *testing.T) {
	spellings := []string{
		"github.com/acme/old//skills/tide", "github.com/ACME/Old#main", "git@github.com:acme/old.git//tide", "ssh://git@github.com/acme/old.git",
		"ssh://git@ssh.github.com:443/acme/old.git", "git://github.com/acme/old.git", "git+https://github.com:443/acme/old.git",
		"git+https://github.com./acme/old.git", "git+https://github.com/%61cme/old.git", "git+https://github.com/x/../acme/old.git",
		"https://github.com/acme/old/releases/download/v1/tide.zip", "https://codeload.github.com/acme/old/zip/main", "https://skills.sh/acme/old/tide",
	}
	for _, pattern := range []string{"github.com/acme/old", "GitHub.com/Acme/*", "https://github.com/acme/old.git", "git@github.com:acme/old.git", "acme/old", "github.com/acme/o*"} {
		for _, source := range spellings {
			if passes(rules(t, "deny: ['"+pattern+"']"), source, commit) {
				t.Errorf("deny %s lets %s pass", pattern, source)
			}
			if !passes(rules(t, "allow: ['"+pattern+"']"), source, commit) {
				t.Errorf("allow %s refuses %s", pattern, source)
			}
		}
	}
}

func TestAllowTakesWholeSegments(t *testing.T) {
	set := rules(t, "allow: [github.com/acme/*, github.com/ana/kit//skills, 'clawhub:ana/*', 'git.example.com:8443/team']")
	for source, want := range map[string]bool{
		"github.com/acme/any": true, "github.com/ana/kit//skills/tide": true, "clawhub:ana/tide@^1": true, "https://git.example.com:8443/team/kit.git": true,
		"github.com/acme-evil/kit": false, "github.com/evil/acme": false, "github.com/ana/kit//other/tide": false, "github.com/ana/kit": false,
		"git+https://github.com.example.com/acme/kit.git": false, "git+https://example.com/github.com/acme/kit.git": false,
		"git+https://github.com/acme/../evil/kit.git": false, "git+https://github.com/acme/%2e%2e/evil/kit.git": false,
		"https://git.example.com/team/kit.git": false, "work:acme/kit.git": false, "clawhub:tide": false, "clawhub:anabel/tide": false,
		"/srv/github.com/acme/kit": false, "file:///github.com/acme/kit": false, "": false,
	} {
		if got := passes(set, source, commit); got != want {
			t.Errorf("%q: passes is %v", source, got)
		}
	}
	if passes(rules(t, "allow: "), "github.com/acme/kit", commit) {
		t.Error("an empty allow list lets a source pass")
	}
}

func TestDenyReachesWhatAnAddressLeavesOpen(t *testing.T) {
	set := rules(t, "deny: [github.com/acme/kit//skills/tide, 'clawhub:ana/tide']")
	for source, want := range map[string]bool{
		"github.com/acme/kit": false, "acme/kit/tide": false, "work:acme/kit.git//skills/tide": false, "clawhub:tide": false,
		"github.com/acme/kit//skills/moon": true, "github.com/acme/other": true, "clawhub:bo/tide": true,
	} {
		if got := passes(set, source, commit); got != want {
			t.Errorf("%q: passes is %v", source, got)
		}
	}
}

func TestDenyOfVersions(t *testing.T) {
	for _, c := range []struct {
		pattern, source, resolved, tag string
		denied                         bool
	}{
		{"clawhub:ana/tide@1.3.0", "clawhub:ana/tide@^1", "1.3.0", "", true},
		{"clawhub:ana/tide@1.3.0", "clawhub:ana/tide", "1.3.1", "", false},
		{"clawhub:ana/tide@<1.4", "clawhub:ana/tide", "1.3.1-rc.1", "", true},
		{"github.com/acme/kit#v1.2.0", "github.com/acme/kit//tide#^1", commit, "1.2.0", true},
		{"github.com/acme/kit@1.2.0", "github.com/acme/kit//tide", commit, "tide--v1.2.0", true},
		{"github.com/acme/kit#v1.2.0", "github.com/acme/kit#refs/tags/v1.2.0", commit, "", true},
		{"github.com/acme/kit#v1.2.0", "github.com/acme/kit#^1", commit, "v1.2.1", false},
		{"github.com/acme/kit#v1.2.0", "github.com/acme/other", commit, "v1.2.0", false},
		{"github.com/acme/kit#trial", "github.com/acme/kit#trial", commit, "", true},
		{"github.com/acme/kit#0123abc", "github.com/acme/kit", commit, "", true},
		{"0123ABC", "https://example.com/fork.git", commit, "", true},
		{"0123abd", "github.com/acme/kit", commit, "", false},
	} {
		if got := !passes(rules(t, "deny: ['"+c.pattern+"']"), c.source, c.resolved, c.tag); got != c.denied {
			t.Errorf("%+v: denied is %v", c, got)
		}
	}
	digest := "h1:" + strings.Repeat("A", 43) + "="
	if rules(t, "deny: ['"+digest+"']").CheckOrigins("tide", nil, digest) == nil {
		t.Error("a denied digest passes")
	}
}

func TestMistakesAreErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                                          "has no `policy:`",
		"# all gone\n":                                              "has no `policy:`",
		"policy:\ndeny: [local]":                                    `2: there is no key "deny" here`,
		"policy: {}\n---\npolicy: {}":                               "second YAML document",
		"policy: {deny: [a.b/c], Deny: [a.b/d]}":                    "already on line",
		"policy: {min_age: 3}":                                      "no age such as",
		"policy: {min_age: -3d}":                                    "no age such as",
		"policy: {untracked: no}":                                   "cannot be",
		"policy: {allow_risky: never}":                              "cannot be",
		"policy: {deny: [tide]}":                                    "names no host",
		"policy: {deny: ['clawhub:tide']}":                          "an owner or a skill",
		"policy: {deny: [clawhub: ana/tide]}":                       "one value belongs here",
		"policy: {deny: 'a.b/c, a.b/d'}":                            "not the start of one address",
		"policy: {deny: ['h1:abc']}":                                "not a whole digest",
		"policy: {allow: ['acme/kit#v1']}":                          "only `deny` can",
		"policy: {signers: {acme/kit: [a, b]}}":                     "one PEM file",
		"policy: {allow: ['https://me:hunter2@example.com/a.git']}": "password or token",
	} {
		_, err := policy.ParseFile("policy.yaml", []byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAge(t *testing.T) {
	now, origin := time.Now(), policy.Origin{Source: "clawhub:ana/tide"}
	set := slices.Concat(rules(t, "min_age: 12h"), rules(t, "min_age: 1 week"))
	for age, want := range map[time.Duration]bool{time.Hour: false, 6 * 24 * time.Hour: false, 7 * 24 * time.Hour: true} {
		if got := set.CheckAge("tide", origin, now.Add(-age), now) == nil; got != want {
			t.Errorf("at %v: passes is %v", age, got)
		}
	}
	if err := set.CheckAge("tide", policy.Origin{Source: "https://example.com/tide.zip"}, time.Time{}, now); err == nil {
		t.Error("a remote source with no date passes")
	}
}

// Whatever two policies say, together they pass nothing that one refuses, a lockfile keeps
// their meaning, and a change that lets more pass is reported.
func TestRandomPoliciesOnlyTighten(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 1))
	patterns := []string{"local", "github.com", "github.com/a/*", "github.com/a/x", "github.com/b/x", "'clawhub:a/*'", "'clawhub:a/x'"}
	draw := func() policy.Set {
		var keys []string
		for _, key := range []string{"allow", "deny"} {
			if random.IntN(3) > 0 {
				random.Shuffle(len(patterns), func(i, j int) { patterns[i], patterns[j] = patterns[j], patterns[i] })
				keys = append(keys, key+": ["+strings.Join(patterns[:random.IntN(3)], ", ")+"]")
			}
		}
		return rules(t, strings.Join(keys, ", "))
	}
	for range 500 {
		first, second := draw(), draw()
		var stored policy.Set
		if data, err := json.Marshal(first); err != nil || json.Unmarshal(data, &stored) != nil {
			t.Fatal(string(data), err)
		}
		for _, source := range []string{"", "github.com/a/x", "github.com/a/y", "github.com/b/x", "clawhub:a/x", "clawhub:b/x"} {
			a, b := passes(first, source, ""), passes(second, source, "")
			if passes(slices.Concat(first, second), source, "") != (a && b) || passes(stored, source, "") != a {
				t.Fatalf("%q under %v and %v", source, first, second)
			}
			if !a && b && policy.Loosenings(first, second) == nil {
				t.Fatalf("%q newly passes, unreported: %s then %s", source, first[0].Rules(), second[0].Rules())
			}
		}
	}
}
