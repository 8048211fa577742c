// Package lockfile reads and writes skillctl.lock. One input gives the same bytes
// on every machine, and keys from later releases survive a rewrite.
package lockfile

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/secret"
)

// A lockfile says version 2 only while it holds what the first release would misread.
const newestVersion = 2

// Builtin is the source of a skill from the builtin tier.
const Builtin = "builtin"

// Entry is what one skill resolved to. Its fields are in the order of their keys.
type Entry struct {
	// Accepted holds the keys of the audit findings that --allow-risky let through.
	Accepted []string `json:"accepted,omitempty"`
	// Audit is the revision of the audit's rules that admitted this version; 0 is the first.
	Audit int `json:"audit,omitempty"`
	// Collection is the one that the skill is a member of, and Defaults are that one's settings for it.
	Collection string `json:"collection,omitempty"`
	// Date is that of Resolved. It is kept only under a policy with min_age.
	Date       time.Time `json:"date,omitzero"`
	Defaults   Defaults  `json:"defaults,omitzero"`
	Digest     string    `json:"digest"`
	Executable []string  `json:"executable,omitempty"`
	// Folder is the skill's place in a source that has others of its name, where Source cannot say it.
	Folder string `json:"folder,omitempty"`
	// Imported is the digest of this version as another tool installed it. It is as clean as Digest.
	Imported string `json:"imported,omitempty"`
	// Name is the skill's name at its source, where it is installed under another.
	Name string `json:"name,omitempty"`
	// Needs names the skills of its source that it does not work without.
	Needs []string `json:"needs,omitempty"`
	// Origins are the submodules that files came from, each with its commit.
	Origins []string `json:"origins,omitempty"`
	// Patched is the digest of edits that the team accepted.
	Patched string `json:"patched,omitempty"`
	// Renamed is set where the source has changed Name since the skill was installed.
	Renamed  bool   `json:"renamed,omitempty"`
	Resolved string `json:"resolved"`
	// Signer is who made the good signature of this version. It says nothing of trust.
	Signer string `json:"signer,omitempty"`
	Source string `json:"source"`
	// Tag is the git tag that a range resolved to.
	Tag string `json:"tag,omitempty"`
	// Unpinned is set for imported files whose version is not known. Unless Imported is
	// set too, they may hold edits.
	Unpinned bool `json:"unpinned,omitempty"`
	// Upstream is the folder on GitHub that the source's hub pointed at.
	Upstream string `json:"upstream,omitempty"`

	// Unknown holds the keys that this release does not define.
	Unknown map[string]json.RawMessage `json:"-"`
}

var entryKeys = []string{
	"accepted", "audit", "collection", "date", "defaults", "digest", "executable", "folder", "imported", "name", "needs",
	"origins", "patched", "renamed", "resolved", "signer", "source", "tag", "unpinned", "upstream",
}

// known is an Entry without its JSON methods.
type known Entry

// UnmarshalJSON keeps the unknown keys.
func (e *Entry) UnmarshalJSON(data []byte) error {
	// Nearly every entry has no unknown key, and so needs only one pass.
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if strict.Decode((*known)(e)) == nil {
		return nil
	}
	if err := json.Unmarshal(data, (*known)(e)); err != nil {
		return err
	}
	err := json.Unmarshal(data, &e.Unknown)
	maps.DeleteFunc(e.Unknown, func(key string, _ json.RawMessage) bool { return slices.Contains(entryKeys, strings.ToLower(key)) })
	return err
}

// MarshalJSON sorts the unknown keys in among the others.
func (e *Entry) MarshalJSON() ([]byte, error) {
	data, err := textfile.EncodeJSON((*known)(e))
	if err != nil {
		return nil, err
	}
	return withUnknownKeys(data, e.Unknown)
}

func withUnknownKeys(object []byte, unknown map[string]json.RawMessage) ([]byte, error) {
	if len(unknown) == 0 {
		return object, nil
	}
	all := maps.Clone(unknown)
	if err := json.Unmarshal(object, &all); err != nil {
		return nil, err
	}
	return textfile.EncodeJSON(all)
}

// Equal compares two entries, either of which may be absent.
func (e *Entry) Equal(other *Entry) bool {
	if e == nil || other == nil {
		return e == other
	}
	samePlace := e.Source == other.Source && e.Name == other.Name && e.Folder == other.Folder && e.Upstream == other.Upstream
	sameVersion := samePlace && e.Resolved == other.Resolved && e.Unpinned == other.Unpinned
	sameFiles := e.Digest == other.Digest && e.Patched == other.Patched && e.Imported == other.Imported && slices.Equal(e.Executable, other.Executable)
	sameRole := e.Collection == other.Collection && e.Defaults.Equal(other.Defaults) && e.Renamed == other.Renamed && slices.Equal(e.Needs, other.Needs)
	sameFacts := e.Signer == other.Signer && e.Date.Equal(other.Date) && slices.Equal(e.Origins, other.Origins)
	return sameVersion && sameFiles && sameRole && sameFacts && e.Audit == other.Audit && slices.Equal(e.Accepted, other.Accepted)
}

// Satisfies reports whether the entry, which may be absent, is a resolution of a
// manifest's source: the same source, at a commit or version that its pin allows.
func (e *Entry) Satisfies(source string) bool {
	return e != nil && e.Source == source && address.Stored(source).Allows(e.Resolved)
}

// IsBuiltin is true for the entry of a skill from the builtin tier.
func (e *Entry) IsBuiltin() bool { return e.Source == Builtin }

// IsProven is false for imported files that may hold edits which nothing can tell from the rest.
func (e *Entry) IsProven() bool { return !e.Unpinned || e.Imported != "" }

// SetAudit records a revision of the audit's rules. The first is left out of the file.
func (e *Entry) SetAudit(revision int) {
	e.Audit = 0
	if revision > 1 {
		e.Audit = revision
	}
}

// Clone is a copy that can be changed.
func (e *Entry) Clone() *Entry {
	copied := *e
	return &copied
}

// Is reports whether a digest is that of the locked version.
func (e *Entry) Is(digest string) bool {
	return digest == e.Digest || digest == e.Imported && digest != ""
}

// Lockfile is a parsed skillctl.lock.
type Lockfile struct {
	Skills      map[string]*Entry
	Collections map[string]*Collection
	top         map[string]json.RawMessage
	home        address.Home
}

// Parse reads a lockfile; nil data, for a missing file, is an empty one.
func Parse(path string, data []byte) (*Lockfile, error) {
	l := &Lockfile{Skills: map[string]*Entry{}, Collections: map[string]*Collection{}, top: map[string]json.RawMessage{}}
	if data == nil {
		return l, nil
	}
	text, err := textfile.DecodeExact(path, data)
	if err != nil {
		return nil, err
	}
	mistake := func(near, reason string) error {
		return fault.New(fault.Invalid, "%s:%d: %s", path, textfile.LineAt(text, strings.Index(text, near)), reason).
			WithHint("Bring the file back from version control, or delete it and run `skillctl sync` to resolve everything again.")
	}
	if strings.TrimSpace(text) == "" {
		return nil, mistake("", "the lockfile is empty")
	}
	if conflict := textfile.CheckConflicts(path, text); conflict != nil {
		return nil, fault.From(conflict).WithHint("Settle the manifest, then run `skillctl sync`: it keeps what each side has locked.")
	}
	var top map[string]json.RawMessage
	if err := textfile.DecodeJSON(path, text, &top); err != nil {
		return nil, err
	}
	for key, value := range top {
		if lower := strings.ToLower(key); lower == "version" || lower == "skills" || lower == "collections" {
			key = lower
		}
		l.top[key] = value
	}
	switch number, _ := strconv.ParseFloat(string(l.top["version"]), 64); {
	case number > newestVersion:
		return nil, fault.From(mistake(`"version"`, fmt.Sprintf("version %v is newer than this skillctl reads", number))).WithHint("Upgrade skillctl.")
	case number != 1 && number != newestVersion:
		return nil, mistake(`"version"`, `it lacks "version": 1`)
	}
	entries, repeated := textfile.Members(string(l.top["skills"]))
	if entries == nil {
		return nil, mistake(`"skills"`, `"skills" is not an object`)
	}
	if repeated != "" {
		return nil, fault.From(mistake(strconv.Quote(repeated)+":", fmt.Sprintf("the entry %q is there twice", repeated))).
			WithHint("A merge may have kept both sides. Delete one of the two.")
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		l.Skills[name] = &Entry{}
		if reason := l.Skills[name].read(name, entries[name]); reason != "" {
			return nil, mistake(strconv.Quote(name)+":", fmt.Sprintf("the entry %q %s", name, reason))
		}
	}
	if near, reason := l.readCollections(l.top["collections"]); reason != "" {
		return nil, mistake(near, reason)
	}
	return l, nil
}

// read says what is wrong with the entry, if anything.
func (e *Entry) read(name string, data []byte) string {
	if err := e.UnmarshalJSON(data); err != nil {
		return "has a value of the wrong type"
	}
	return e.check(name)
}

func (e *Entry) check(name string) string {
	switch {
	case !names.Safe(name):
		return "is not a plain folder name"
	case e.Source == "":
		return "has no source"
	case Sum(e.Digest) == nil, e.Patched != "" && Sum(e.Patched) == nil, e.Imported != "" && Sum(e.Imported) == nil:
		return "has no valid h1: digest"
	}
	e.Source = secret.Strip(e.Source)
	return ""
}

// Sum is the hash that a digest spells, or nil if it is no digest.
func Sum(digest string) []byte {
	encoded, ok := strings.CutPrefix(digest, "h1:")
	sum, err := base64.StdEncoding.DecodeString(encoded)
	if !ok || err != nil || len(sum) != 32 {
		return nil
	}
	return sum
}

// Edit returns the file with the given skills and collections changed; nil removes one.
func (l *Lockfile) Edit(skills map[string]*Entry, collections map[string]*Collection) (data []byte, err error) {
	entries, sets, top := maps.Clone(l.Skills), maps.Clone(l.Collections), maps.Clone(l.top)
	maps.Copy(entries, skills)
	maps.DeleteFunc(entries, func(_ string, entry *Entry) bool { return entry == nil })
	maps.Copy(sets, collections)
	maps.DeleteFunc(sets, func(_ string, c *Collection) bool { return c == nil })
	if top["skills"], err = textfile.EncodeJSON(respellSkills(entries, l.home.Shorten)); err != nil {
		return nil, err
	}
	if top["collections"], err = textfile.EncodeJSON(respellCollections(sets, l.home.Shorten)); err != nil {
		return nil, err
	}
	if len(sets) == 0 {
		delete(top, "collections")
	}
	version := 1
	if len(sets) > 0 || hasTagRange(entries) {
		version = newestVersion
	}
	top["version"] = []byte(strconv.Itoa(version))
	return textfile.EncodeJSON(top)
}

func hasTagRange(entries map[string]*Entry) bool {
	for _, entry := range entries {
		if strings.ContainsAny(entry.Source, "#@") && address.Stored(entry.Source).IsTagRange() {
			return true
		}
	}
	return false
}
