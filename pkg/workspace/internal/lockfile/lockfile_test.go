package lockfile

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const digest = "h1:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="

func TestRewriteSortsKeysAndKeepsUnknownOnes(t *testing.T) {
	l, err := Parse("skillctl.lock", []byte("\ufeff{\"version\":1,\r\n\"future\":[1],\"skills\":{\"b\":{\"source\":\"x@>=1\",\"signed\":true,\"digest\":\""+digest+"\"}}}"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := l.Edit(map[string]*Entry{"a": {Source: "y", Resolved: "1.0.0", Digest: digest}}, nil)
	want := strings.ReplaceAll(`{
  "future": [
    1
  ],
  "skills": {
    "a": {
      "digest": "D",
      "resolved": "1.0.0",
      "source": "y"
    },
    "b": {
      "digest": "D",
      "resolved": "",
      "signed": true,
      "source": "x@>=1"
    }
  },
  "version": 1
}
`, `"D"`, `"`+digest+`"`)
	if diff := cmp.Diff(want, string(got)); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestMistakesGiveLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  ":1: the lockfile is empty",
		"{\n<<<<<<< HEAD\n}":                ":2: a git merge conflict",
		"{\n\"version\": 1,\n}":             ":3: not valid JSON",
		"{\n\"version\": 3, \"skills\": 3}": ":2: version 3 is newer",
		`{"skills": {}}`:                    `:1: it lacks "version": 1`,
		"{\"version\":1,\"skills\":{\n\"a\":{},\n\"a\":{}}}": `:2: the entry "a" is there twice`,
		"{\n\"caf\xe9\": 1}":                         ":2: the line is not UTF-8",
		`{"version": 1}`:                             `:1: "skills" is not an object`,
		"{\"version\":1,\"skills\":{\n\"../a\":{}}}": ":2: .* not a plain folder name",
		"{\"version\":1,\"skills\":{\n\"a\":{\"source\":\"x\",\"digest\":\"1\"}}}": ":2: .* no valid h1: digest",
		"{\"version\":1,\"skills\":{\n\"a\":{\"source\":1}}}":                      ":2: .* wrong type",
	} {
		if _, err := Parse("skillctl.lock", []byte(text)); err == nil || !regexp.MustCompile("^skillctl.lock"+want).MatchString(err.Error()) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
