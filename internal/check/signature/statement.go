package signature

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

const (
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://model_signing/signature/v1.0"
	byWholeFiles  = "files"
	hashName      = "sha256"
)

// gitPaths are what other verifiers leave out by default, so they would refuse a signature that covers them.
var gitPaths = []string{".git", ".gitattributes", ".github", ".gitignore"}

// statement is what is signed: each file's name and digest.
type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     struct {
		Serialization serialization `json:"serialization"`
		Resources     []resource    `json:"resources"`
	} `json:"predicate"`
}

type subject struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256 string `json:"sha256"`
	} `json:"digest"`
}

type serialization struct {
	Method        string   `json:"method"`
	HashType      string   `json:"hash_type"`
	AllowSymlinks bool     `json:"allow_symlinks"`
	IgnorePaths   []string `json:"ignore_paths"`
}

type resource struct {
	Name      string `json:"name"`
	Algorithm string `json:"algorithm"`
	Digest    string `json:"digest"`
}

// describe is the statement about these files.
func describe(name string, files skill.Files) statement {
	s := statement{Type: statementType, PredicateType: predicateType, Subject: []subject{{Name: name}}}
	s.Predicate.Serialization = serialization{Method: byWholeFiles, HashType: hashName, IgnorePaths: append(slices.Clone(gitPaths), FileName)}
	ignored := setOf(gitPaths)
	for _, file := range files {
		if !needsNoSignature(file.Path, ignored) {
			s.Predicate.Resources = append(s.Predicate.Resources, resource{file.Path, hashName, digestOf(file)})
		}
	}
	slices.SortFunc(s.Predicate.Resources, func(a, b resource) int {
		return slices.Compare(strings.Split(a.Name, "/"), strings.Split(b.Name, "/"))
	})
	s.Subject[0].Digest.SHA256 = summary(s.Predicate.Resources)
	return s
}

func digestOf(file skill.File) string {
	sum := file.Sum()
	return hex.EncodeToString(sum[:])
}

// summary hashes the files' digests in their order. It is "" if one is not hexadecimal.
func summary(resources []resource) string {
	hash := sha256.New()
	for _, r := range resources {
		raw, err := hex.DecodeString(r.Digest)
		if err != nil {
			return ""
		}
		hash.Write(raw)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func setOf(paths []string) map[string]bool {
	set := make(map[string]bool, len(paths))
	for _, p := range paths {
		set[path.Clean(p)] = true
	}
	return set
}

// needsNoSignature is never true of a SKILL.md: agents find one at any depth, so
// whoever could add one below an ignored folder would speak with the signer's voice.
func needsNoSignature(file string, ignored map[string]bool) bool {
	if file == FileName {
		return true
	}
	if strings.EqualFold(path.Base(file), skill.FileName) {
		return false
	}
	for at := file; at != "." && at != "/"; at = path.Dir(at) {
		if ignored[at] {
			return true
		}
	}
	return false
}

// compare fails unless the statement in payload is about exactly these files.
func compare(payload []byte, files skill.Files) error {
	var s statement
	if err := json.Unmarshal(payload, &s); err != nil {
		return errors.New("its list of files is damaged")
	}
	how := s.Predicate.Serialization
	if s.PredicateType != predicateType || how.Method != byWholeFiles || how.HashType != hashName {
		return uncheckable("it is not a version 1.0 signature over the SHA-256 of whole files")
	}
	sum := summary(s.Predicate.Resources)
	if len(s.Subject) != 1 || sum == "" || !strings.EqualFold(s.Subject[0].Digest.SHA256, sum) {
		return errors.New("its list of files does not match its own digest")
	}
	differences := s.differences(files)
	if len(differences) == 0 {
		return nil
	}
	const shown = 3
	if len(differences) > shown {
		differences = append(differences[:shown], fmt.Sprintf("and %d more", len(differences)-shown))
	}
	return errors.New("the files are not those that were signed: " + strings.Join(differences, ", "))
}

func (s statement) differences(files skill.Files) (differences []string) {
	digests := make(map[string]string, len(files))
	for _, file := range files {
		digests[file.Path] = digestOf(file)
	}
	listed := make(map[string]bool, len(files))
	for _, r := range s.Predicate.Resources {
		listed[r.Name] = true
		digest, present := digests[r.Name]
		neverInstalled := slices.ContainsFunc(strings.Split(r.Name, "/"), names.Ignored)
		switch {
		case present && !strings.EqualFold(digest, r.Digest):
			differences = append(differences, fmt.Sprintf("%.100q changed", r.Name))
		case !present && !neverInstalled:
			differences = append(differences, fmt.Sprintf("%.100q is missing", r.Name))
		}
	}
	ignored := setOf(s.Predicate.Serialization.IgnorePaths)
	for _, file := range files {
		if !listed[file.Path] && !needsNoSignature(file.Path, ignored) {
			differences = append(differences, fmt.Sprintf("%.100q was added", file.Path))
		}
	}
	return differences
}
