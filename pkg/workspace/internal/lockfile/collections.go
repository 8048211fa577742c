package lockfile

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/secret"
)

// Collection is what a collection resolved to. Its members are among the skills.
// Its fields are in the order of their keys.
type Collection struct {
	FullDepth bool `json:"full_depth,omitempty"`
	// LeftOut has the skills that it offers, and the workspace does not take. They can then join at this same version.
	LeftOut map[string]*Entry `json:"left_out,omitempty"`
	// Offered sums up its members and those left out. By it, a lockfile shows that a merge has lost one or mixed versions.
	Offered string `json:"offered,omitempty"`
	Plugin  string `json:"plugin,omitempty"`
	// Policy is a baseline's. It may be from a later commit than the members, which it never waits for.
	Policy   *policy.Policy `json:"policy,omitempty"`
	Resolved string         `json:"resolved"`
	Source   string         `json:"source"`
	// Tag is the git tag that named Resolved as a version.
	Tag string `json:"tag,omitempty"`

	// Unknown holds the keys that this release does not define.
	Unknown map[string]json.RawMessage `json:"-"`
}

// knownCollection is a Collection without its JSON methods.
type knownCollection Collection

// UnmarshalJSON keeps the unknown keys.
func (c *Collection) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*knownCollection)(c)); err != nil {
		return err
	}
	err := json.Unmarshal(data, &c.Unknown)
	for field := range reflect.TypeFor[Collection]().Fields() {
		known, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		maps.DeleteFunc(c.Unknown, func(key string, _ json.RawMessage) bool { return strings.EqualFold(key, known) })
	}
	return err
}

// MarshalJSON sorts the unknown keys in among the others.
func (c *Collection) MarshalJSON() ([]byte, error) {
	data, err := textfile.EncodeJSON((*knownCollection)(c))
	if err != nil {
		return nil, err
	}
	return withUnknownKeys(data, c.Unknown)
}

// Defaults are a baseline's own settings for one of its skills.
type Defaults struct {
	Agents   []string `json:"agents,omitempty"`
	Copy     bool     `json:"copy,omitempty"`
	Disabled bool     `json:"disabled,omitempty"`
	OnDemand bool     `json:"on_demand,omitempty"`
}

// Equal compares two sets of defaults.
func (d Defaults) Equal(other Defaults) bool {
	return d.Copy == other.Copy && d.Disabled == other.Disabled && d.OnDemand == other.OnDemand && slices.Equal(d.Agents, other.Agents)
}

// Equal compares two collections, either of which may be absent.
func (c *Collection) Equal(other *Collection) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.SameVersion(other) && c.Offered == other.Offered && c.Policy.Equal(other.Policy) && maps.EqualFunc(c.LeftOut, other.LeftOut, (*Entry).Equal)
}

// SameVersion compares what two collections are locked at, whichever skills they leave out.
func (c *Collection) SameVersion(other *Collection) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.Source == other.Source && c.Plugin == other.Plugin && c.FullDepth == other.FullDepth && c.Resolved == other.Resolved
}

// Satisfies is as for a skill's entry.
func (c *Collection) Satisfies(source, plugin string, fullDepth bool) bool {
	return c != nil && c.Source == source && c.Plugin == plugin && c.FullDepth == fullDepth && address.Stored(source).Allows(c.Resolved)
}

// LeavingOut is a copy with one more skill left out or, for a nil entry, one fewer.
func (c *Collection) LeavingOut(name string, entry *Entry) *Collection {
	next := *c
	next.LeftOut = map[string]*Entry{}
	maps.Copy(next.LeftOut, c.LeftOut)
	delete(next.LeftOut, name)
	if entry != nil {
		next.LeftOut[name] = entry.Clone()
		next.LeftOut[name].Patched = ""
	}
	return &next
}

// SumOffered is the Offered of a collection with these skills: a short hash of their names and versions.
func SumOffered(skills map[string]*Entry) string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(skills)) {
		sum.Write([]byte(name + "\x00" + skills[name].Resolved + "\n"))
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// IsWhole reports whether the lockfile has exactly the skills that a collection offered when it was locked.
func (l *Lockfile) IsWhole(collection string) bool {
	c := l.Collections[collection]
	skills := map[string]*Entry{}
	maps.Copy(skills, c.LeftOut)
	for name, entry := range l.Skills {
		if entry.Collection == collection {
			skills[name] = entry
		}
	}
	return c.Offered == "" || c.Offered == SumOffered(skills)
}

// readCollections says what is wrong, and near which text, if anything is.
func (l *Lockfile) readCollections(data json.RawMessage) (near, reason string) {
	if data == nil {
		return "", ""
	}
	members, repeated := textfile.Members(string(data))
	if members == nil || json.Unmarshal(data, &l.Collections) != nil {
		return `"collections"`, `"collections" has a value of the wrong type`
	}
	if repeated != "" {
		return `"collections"`, fmt.Sprintf("the collection %q is there twice", repeated)
	}
	for _, name := range slices.Sorted(maps.Keys(l.Collections)) {
		c, key := l.Collections[name], fmt.Sprintf("%q:", name)
		if c == nil || c.Source == "" || !names.Safe(name) {
			return key, fmt.Sprintf("the collection %q has no source, or no plain name", name)
		}
		c.Source = secret.Strip(c.Source)
		for skill, entry := range c.LeftOut {
			if entry == nil || entry.check(skill) != "" {
				return key, fmt.Sprintf("the collection %q has a damaged entry for %q", name, skill)
			}
		}
	}
	return "", ""
}

// PolicyCommit is the commit at which a baseline's policy was read.
func (c *Collection) PolicyCommit() string {
	if c.Policy != nil && c.Policy.Resolved != "" {
		return c.Policy.Resolved
	}
	return c.Resolved
}
