package hub

import (
	"time"

	"github.com/skillctl/skillctl/pkg/skill"
)

// Bundle is one skill as its source serves it, checked and ready to install.
type Bundle struct {
	// Name is the front matter's name, made safe for a folder.
	Name string
	// Source is the exact address that manifests and lockfiles store. For a local
	// folder or archive it is the absolute path.
	Source string
	// Resolved is the full commit or the exact version, where the source has one.
	Resolved string
	// Tag is the git tag that names Resolved as a version, such as v1.2.0. It is empty
	// where there is none, and where a full commit was asked of Fetch or Restore.
	Tag string
	// PinnedTag and HeldBack come from Latest only. PinnedTag is the Tag of Pin.Resolved.
	// HeldBack is the newest release, as a tag or a hub's version, if the version or
	// range in Source keeps it out.
	PinnedTag, HeldBack string
	// Date is that of the commit or the hub's version, and zero where there is none. It is not set without Files.
	Date time.Time
	// TooNew is the newest version, if NotAfter has passed over it.
	TooNew string
	// Folder is the skill's place in its source. It is set only where Source and Name
	// would also fit another skill, as in an archive with a build for each agent.
	Folder string
	// Upstream is the folder on GitHub that holds the files of a skill which a hub only points at.
	Upstream string
	// Origins are the git addresses, other than Source, that files came from: Upstream,
	// and each submodule's repository with its commit.
	Origins []string
	// Files holds regular files only, sorted by path, with SKILL.md among them.
	Files skill.Files
	Skill *skill.Skill
	// Needs are the names of the siblings in its source that the skill needs. It is not set without Files.
	// NeededBy is set only on a skill that Request.Needs brought, and names those that need it.
	Needs, NeededBy []string
	// Warnings name what was left out or changed on the way.
	Warnings []string
	// Suspicion is the hub's reason for flagging the skill, if it did.
	Suspicion string
	// Err is why this one of several skills cannot be installed. Only Name and
	// Source are set beside it.
	Err error
}

// Pin is what a workspace remembers of an installed skill.
type Pin struct {
	Source   string
	Resolved string
	// Name is the skill's name at its source. It finds a skill that has moved, and
	// chooses one where Source was written by hand and holds several.
	Name string
	// Folder and Upstream are the Bundle's. Folder only chooses among the skills of that
	// Name which Source offers, and is ignored where Source can say the folder itself.
	Folder, Upstream string
	// Digest is that of the locked files. With it, Restore gives LFS pointers and leaves
	// submodules out if that is how the commit was locked. It does not enforce the digest.
	Digest string
	// InstalledAs is the name in the front matter of the files that Digest covers, if that is not Name.
	InstalledAs string
	// NotAfter is as in a Request. Latest never goes back beyond Resolved for it.
	NotAfter time.Time
	// SkipNeeds leaves the Bundle's Needs unset, which saves searching the skill's text for them.
	SkipNeeds bool
}
