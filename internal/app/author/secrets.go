package author

import (
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/check/audit"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
)

const secretRule = "hard-coded-secret"

// isSecretsFile reports whether a file's name says that it is for secrets, and not an example of
// such a file. The audit cannot stand in for this, since a password may look like any word.
func isSecretsFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	if slices.Contains([]string{".envrc", ".netrc", "_netrc", ".git-credentials", ".pgpass", ".pypirc"}, name) {
		return true
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".-_", r) })
	isEnv := strings.HasSuffix(name, ".env") || strings.HasPrefix(name, ".env") && words[0] == "env"
	isExample := slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"example", "sample", "template", "dist"}, word)
	})
	return isEnv && !isExample
}

func secretsIn(files skill.Files) []finding.Finding {
	return slices.DeleteFunc(audit.Scan(files), func(f finding.Finding) bool { return f.Rule != secretRule || f.Severity == finding.Note })
}

// checkChangelog refuses a secret in the one published text that is in no file.
func checkChangelog(changelog string) error {
	found := secretsIn(skill.Files{{Path: "CHANGELOG.md", Mode: 0o644, Data: []byte(changelog)}})
	if len(found) == 0 {
		return nil
	}
	return fault.New(fault.Risky, "nothing goes out, since the changelog %s", found[0].Message).WithHint("Write --changelog without it.")
}
