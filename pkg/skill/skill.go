// Package skill reads AI-agent skills: folders with a SKILL.md.
//
// Errors from this module have a method ErrorCode() string, which gives the
// code that the command line reports for them.
package skill

import (
	"encoding/json"
	"time"
)

// FileName is the only spelling of a skill's main file that agents read.
const FileName = "SKILL.md"

// Skill is a parsed SKILL.md. All of its text is untrusted.
type Skill struct {
	Name          string   `json:"name"`
	Description   string   `json:"description"`
	License       string   `json:"license,omitempty"`
	Compatibility string   `json:"compatibility,omitempty"`
	AllowedTools  []string `json:"allowed_tools,omitempty"`
	Homepage      string   `json:"homepage,omitempty"`
	Version       string   `json:"version,omitempty"`
	Tags          []string `json:"tags,omitempty"`
	Category      string   `json:"category,omitempty"`
	Risk          Risk     `json:"risk"`
	Source        string   `json:"source,omitempty"`
	Author        string   `json:"author,omitempty"`
	Tools         []string `json:"tools,omitempty"`

	// These three come from metadata.openclaw, clawdbot, clawdis, qwenpaw or copaw.
	Emoji    string        `json:"emoji,omitempty"`
	Requires Requirements  `json:"requires,omitzero"`
	Install  []InstallStep `json:"install,omitempty"`

	// Internal is metadata.internal: the author hides the skill from listings.
	Internal bool `json:"internal,omitempty"`
	// Metadata is the whole metadata map, and Extra every unknown top-level key.
	Metadata map[string]json.RawMessage `json:"metadata,omitempty"`
	Extra    map[string]json.RawMessage `json:"extra,omitempty"`

	// Body is the Markdown after the front matter, with LF line ends.
	Body string `json:"-"`
	// Dir is the absolute folder and ModTime that of its SKILL.md; Load sets them.
	Dir     string    `json:"-"`
	ModTime time.Time `json:"-"`
	// Warnings name what was read leniently, or will trouble an agent.
	Warnings []Warning `json:"-"`
}

// Requirements are what a skill needs on the machine.
type Requirements struct {
	Bins    []string `json:"bins,omitempty"`
	AnyBins []string `json:"any_bins,omitempty"`
	Env     []string `json:"env,omitempty"`
	OS      []string `json:"os,omitempty"`
}

// InstallStep is the author's advice on getting a required program. It is never run.
type InstallStep struct {
	// Kind is the package manager, such as brew, node, go or uv.
	Kind string `json:"kind,omitempty"`
	// Package is the formula, package, module or URL.
	Package string   `json:"package,omitempty"`
	Label   string   `json:"label,omitempty"`
	Bins    []string `json:"bins,omitempty"`
	OS      []string `json:"os,omitempty"`
}

// Risk is the risk that a skill declares for itself.
type Risk string

// A skill that declares no risk, or another word, has RiskUnknown.
const (
	RiskNone      Risk = "none"
	RiskSafe      Risk = "safe"
	RiskCritical  Risk = "critical"
	RiskOffensive Risk = "offensive"
	RiskUnknown   Risk = "unknown"
)

// Warning is a flaw in a SKILL.md that does not stop it from loading.
type Warning struct {
	Rule    string
	Line    int
	Message string
}

// Limits bound what is read. A zero field stands for its default.
type Limits struct {
	// Files and Bytes bound one skill: 20,000 files and 100 MiB by default.
	Files int   `json:"max_files,omitempty"`
	Bytes int64 `json:"max_bytes,omitempty"`
	// SkillFileBytes bounds a SKILL.md (5 MiB) and FrontMatterBytes its front matter (256 KiB).
	SkillFileBytes   int64 `json:"max_skill_md_bytes,omitempty"`
	FrontMatterBytes int   `json:"max_front_matter_bytes,omitempty"`
}

// OrDefault fills the fields that are not set.
func (l Limits) OrDefault() Limits {
	if l.Files <= 0 {
		l.Files = 20_000
	}
	if l.Bytes <= 0 {
		l.Bytes = 100 << 20
	}
	if l.SkillFileBytes <= 0 {
		l.SkillFileBytes = 5 << 20
	}
	if l.FrontMatterBytes <= 0 {
		l.FrontMatterBytes = 256 << 10
	}
	return l
}
