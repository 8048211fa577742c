package manifest

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/format/address"
)

// A file says version 2 only while it holds something that the first release would
// misread. That release then refuses it, and can share any other with a team.
const newestVersion = 2

// readVersion comes first, since a newer file may not fit the other rules.
func (m *Manifest) readVersion() error {
	_, value := find(m.root, "version")
	if value == nil {
		return nil
	}
	number, err := strconv.ParseFloat(value.Value, 64)
	switch {
	case err == nil && number > newestVersion:
		return m.mistake(value, "version "+value.Value+" is newer than this skillctl reads", "Upgrade skillctl.")
	case number != 1 && number != newestVersion:
		return m.mistake(value, fmt.Sprintf("%q is not a version", value.Value), "Write `version: 1`.")
	}
	m.version = int(number)
	return nil
}

// newerFeature names something in the file that needs version 2, or is "".
func (m *Manifest) newerFeature() string {
	if m.Policy != nil {
		return "`policy`"
	}
	if len(m.Collections) > 0 {
		return "`collections`"
	}
	feature := ""
	for _, entry := range m.Skills {
		switch {
		case entry.From != "":
			feature = max(feature, "`from`")
		case entry.OnDemand:
			feature = max(feature, "`on_demand`")
		case strings.HasPrefix(entry.Source, address.DependencyPrefix):
			feature = max(feature, "a skill from a dependency")
		case strings.ContainsAny(entry.Source, "#@") && address.Stored(entry.Source).IsTagRange():
			feature = max(feature, "a range over tags")
		}
	}
	return feature
}

// Understated names something that needs version 2 in a file that does not say so, or is "".
func (m *Manifest) Understated() string {
	if m.version == newestVersion {
		return ""
	}
	return m.newerFeature()
}

// versionAfter is the version that an edit must leave. One that people raised by hand stays.
func (m *Manifest) versionAfter(edited *Manifest) int {
	switch {
	case edited.newerFeature() != "":
		return newestVersion
	case m.newerFeature() != "":
		return 1
	}
	return edited.version
}
