package config

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/skillctl/skillctl/internal/fault"
)

func TestAFileThatWouldBeMisreadIsRefusedAndLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"dirs\": [\"caf\xe9\"]}":        ":2: the line is not UTF-8",
		"{\"dirs\": [\"a\"],\n\"dirs\": []}": `:2: "dirs" is there twice`,
		"{\n\n\"dirs\": \"a\"}":              `:3: .*cannot be a JSON string.*a list in \[brackets\]`,
	} {
		path := filepath.Join(t.TempDir(), "config.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := Rewrite(t.Context(), path, func(old []byte) ([]byte, error) {
			return Edit(path, old, "dirs", func(*[]string) error { return nil })
		})
		if err == nil || !regexp.MustCompile("config.json"+want).MatchString(err.Error()+" "+fault.From(err).Hint) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
		if after, _ := os.ReadFile(path); string(after) != text {
			t.Errorf("%q became %q", text, after)
		}
	}
}
