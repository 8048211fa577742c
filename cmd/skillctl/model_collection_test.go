package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

// modelMembers are the names that the collection kit draws its skills from.
var modelMembers = []string{"gamma", "delta", "kappa", "sigma"}

// revisionFile is in each member. Upstream changes it along with the member, and the user never does.
const revisionFile = "revision.txt"

// kit is the model's collection, as its owner has published it so far.
type kit struct {
	// address is that of a git repository, or of a plain folder.
	address string
	isGit   bool
	// members has the revision of each one now.
	members  map[string]string
	releases []release
	// locked holds the releases, by position, that the workspace was seen at.
	locked map[int]bool
}

type release struct {
	commit  string
	members map[string]string
}

func (m *model) followKit(isGit bool) {
	m.kit = &kit{address: m.upstream("kit"), isGit: isGit, members: map[string]string{}, locked: map[int]bool{}}
	if isGit {
		m.kit.address = "file://" + filepath.ToSlash(m.kit.address)
	}
	for _, name := range modelMembers[:3] {
		m.reviseMember(name, 0)
	}
	m.releaseKit()
	m.run("install", m.kit.address, "--follow", "-a", "claude-code,cursor")
}

func (m *model) reviseMember(name string, turn int) {
	m.publish(name, turn)
	m.kit.members[name] = fmt.Sprint(name, " of turn ", turn)
	m.write(filepath.Join(m.upstream(name), revisionFile), m.kit.members[name])
}

// changeKit publishes one release, in which each member may be added, changed, removed or renamed.
func (m *model) changeKit(turn int) {
	for _, name := range modelMembers {
		other := pick(m, modelMembers...)
		isThere := m.kit.members[name] != ""
		switch draw := m.random.IntN(10); {
		case draw < 4:
			m.reviseMember(name, turn)
		case draw == 4 && isThere && len(m.kit.members) > 2:
			m.log = append(m.log, "unpublish "+name)
			m.must(os.RemoveAll(m.upstream(name)))
			delete(m.kit.members, name)
		case draw == 5 && isThere && m.kit.members[other] == "":
			m.renameMember(name, other)
		}
	}
	m.releaseKit()
}

func (m *model) renameMember(former, name string) {
	m.log = append(m.log, "rename "+former+" to "+name)
	m.must(os.Rename(m.upstream(former), m.upstream(name)))
	path := filepath.Join(m.upstream(name), "SKILL.md")
	text, err := os.ReadFile(path)
	m.must(err)
	m.write(path, strings.Replace(string(text), "name: "+former, "name: "+name, 1))
	m.kit.members[name] = m.kit.members[former]
	delete(m.kit.members, former)
}

func (m *model) releaseKit() {
	next := release{members: maps.Clone(m.kit.members)}
	if m.kit.isGit {
		var err error
		next.commit, err = standin.Commit(m.upstream("kit"))
		m.must(err)
	}
	m.kit.releases = append(m.kit.releases, next)
}

func (m *model) anyKitCommand(member string) []string {
	follow := []string{"install", m.kit.address, "--follow", "-a", "claude-code,cursor"}
	if m.random.IntN(5) == 0 {
		return follow
	}
	return strings.Fields(strings.ReplaceAll(pick(m,
		"update kit", "update kit --merge", "update kit --merge", "update kit --force", "update NAME --merge",
		"install NAME", "install NAME", "disable kit", "enable kit", "remove kit", "remove kit --force",
	), "NAME", member))
}

// checkKit fails unless the members on disk, and those left out, are exactly the skills of one release.
func (m *model) checkKit() {
	var lock struct {
		Collections map[string]struct {
			Resolved string
			LeftOut  map[string]struct{} `json:"left_out"`
		}
		Skills map[string]struct{ Collection string }
	}
	data, err := os.ReadFile(m.own("skillctl.lock"))
	if err == nil {
		m.must(json.Unmarshal(data, &lock))
	}
	collection, isFollowed := lock.Collections["kit"]
	onDisk := map[string]string{}
	for name, entry := range lock.Skills {
		if entry.Collection == "kit" {
			revision, _ := os.ReadFile(m.own("customized_skills", name, revisionFile)) // a missing one matches no release
			onDisk[name] = string(revision)
		}
	}
	if !isFollowed && len(onDisk) == 0 {
		return
	}
	found := slices.IndexFunc(m.kit.releases, func(r release) bool {
		taken := maps.Clone(r.members)
		for name := range collection.LeftOut {
			delete(taken, name)
		}
		return r.commit == collection.Resolved && maps.Equal(taken, onDisk) && len(taken)+len(collection.LeftOut) == len(r.members)
	})
	if found < 0 {
		m.fail("the members mix versions: no release has %v beside %v at %q", onDisk, collection.LeftOut, collection.Resolved)
	}
	m.kit.locked[found] = true
}
